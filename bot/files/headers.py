"""Refusing a table's unusable columns all at once, so that one correction is enough."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import groupby

from bot.files.columns import FIXED, OF_MEMBER
from bot.files.entries import Entry, Header
from rules.engine.system import System
from rules.systems import get_system
from rules.text.errors import RuleError, listed, quoted

_Row = tuple[Entry, System, bool]
"""With its system, and whether it is in an encounter."""
_LIKENESS = 0.75


def check_headers(entries: list[Entry], default_system: str) -> None:
    """A misspelled column must not be skipped, or its stat would quietly take the default."""
    for header, group in groupby(_rows(entries, default_system), lambda row: row[0].header):
        rows = list(group)
        if header and (faults := [*_unknown(header, rows), *_misplaced(header, rows)]):
            raise RuleError(f"{header.place}: {' '.join(faults)}")


def _rows(entries: list[Entry], default_system: str) -> Iterator[_Row]:
    for entry in entries:
        with suppress(RuleError):  # An unknown system is refused later, with its own row.
            system = get_system(entry.fixed.get("system", default_system))
            yield from ((row, system, row is not entry) for row in entry.members or [entry])


def _unknown(header: Header, rows: list[_Row]) -> Iterator[str]:
    systems = {
        key: system
        for row, system, _ in rows
        for key in row.stats
        if key in header.headings and key.partition(".")[0] not in system.sheet_model.attributes()
    }
    if not systems:
        return
    headings = {key: heading for key, heading in header.headings.items() if key in systems}
    ids = listed(dict.fromkeys(system.id for system in systems.values()))
    yield f"There is no {ids} stat or column {listed(map(quoted, headings.values()))}."
    strangers = []
    for key, heading in list(headings.items())[:12]:
        known = [*systems[key].sheet_model.attributes(), *FIXED]
        free = [name for name in known if name not in header.headings]
        if near := get_close_matches(key[:100], free, n=1, cutoff=_LIKENESS):
            yield f"Should {quoted(heading)} be {quoted(near[0])}?"
        else:
            strangers.append(heading)
    if strangers:
        example = quoted(f"{strangers[0][:40]} notes")
        yield f"To have a column skipped, add notes to its name, as in {example}."


def _misplaced(header: Header, rows: list[_Row]) -> Iterator[str]:
    if "encounter" in header.headings:
        return
    loose = [row for row, _, is_member in rows if not is_member and "kind" not in row.fixed]
    if keys := [key for key in OF_MEMBER if any(key in row.fixed for row in loose)]:
        headings = listed((quoted(header.headings[key]) for key in keys), "and")
        yield f"{headings} {'are' if len(keys) > 1 else 'is'} for a member of an encounter."
        yield "Import again with kind:encounter, or add an encounter column."
