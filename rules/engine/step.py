"""The one function that moves a fight on."""

from typing import assert_never

from rules.engine import roster, turns
from rules.engine.dice import Dice
from rules.engine.scene import Scene
from rules.engine.system import Then
from rules.model.actions import (
    PASS,
    Act,
    Action,
    Add,
    Afflict,
    Assign,
    Begin,
    Change,
    Lift,
    Remove,
    SetField,
    SetHp,
    SetOrders,
    SetRules,
    Skip,
)
from rules.model.events import Event, HpSet, who
from rules.model.sheets import MAX_HP
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed, unknown
from rules.text.names import look_up
from rules.text.stats import format_stats


def step(fight: Fight, action: Action, dice: Dice) -> tuple[Fight, list[Event]]:
    """The fight after an action, and what happened. `fight` itself is never changed.

    Raises RuleError if the rules forbid the action.
    """
    scene: Scene = Scene(fight.copy(), dice)
    _apply(scene, action)
    turns.move_on(scene)
    return scene.fight, scene.events


def plan(fight: Fight, actor: int) -> Act:
    """What a combatant who is up does when nobody chooses for it."""
    return fight.system.plan(fight, fight.combatants[actor]) or Act(actor, PASS)


def _apply(scene: Scene, action: Action) -> None:  # noqa: C901 - one flat case an action
    fight = scene.fight
    match action:
        case Act():
            _act(scene, action)
        case Add():
            roster.add(scene, action)
        case Change():
            roster.change(scene, action)
        case Remove(target):
            scene.say(f"{fight.get(target).name} leaves the fight")
            roster.dismiss(fight, fight.get(target))
        case Assign(target, controller):
            one = fight.get(target)
            one.controller = controller
            one.orders = one.orders.changed(dict.fromkeys(one.orders.personal, "default"))
            scene.say(f"{one.name} passes to {'the GM' if controller is None else 'a new player'}")
        case SetHp(target, hp):
            _set_hp(scene, fight.get(target), hp)
        case Afflict(target, effect):
            if not fight.get(target).standing:
                raise RuleError(f"{fight.get(target).name} is down, and bears no effects.")
            scene.afflict(fight.get(target), effect)
        case Lift(target, name):
            one = fight.get(target)
            effects = {effect.name: effect for effect in one.effects}
            scene.lift(one, look_up(name, effects, f"effect on {one.name} called"))
        case SetOrders(target, orders):
            fight.get(target).orders = fight.get(target).orders.changed(orders)
        case SetField(settings):
            fight.system.set_field(scene, settings)
        case SetRules():
            _set_rules(scene, action)
        case Begin():
            turns.begin(scene)
        case Skip(targets):
            _skip(scene, targets or fight.up)
        case _:
            assert_never(action)


def _act(scene: Scene, act: Act) -> None:
    system, actor = scene.fight.system, scene.fight.get(act.actor)
    if act.verb != PASS and act.verb not in system.verbs:
        raise unknown(f"{system.title} action", act.verb, system.verbs)
    if not turns.claim_turn(scene, actor):
        return
    if act.verb == PASS:
        scene.say(f"{actor.name} passes")
        then = Then.END
    else:
        then = system.act(scene, actor, act)
    if then is Then.LATER:
        turns.put_off(scene.fight, actor)
    elif then is Then.END or (then is Then.MAY_HOLD and not act.hold):
        turns.end_turn(scene, actor)


def _set_hp(scene: Scene, one: Combatant, hp: int) -> None:
    allowed = scene.allowed_hp(one, hp)
    if allowed == one.hp:
        raise RuleError(_why_hp_stays(one, hp))
    was_acting = one.standing and one.id in scene.fight.up
    scene.tell(HpSet(target=who(one), before=one.hp, after=allowed))
    scene.set_hp(one, hp)
    if was_acting and not one.standing and scene.fight.system.simultaneous:
        turns.end_turn(scene, one)  # Only a simultaneous blow leaves its victim a last action.


def _why_hp_stays(one: Combatant, asked: int) -> str:
    if asked < one.hp:
        return f"{one.name}'s HP cannot go any lower. To take them out, use /gm remove."
    if one.hp < one.sheet.max_hp:
        return f"{one.name} already has that much HP. Give another number."
    higher = min(asked, MAX_HP) if asked > one.hp else "…"
    return f"{one.name} is already at full HP. To raise the maximum, use /gm set stats:hp={higher}."


def _skip(scene: Scene, ids: tuple[int, ...]) -> None:
    fight = scene.fight
    if not fight.round:
        raise RuleError("The fight has not begun. Start it with /gm begin.")
    if fight.decided:
        raise RuleError("The fight is decided. Add more foes, or use /gm end.")
    skipped = [fight.get(id_) for id_ in ids]
    if idle := [one.name for one in skipped if one.id not in fight.up]:
        raise RuleError(f"It is not {idle[0]}'s turn, so there is nothing to skip.")
    scene.say(f"Turn skipped: {listed((one.name for one in skipped), 'and')}")
    for one in skipped:
        turns.end_turn(scene, one)


def _set_rules(scene: Scene, change: SetRules) -> None:
    fight = scene.fight
    if change.options:
        fight.options = fight.options.changed(change.options)
        for one in fight.combatants.values():
            try:
                fight.system.check_sheet(one.sheet, fight.options)
            except RuleError as error:
                raise RuleError(f"{one.name}'s sheet does not fit: {error}") from None
        scene.say(f"House rules: {format_stats(fight.options.typed()) or 'none'}")
    if change.turns:
        fight.system.check_turns(change.turns)
        fight.turns, fight.up = change.turns, ()
        scene.say(f"Turns are now: {change.turns}")
