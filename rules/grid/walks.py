"""Walks on a battle map. A step goes to any of eight neighbors, but not across a wall's corner."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from rules.grid.cells import Cell
from rules.grid.maps import BattleMap
from rules.grid.masks import WIDTH, Mask, bit, cells_in


def one_step(ground: BattleMap, mask: Mask) -> Mask:
    """The cells that are a step from any of these."""
    floor = ground.floor
    east, west = mask << 1 & floor, mask >> 1 & floor
    south, north = mask << WIDTH & floor, mask >> WIDTH & floor
    diagonal = (
        (east << WIDTH & south << 1)
        | (west << WIDTH & south >> 1)
        | (east >> WIDTH & north << 1)
        | (west >> WIDTH & north >> 1)
    )
    return east | west | south | north | diagonal & floor


def one_straight_step(ground: BattleMap, mask: Mask) -> Mask:
    """As `one_step`, with no diagonals."""
    return (mask << 1 | mask >> 1 | mask << WIDTH | mask >> WIDTH) & ground.floor


def rings(
    ground: BattleMap,
    start: Mask,
    blocked: Mask = 0,
    step: Callable[[BattleMap, Mask], Mask] = one_step,
) -> Iterator[Mask]:
    """The cells at 0, 1, 2… steps from the nearest start."""
    unseen = ~(start | blocked)
    while start:
        yield start
        start = step(ground, start) & unseen
        unseen &= ~start


def rings_by_turns(
    ground: BattleMap, start: Mask, blocked: Mask, stops: Mask, speed: int
) -> Iterator[Mask]:
    """Like `rings`, for one who must halt on one of `stops` at least every `speed` steps."""
    seen = 0
    while start:
        reached = 0
        for ring in islice(rings(ground, start, blocked | seen), speed + 1):
            reached |= ring
            yield ring
        seen |= start
        start = reached & stops & ~seen


def shortest_path(ground: BattleMap, walked: Sequence[Mask], end: Cell) -> tuple[Cell, ...]:
    """From the one cell that the rings start at, with both ends. Empty if they never get there."""
    steps = next((index for index, ring in enumerate(walked) if ring & bit(end)), None)
    if steps is None:
        return ()
    start, path = next(cells_in(walked[0])), [end]
    for ring in reversed(walked[:steps]):
        path.append(closest(one_step(ground, bit(path[-1])) & ring, start))
    return tuple(reversed(path))


def closest(mask: Mask, to: Cell) -> Cell:
    """As the crow flies, which makes a walk look straight."""
    return min(cells_in(mask), key=lambda at: (at.row - to.row) ** 2 + (at.column - to.column) ** 2)


def largest_region(ground: BattleMap) -> Mask:
    """The most floor that is all joined up."""
    regions, rest = [0], ground.floor
    while rest:
        regions.append(sum(rings(ground, rest & -rest)))
        rest &= ~regions[-1]
    return max(regions, key=int.bit_count)
