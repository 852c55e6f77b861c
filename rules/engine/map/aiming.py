"""Whether a target is in reach, who else is in an area, and who has cover."""

from dataclasses import replace
from typing import Any

from rules.grid.maps import BattleMap
from rules.grid.sight import ADJACENT, Reach, distance, in_cover, reaches, sees
from rules.model.actions import Act
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed
from rules.text.ways_out import BlockedError, WayOut


class AlliesInAreaError(RuleError):
    """An area would catch allies whom the act does not name. `act` names them, and is allowed."""

    def __init__(self, warning: str, act: Act) -> None:
        super().__init__(warning, act)
        self.warning, self.act = warning, act

    def __str__(self) -> str:
        return f"{self.warning} To attack anyway, name them in the also option."


def require_reach(fight: Fight, ground: BattleMap, act: Act, reach: Reach) -> None:
    """Refuse a target that is out of reach. In an area, the others need only be near the first."""
    actor, targets = fight.get(act.actor), [fight.get(id_) for id_ in act.targets]
    for target in targets[:1] if reach.area else targets:
        if target is not actor and not reaches(ground, reach, actor.cell, target.cell):
            raise BlockedError(_why_not(fight, actor, target, reach), WayOut.MOVE_FIRST)
    for target in targets[1:] if reach.area else ():
        if not reaches(ground, Reach(reach.area), targets[0].cell, target.cell):
            raise RuleError(f"{target.name} is outside the area round {targets[0].name}.")


def require_allies_named(fight: Fight, act: Act, reach: Reach) -> None:
    actor = fight.get(act.actor)
    allies = allies_caught(fight, actor, fight.get(act.targets[0]), reach)
    if unnamed := [one for one in allies if one.id not in act.targets]:
        names = listed((one.name for one in unnamed), "and", 6)
        confirmed = replace(act, targets=(*act.targets, *(one.id for one in unnamed)))
        raise AlliesInAreaError(
            f"That would also strike {names}, on {actor.name}'s side.", confirmed
        )


def caught(fight: Fight, actor: Combatant, target: Combatant, reach: Reach) -> list[Combatant]:
    """Return the target, and all but the attacker who stand in the area with no wall between."""
    if not (fight.map and reach.area):
        return [target]
    others = [
        one
        for one in fight.combatants.values()
        if distance(target.cell, one.cell) <= reach.area and one.standing
        if one.id not in (actor.id, target.id) and sees(fight.map, target.cell, one.cell)
    ]
    return [target, *others]


def allies_caught(
    fight: Fight, actor: Combatant, target: Combatant, reach: Reach
) -> list[Combatant]:
    """Return the allies whom an area round a foe would strike too."""
    if target.side == actor.side:
        return []
    return [one for one in caught(fight, actor, target, reach) if one.side == actor.side]


def adjacent_foes(fight: Fight, ground: BattleMap, one: Combatant) -> list[Any]:
    return [foe for foe in fight.foes_of(one) if reaches(ground, ADJACENT, one.cell, foe.cell)]


def has_cover(fight: Fight, attacker: Combatant, target: Combatant) -> bool:
    return bool(fight.map and in_cover(fight.map, attacker.cell, target.cell))


def _why_not(fight: Fight, actor: Combatant, target: Combatant, reach: Reach) -> str:
    far, told = max(1, distance(actor.cell, target.cell)), fight.system.movement.describe_distance
    if reach.least <= far <= reach.most:
        cause = f"A wall hides {target.name} from {actor.name}."
    elif far < reach.least:
        cause = f"{target.name} is {told(far)} away, and that needs at least {told(reach.least)}."
    else:
        limit = "needs an adjacent cell" if reach.most == 1 else f"reaches {told(reach.most)}"
        cause = f"{target.name} is {told(far)} away, and that {limit}."
    return cause
