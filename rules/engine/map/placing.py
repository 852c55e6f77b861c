"""Laying a map out, and giving everyone a cell on it."""

from collections.abc import Iterable
from functools import lru_cache

from rules.engine.scene import Scene
from rules.grid.cells import NOWHERE, Cell, read_places
from rules.grid.maps import BattleMap, changed
from rules.grid.masks import Mask, bit, cells_in, mask_of
from rules.grid.walks import closest, largest_region, rings
from rules.model.actions import LayMap
from rules.model.events import told
from rules.model.state import ENEMIES, PLAYERS, Combatant, Fight
from rules.text.errors import RuleError
from rules.text.names import fold, look_up
from rules.text.ways_out import BlockedError, NoChangeError, WayOut

NO_MAP = ("none", "off", "no")


def lay_map(scene: Scene, order: LayMap) -> None:
    fight, before = scene.fight, scene.fight.copy()
    fight.system.movement.lay(scene, order)
    if order.background not in (None, fight.background):
        fight.background = order.background or ""
        scene.say("map.new_background" if fight.background else "map.no_background")
    if fight == before:
        raise NoChangeError("The map is like that already. Give something new.")


def give_cell(fight: Fight, one: Combatant) -> None:
    """Put it on the free cell nearest to its own or, if it has none, on its side's edge."""
    if not (ground := fight.map):
        return
    others = (other for other in fight.combatants.values() if other is not one)
    free = ground.floor & ~taken_cells(others)
    if not free:
        raise BlockedError(f"The map has no free cell for {one.name}.", WayOut.ENLARGE_MAP)
    if one.cell == NOWHERE:
        preferred = _edge_order(ground, _edge_of(fight, one.side))
        one.cell = next(cell for cell in preferred if bit(cell) & free)
    else:
        near = next((ring & free for ring in rings(ground, bit(one.cell)) if ring & free), free)
        one.cell = closest(near, one.cell)


def make_room(scene: Scene, stood: set[int]) -> None:
    """Move aside whoever is back on their feet in a cell that was taken meanwhile."""
    standing = [one for one in scene.fight.combatants.values() if one.standing]
    if len({one.cell for one in standing}) == len(standing):
        return
    for one in standing:
        cell = one.cell
        if one.id not in stood:
            scene.fight.system.movement.give_cell(scene.fight, one)
        if one.cell != cell:
            scene.say("map.gets_up", one, cell=str(one.cell))


def taken_cells(ones: Iterable[Combatant]) -> Mask:
    """Return the cells that they block. Those who are down or gone block none."""
    return mask_of([one.cell for one in ones if one.standing and one.cell != NOWHERE])


def _remove(scene: Scene) -> None:
    fight = scene.fight
    if not fight.map:
        raise NoChangeError("This fight has no map to take away.")
    fight.map, fight.background, fight.last_move = None, "", ()
    for one in (fight.combatants | fight.reserves).values():
        one.cell, one.placed, one.moved, one.acted = NOWHERE, False, 0, False
    scene.say("map.taken_away")


def lay(scene: Scene, order: LayMap) -> None:
    """Lay out the common map, alter it or take it away."""
    if fold(order.size) in NO_MAP:
        _remove(scene)
        return
    fight, old = scene.fight, scene.fight.map
    fight.map = ground = changed(old, order.size, order.walls, order.cover)
    if ground != old:
        fight.last_move = ()
        _tell_ground(scene, ground)
    everyone = fight.combatants | fight.reserves
    wanted = read_placements(fight, order.place)
    for cell in wanted.values():
        ground.require_floor(cell)
    was = {id_: one.cell for id_, one in everyone.items()}
    for one in everyone.values():
        lost = not ground.is_floor(one.cell)
        gives_way = ground != old or one.cell in wanted.values()
        if lost or one.id in wanted or (gives_way and not (fight.round or one.placed)):
            one.cell, one.placed = NOWHERE, False
    for id_, cell in wanted.items():
        _place(fight, everyone[id_], cell)
    for one in fight.combatants.values():
        if one.cell == NOWHERE:
            old_cell = was[one.id]
            one.cell = old_cell if fight.round and ground.holds(old_cell) else NOWHERE
            give_cell(fight, one)
    _tell_places(scene, was)


def read_placements(fight: Fight, typed: str) -> dict[int, Cell]:
    """Read names and cells, and return each cell by the id of its combatant or reserve."""
    names = {one.name: one for one in (fight.combatants | fight.reserves).values()}
    places, marks = read_places(typed), fight.by_mark()
    return {look_up(name, names, "combatant", aliases=marks).id: cell for name, cell in places}


def _place(fight: Fight, one: Combatant, cell: Cell) -> None:
    blocks = one.standing and not one.in_reserve
    for other in fight.combatants.values() if blocks else ():
        if other.standing and other.cell == cell:
            raise RuleError(f"{other.name} is at {cell}. Place them too, or choose another cell.")
    one.cell, one.placed = cell, True


def _tell_places(scene: Scene, was: dict[int, Cell]) -> None:
    fight = scene.fight
    moved = [one for one in fight.combatants.values() if one.cell != was[one.id]]
    if moved:
        places = tuple(f"{one.name} at {one.cell}" for one in moved)  # As they are typed.
        scene.say("map.placed", None if moved[1:] else moved[0], places=places)
    if fight.round and len(moved) == 1 and fight.map and fight.map.holds(was[moved[0].id]):
        fight.last_move = was[moved[0].id], moved[0].cell
    for one in fight.reserves.values():
        if one.cell != was[one.id]:
            key = "map.comes_in_at_edge" if one.cell == NOWHERE else "map.comes_in"
            scene.tell_gm(told(key, name=one.name, cell=str(one.cell)))


def _tell_ground(scene: Scene, ground: BattleMap) -> None:
    walls, cover = ground.walls.bit_count(), ground.cover.bit_count()
    if walls:
        key = "map.laid_with_both" if cover else "map.laid_with_walls"
    else:
        key = "map.laid_with_cover" if cover else "map.laid"
    scene.say(key, rows=ground.rows, columns=ground.columns, walls=walls, cover=cover)


def _edge_of(fight: Fight, side: str) -> int:
    """Choose a side's edge: left for the players, right for the enemies, and others as free."""
    present = list(dict.fromkeys(one.side for one in fight.combatants.values()))
    usual = {PLAYERS: 0, ENEMIES: 1}
    if side in usual:
        return usual[side]
    edges = [edge for name, edge in usual.items() if name not in present] + [2, 3]
    return edges[[name for name in present if name not in usual].index(side) % len(edges)]


@lru_cache(maxsize=8)
def _edge_order(ground: BattleMap, edge: int) -> list[Cell]:
    """Sort the floor from the middle of the left, right, top or bottom edge, cut-off parts last."""
    main = largest_region(ground)

    def order(cell: Cell) -> tuple[bool, int, int]:
        down, across = 2 * cell.row + 1 - ground.rows, 2 * cell.column + 1 - ground.columns
        depth, aside = (across, down) if edge < 2 else (down, across)
        return not bit(cell) & main, -depth if edge % 2 else depth, abs(aside)

    return sorted(cells_in(ground.floor), key=order)
