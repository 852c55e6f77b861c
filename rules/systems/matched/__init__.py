"""Weapon dice and armor dice, paired from high to low."""

from rules.actions import Act
from rules.models import Circumstances
from rules.scene import Scene
from rules.system import System, Then, pick_weapon
from rules.systems.matched.attack import Fighter, attack
from rules.systems.matched.sheet import CATALOG, Options, Sheet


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
    typical = "armor=leather armor"
    sheet_model = Sheet
    options_model = Options

    def act(self, scene: Scene, actor: Fighter, act: Act) -> Then:
        [target] = scene.targets(actor, act.targets)
        weapon = pick_weapon(actor, actor.sheet.weapons, act.weapon)
        attack(scene, actor, target, weapon, Circumstances.parse(act.extra).mod)
        return Then.END
