"""The names that a table's columns can have."""

import re
from collections.abc import Iterable

from bot.files.cells import Cell
from rules.systems import SYSTEMS
from rules.text.names import MAX_NAME
from rules.text.stats import canonical_key

OF_MEMBER = ("count", "side", "hidden")
OF_ENCOUNTER = ("options", "field", "turns")
FIXED = ("name", "kind", "system", "encounter", *OF_MEMBER, *OF_ENCOUNTER, "stats")
IGNORED = ("notes", "note", "comments", "comment", "remarks", "description")
STATS = frozenset(key for system in SYSTEMS.values() for key in system.sheet_model.fields())
NUMBERING = ("#", "no", "nr", "num", "number")
"""Headings of a count that may head row numbers too."""
_OTHER_HEADINGS = {
    "name": ("character_name", "npc_name"),
    "count": (*NUMBERING, "qty", "quantity", "amount", "how_many", "copies"),
    "side": ("team", "faction"),
    "hp": ("hit_points", "hitpoints", "health", "max_hp", "hp_max"),
    "attack": ("atk", "att", "attack_rating"),
    "evasion": ("eva", "evade", "evasion_rating"),
    "initiative": ("init",),
    "level": ("lvl", "lv"),
    "weapon": ("wpn", "weapon(s)"),
    "shield": ("shields",),
    "strength": ("str",),
    "agility": ("agi",),
    "movement": ("move",),
}
_MEANINGS = {other: key for key, others in _OTHER_HEADINGS.items() for other in others}


def column_key(heading: str) -> str:
    """The key that a heading stands for: `Qty.` is `count`, and `GM notes` is `notes`."""
    key = canonical_key(heading)
    if "." not in key and not set(IGNORED).isdisjoint(re.findall("[a-z]+", key)):
        return IGNORED[0]
    return _MEANINGS.get(key.rstrip("_"), key)


def known_columns(row: Iterable[Cell]) -> list[str]:
    """The cells of a row that could head a column, as keys. `weapon.Name` counts as `weapon`."""
    heads = (cell.partition(".")[0] for cell in row if isinstance(cell, str) and cell)
    keys = (column_key(head) for head in heads if len(head) <= MAX_NAME)
    return [key for key in keys if key in (*FIXED, *IGNORED) or key in STATS]


def header_score(row: Iterable[Cell]) -> int:
    """How much a row looks like a header. Without a `name` column it is none."""
    known = known_columns(row)
    return len(known) if "name" in known else 0
