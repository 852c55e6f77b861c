"""Hack100 on a map: metres as cells, reach, and leaving a melee."""

from collections.abc import Iterator, Sequence

from rules.engine.acts.moving import follow
from rules.engine.map.walking import Walker
from rules.engine.scene import Scene
from rules.engine.system import StepsLeft, Then
from rules.grid.cells import Cell
from rules.grid.maps import BattleMap
from rules.grid.sight import distance
from rules.model.actions import Act, Choice
from rules.systems.hack100 import movement
from rules.systems.hack100.engagement import engaged_with
from rules.systems.hack100.sheet import Fight, Fighter
from rules.text.errors import RuleError

METRES_A_CELL = 2


def steps_left(fight: Fight, one: Fighter) -> StepsLeft:
    most = movement.metres_left(fight, one) // METRES_A_CELL
    if engaged_with(fight, one):
        return StepsLeft(0, most, "may leave melee")
    free = max(0, one.sheet.metres(fight.options) - one.status.moved) // METRES_A_CELL
    return StepsLeft(free, most, "no attack")


def before_move(scene: Scene, one: Fighter, path: Sequence[Cell]) -> Then:
    """Leaving a foe is a withdrawal if it can be one, and otherwise a run."""
    fight, had_action = scene.fight, movement.has_action(scene.fight, one)
    left = [
        foe
        for foe in engaged_with(fight, one)
        if any(distance(foe.cell, cell) > 1 for cell in path)
    ]
    withdraws = len(path) - 1 <= _safe_steps(fight, one)
    one.status.moved += (len(path) - 1) * METRES_A_CELL
    if left:
        scene.say(f"{one.name} {'withdraws' if withdraws else 'runs'} from {movement.names(left)}")
        movement.strike_runner(scene, one, [] if withdraws else left)
        return Then.END
    if movement.has_action(fight, one):
        return Then.CONTINUE
    if had_action:
        scene.say(f"{one.name} gives up the action to go further")
    return movement.after_action(fight, one)


def get_away(scene: Scene, ground: BattleMap, one: Fighter, verb: str) -> Then:
    """Withdraw or run, to the cell that is furthest from any foe."""
    walker = Walker(scene.fight, ground, one)
    if verb == movement.WITHDRAW:
        movement.require_withdrawal(scene.fight, one)
    if not (cell := _refuge(walker, verb)):
        raise RuleError(f"{one.name} has nowhere to {verb} to. Do something else.")
    path = walker.path_to(cell)
    before_move(scene, one, path)
    return follow(scene, one, path, Then.END)


def choices(fight: Fight, ground: BattleMap, one: Fighter) -> Iterator[Choice]:
    if not (one.standing and movement.has_action(fight, one) and engaged_with(fight, one)):
        return
    walker = Walker(fight, ground, one)
    if safe := _refuge(walker, movement.WITHDRAW):
        yield Choice(
            "Back away", f"Withdraw · to {safe} (no attack)", Act(one.id, movement.WITHDRAW)
        )
    if (far := _refuge(walker, movement.RUN)) and far != safe:
        yield Choice("Back away", f"Run · to {far} (foes strike free)", Act(one.id, movement.RUN))


def _refuge(walker: Walker, verb: str) -> Cell | None:
    safe = _safe_steps(walker.fight, walker.one)
    return walker.away(safe if verb == movement.WITHDRAW else walker.steps_left.most)


def _safe_steps(fight: Fight, one: Fighter) -> int:
    """A withdrawal is half a move, and takes the whole turn."""
    begun = one.status.moved or one.status.attacked
    return 0 if begun else max(1, one.sheet.metres(fight.options) // 2 // METRES_A_CELL)
