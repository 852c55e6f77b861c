"""From records to the rows of a table."""

from collections.abc import Iterator

from bot.files.columns import FIXED, IGNORED
from bot.files.entries import DEFAULT
from bot.files.tables import restored_stat
from bot.records import Record
from rules.systems import get_system
from rules.text.errors import RuleError
from rules.text.names import fold
from rules.text.stats import WEAPON, Stats, format_stats


def rows_of(records: list[Record]) -> list[list[str]]:
    """A header and the rows under it, without columns that nothing fills."""
    npcs = {fold(record.name) for record in records if record.kind == "npc"}
    rows = [row for record in records for row in _rows(record, npcs)]
    used = dict.fromkeys(key for row in rows for key, text in row.items() if text)
    header = [key for key in FIXED[:-1] if key == "name" or key in used]
    header += [key for key in used if key not in FIXED] + ["stats"] * ("stats" in used)
    return [header, *([row.get(key, "") for key in header] for row in rows)]


def _rows(record: Record, npcs: set[str]) -> Iterator[dict[str, str]]:
    common = {"kind": record.kind, "system": record.system}
    ready_made = get_system(record.system).catalog.ready_made
    if record.kind != "encounter":
        whole = record.kind == "npc" and bool(ready_made(record.name))
        yield {"name": record.name, **common, **_stat_cells(record.stats, whole=whole)}
    settings = {
        "options": format_stats(record.options),
        "field": format_stats(record.field),
        "turns": record.turns or "",
    }
    for index, member in enumerate(record.members):
        whole = not member.stats or fold(member.name) in npcs or bool(ready_made(member.name))
        yield {
            "name": member.name,
            "encounter": record.name,
            "count": str(member.count),
            "side": member.side,
            "hidden": "yes" if member.hidden else "no",
            **common,
            **_stat_cells(member.stats, whole=whole),
            **({} if index else settings),
        }


def _stat_cells(stats: Stats, *, whole: bool) -> dict[str, str]:
    """A column for each stat that reads back from one, and `stats` for the rest.

    `whole` marks them as the whole sheet, so that a namesake's are not put under them.
    """
    # Columns are shared, so they cannot keep each row's order of weapons.
    named_weapons = any(key.startswith(f"{WEAPON}.") for key in stats)
    rest = {
        key: value
        for key, value in stats.items()
        if (named_weapons and key.partition(".")[0] == WEAPON) or not _fits_column(key, value)
    }
    cell = f"{DEFAULT * whole} {format_stats(rest)}".strip()
    return {key: stats[key] for key in stats if key not in rest} | {"stats": cell}


def _fits_column(key: str, value: str) -> bool:
    try:
        return key not in (*FIXED, *IGNORED) and restored_stat(key, value) == value
    except RuleError:
        return False
