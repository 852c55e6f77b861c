"""Weapon dice and armor dice, paired from high to low."""

from types import MappingProxyType

from rules.engine.effects import effect_modifier
from rules.engine.map.aiming import has_cover, struck
from rules.engine.scene import Scene
from rules.engine.system import Chances, System, Then
from rules.engine.targets import pick_weapon
from rules.model.actions import Act
from rules.model.sheets import Circumstances
from rules.model.state import Fight
from rules.systems.matched import tactics
from rules.systems.matched.attack import COVER, Fighter, attack
from rules.systems.matched.odds import damage_chances
from rules.systems.matched.sheet import CATALOG, Options, Sheet
from rules.systems.matched.tables import TABLES


class Matched(System[Sheet]):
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
    typical = f"armor={tactics.TYPICAL_ARMOR.name}"
    sheet_model = Sheet
    options_model = Options

    def act(self, scene: Scene, actor: Fighter, act: Act) -> Then:
        weapon = pick_weapon(actor, actor.sheet.weapons, act.weapon)
        for target in struck(scene.fight, actor, act.targets, weapon.reach):
            attack(scene, actor, target, weapon, Circumstances.parse(act.extra).mod)
        return Then.END

    def plan(self, fight: Fight, actor: Fighter) -> Act | None:
        return tactics.plan(fight, actor)

    def odds(self, fight: Fight, act: Act) -> Chances:
        actor, target = fight.get(act.actor), fight.get(act.targets[0])
        weapon = pick_weapon(actor, actor.sheet.weapons, act.weapon)
        mod = Circumstances.parse(act.extra).mod + effect_modifier(actor, target)
        mod += COVER * has_cover(fight, actor, target)
        chances = damage_chances(weapon, target.sheet.armor, mod, fight.options)
        return {(damage > 0, damage): chance for damage, chance in chances.items()}
