"""Finds walks on a map. A step goes to any of eight neighbors, but not across a wall's corner."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from rules.grid.cells import Cell
from rules.grid.maps import BattleMap
from rules.grid.masks import WIDTH, Mask, bit, cells_in


def one_step(ground: BattleMap, mask: Mask) -> Mask:
    """Return the cells that are a step from any of these. A diagonal needs both ways round."""
    to_east, to_west, to_south, to_north = ground.exits
    east, west = (mask & to_east) << 1, (mask & to_west) >> 1
    south, north = (mask & to_south) << WIDTH, (mask & to_north) >> WIDTH
    diagonal = (
        ((east & to_south) << WIDTH & (south & to_east) << 1)
        | ((west & to_south) << WIDTH & (south & to_west) >> 1)
        | ((east & to_north) >> WIDTH & (north & to_east) << 1)
        | ((west & to_north) >> WIDTH & (north & to_west) >> 1)
    )
    return east | west | south | north | diagonal


def one_straight_step(ground: BattleMap, mask: Mask) -> Mask:
    """Return the cells a step from these without diagonals, where walls are only cells."""
    return (mask << 1 | mask >> 1 | mask << WIDTH | mask >> WIDTH) & ground.floor


def rings(
    ground: BattleMap,
    start: Mask,
    blocked: Mask = 0,
    step: Callable[[BattleMap, Mask], Mask] = one_step,
) -> Iterator[Mask]:
    """Yield the cells at 0, 1, 2… steps from the nearest start. Some rings may be empty."""
    unseen, slow, late = ~(start | blocked), ground.difficult, 0
    while start or late:
        yield start
        near = step(ground, start) & unseen
        unseen &= ~near
        start, late = near & ~slow | late, near & slow


def rings_toward(ground: BattleMap, goal: Mask, blocked: Mask = 0) -> Iterator[Mask]:
    """Yield the cells from which the nearest goal is 0, 1, 2… steps away."""
    unseen, slow, late = ~(goal | blocked), ground.difficult, 0
    while goal or late:
        yield goal
        goal, late = one_step(ground, goal & ~slow | late) & unseen, goal & slow
        unseen &= ~goal


def steps_along(ground: BattleMap, path: Sequence[Cell]) -> int:
    """Return how many steps a path takes, with two for each difficult cell that it enters."""
    return sum(2 if bit(cell) & ground.difficult else 1 for cell in path[1:])


def rings_by_turns(
    ground: BattleMap, start: Mask, blocked: Mask, stops: Mask, speed: int
) -> Iterator[Mask]:
    """Yield `rings_toward` for one who must halt on `stops` at least every `speed` steps."""
    seen = 0
    while start:
        reached = 0
        for ring in islice(rings_toward(ground, start, blocked | seen), speed + 1):
            reached |= ring
            yield ring
        seen |= start
        start = reached & stops & ~seen


def shortest_path(ground: BattleMap, walked: Sequence[Mask], end: Cell) -> tuple[Cell, ...]:
    """Return the path from the rings' one start to `end`, with both, or () if there is none."""
    steps = next((index for index, ring in enumerate(walked) if ring & bit(end)), None)
    if steps is None:
        return ()
    start, path = next(cells_in(walked[0])), [end]
    while steps:
        steps -= 2 if bit(path[-1]) & ground.difficult else 1
        path.append(closest(one_step(ground, bit(path[-1])) & walked[steps], start))
    return tuple(reversed(path))


def closest(mask: Mask, to: Cell) -> Cell:
    """Return the cell nearest as the crow flies, which makes a walk look straight."""
    return min(cells_in(mask), key=lambda at: (at.row - to.row) ** 2 + (at.column - to.column) ** 2)


def largest_region(ground: BattleMap) -> Mask:
    """Return the largest area of floor that is all joined up."""
    regions, rest = [0], ground.floor
    while rest:
        regions.append(sum(rings(ground, rest & -rest)))
        rest &= ~regions[-1]
    return max(regions, key=int.bit_count)
