"""Corleo: the cells of the field, and the distances between them."""

import re
from collections import deque
from collections.abc import Container, Iterable
from typing import NamedTuple

from rules.text.errors import RuleError, quoted
from rules.text.names import fold

LANES = "abcd"
MAX_LENGTH = 30
CELL = r"[a-z]\d{1,3}"
MID_RANGE = 1


class Cell(NamedTuple):
    """Counted from 0, and written as a lane's letter and a column from 1: `b3`."""

    lane: int
    column: int

    def __str__(self) -> str:
        return f"{chr(ord('a') + self.lane)}{self.column + 1}"

    def shifted(self, lanes: int, columns: int) -> "Cell":
        return Cell(self.lane + lanes, self.column + columns)

    def neighbors(self) -> list["Cell"]:
        return [self.shifted(*by) for by in ((0, -1), (0, 1), (-1, 0), (1, 0))]


NOWHERE = Cell(-1, -1)


def read_cell(typed: str) -> Cell:
    text = fold(typed)
    if not re.fullmatch(CELL, text):
        raise RuleError(f"{quoted(typed)} is not a cell. Give a lane and a column, such as a3.")
    return Cell(ord(text[0]) - ord("a"), int(text[1:]) - 1)


def read_cells(typed: str) -> tuple[Cell, ...]:
    words = re.findall(r"[^\s,;+]+", fold(typed))
    return tuple(dict.fromkeys(read_cell(word) for word in words if word not in ("and", "none")))


def gap(here: Cell, there: Cell) -> int:
    """The columns between two cells, whatever their lanes."""
    return max(0, abs(here.column - there.column) - 1)


def cells_too_far(distance: int, rng: int) -> int:
    """How far out of range a power is. Close and mid range need no RNG."""
    return 0 if distance <= MID_RANGE else max(0, distance - rng)


def nearest(cells: Iterable[Cell], wanted: Cell) -> Cell | None:
    return min(
        cells,
        key=lambda cell: (abs(cell.column - wanted.column), abs(cell.lane - wanted.lane)),
        default=None,
    )


def walking_distances(starts: Iterable[Cell], ground: Container[Cell]) -> dict[Cell, int]:
    """The single steps from the nearest start to each cell of `ground` that can be reached."""
    steps = dict.fromkeys(starts, 0)
    queue = deque(steps)
    while queue:
        cell = queue.popleft()
        for neighbor in cell.neighbors():
            if neighbor in ground and neighbor not in steps:
                steps[neighbor] = steps[cell] + 1
                queue.append(neighbor)
    return steps
