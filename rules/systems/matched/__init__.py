"""Matched dice pairs weapon dice with armor dice, from high to low."""

from types import MappingProxyType

from rules.engine.system import System
from rules.systems.matched.attack import TYPICAL_ARMOR, Attack
from rules.systems.matched.sheet import CATALOG, Options, Sheet
from rules.systems.matched.tables import TABLES


class Matched(System):
    id = "matched"
    title = "Matched dice"
    credit = "After an article on weapon and armor dice, very likely from saurondor.blogspot.com"
    primer = (
        "There is no roll to hit. Weapon and armor each roll their dice, and the dice are paired "
        "from high to low. A weapon die that beats its partner, or has none, deals its whole "
        "value. A tie goes to the armor."
    )
    catalog = CATALOG
    aliases = MappingProxyType({"init": "initiative", "wpn": "weapon"})
    tables = TABLES
    typical = f"armor={TYPICAL_ARMOR.name}"
    sheet_model = Sheet
    options_model = Options
    abilities = (Attack(),)
