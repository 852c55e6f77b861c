"""Where one combatant can go in this turn, and which cell best serves a purpose."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rules.engine.map.placing import taken_cells
from rules.grid.cells import Cell
from rules.grid.maps import BattleMap
from rules.grid.masks import Mask, around, bit, cells_in, grown, mask_of
from rules.grid.sight import Reach, band, distance, in_cover, origins, sees
from rules.grid.walks import closest, rings, rings_by_turns, shortest_path
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError
from rules.text.ways_out import BlockedError, WayOut

FOES_WEIGHED = 12
"""Only the nearest few are worth a walk, which bounds the work in a large fight."""
SAFE_DISTANCE = 6
"""One with a missile tries to keep more than this between itself and every foe."""


class StepsLeft(NamedTuple):
    """How many more steps one can take on the map in this turn."""

    free: int
    """Those that leave it its action."""
    most: int
    cost: str = ""
    """What going past the free ones costs, in a few words."""


class Walker:
    """Finds ways for one who passes through allies but not foes, and stops on a free cell."""

    def __init__(self, fight: Fight, ground: BattleMap, one: Combatant) -> None:
        self.fight, self.ground, self.one = fight, ground, one
        self.foes = fight.foes_of(one)
        self.steps_left: StepsLeft = (
            fight.system.movement.steps_left(fight, one) if one.standing else StepsLeft(0, 0)
        )
        self._sight: dict[Cell, tuple[Mask, Mask]] = {}
        """For each target, the cells that are known to see it, and those known not to."""
        self._blocked = taken_cells(self.foes)
        self._free = ground.floor & ~taken_cells(fight.combatants.values()) | bit(one.cell)
        self._rings = list(
            islice(rings(ground, bit(one.cell), self._blocked), self.steps_left.most + 1)
        )

    def ends(self, steps: int) -> Mask:
        """Return where it can stop after at most so many steps, its own cell included."""
        return sum(self._rings[: steps + 1]) & self._free

    def steps_to(self, cell: Cell) -> int:
        return next(steps for steps, ring in enumerate(self._rings) if ring & bit(cell))

    def path_to(self, cell: Cell) -> tuple[Cell, ...]:
        """Return a shortest path, with both ends, or raise RuleError with why there is none."""
        one, ground = self.one, self.ground
        ground.require_floor(cell)
        if cell == one.cell:
            raise RuleError(f"{one.name} is at {cell} already. Choose another cell.")
        for other in self.fight.combatants.values():
            if other.cell == cell and other.standing:
                raise RuleError(f"{cell} is taken by {other.name}. Choose another cell.")
        if path := shortest_path(ground, self._rings, cell):
            return path
        if not (path := shortest_path(ground, self._all_rings, cell)):
            raise RuleError(f"Walls or foes block every way from {one.cell} to {cell}.")
        far, left = map(
            self.fight.system.movement.describe_distance, (len(path) - 1, self.steps_left.most)
        )
        raise BlockedError(
            f"{cell} is too far: the way there is {far}, and {one.name} has {left} left this turn.",
            WayOut.SEE_MAP,
        )

    @cached_property
    def nearest_foes(self) -> list[Combatant]:
        """The foes with the shortest walk to them, as if nobody were in the way."""
        by_cell = {foe.cell: foe for foe in self.foes}
        found: list[Combatant] = []
        for ring in rings(self.ground, bit(self.one.cell)):
            found += [by_cell.pop(cell) for cell in cells_in(ring & self._blocked)]
            if len(found) >= FOES_WEIGHED or not by_cell:
                break
        cut_off = sorted(by_cell.values(), key=lambda foe: distance(foe.cell, self.one.cell))
        return [*found, *cut_off][:FOES_WEIGHED]

    def can_reach(self, target: Combatant, reach: Reach, *, ever: bool = False) -> bool:
        """Tell whether it can get the target in reach and still act, in this turn or `ever`."""
        among = self._ever if ever else self.ends(self.steps_left.free)
        among &= band(target.cell, reach)
        # However many reaches are asked about, no line of sight is traced twice.
        seeing, blind = self._sight.get(target.cell, (0, 0))
        for cell in () if among & seeing else cells_in(among & ~blind):
            if sees(self.ground, cell, target.cell):
                seeing |= bit(cell)
                break
            blind |= bit(cell)
        self._sight[target.cell] = seeing, blind
        return bool(among & seeing)

    def spot(self, target: Combatant, reach: Reach, *, wary: bool = False) -> Cell | None:
        """Find the nearest cell to act on the target from or, if `wary`, one out of harm's way."""
        ends = self.ends(self.steps_left.free) & around(target.cell, reach.most)
        nearest_first = [ends] if wary else filter(None, (ring & ends for ring in self._rings))
        found = (mask_of(origins(self.ground, reach, target.cell, one)) for one in nearest_first)
        spots = next(filter(None, found), 0)
        if spots and wary:
            spots = self._farthest_from_foes(spots, SAFE_DISTANCE)
            spots = spots & self.ground.cover or spots
        return self._nearest(spots, target.cell) if spots else None

    def far_spot(self, target: Combatant, reach: Reach) -> Cell | None:
        """Find the nearest cell to act on the target from, however many turns away."""
        spots = mask_of(origins(self.ground, reach, target.cell, self._ever))
        nearest = _first(ring & spots for ring in self._all_rings) if spots else 0
        return closest(nearest, target.cell) if nearest else None

    def toward(self, target: Combatant, reach: Reach) -> Cell | None:
        """Find how far it can get toward having the target in reach. None if it gets no nearer."""
        goal = mask_of(origins(self.ground, reach, target.cell, self.ground.floor))
        if goal & bit(self.one.cell):
            return None
        ends, speed = self.ends(self.steps_left.most), self.steps_left.most
        ways = (
            rings_by_turns(self.ground, goal & self._free, self._blocked, self._free, speed),
            rings(self.ground, goal),  # With the way blocked, it waits as near as it can.
        )
        nearest = next((ring & ends for way in ways for ring in way if ring & ends), 0)
        return self._elsewhere(nearest, target.cell)

    def away(self, steps: int) -> Cell | None:
        """Find the cell that is furthest from the nearest foe. None if it is there already."""
        spots = self._farthest_from_foes(self.ends(steps), self.ground.rows + self.ground.columns)
        return self._elsewhere(spots, self.one.cell)

    def is_threatened(self) -> bool:
        return bool(self._blocked & around(self.one.cell, SAFE_DISTANCE))

    def shelter(self) -> Cell | None:
        """Find a cell in cover or out of sight from the most foes. None if none is better."""
        ground, foes = self.ground, self.nearest_foes
        by_cover = grown(ground.cover)
        useful = grown(ground.cover | ground.walls) & around(self.one.cell, SAFE_DISTANCE * 2)

        def safety(cell: Cell) -> int:
            # Cover counts for more than hiding, as one can still attack from it.
            seeing = [foe.cell for foe in foes if sees(ground, foe.cell, cell)]
            covered = by_cover & bit(cell) and sum(in_cover(ground, at, cell) for at in seeing)
            return 2 * (len(foes) - len(seeing)) + 3 * covered

        spots = self.ends(self.steps_left.free) & useful | bit(self.one.cell)
        scores = {cell: safety(cell) for cell in cells_in(spots)}
        best = max(scores.values())
        safest = mask_of(cell for cell, score in scores.items() if score == best)
        return self._elsewhere(safest, self.one.cell)

    @cached_property
    def _all_rings(self) -> list[Mask]:
        return list(rings(self.ground, bit(self.one.cell), self._blocked))

    @cached_property
    def _ever(self) -> Mask:
        return sum(self._all_rings) & self._free

    def _farthest_from_foes(self, spots: Mask, enough: int) -> Mask:
        near = self._blocked
        for _ in range(enough if near else 0):
            near = grown(near)
            if not spots & ~near:
                break
            spots &= ~near
        return spots

    def _nearest(self, spots: Mask, facing: Cell) -> Cell:
        return closest(_first(ring & spots for ring in self._rings), facing)

    def _elsewhere(self, spots: Mask, facing: Cell) -> Cell | None:
        return self._nearest(spots, facing) if spots and not spots & bit(self.one.cell) else None


def _first(masks: Iterable[Mask]) -> Mask:
    return next(filter(None, masks))
