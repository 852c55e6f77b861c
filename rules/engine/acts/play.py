"""Checking an act, and carrying it out."""

from dataclasses import replace

from rules.engine import roster, supplies, turns
from rules.engine.acts import defending, improvising, items, moving, reaching
from rules.engine.scene import Scene
from rules.engine.system import System, Then
from rules.grid.maps import BattleMap
from rules.model.actions import DEFEND, DO, FLEE, MOVE, PASS, USE, YIELD, Act
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed, unknown
from rules.text.stats import AMMO

_COMMON = {DO: improvising, USE: items, DEFEND: defending}


def play(scene: Scene, act: Act) -> None:
    fight, actor = scene.fight, scene.fight.get(act.actor)
    if act.verb not in fight.system.verbs and not moving.is_move(fight, act):
        _check_verb(fight.system, act)
        if not needs_turn(fight, act):
            _check_common(fight, actor, act)
            _play_common(scene, actor, act)
            return
    if not turns.claim_turn(scene, actor):
        return
    then = _play_on_map(scene, fight.map, actor, act) if fight.map else _play(scene, actor, act)
    if actor.id not in fight.up:
        return
    if then is Then.LATER:
        turns.put_off(fight, actor)
    elif then is Then.END or (then is Then.MAY_HOLD and not act.hold):
        if act.hold and actor.standing:
            scene.say(f"{actor.name} has no move left to hold the turn for")
        turns.end_turn(scene, actor)


def refuse_unused(fight: Fight, act: Act) -> None:
    """Refuse an act that was typed with an option which would do nothing."""
    unused = fight.system.unused(fight, act)
    if act.verb == PASS:
        unused += ["target", *act.extra] if act.targets else act.extra
    if unused:
        why = " It keeps the turn for a move, and none can follow." if unused == ["hold"] else ""
        raise RuleError(
            f"Here, {act.verb} does nothing with {listed(unused)}.{why} Leave that out."
        )


def needs_turn(fight: Fight, act: Act) -> bool:
    """Yielding and spending a counter can be done at any time."""
    if act.verb == USE:
        return not items.is_counter(fight.get(act.actor), act)
    return act.verb != YIELD


def check_ahead(fight: Fight, act: Act) -> None:
    """Refuse, before its turn and without dice, an act that is already known to be illegal."""
    system: System = fight.system
    actor = fight.get(act.actor)
    if actor.id not in fight.up:
        turns.require_able(actor)
    if fight.map and (act.to or moving.is_move(fight, act)):
        moving.check_ahead(fight, fight.map, act)
        if moving.is_move(fight, act):
            return
        act = replace(act, to="")
    if act.verb in system.verbs:
        system.check_ahead(fight, actor, act)
        if ammo := ammo_of(fight, actor, act):
            supplies.require(actor, AMMO, ammo)
    else:
        _check_verb(system, act)
        _check_common(fight, actor, act)


def ammo_of(fight: Fight, actor: Combatant, act: Act) -> str | None:
    """The ammunition that one of the system's own acts spends."""
    carried = actor.sheet.supplies
    if not (carried and any(supply.kind == AMMO for supply in carried)):
        return None
    return supplies.ammo_for(actor, fight.system.weapon_of(fight, actor, act))


def _play_on_map(scene: Scene, ground: BattleMap, actor: Combatant, act: Act) -> Then:
    """A turn is a move and an action. The move comes first, unless the turn is held for it."""
    fight = scene.fight
    if moving.is_move(fight, act):
        return moving.move(scene, ground, actor, act, acting=False)
    if act.to:
        moving.move(scene, ground, actor, act, acting=act.verb != PASS)
        if act.verb == PASS:
            return Then.END
    if actor.acted and act.verb != PASS and not (act.deed and act.deed.free):
        raise RuleError(f"{actor.name} has no action left this turn. Move or pass.")
    then = _play(scene, actor, reaching.aimed(fight, ground, replace(act, to="")))
    may_move = act.verb != PASS and actor.standing and not fight.system.splits_moves
    if then is Then.END and act.hold and may_move and fight.system.steps_left(fight, actor).most:
        actor.acted = True
        return Then.MAY_HOLD
    return then


def _play(scene: Scene, actor: Combatant, act: Act) -> Then:
    return (_play_own if act.verb in scene.fight.system.verbs else _take_turn)(scene, actor, act)


def _play_own(scene: Scene, actor: Combatant, act: Act) -> Then:
    system: System = scene.fight.system
    if ammo := ammo_of(scene.fight, actor, act):
        supplies.require(actor, AMMO, ammo)
    then = system.act(scene, actor, act)
    if ammo:
        supplies.spend(scene, actor, AMMO, ammo)
    return then


def _take_turn(scene: Scene, actor: Combatant, act: Act) -> Then:
    if act.verb == PASS:
        scene.say(f"{actor.name} passes")
        return Then.END
    free = bool(act.deed and act.deed.free)
    _check_common(scene.fight, actor, act)
    if not (free or scene.fight.system.has_action(scene.fight, actor)):
        raise RuleError(f"{actor.name} has no action left for that this turn. Move or pass.")
    _play_common(scene, actor, act)
    return Then.CONTINUE if free else Then.END


def _check_verb(system: System, act: Act) -> None:
    if act.verb not in (PASS, DO, USE, *system.actions):
        if act.verb == MOVE:
            raise RuleError(f"{system.title} has moves only on a map, which /gm map lays out.")
        raise unknown(f"{system.title} action", act.verb, system.actions)


def _check_common(fight: Fight, actor: Combatant, act: Act) -> None:
    if act.verb == PASS:
        return
    turns.require_able(actor)
    if act.extra or act.weapon or act.to or (act.targets and act.verb in (FLEE, YIELD)):
        given = "target" if act.targets and act.verb in (FLEE, YIELD) else "weapon, place or mod"
        raise RuleError(f"To {act.verb} takes no {given}. Leave that out.")
    if act.verb in _COMMON:
        _COMMON[act.verb].check(fight, actor, act)


def _play_common(scene: Scene, actor: Combatant, act: Act) -> None:
    if act.verb in _COMMON:
        _COMMON[act.verb].play(scene, actor, act)
    elif act.verb == YIELD:
        turns.require_begun(scene.fight)
        roster.set_out(scene, actor, "yielded")
    else:
        scene.fight.system.flee(scene, actor)
        if actor.standing:
            roster.set_out(scene, actor, "fled")
