"""Records to and from CSV, TSV, xlsx and JSON files.

Reading goes bytes → grids of cells → entries → checked records; JSON goes straight to entries.
"""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Literal

from bot.files import delimited, document, layout, tables, workbook
from bot.files.decoding import decode
from bot.files.entries import Entry
from bot.files.limits import MAX_BYTES, MAX_ROWS, TOO_LARGE, TOO_MANY_ROWS
from bot.files.resolving import resolve
from bot.records import Kind, Record
from rules.text.errors import RuleError

__all__ = ["MAX_BYTES", "MAX_ROWS", "Format", "read_records", "write_records"]

Format = Literal["csv", "tsv", "xlsx", "json"]


def read_records(
    data: bytes,
    filename: str,
    *,
    default_kind: Kind,
    default_system: str,
    gear: Iterable[Record] = (),
) -> list[Record]:
    """Every record in a file, checked, or a RuleError that names the row at fault.

    The content decides the format. `filename` only names an encounter that has no other name.
    """
    if len(data) > MAX_BYTES:
        raise RuleError(TOO_LARGE)
    entries = _entries(data, PurePath(filename).stem if default_kind == "encounter" else "")
    if not entries:
        raise RuleError("That file holds nothing to import. Add a row under the column names.")
    if sum(len(entry.members) or 1 for entry in entries) > MAX_ROWS:
        raise RuleError(TOO_MANY_ROWS)
    return resolve(entries, default_kind, default_system, gear)


def write_records(records: Iterable[Record], format: Format) -> bytes:  # noqa: A002
    """A file that `read_records` reads back as the same records, if they are checked ones."""
    if format == "json":
        return document.write(records)
    rows = layout.rows_of(list(records))
    if format == "xlsx":
        return workbook.write(rows)
    return delimited.write(rows, "\t" if format == "tsv" else ",")


def _entries(data: bytes, encounter: str) -> list[Entry]:
    if data.startswith(workbook.SIGNATURE):
        return tables.read(workbook.read(data), encounter)
    text = decode(data)
    if not text.strip():
        raise RuleError("That file is empty. Save it again, then import it.")
    if document.looks_like_json(text):
        return document.read(text)
    return tables.read([delimited.read(text)], encounter)
