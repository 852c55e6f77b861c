"""Versions of stored JSON. Rows are upgraded as they are read, so the log is never rewritten."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Row, Table

from bot.store.errors import StorageError

Values = dict[str, Any]

FORMAT = 1
UPGRADES: dict[tuple[str, int], Callable[[Values], Values]] = {}
"""By table and the format that it starts from. A table that did not change needs no step."""


def upgraded(table: Table, row: Row[*tuple[Any, ...]]) -> Values:
    """A row's values in today's format, without the `format` column."""
    values = row._asdict()
    stored = values.pop("format")
    if stored > FORMAT:
        raise StorageError("This data was written by a newer release of Fracas. Upgrade the bot.")
    for version in range(stored, FORMAT):
        if step := UPGRADES.get((table.name, version)):
            values = step(values)
    return values
