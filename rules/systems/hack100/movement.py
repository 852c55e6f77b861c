"""Hack100: a turn's metres. Where they take a combatant is for the GM to judge."""

import re

from rules.engine.scene import Scene
from rules.engine.system import Then
from rules.model.actions import MOVE, Act, Choice
from rules.systems.hack100.sheet import METRES, Fighter
from rules.text.errors import RuleError
from rules.text.names import clean_name

_DISTANCE = re.compile(rf"(\d{{1,6}})(?: ?{METRES}(?:[ ,.]+(.*))?)?", re.IGNORECASE)


def metres_left(one: Fighter) -> int:
    """How far it can still go, giving up its action if it has not used it."""
    allowance = one.sheet.movement * (1 if one.status.attacked else 2)
    return max(0, allowance - one.status.moved) if one.standing else 0


def is_running(one: Fighter) -> bool:
    """Whether it has gone so far that its action is given up."""
    return one.status.moved > one.sheet.movement


def has_action(one: Fighter) -> bool:
    return not (one.status.attacked or is_running(one))


def move(scene: Scene, actor: Fighter, to: str) -> Then:
    if not actor.standing:
        raise RuleError(f"{actor.name} is falling, and has only a last attack. Attack or pass.")
    match = _DISTANCE.fullmatch(" ".join(to.split()))
    if not match or not (metres := int(match[1])):
        raise RuleError("A move is a whole number of metres, as in 5 or 5 m to the door.")
    if metres > (left := metres_left(actor)):
        raise RuleError(f"{actor.name} has {left} m left this turn. Move no further, or pass.")
    where = f" {clean_name(match[2], 'destination')}" if match[2] else ""
    had_action, earlier = has_action(actor), actor.status.moved
    actor.status.moved += metres
    so_far = f" ({actor.status.moved} m this turn)" if earlier else ""
    scene.say(f"{actor.name} moves {metres} m{where}{so_far}")
    if has_action(actor):
        return Then.CONTINUE
    if had_action:
        scene.say("That gives up the action")
    return after_action(actor)


def after_action(one: Fighter) -> Then:
    return Then.MAY_HOLD if metres_left(one) else Then.END


def move_choices(actor: Fighter) -> list[Choice]:
    """Each quarter of the movement, up to all that is left."""
    left, free = metres_left(actor), actor.sheet.movement - actor.status.moved
    steps = {free, left, *(actor.sheet.movement * quarters // 4 for quarters in range(1, 8))}
    return [
        Choice(
            "Move",
            f"{metres} m{' (no attack)' if metres > free else ''}",
            Act(actor.id, MOVE, to=f"{metres} m"),
        )
        for metres in sorted(steps)
        if 0 < metres <= left
    ]
