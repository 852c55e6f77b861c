"""From grids of cells to entries: finding headers, reading rows and grouping encounters."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from bot.files.cells import Cell, Grid, cell_text, restored
from bot.files.columns import (
    FIXED,
    IGNORED,
    NUMBERING,
    OF_ENCOUNTER,
    STATS,
    column_key,
    header_score,
    known_columns,
)
from bot.files.entries import Entry, Header
from bot.files.limits import MAX_COLUMNS, MAX_TITLE_ROWS
from bot.records import ARMOR, blaming
from rules.systems import SYSTEMS, get_system
from rules.text.errors import RuleError, quoted
from rules.text.names import fold
from rules.text.stats import MAX_STATS_LENGTH, WEAPON, canonical_key

_NO_HEADER = "No row of column names was found. Put one on top, with a column called name."
_GEAR_NAMES = {
    WEAPON: [name for system in SYSTEMS.values() for name in system.catalog.weapons],
    ARMOR: [name for system in SYSTEMS.values() for name in system.catalog.armor],
}


def read(grids: list[Grid], encounter: str) -> list[Entry]:
    """The entries of all sheets. `encounter`, if any, takes the rows of tables that name none."""
    headers = [_find_header(grid) for grid in grids]
    if not any(headers):
        raise RuleError(_NO_HEADER)
    rows: list[Entry] = []
    for grid, header in zip(grids, headers, strict=True):
        if header:
            rows += _read_grid(grid, header, encounter)
        elif fold(grid.title) not in IGNORED and any(map(_is_tabular, grid.rows.values())):
            raise RuleError(f"Sheet {quoted(grid.title)}: {_NO_HEADER} Or call the sheet Notes.")
    return _grouped(rows)


def restored_stat(key: str, text: str) -> str:
    """A value from a stat's own column, as it was before a spreadsheet formatted it."""
    return restored(text, _GEAR_NAMES.get(key, ()))


def _find_header(grid: Grid) -> int | None:
    top = islice(grid.rows.items(), MAX_TITLE_ROWS + 1)
    scores = {number: header_score(row[:MAX_COLUMNS]) for number, row in top}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def _is_tabular(row: list[Cell]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) > 2 or (len(filled) == 2 and not STATS.isdisjoint(known_columns(filled)))


def _read_grid(grid: Grid, header: int, encounter: str) -> Iterator[Entry]:
    keys: list[str] = []
    above = None
    width = sum(map(bool, grid.rows[header]))
    for number, row in grid.rows.items():
        place = f"Sheet {quoted(grid.title)}, row {number}" if grid.title else f"Row {number}"
        filled = [cell for cell in row if cell]
        with blaming(place):
            if any(row[MAX_COLUMNS:]):
                raise RuleError(f"It has over {MAX_COLUMNS} columns. Delete the spare ones.")
            # Sorting a sheet can leave its header among the data, which must not pass for titles.
            if number < header and len(filled) >= (2 if width <= 2 else 3):
                raise RuleError("It stands above the column names. Move it below, or delete it.")
            if number == header or (number > header and _is_another_header(filled)):
                headings = [cell_text(cell) for cell in row[:MAX_COLUMNS]]
                keys = [column_key(heading) for heading in headings]
                above = Header(place, dict(zip(keys, headings, strict=True)))
                _refuse_row_numbers(
                    grid, number, headings[: keys.index("name")] if "name" in keys else []
                )
                continue
        if keys and (values := list(_values(place, keys, row[:MAX_COLUMNS]))):
            with blaming(place):
                entry = Entry.of(place, values)
            entry.header = above
            if encounter and "encounter" not in keys and "kind" not in entry.fixed:
                entry.fixed["encounter"] = encounter
            yield entry


def _refuse_row_numbers(grid: Grid, header: int, before_name: list[str]) -> None:
    """A `#` that stands before the names and runs 1, 2… must not pass for a count."""
    for index, heading in enumerate(before_name):
        if canonical_key(heading).rstrip("_") not in NUMBERING:
            continue
        below = (row[index : index + 1] for number, row in grid.rows.items() if number > header)
        cells = (cell for found in below for cell in found if cell and isinstance(cell, str))
        if [re.sub(r"[.,]0*$", "", cell) for cell in islice(cells, 2)] == ["1", "2"]:
            raise RuleError(
                f"{quoted(heading)} could number the rows, or say how many there are of each. "
                "Call it notes to have it skipped, or count."
            )


def _is_another_header(filled: list[Cell]) -> bool:
    return len(filled) > 1 and header_score(filled) == len(filled)


def _values(place: str, keys: list[str], row: list[Cell]) -> Iterator[tuple[str, str]]:
    for number, (key, cell) in enumerate(zip_longest(keys, row, fillvalue=""), 1):
        if not cell or key in IGNORED:
            continue
        with blaming(f"{place}, column {quoted(key) if key else number}"):
            if not key:
                raise RuleError(
                    "It has a value but no column name. Name the column (notes is ignored), "
                    "or put quotes around a value that holds the separator."
                )
            if isinstance(cell, str) and len(cell) > MAX_STATS_LENGTH + 100:
                raise RuleError(f"It has over {MAX_STATS_LENGTH:,} characters. Shorten it.")
            text = cell_text(cell)
            value = text if key in FIXED and key != "count" else restored_stat(key, text)
        if value:
            yield key, value


def _grouped(rows: Iterable[Entry]) -> list[Entry]:
    """The entries with each encounter's rows gathered, where its first row stands."""
    entries: list[Entry] = []
    encounters: dict[str, list[Entry]] = {}
    for row in rows:
        name = row.fixed.pop("encounter", "")
        if not name:
            entries.append(row)
            continue
        with blaming(row.place):
            if "system" in row.fixed:
                row.fixed["system"] = get_system(row.fixed["system"]).id
        namesakes = encounters.setdefault(fold(name), [])
        encounter = next((one for one in reversed(namesakes) if _same_system(one, row)), None)
        if encounter is None:
            place = f"{row.place}, encounter {quoted(name)}"
            encounter = Entry(place, {"name": name, "kind": "encounter"})
            namesakes.append(encounter)
            entries.append(encounter)
        with blaming(row.place):
            _join(encounter, row)
    return entries


def _same_system(*entries: Entry) -> bool:
    """An entry that names no system goes with any."""
    return len({one.fixed["system"] for one in entries if "system" in one.fixed}) < 2


def _join(encounter: Entry, row: Entry) -> None:
    if fold(row.fixed.pop("kind", "npc")) not in ("npc", "encounter"):
        raise RuleError("A row of an encounter is an NPC. Empty its kind, or its encounter.")
    for key in ("system", *OF_ENCOUNTER):
        text = row.fixed.pop(key, "")
        if text and fold(encounter.fixed.setdefault(key, text)) != fold(text):
            raise RuleError(f"An earlier row gives this encounter's {key} otherwise. Keep one.")
    if row.fixed or row.stats:
        encounter.members.append(row)
