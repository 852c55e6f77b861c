"""Paths, sight and cover on random maps, against slow and obvious ways of finding them."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, product
from random import Random

import pytest

from rules.grid.cells import Cell, read_cells, write_cells
from rules.grid.edges import edge_between, edges_in, joined, within
from rules.grid.maps import BattleMap, changed
from rules.grid.masks import bit, cells_in, mask_of, rectangle
from rules.grid.sight import Lookouts, Reach, distance, in_cover, reaches, sees
from rules.grid.spaces import Space
from rules.grid.walks import largest_region, rings, rings_toward, shortest_path, steps_along
from rules.text.stats import format_stats, parse_stats

HALF = Fraction(1, 2)


def grounds(sizes):
    """Each map, with its floor, walls and cover as sets."""
    random = Random(7)
    for rows, columns in sizes:
        cells = [Cell(*at) for at in product(range(rows), range(columns))]
        share = random.choice((0.1, 0.25, 0.4))
        walls = {cell for cell in cells[1:] if random.random() < share}
        cover = {cell for cell in cells if cell not in walls and random.random() < 0.2}
        ground = BattleMap(rows, columns, mask_of(walls), mask_of(cover))
        yield ground, set(cells) - walls, walls, cover


def steps_from(cell, floor):
    """A diagonal step needs both cells beside it to be floor."""
    near = (cell.shifted(*by) for by in product((-1, 0, 1), repeat=2) if any(by))
    return {to for to in near if {to, (cell.row, to.column), (to.row, cell.column)} <= floor}


def walked(start, floor, blocked=frozenset()):
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for to in steps_from(cell, floor) - blocked - steps.keys():
            steps[to] = steps[cell] + 1
            queue.append(to)
    return steps


def meets(one, other, cell):
    """How much of the line between two centers is in a cell. 0 at a corner, and less if none."""
    low, high = Fraction(0), Fraction(1)
    for start, end, middle in zip(one, other, cell, strict=True):
        if start != end:
            ends = sorted((middle + side - start) / (end - start) for side in (-HALF, HALF))
            low, high = max(low, ends[0]), min(high, ends[1])
        elif start != middle:
            return -1
    return high - low


def clear(one, other, walls):
    box = [range(min(pair), max(pair) + 1) for pair in zip(one, other, strict=True)]
    met = {Cell(*at): meets(one, other, at) for at in product(*box) if at in walls}
    grazed = [wall for wall, length in met.items() if length == 0]
    rising = (other.row - one.row) * (other.column - one.column) < 0
    # Two that it grazes share a corner on the line if they lie across it.
    across = (1, 1) if rising else (1, -1)
    squeezed = any(wall.shifted(*across) in grazed for wall in grazed)
    return not (squeezed or any(length > 0 for length in met.values()))


def test_paths_are_legal_and_as_short_as_any():
    random = Random(1)
    for ground, floor, _, _ in grounds([(1, 9), (9, 1), (3, 40), (26, 40), *[(6, 7)] * 25]):
        start, *others = random.sample(sorted(floor), min(len(floor), 4))
        blocked = set(others)
        expected = walked(start, floor, blocked)
        found = list(rings(ground, bit(start), mask_of(blocked)))
        assert {cell: n for n, ring in enumerate(found) for cell in cells_in(ring)} == expected
        for end in floor:
            path = shortest_path(ground, found, end)
            assert len(path) == expected.get(end, -1) + 1
            assert not path or (path[0], path[-1]) == (start, end)
            assert all(to in steps_from(at, floor) - blocked for at, to in pairwise(path))


def test_the_largest_region_is_the_largest():
    for ground, floor, _, _ in grounds([(5, 6)] * 10):
        assert largest_region(ground).bit_count() == max(len(walked(at, floor)) for at in floor)


def test_sight_is_exact_and_the_same_both_ways():
    random, answers = Random(2), set()
    for ground, floor, walls, _ in grounds([(26, 40), (2, 40), *[(6, 6)] * 8]):
        pairs = list(combinations(sorted(floor), 2))
        for one, other in random.sample(pairs, min(len(pairs), 200 if walls else 9)):
            expected = clear(one, other, walls)
            assert sees(ground, one, other) == sees(ground, other, one) == expected, (one, other)
            answers.add(expected)
    assert answers == {True, False}


def test_cover_is_under_the_target_or_just_before_it():
    for ground, floor, _, cover in grounds([(5, 6)] * 4):
        for origin, target in product(floor, repeat=2):
            near = (cell for cell in cover if distance(cell, target) <= 1)
            expected = distance(origin, target) > 1 and any(
                meets(origin, target, cell) > 0 for cell in near
            )
            assert in_cover(ground, origin, target) == expected, (origin, target)


def test_a_map_reads_back_as_it_is_written():
    for ground, _, walls, _ in grounds([(26, 40), (1, 2), *[(5, 5)] * 20]):
        assert set(read_cells(write_cells(walls))) == walls
        assert changed(None, **ground.typed) == ground


def dungeons(count):
    """Yield small maps with every kind of ground, each with its barred pairs of cells."""
    random = Random(11)
    for plain, bare, _, _ in grounds([(6, 7)] * count):
        floor = bare | {cell for cell in cells_in(plain.walls) if random.random() < 0.8}
        pairs = [(a, b) for a in sorted(floor) for b in a.neighbors() if a < b and b in floor]
        thin, shut, opened = (random.sample(pairs, 9)[start::3] for start in range(3))
        doors = {*shut, *opened} - set(thin)
        thin_walls, doors = (sum(edge_between(*at) for at in some) for some in (thin, doors))
        ground = replace(
            plain,
            walls=plain.walls & ~mask_of(floor),
            difficult=mask_of(cell for cell in sorted(floor) if random.random() < 0.3),
            thin_walls=thin_walls,
            doors=doors,
            open_doors=joined(sum(edge_between(*at) for at in opened) & doors, doors),
        )
        yield ground, floor, set(edges_in(ground.thin_walls | ground.shut_doors))


def costs_from(start, size, ground, floor, barred):
    """Return the cost of walking to each place, worked out a cell at a time."""

    def is_clear(*places):
        cells = {at.shifted(*by) for at in places for by in product(range(size), repeat=2)}
        return cells <= floor and not any(a in cells and b in cells for a, b in barred)

    costs, queue = {start: 0}, [start] if is_clear(start) else []
    for at in queue:
        for to in (at.shifted(*by) for by in product((-1, 0, 1), repeat=2) if any(by)):
            if is_clear(at, to, Cell(at.row, to.column), Cell(to.row, at.column)):
                cost = costs[at] + (2 if Space(to, size).mask & ground.difficult else 1)
                if cost < costs.get(to, 999):
                    costs[to] = cost
                    queue.append(to)
    return costs


@pytest.mark.parametrize("size", [1, 2, 3])
def test_walks_heed_thin_walls_doors_difficult_ground_and_size(size):
    for ground, floor, barred in dungeons(12):
        sized = ground.for_size(size)
        for start in list(cells_in(sized.floor))[::9]:
            expected, found = (
                costs_from(start, size, ground, floor, barred),
                list(rings(sized, bit(start))),
            )
            assert {at: n for n, ring in enumerate(found) for at in cells_in(ring)} == expected
            for end, cost in expected.items():
                assert steps_along(sized, shortest_path(sized, found, end)) == cost
                assert list(rings_toward(sized, bit(end)))[cost] & bit(start)


def test_a_thin_wall_blocks_the_lines_that_cross_it():
    for ground, floor, barred in dungeons(3):
        for one, other in combinations(sorted(floor), 2):
            # Sight is clear if a walk leads along the line, through the cells that it touches.
            box = [range(min(pair), max(pair) + 1) for pair in zip(one, other, strict=True)]
            touched = {Cell(*at) for at in product(*box) if meets(one, other, at) >= 0} & floor
            reached = [one]
            for at in reached:
                onward = (to for to in at.neighbors() if to in touched and to not in reached)
                reached += [to for to in onward if (min(at, to), max(at, to)) not in barred]
            assert sees(ground, one, other) == sees(ground, other, one) == (other in reached)


def test_lookouts_agree_with_reaches():
    for (ground, _, _), size in zip(dungeons(6), (1, 2, 3) * 2, strict=True):
        places = ground.for_size(size).floor
        for target, reach in product(
            (Space(Cell(2, 3)), Space(Cell(1, 1), 3)), (Reach(), Reach(4, 2))
        ):
            expected = mask_of(
                at for at in cells_in(places) if reaches(ground, reach, Space(at, size), target)
            )
            lookouts = Lookouts(ground, target, size)
            assert lookouts.any(places, reach) == bool(expected)
            assert lookouts.all(places, reach) == expected


def test_any_ground_reads_back_and_fits_a_line_of_stats():
    for ground, _, _ in dungeons(10):
        assert changed(None, **ground.typed) == ground
    random, floor = Random(3), rectangle(26, 40)
    noise = [random.getrandbits(3 * 26 * 41) for _ in range(4)]
    thin, doors = noise[0] & within(floor), ~noise[0] & noise[1] & within(floor)
    opened = joined(doors & noise[2], doors)
    ground = BattleMap(26, 40, 0, noise[2] & floor, noise[3] & floor, thin, doors, opened)
    assert thin.bit_count() > 900
    assert changed(None, **parse_stats(format_stats(ground.typed))) == ground
