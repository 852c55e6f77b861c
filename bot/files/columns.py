"""The names that a table's columns can have."""

from collections.abc import Iterable

from bot.files.cells import Cell
from rules.names import MAX_NAME
from rules.stats import canonical_key
from rules.systems import SYSTEMS

OF_MEMBER = ("count", "side", "hidden")
OF_ENCOUNTER = ("options", "field", "turns")
FIXED = ("name", "kind", "system", "encounter", *OF_MEMBER, *OF_ENCOUNTER, "stats")
IGNORED = ("notes", "note", "comments", "comment", "remarks", "description")
STATS = frozenset(key for system in SYSTEMS.values() for key in system.sheet_model.fields())


def known_columns(row: Iterable[Cell]) -> list[str]:
    """The cells of a row that could head a column, as keys. `weapon.Name` counts as `weapon`."""
    heads = (cell.partition(".")[0] for cell in row if isinstance(cell, str) and cell)
    keys = (canonical_key(head) for head in heads if len(head) <= MAX_NAME)
    return [key for key in keys if key in (*FIXED, *IGNORED) or key in STATS]


def header_score(row: Iterable[Cell]) -> int:
    """How much a row looks like a header. Without a `name` column it is none."""
    known = known_columns(row)
    return len(known) if "name" in known else 0
