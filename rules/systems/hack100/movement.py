"""Hack100: a turn's metres, and the ways out of melee. With no map, the GM judges position."""

import re

from rules.engine.scene import Scene
from rules.engine.system import Then
from rules.model.actions import MOVE, Act, Choice
from rules.systems.hack100.attack import free_attack
from rules.systems.hack100.engagement import disengage, engaged_with
from rules.systems.hack100.sheet import METRES, Fight, Fighter
from rules.text.errors import RuleError, listed
from rules.text.names import clean_name

WITHDRAW, RUN = "withdraw", "run"
_DISTANCE = re.compile(rf"(\d{{1,6}})(?: ?{METRES}(?:[ ,.]+(.*))?)?", re.IGNORECASE)


def metres_left(fight: Fight, one: Fighter) -> int:
    """How far it can still go, giving up its action if it has not used it."""
    allowance = one.sheet.metres(fight.options) * (1 if one.status.attacked else 2)
    return max(0, allowance - one.status.moved) if one.standing else 0


def has_action(fight: Fight, one: Fighter) -> bool:
    """False once it is used, or given up by going too far."""
    return not (one.status.attacked or one.status.moved > one.sheet.metres(fight.options))


def move(scene: Scene, actor: Fighter, to: str) -> Then:
    fight = scene.fight
    metres, where = read_move(to)
    if metres > (left := metres_left(fight, actor)):
        raise RuleError(f"{actor.name} has {left} m left this turn. Move no further, or pass.")
    had_action, earlier = has_action(fight, actor), actor.status.moved
    actor.status.moved += metres
    so_far = f" ({actor.status.moved} m this turn)" if earlier else ""
    scene.say(f"{actor.name} moves {metres} m{where}{so_far}")
    if had_action and not has_action(fight, actor):
        scene.say("That gives up the action")
        break_away(scene, actor)
    elif foes := engaged_with(fight, actor):
        scene.say(f"Still engaged with {names(foes)}")
    return Then.CONTINUE if has_action(fight, actor) else after_action(fight, actor)


def read_move(to: str) -> tuple[int, str]:
    """The metres, and any words on where they lead."""
    match = _DISTANCE.fullmatch(" ".join(to.split()))
    if not match or not (metres := int(match[1])):
        raise RuleError("A move is a whole number of metres, as in 5 or 5 m to the door.")
    return metres, f" {clean_name(match[2], 'destination')}" if match[2] else ""


def require_withdrawal(fight: Fight, actor: Fighter) -> None:
    if not engaged_with(fight, actor):
        raise RuleError(f"{actor.name} is engaged with nobody, and can simply move.")
    if actor.status.moved:
        raise RuleError("Withdrawing takes the whole turn, and this one has begun. Run, or stay.")


def withdraw(scene: Scene, actor: Fighter) -> None:
    require_withdrawal(scene.fight, actor)
    foes = engaged_with(scene.fight, actor)
    disengage(scene.fight, actor)
    scene.say(f"{actor.name} withdraws from {names(foes)}, by up to half their movement")


def run(scene: Scene, actor: Fighter) -> None:
    scene.say(f"{actor.name} runs, by up to twice their movement")
    break_away(scene, actor)


def break_away(scene: Scene, runner: Fighter) -> None:
    strike_runner(scene, runner, engaged_with(scene.fight, runner))


def strike_runner(scene: Scene, runner: Fighter, foes: list[Fighter]) -> None:
    """Each who is not stunned gets a free attack, until the runner falls."""
    for foe in foes:
        if runner.standing and not any(effect.stun for effect in foe.effects):
            free_attack(scene, foe, runner)
    disengage(scene.fight, runner)


def after_action(fight: Fight, one: Fighter) -> Then:
    return Then.MAY_HOLD if metres_left(fight, one) else Then.END


def move_choices(fight: Fight, actor: Fighter) -> list[Choice]:
    """Withdrawing, and each quarter of the movement up to all that is left."""
    movement, foes = actor.sheet.metres(fight.options), engaged_with(fight, actor)
    left, free = metres_left(fight, actor), movement - actor.status.moved
    steps = {free, left, *(movement * quarters // 4 for quarters in range(1, 8))}
    running = " (run: foes strike free)" if foes else " (no attack)"
    choices = [
        Choice(
            "Move",
            f"{metres} m{running if metres > free else ''}",
            Act(actor.id, MOVE, to=f"{metres} m"),
        )
        for metres in sorted(steps)
        if 0 < metres <= left
    ]
    if foes and actor.standing and not (actor.status.moved or actor.status.attacked):
        label = f"Withdraw from {names(foes)} (no attack)"
        choices.insert(0, Choice("Move", label, Act(actor.id, WITHDRAW)))
    return choices


def names(foes: list[Fighter]) -> str:
    return listed((foe.name for foe in foes), "and", 3)
