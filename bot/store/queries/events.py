"""Reads an entry's events within bounds. Release 1.0 could put over 100,000 into one."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Dialect, Text, TypeDecorator, cast, func, type_coerce

from bot.store.formats import upgraded_events
from bot.store.schema import entries

StoredEvent = dict[str, Any]


class FirstEvents(list[StoredEvent]):
    """Holds only the first events of an entry that has too many to read at once."""


class AllEvents:
    """Holds an entry's events as compressed text, and decodes them a piece at a time."""

    def __init__(self, stored_format: int) -> None:
        self._format = stored_format
        self._pieces: list[bytes] = []

    def add(self, piece: str) -> None:
        self._pieces.append(zlib.compress(piece.encode(), level=1))

    def __iter__(self) -> Iterator[StoredEvent]:
        for piece in self._pieces:
            yield from upgraded_events(from_json(zlib.decompress(piece)), self._format)


def first_events(length: int) -> ColumnElement[list[StoredEvent]]:
    """Select the `events` column, cut to the `FirstEvents` that fit in so many characters."""
    start = func.substr(cast(entries.c.events, Text), 1, length + 1)
    return type_coerce(start, _Clipped(length)).label("events")


class _Clipped(TypeDecorator[list[StoredEvent]]):
    impl = Text
    cache_ok = True

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        """Parse the events. Damaged JSON stays text, as in any JSON column."""
        with suppress(ValueError, TypeError, KeyError):
            if len(value) > self.most:
                return FirstEvents(from_json(value, allow_partial=True)[:-1])
            return from_json(value)
        return value
