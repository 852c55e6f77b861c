"""Corleo: its lanes as a battle map, to be laid out and drawn like any other."""

from rules.engine.system import OwnField
from rules.grid.cells import Cell, write_cells
from rules.grid.maps import BattleMap, altered_cells, read_size
from rules.model.actions import LayMap
from rules.systems.corleo.field import layout, moves
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter
from rules.text.errors import RuleError


class Lanes(OwnField):
    def lay(self, scene: CorleoScene, order: LayMap) -> None:
        if order.cover.strip():
            raise RuleError("Corleo has no rules for cover. Its obstacles are given as walls.")
        settings = {"place": order.place} if order.place.strip() else {}
        if order.size.strip():
            settings["lanes"], settings["length"] = map(str, read_size(order.size))
        if order.walls.strip():
            obstacles = altered_cells(set(scene.fight.board.obstacles), order.walls)
            settings["obstacles"] = write_cells(obstacles) or "default"
        if settings:
            layout.set_field(scene, settings)

    def ground(self, fight: CorleoFight) -> BattleMap:
        return fight.board.ground()

    def cell_of(self, one: Fighter) -> Cell:
        return one.status.cell

    def corpses(self, fight: CorleoFight) -> tuple[Cell, ...]:
        return tuple(corpse.cell for corpse in fight.board.corpses)

    def destinations(self, fight: CorleoFight, one: Fighter) -> list[Cell]:
        return moves.destinations(fight, one)
