"""The cells of a grid, and how they are typed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rules.text.errors import RuleError, quoted
from rules.text.names import fold

CELL = r"[a-z]\d{1,3}"


class Cell(NamedTuple):
    """Counted from 0, and written as a row's letter and a column from 1: `b3`."""

    row: int
    column: int

    def __str__(self) -> str:
        return f"{chr(ord('a') + self.row)}{self.column + 1}"

    def shifted(self, rows: int, columns: int) -> "Cell":
        return Cell(self.row + rows, self.column + columns)

    def neighbors(self) -> list["Cell"]:
        """The four cells that share an edge with it, on the grid or not."""
        return [self.shifted(*by) for by in ((0, -1), (0, 1), (-1, 0), (1, 0))]


NOWHERE = Cell(-1, -1)


def read_cell(typed: str) -> Cell:
    text = fold(typed)
    if not re.fullmatch(CELL, text):
        raise RuleError(f"{quoted(typed)} is not a cell. Give a letter and a number, such as a3.")
    return Cell(ord(text[0]) - ord("a"), int(text[1:]) - 1)


def read_cells(typed: str) -> tuple[Cell, ...]:
    words = re.findall(r"[^\s,;+]+", fold(typed))
    return tuple(dict.fromkeys(read_cell(word) for word in words if word not in ("and", "none")))


def nearest(cells: Iterable[Cell], wanted: Cell) -> Cell | None:
    """The cell fewest columns away, and of those the one fewest rows away."""
    return min(
        cells,
        key=lambda cell: (abs(cell.column - wanted.column), abs(cell.row - wanted.row)),
        default=None,
    )
