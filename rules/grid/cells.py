"""Defines the cells of a grid, and how they are typed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rules.text.errors import RuleError, quoted
from rules.text.names import MAX_NAME, fold

MAX_ROWS, MAX_COLUMNS = 26, 40
_NAME = r"[a-z]\d{1,3}"
_CELL = re.compile(_NAME)
_PLACEMENT = re.compile(
    rf"[\s,;]*+(.{{1,{MAX_NAME}}}?)(?: at| on| to)?[ @:=]++({_NAME}) ?(?:[,;]|$)",
    re.IGNORECASE,
)


class Cell(NamedTuple):
    """Holds a cell, counted from 0. It is written as a row's letter and a column from 1: `b3`."""

    row: int
    column: int

    def __str__(self) -> str:
        return f"{chr(ord('a') + self.row)}{self.column + 1}"

    def shifted(self, rows: int, columns: int) -> "Cell":
        return Cell(self.row + rows, self.column + columns)

    def neighbors(self) -> list["Cell"]:
        """Return the four cells that share an edge with it, on the grid or not."""
        return [self.shifted(*by) for by in ((0, -1), (0, 1), (-1, 0), (1, 0))]


NOWHERE = Cell(-1, -1)


def as_cell(typed: str) -> Cell | None:
    """Return the cell that a text names, or None if it names none."""
    text = fold(typed)
    return Cell(ord(text[0]) - ord("a"), int(text[1:]) - 1) if _CELL.fullmatch(text) else None


def read_cell(typed: str) -> Cell:
    if not (cell := as_cell(typed)):
        raise RuleError(f"{quoted(typed)} is not a cell. Give a letter and a number, such as a3.")
    return cell


def read_cells(typed: str) -> tuple[Cell, ...]:
    """Read cells and ranges.

    A range is a rectangle between two corners: `b2-b6`, `b2-d4`, `b2-6`.
    """
    return tuple(dict.fromkeys(cell for word in split_list(typed) for cell in read_range(word)))


def split_list(typed: str) -> list[str]:
    """Return each different word of a list of cells and ranges."""
    words = re.findall(r"[^\s,;+]+", re.sub(r" ?(?:[-–—:]|\.\.| to ) ?", "-", fold(typed)))
    return [word for word in dict.fromkeys(words) if word not in ("and", "none")]


def read_range(word: str) -> list[Cell]:
    if not (match := re.fullmatch(rf"({_NAME})-([a-z]?)(\d{{1,3}})", word)):
        return [read_cell(word)]
    ends = read_cell(match[1]), read_cell((match[2] or word[0]) + match[3])
    (top, bottom), (left, right) = (sorted(pair) for pair in zip(*ends, strict=True))
    if right >= MAX_COLUMNS:
        raise RuleError(f"{quoted(word)} is off the map. None has over {MAX_COLUMNS} columns.")
    return [Cell(row, at) for row in range(top, bottom + 1) for at in range(left, right + 1)]


def write_cells(cells: Iterable[Cell]) -> str:
    """Write cells as `read_cells` takes them, with ranges."""
    left, words = set(cells), []
    for first in sorted(left):
        if first not in left:
            continue
        last = first
        while last.shifted(0, 1) in left:
            last = last.shifted(0, 1)
        columns = range(first.column, last.column + 1)
        while all((last.row + 1, at) in left for at in columns):
            last = last.shifted(1, 0)
        left -= {Cell(row, at) for row in range(first.row, last.row + 1) for at in columns}
        words.append(str(first) if first == last else f"{first}-{last}")
    return ", ".join(words)


def read_places(typed: str) -> list[tuple[str, Cell]]:
    """Read names and their cells: `Vex a1, Raider c4`."""
    places, start, typed = [], 0, typed.rstrip(" ,;")
    while start < len(typed):
        match = _PLACEMENT.match(typed, start)
        if not match:
            raise RuleError(f"{quoted(typed[start:].strip())} is not a name and a cell: Ash a2.")
        places.append((match[1], read_cell(match[2])))
        start = match.end()
    return places


def nearest(cells: Iterable[Cell], wanted: Cell) -> Cell | None:
    """Return the cell fewest columns away, and of those the one fewest rows away."""
    return min(
        cells,
        key=lambda cell: (abs(cell.column - wanted.column), abs(cell.row - wanted.row)),
        default=None,
    )
