"""Corleo: its lanes as a battle map, to be laid out and drawn like any other."""

from rules.engine.map import placing
from rules.engine.system import OwnField
from rules.grid.cells import Cell, write_cells
from rules.grid.maps import BattleMap, altered_cells, read_size
from rules.model.actions import LayMap
from rules.systems.corleo.field import layout, moves
from rules.systems.corleo.model.ranges import LANES, MAX_LENGTH
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter
from rules.text.errors import RuleError
from rules.text.names import fold


class Lanes(OwnField):
    def lay(self, scene: CorleoScene, order: LayMap) -> None:
        fight = scene.fight
        if order.cover.strip():
            raise RuleError("Corleo has no rules for cover. Its obstacles are given as walls.")
        settings = _size(order.size) if order.size.strip() else {}
        if order.walls.strip():
            obstacles = altered_cells(set(fight.board.obstacles), order.walls)
            settings["obstacles"] = write_cells(obstacles) or "default"
        chosen = placing.read_placements(fight, order.place)
        if present := {id_: cell for id_, cell in chosen.items() if id_ in fight.combatants}:
            settings["place"] = ", ".join(f"{fight.get(i).name} {at}" for i, at in present.items())
        if settings:
            layout.set_field(scene, settings)
        for id_, cell in chosen.items():
            if one := fight.reserves.get(id_):
                fight.board.ground().require_floor(cell)
                one.cell = cell
                scene.tell_gm(f"{one.name} will come in at {cell}")

    def ground(self, fight: CorleoFight) -> BattleMap:
        return fight.board.ground()

    def cell_of(self, one: Fighter) -> Cell:
        return one.cell if one.in_reserve else one.status.cell

    def corpses(self, fight: CorleoFight) -> tuple[Cell, ...]:
        return tuple(corpse.cell for corpse in fight.board.corpses)

    def destinations(self, fight: CorleoFight, one: Fighter) -> list[Cell]:
        return moves.destinations(fight, one)


def _size(typed: str) -> dict[str, str]:
    if fold(typed) in placing.NO_MAP:
        raise RuleError("Corleo is played on its field, which cannot be taken away.")
    lanes, length = read_size(typed)
    if lanes > len(LANES) or not 2 <= length <= MAX_LENGTH:
        raise RuleError(
            f"Corleo's field has at most {len(LANES)} rows, its lanes, of 2 to {MAX_LENGTH} cells. "
            "Give a size such as 3x10."
        )
    return {"lanes": str(lanes), "length": str(length)}
