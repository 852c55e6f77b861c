"""The ground of a grid, and walks across it."""

from collections import deque
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

from rules.grid.cells import Cell

Ground = Mapping[Cell, tuple[Cell, ...]]
"""Each cell that can be walked on, row by row, with its neighbors that can be too."""


@lru_cache(maxsize=32)  # Every move asks for it, and it changes only when a GM changes the field.
def ground_of(rows: int, columns: int, walls: tuple[Cell, ...]) -> Ground:
    cells = dict.fromkeys(Cell(row, column) for row in range(rows) for column in range(columns))
    for wall in walls:
        cells.pop(wall, None)
    return {cell: tuple(near for near in cell.neighbors() if near in cells) for cell in cells}


def walking_distances(
    starts: Iterable[Cell], ground: Ground, taken: Container[Cell] = ()
) -> dict[Cell, int]:
    """The single steps from the nearest start to each cell that a walk can reach.

    A walk neither starts in nor enters a cell that is `taken`.
    """
    steps = {cell: 0 for cell in starts if cell not in taken}
    queue = deque(steps)
    while queue:
        cell = queue.popleft()
        for neighbor in ground[cell]:
            if neighbor not in steps and neighbor not in taken:
                steps[neighbor] = steps[cell] + 1
                queue.append(neighbor)
    return steps
