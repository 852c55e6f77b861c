"""Distance, sight and cover between two cells of a battle map.

Sight runs from center to center. A wall blocks it where it passes through the wall's cell, and so
do two walls where it passes through the corner that they share.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rules.grid.cells import MAX_COLUMNS, Cell
from rules.grid.maps import BattleMap
from rules.grid.masks import WIDTH, Mask, around, bit, cells_in


class Reach(NamedTuple):
    """How far away, in cells, the target of an act can be. It must be in sight too."""

    most: int = 1
    least: int = 1
    area: int = 0
    """Everyone this near the target is struck too."""


ADJACENT = Reach()
IN_SIGHT = Reach(MAX_COLUMNS)


def distance(one: Cell, other: Cell) -> int:
    """A diagonal counts as 1."""
    return max(abs(one.row - other.row), abs(one.column - other.column))


def sees(ground: BattleMap, one: Cell, other: Cell) -> bool:
    if not ground.walls:
        return True
    shift, crossed, corners = _line(one, other)
    walls = ground.walls >> shift
    return not (walls & crossed or (corners and any(walls & pair == pair for pair in corners)))


def reaches(ground: BattleMap, reach: Reach, origin: Cell, target: Cell) -> bool:
    far = max(1, distance(origin, target))  # One who is down may share a cell.
    return reach.least <= far <= reach.most and sees(ground, origin, target)


def band(target: Cell, reach: Reach) -> Mask:
    """Return the cells that are neither too far from the target nor too near it."""
    too_near = around(target, reach.least - 1) if reach.least > 1 else 0
    return around(target, reach.most) & ~too_near


def origins(ground: BattleMap, reach: Reach, target: Cell, among: Mask) -> Iterator[Cell]:
    """Yield those of the cells from which the target is in reach."""
    return (cell for cell in cells_in(among & band(target, reach)) if sees(ground, cell, target))


def in_cover(ground: BattleMap, origin: Cell, target: Cell) -> bool:
    """Whether the target is in a cell of cover, or just behind one. It is no help at 1 cell."""
    if not ground.cover or distance(origin, target) <= 1:
        return False
    shift, crossed, _ = _line(origin, target)
    return bool(ground.cover & (bit(target) | (crossed << shift) & around(target, 1)))


def _line(one: Cell, other: Cell) -> tuple[int, Mask, tuple[Mask, ...]]:
    (top, start), (bottom, end) = (one, other) if one < other else (other, one)
    return top * WIDTH + min(start, end), *_crossings(bottom - top, end - start)


@cache
def _crossings(down: int, across: int) -> tuple[Mask, tuple[Mask, ...]]:
    """The cells between a line's ends, and the pairs that it squeezes between, within its box."""
    wide, way = abs(across), 1 if across > 0 else -1

    def at(row: int, column: int) -> Mask:
        return bit(Cell(row, column * way + max(0, -across)))

    crossed, corners, row, column = 0, [], 0, 0
    while (row, column) != (down, wide):
        lead = (2 * column + 1) * down - (2 * row + 1) * wide
        if not lead:
            corners.append(at(row + 1, column) | at(row, column + 1))
        row, column = row + (lead >= 0), column + (lead <= 0)
        crossed |= at(row, column)
    return crossed & ~at(down, wide), tuple(corners)
