"""Corleo: steps, strides and hops."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from rules.engine.targets import attack_targets
from rules.grid.cells import Cell, as_cell
from rules.model.actions import Act
from rules.systems.corleo.field import places
from rules.systems.corleo.model.formulas import gap_between, powers
from rules.systems.corleo.model.ranges import cells_too_far, gap
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter
from rules.systems.corleo.thralls import thralls_of
from rules.text.errors import RuleError, quoted
from rules.text.names import fold

_STEPS = ((0, -1), (0, 1), (-1, 0), (1, 0))
_STRIDES = ((0, -2), (0, 2), (-1, -1), (1, -1), (-1, 1), (1, 1))
_MOVES = _STEPS + _STRIDES
_SAME_WORDS = {
    "forwards": "forward",
    "ahead": "forward",
    "backward": "back",
    "backwards": "back",
    "diagonally": "diagonal",
    "one": "1",
    "two": "2",
}
_WAYS = "Give a cell such as b3, or forward, forward 2, back, up, down or forward up."


def is_step(here: Cell, there: Cell) -> bool:
    """Whether a move is of one cell, which a speedster can combine with an action."""
    return (there.row - here.row, there.column - here.column) in _STEPS


@cache
def a_move_away(here: Cell) -> tuple[Cell, ...]:
    """On a field of any size. Single steps come first."""
    return tuple(cell for by in _MOVES if min(cell := here.shifted(*by)) >= 0)


def destinations(fight: CorleoFight, actor: Fighter) -> list[Cell]:
    """Where the actor can move now."""
    return list(open_to(fight, actor, a_move_away(actor.status.cell)))


def open_to(fight: CorleoFight, actor: Fighter, cells: Iterable[Cell]) -> Iterator[Cell]:
    """Those of the cells that the actor can move to now, tried only as they are asked for."""
    if actor.status.moved:
        return
    ground, occupants = fight.board.ground(), places.occupants(fight)
    foes, thralls = fight.foes_of(actor), thralls_of(fight, actor)
    for cell in cells:
        free = cell not in occupants and ground.is_floor(cell)
        if free and not _objection(fight, actor, cell, occupants, foes, thralls):
            yield cell


def move(scene: CorleoScene, actor: Fighter, act: Act) -> bool:
    """Carry out a move, and say whether it was a single step."""
    fight, here = scene.fight, actor.status.cell
    if actor.status.moved:
        raise RuleError(f"{actor.name} has already moved this turn. Act or pass.")
    foes = attack_targets(scene.fight, actor, act.targets) if act.targets else fight.foes_of(actor)
    there = _read_destination(fight, actor, act.to, foes)
    occupants, thralls = places.occupants(fight), thralls_of(fight, actor)
    if objection := _objection(fight, actor, there, occupants, foes, thralls):
        raise RuleError(objection)
    actor.status.cell, actor.status.moved = there, True
    fight.last_move = here, there
    if not scene.unread:
        verb = "moves" if there.row == here.row else "hops"
        text = f"{actor.name} ({actor.status.mark}) {verb} from {here} to {there}"
        places.show(scene, text, _nearest_foe(fight, actor))
    return is_step(here, there)


def check_ahead(fight: CorleoFight, actor: Fighter, typed: str) -> None:
    """Refuse words that are no move, and a cell that is off the field."""
    there = _read_destination(fight, actor, typed, fight.foes_of(actor))
    if as_cell(typed) and not fight.board.ground().holds(there):
        raise RuleError(f"{there} is off the field. Choose another cell.")


def _nearest_foe(fight: CorleoFight, actor: Fighter) -> list[str]:
    foe = min(fight.foes_of(actor), key=lambda foe: gap_between(actor, foe), default=None)
    if foe is None:
        return []
    return [f"Nearest foe: {foe.name} ({foe.status.mark}), gap {gap_between(actor, foe)}"]


def _objection(
    fight: CorleoFight,
    actor: Fighter,
    there: Cell,
    occupants: dict[Cell, Fighter],
    foes: list[Fighter],
    thralls: list[Fighter],
) -> str | None:
    here = actor.status.cell
    lanes, columns = there.row - here.row, there.column - here.column
    if not fight.board.ground().holds(there):
        return f"That move would take {actor.name} off the field. Choose another."
    if (lanes, columns) not in _MOVES:
        return (
            f"{actor.name} is at {here}. A move is 1 or 2 cells forward, 1 back, "
            "or a hop to the next lane."
        )
    if (lanes, columns) in _STRIDES:
        if actor.status.acted:
            return "A speedster who also acts moves only 1 cell, and a diagonal hop counts as 2."
        if foes and all((foe.status.cell.column - here.column) * columns <= 0 for foe in foes):
            return "Two cells or a diagonal hop go only forward, toward a foe. Move 1 cell."
    for cell in (here.shifted(0, columns // 2), there) if abs(columns) == 2 else (there,):
        if cell in occupants or cell in fight.board.obstacles:
            blocker = occupants[cell].name if cell in occupants else "An obstacle"
            return f"{blocker} blocks the way at {cell}. Nobody moves onto or through one."
    for thrall in thralls:
        if cells_too_far(gap(there, thrall.status.cell), powers(fight, actor).rng):
            return f"{thrall.name} would be out of range. Stay near it, or use /act release."
    return None


def _read_destination(fight: CorleoFight, actor: Fighter, typed: str, foes: list[Fighter]) -> Cell:
    if cell := as_cell(typed):
        return cell
    here = actor.status.cell
    words = [_SAME_WORDS.get(word, word) for word in re.findall(r"-?\d+|[^\W\d]+", fold(typed))]
    words = [word for word in words if word not in ("and", "cell", "cells", "xx", "lane")]
    along = [word for word in words if word in ("forward", "back", "left", "right")]
    across = [word for word in words if word in ("up", "down")]
    counts = [int(word) for word in words if re.fullmatch(r"\d\d?", word)]
    hops = [word for word in words if word in ("hop", "diagonal")]
    sizes = len(along), len(across), len(counts)
    if not words or max(sizes) > 1 or sum(sizes) + len(hops) < len(words):
        raise RuleError(f"{quoted(typed)} is not a move. {_WAYS}" if typed else _WAYS)
    if hops and not across:
        across = [_only_other_lane(fight, here)]
    if not along and ("diagonal" in hops or not across):
        along = ["forward"]
    count = counts[0] if counts else 1
    lanes = (-1 if across == ["up"] else 1) if across else 0
    if not along:
        return here.shifted(lanes * count, 0)
    return here.shifted(lanes, _heading(actor, along[0], foes) * count)


def _only_other_lane(fight: CorleoFight, here: Cell) -> str:
    if 0 < here.row < fight.board.lanes - 1:
        raise RuleError("There is a lane on either side. Say up or down.")
    return "up" if here.row else "down"


def _heading(actor: Fighter, word: str, foes: list[Fighter]) -> int:
    """1 for the right of the drawing, −1 for its left."""
    if word in ("left", "right"):
        return -1 if word == "left" else 1
    offsets = (foe.status.cell.column - actor.status.cell.column for foe in foes)
    offset = min(offsets, key=abs, default=0)
    leftward = offset < 0 if offset else actor.status.faces_left
    return -1 if leftward == (word == "forward") else 1
