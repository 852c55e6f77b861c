"""Reading an entry's events within bounds. Release 1.0 could put 100,000 and more into one."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Dialect, Text, TypeDecorator, cast, func, type_coerce

from bot.store.schema import entries

PIECE = 1_000_000
"""How many characters of a huge entry are read at a time."""
_BETWEEN_EVENTS = re.compile(r"[\s\[,]*")

StoredEvent = dict[str, Any]


class FirstEvents(list[StoredEvent]):
    """The start of an entry's events."""


class AllEvents:
    """An entry's events, kept as compressed text and decoded one at a time."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def add(self, piece: str) -> None:
        self._pieces.append(zlib.compress(piece.encode(), level=1))

    def __iter__(self) -> Iterator[StoredEvent]:
        decoder, text = json.JSONDecoder(), ""
        for piece in self._pieces:
            text, done = text + zlib.decompress(piece).decode(), 0
            while gap := _BETWEEN_EVENTS.match(text, done):
                try:
                    event, done = decoder.raw_decode(text, gap.end())
                except json.JSONDecodeError:
                    break  # The rest of this event is in the next piece.
                yield event
            text = text[done:]
        if text.strip(" \n[") != "]":
            raise ValueError("An entry's events are damaged.")


def events_text(start: int, length: int) -> ColumnElement[str]:
    return func.substr(cast(entries.c.events, Text), start, length)


def first_events(length: int) -> ColumnElement[list[StoredEvent]]:
    """The `events` column: all of them, or the `FirstEvents` that fit in so many characters."""
    return type_coerce(events_text(1, length + 1), _Clipped(length)).label("events")


class _Clipped(TypeDecorator[list[StoredEvent]]):
    impl = Text
    cache_ok = True

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        """What does not parse stays text, as in any JSON column."""
        with suppress(ValueError, TypeError, KeyError):
            if len(value) > self.most:
                return FirstEvents(from_json(value, allow_partial=True)[:-1])
            return from_json(value)
        return value
