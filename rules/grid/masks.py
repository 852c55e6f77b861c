"""Holds sets of cells as the bits of one integer, so that a step from them all is a few shifts."""

from collections.abc import Iterable, Iterator

from rules.grid.cells import MAX_COLUMNS, MAX_ROWS, Cell

Mask = int
WIDTH = MAX_COLUMNS + 1
"""The spare column keeps a shift from wrapping round to the next row."""


def bit(cell: Cell) -> Mask:
    return 1 << (cell.row * WIDTH + cell.column)


def mask_of(cells: Iterable[Cell]) -> Mask:
    mask = 0
    for row, column in cells:
        mask |= 1 << (row * WIDTH + column)
    return mask


def cells_in(mask: Mask) -> Iterator[Cell]:
    """Yield a mask's cells, row by row."""
    while mask:
        lowest = mask & -mask
        yield _BY_INDEX[lowest.bit_length() - 1]
        mask ^= lowest


def rectangle(rows: int, columns: int) -> Mask:
    every_row = ((1 << (rows * WIDTH)) - 1) // ((1 << WIDTH) - 1)
    return ((1 << columns) - 1) * every_row


def around(cell: Cell, radius: int) -> Mask:
    """Return the cells that are at most this far from a cell."""
    top, left = max(0, cell.row - radius), max(0, cell.column - radius)
    bottom, right = min(MAX_ROWS, cell.row + radius + 1), min(MAX_COLUMNS, cell.column + radius + 1)
    return rectangle(bottom - top, right - left) << (top * WIDTH + left)


def grown(mask: Mask) -> Mask:
    """Return a mask with every cell that touches it added."""
    mask = (mask | mask << 1 | mask >> 1) & CELLS
    return (mask | mask << WIDTH | mask >> WIDTH) & CELLS


_BY_INDEX = [Cell(*divmod(index, WIDTH)) for index in range(MAX_ROWS * WIDTH)]
CELLS = rectangle(MAX_ROWS, MAX_COLUMNS)
"""This holds every cell of the largest map."""
