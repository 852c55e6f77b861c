"""What a map asks of an act, and the move that would allow it."""

from contextlib import suppress
from dataclasses import replace

from rules.engine.acts import items
from rules.engine.map.aiming import allies_caught, require_allies_named, require_reach
from rules.engine.map.walking import Walker
from rules.engine.system import System
from rules.grid.maps import BattleMap
from rules.grid.sight import ADJACENT, Reach
from rules.model.actions import DEFEND, PASS, USE, Act
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError

THROWN = Reach(6)


def reach_of(fight: Fight, actor: Combatant, act: Act) -> Reach | None:
    """None if position does not matter, as for an improvised act."""
    system: System = fight.system
    if not act.targets:
        return None
    if act.verb in system.verbs:
        return system.reach(fight, actor, act)
    if act.verb == USE:
        return THROWN if items.is_harmful(fight, items.named(actor, act)) else ADJACENT
    return ADJACENT if act.verb == DEFEND else None


def in_reach(fight: Fight, ground: BattleMap, act: Act) -> Act:
    """The act, with the first weapon that reaches if it names none. Refused if out of reach."""
    actor, system = fight.get(act.actor), fight.system
    if not (reach := reach_of(fight, actor, act)):
        return act
    try:
        require_reach(fight, ground, act, reach)
    except RuleError:
        unnamed = act.verb == system.attack_verb and not act.weapon
        for weapon in system.weapons(actor.sheet) if unnamed else ():
            with suppress(RuleError):
                return in_reach(fight, ground, replace(act, weapon=weapon.label))
        raise
    return act


def aimed(fight: Fight, ground: BattleMap, act: Act) -> Act:
    """As `in_reach`, and refused if its area holds an ally whom it does not name."""
    act = in_reach(fight, ground, act)
    if (reach := reach_of(fight, fight.get(act.actor), act)) and reach.area:
        require_allies_named(fight, act, reach)
    return act


def with_move_first(walker: Walker, act: Act, *, wary: bool = False) -> Act | None:
    """The act with any move that it needs first. None if this turn's move is not enough."""
    fight, one = walker.fight, walker.one
    reach = reach_of(fight, one, act)
    if not reach or act.targets == (one.id,):
        return act
    cell = walker.spot(fight.get(act.targets[0]), reach, wary=wary and reach.most > 1)
    return cell and (act if cell == one.cell else replace(act, to=str(cell)))


def planned(walker: Walker, wanted: Act | None) -> Act:
    """An automatic turn: the attack from a good cell, or else a move toward making it."""
    fight, one = walker.fight, walker.one
    reach = wanted and reach_of(fight, one, wanted)
    goals = [(foe, ADJACENT) for foe in walker.nearest_foes]
    if wanted and reach:
        target = fight.get(wanted.targets[0])
        if allies_caught(fight, one, target, reach):
            # It holds its fire, and gets out of the way of others who would.
            cell = walker.away(walker.steps_left.free) if walker.is_threatened() else None
            return Act(one.id, PASS, to=str(cell or ""))
        goals = [(target, reach)]
    if wanted and (act := with_move_first(walker, wanted, wary=True)):
        return act
    cell = walker.toward(*goals[0]) if goals and walker.steps_left.free else None
    return Act(one.id, PASS, to=str(cell or ""))
