"""Defines the size of a Corleo field, and range across it."""

from rules.grid.cells import Cell

LANES = "abcd"
MAX_LENGTH = 30
MID_RANGE = 1


def gap(here: Cell, there: Cell) -> int:
    """Count the columns between two cells, whatever their lanes."""
    apart = abs(here.column - there.column)
    return apart - 1 if apart else 0


def cells_too_far(distance: int, rng: int) -> int:
    """Return how far out of range a power is. Close and mid range need no RNG."""
    return 0 if distance <= MID_RANGE else max(0, distance - rng)
