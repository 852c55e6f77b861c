"""A battle map's ground, and how it is typed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rules.grid.cells import MAX_COLUMNS, MAX_ROWS, Cell, read_cells, write_cells
from rules.grid.masks import Mask, bit, cells_in, mask_of, rectangle
from rules.text.errors import RuleError, quoted
from rules.text.names import fold

USUAL_SIZE = "8x10"


@dataclass(frozen=True)
class BattleMap:
    rows: int
    columns: int
    walls: Mask = 0
    cover: Mask = 0

    @cached_property
    def floor(self) -> Mask:
        """Every cell but the walls."""
        return rectangle(self.rows, self.columns) & ~self.walls

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell.row < self.rows and 0 <= cell.column < self.columns

    def is_floor(self, cell: Cell) -> bool:
        return self.holds(cell) and not bit(cell) & self.walls

    def require(self, cell: Cell) -> None:
        if not self.holds(cell):
            last = Cell(self.rows - 1, self.columns - 1)
            raise RuleError(f"{cell} is off the map, which runs from a1 to {last}.")

    def require_floor(self, cell: Cell) -> None:
        self.require(cell)
        if bit(cell) & self.walls:
            raise RuleError(f"{cell} is a wall. Choose another cell.")

    @cached_property
    def typed(self) -> Mapping[str, str]:
        """What `changed` makes it again from."""
        return {
            "size": f"{self.rows}x{self.columns}",
            "walls": write_cells(cells_in(self.walls)),
            "cover": write_cells(cells_in(self.cover)),
        }


@lru_cache(maxsize=64)  # Every command reads its fight's map.
def changed(old: BattleMap | None, size: str = "", walls: str = "", cover: str = "") -> BattleMap:
    """What is empty stays. A list replaces the old one, or after `+` or `-` alters it."""
    old = old or BattleMap(*read_size(USUAL_SIZE))
    bare = BattleMap(*read_size(size)) if size.strip() else BattleMap(old.rows, old.columns)
    new_walls, new_cover = _altered(bare, old.walls, walls), _altered(bare, old.cover, cover)
    if both := new_walls & ~old.walls & new_cover & ~old.cover:
        raise RuleError(f"{next(cells_in(both))} is given as both a wall and cover. Choose one.")
    new_walls &= ~(new_cover & ~old.cover)
    return BattleMap(bare.rows, bare.columns, new_walls, new_cover & ~new_walls)


def read_size(typed: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})(?: ?(?:[x×*, ]|by) ?([0-9]{1,6}))?", fold(typed))
    if not match:
        raise RuleError(f"{quoted(typed)} is not a size. Give rows by columns, such as 8x10.")
    rows, columns = int(match[1]), int(match[2] or match[1])
    if not (1 <= rows <= MAX_ROWS and 1 <= columns <= MAX_COLUMNS and rows * columns > 1):
        raise RuleError(
            f"A map has at least 2 cells, and at most {MAX_ROWS} rows by {MAX_COLUMNS} columns. "
            "The rows come first, as in 8x10."
        )
    return rows, columns


def altered_cells(old: set[Cell], typed: str) -> set[Cell]:
    text = fold(typed)
    if text.startswith("+"):
        return old.union(read_cells(text[1:]))
    if text.startswith("-"):
        return old.difference(read_cells(text[1:]))
    return set(read_cells(text)) if text else old


def _altered(bare: BattleMap, old: Mask, typed: str) -> Mask:
    cells = altered_cells(set(cells_in(old & bare.floor)), typed)
    for cell in sorted(cells):
        bare.require(cell)
    return mask_of(cells)
