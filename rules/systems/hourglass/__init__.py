"""A d100 against a d80, where the margin scales the damage."""

from types import MappingProxyType

from rules.engine.growth import Growth
from rules.engine.scene import Scene
from rules.engine.system import Chances, System, Then
from rules.engine.targets import attack_targets
from rules.model.actions import Act
from rules.systems.hourglass import tactics
from rules.systems.hourglass.attack import attack, chances, prepare, threats_to
from rules.systems.hourglass.gear import CATALOG
from rules.systems.hourglass.sheet import Circumstances, Fight, Fighter, Sheet, Status, in_hand

_PRECISIONS = [key for key in Sheet.attributes() if key.startswith("precision_")]


class Hourglass(System[Sheet, Status]):
    id = "hourglass"
    title = "Hourglass"
    credit = "After Planewalker Games' account of attack resolution in The Broken Hourglass"
    primer = (
        "The attacker rolls d100 + precision + tactics. The defender rolls d80 + tactics + its "
        "best of parry, dodge and deflect, which bulky weapons and several attackers wear down. "
        "The attack's lead is the hit factor: the percentage of the weapon's damage that lands. "
        "Armor and shield then take their resistance off, except against elemental spells."
    )
    catalog = CATALOG
    growth = Growth(
        ("precision", *_PRECISIONS, "tactics", "parry", "dodge", "deflect", "facing", "hp"),
        dict.fromkeys(_PRECISIONS, "precision"),
        step=5,
    )
    aliases = MappingProxyType({"init": "initiative", "wpn": "weapon", "shields": "shield"})
    typical = tactics.TYPICAL
    sheet_model = Sheet
    status_model = Status
    circumstances_model = Circumstances
    defense_bonus = 30
    check_die = 100

    def act(self, scene: Scene, actor: Fighter, act: Act) -> Then:
        [target] = attack_targets(scene.fight, actor, act.targets)
        attack(scene, actor, target, act)
        return Then.END

    def plan(self, fight: Fight, actor: Fighter) -> Act | None:
        return tactics.plan(fight, actor)

    def odds(self, fight: Fight, act: Act) -> Chances:
        return chances(prepare(fight, fight.get(act.actor), fight.get(act.targets[0]), act))

    def badges(self, fight: Fight, one: Fighter, known: bool) -> list[str]:
        if not one.standing:
            return []
        badges = []
        if known and sum(not weapon.is_spell for weapon in one.sheet.weapons) > 1:
            badges.append(f"holding {in_hand(one).label}")
        if (threats := len(threats_to(fight, one))) > 1:
            badges.append(f"{threats} threats")
        return badges
