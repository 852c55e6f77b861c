"""Corleo: who stands where, where newcomers go, and how the field is drawn."""

from collections.abc import Sequence
from string import ascii_uppercase

from rules.grid.cells import NOWHERE, Cell, nearest
from rules.grid.masks import cells_in
from rules.model.state import ENEMIES, PLAYERS
from rules.systems.corleo.cards import Drawn
from rules.systems.corleo.model.ranges import LANES, MAX_LENGTH
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter
from rules.text.sums import counted, wrapped
from rules.text.ways_out import BlockedError, WayOut

COLUMNS_A_ROW = 9
"""Longer lanes are drawn in several bands, which keeps a row within 30 characters."""
MOST_IN_KEY = 12
_COLUMN_NUMBERS = [f"{column + 1:>3}" for column in range(MAX_LENGTH)]
_SIDE_LETTERS = {PLAYERS: "P", ENEMIES: "E"}


def occupants(fight: CorleoFight) -> dict[Cell, Fighter]:
    """Whoever blocks a cell. The defeated and those who left do not."""
    everyone = fight.combatants.values()  # `standing` is spelled out for speed.
    return {one.status.cell: one for one in everyone if one.hp > 0 and not one.out}


def free_cells(fight: CorleoFight) -> list[Cell]:
    taken = occupants(fight)
    return [cell for cell in cells_in(fight.board.ground().floor) if cell not in taken]


def give_mark(fight: CorleoFight, one: Fighter, letter: str) -> None:
    """P1 to P9, then PA to PZ, and past those any two characters that are free."""
    taken = {other.status.mark for other in fight.combatants.values()}
    marks = (a + b for a in f"{letter}QRS" for b in f"123456789{ascii_uppercase}")
    one.status.mark = next(mark for mark in marks if mark not in taken)


def admit(fight: CorleoFight, one: Fighter) -> None:
    """Give a newcomer its mark, its side's end of the field, and a cell there."""
    placed = [other for other in fight.combatants.values() if other.status.mark]
    ends = {other.side: other.status.faces_left for other in placed if other.master is None}
    emptier_is_right = sum(ends.values()) * 2 < len(ends)
    usual = one.side == ENEMIES if one.side in _SIDE_LETTERS and not ends else emptier_is_right
    one.status.faces_left = ends.get(one.side, usual)
    give_mark(fight, one, _SIDE_LETTERS.get(one.side, "T"))
    if one.cell != NOWHERE and (cell := nearest(free_cells(fight), one.cell)):
        one.status.cell = cell
    else:
        give_cell(fight, one)


def give_cell(fight: CorleoFight, one: Fighter) -> None:
    """Put a combatant as near its end as there is room, growing the field if that may be."""
    board = fight.board
    end = Cell(0, board.length - 1 if one.status.faces_left else 0)
    cell = nearest(free_cells(fight), end)
    if board.grow and board.lanes < len(LANES) and (cell is None or cell.column != end.column):
        fight.board = board.model_copy(update={"lanes": board.lanes + 1})
        cell = Cell(board.lanes, end.column)
    elif board.grow and board.length < MAX_LENGTH and cell is None:
        fight.board = board.model_copy(update={"length": board.length + 1})
        cell = Cell(0, board.length)
    one.status.cell = _required(cell, one)


def step_aside(scene: CorleoScene, one: Fighter) -> None:
    """Move one who shares a cell to the nearest free one."""
    one.status.cell = _required(nearest(free_cells(scene.fight), one.status.cell), one)
    scene.say(f"{one.name} gets up at {one.status.cell}", one)


def marked(one: Fighter) -> str:
    return f"{one.status.mark} {one.name}"


def show(scene: CorleoScene, text: str, key: Sequence[str]) -> None:
    scene.tell(Drawn(text=text, key=tuple(key), rows=tuple(draw(scene.fight))))


def key_lines(fight: CorleoFight) -> list[str]:
    """Who the marks are, as far as a card has room."""
    names = [marked(one) for one in occupants(fight).values()]
    if len(names) > MOST_IN_KEY:
        names[MOST_IN_KEY:] = [f"{len(names) - MOST_IN_KEY} more"]
    return wrapped(*(f"{name} ·" for name in names[:-1]), names[-1]) if names else []


def draw(fight: CorleoFight) -> list[str]:
    board = fight.board
    marks = {one.status.cell: one.status.mark.lower() for one in fight.combatants.values()}
    marks |= {corpse.cell: "+" for corpse in board.corpses}
    marks |= dict.fromkeys(board.obstacles, "##")
    marks |= {cell: one.status.mark for cell, one in occupants(fight).items()}
    lanes = [["  ."] * board.length for _ in range(board.lanes)]
    for cell, mark in marks.items():
        if board.ground().holds(cell):
            lanes[cell.row][cell.column] = mark.rjust(3)
    rows = []
    for first in range(0, board.length, COLUMNS_A_ROW):
        band = slice(first, min(first + COLUMNS_A_ROW, board.length))
        rows.append(" " + "".join(_COLUMN_NUMBERS[band]))
        rows += [letter + "".join(lane[band]) for letter, lane in zip(LANES, lanes, strict=False)]
    return rows


def describe(fight: CorleoFight) -> str:
    board = fight.board
    parts = (
        f"{counted(board.lanes, 'lane')} of {board.length}",
        ", ".join(board.terrain),
        board.obstacles and f"obstacles (##) at {', '.join(map(str, board.obstacles))}",
        board.corpses and f"corpses (+) of level {', '.join(map(str, board.corpses))}",
    )
    return " · ".join(part for part in parts if part)


def _required(cell: Cell | None, one: Fighter) -> Cell:
    if cell is None:
        raise BlockedError(f"The field has no free cell for {one.name}.", WayOut.WIDEN_FIELD)
    return cell
