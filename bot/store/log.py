"""A fight's numbered log. What happened is never rewritten; only notes about an entry change."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from bot.entries import Logged, load_logged
from bot.store.database import Queries
from bot.store.errors import RepeatedCauseError
from bot.store.events import PIECE, AllEvents, events_text, first_events
from bot.store.formats import FORMAT, upgraded
from bot.store.schema import entries


@dataclass(kw_only=True)
class Entry:
    fight_id: int
    number: int
    at: int
    seat: int | None
    """Who caused it. None is a timer."""
    cause: str
    action: Logged
    dice: list[tuple[int, int]]
    events: list[dict[str, Any]]
    """A `FirstEvents`, if it was read from an entry with too many."""
    undoable: bool
    before: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)
    undone_by: int | None = None
    narration: str = ""
    narrator: int | None = None
    card_id: int | None = None


_IMAGES = ("before", "after")
_IN_FIGHT = entries.c.fight_id == bindparam("fight")
_NOTES = [entries.c[one.name] for one in fields(Entry) if one.name not in (*_IMAGES, "events")]
_TOLD = select(*_NOTES, entries.c.format, first_events(150_000)).where(_IN_FIGHT)
_WITH_IMAGES = select(*_NOTES, entries.c.format, *(entries.c[name] for name in _IMAGES)).where(
    _IN_FIGHT
)
_WHOLE = _WITH_IMAGES.add_columns(first_events(150_000))
_HEADED = _WITH_IMAGES.add_columns(first_events(15_000))
_NUMBERED = _TOLD.where(entries.c.number.in_(bindparam("numbers", expanding=True)))
_LIVE = entries.c.undoable & entries.c.undone_by.is_(None)
_APPEND = insert(entries)
_ANNOTATE = update(entries).where(_IN_FIGHT, entries.c.number == bindparam("entry"))


class Log(Queries):
    async def append(self, new: Sequence[Entry]) -> None:
        try:
            await self._connection.execute(_APPEND, [_values(entry) for entry in new])
        except IntegrityError as error:
            raise RepeatedCauseError from error

    async def annotate(self, fight_id: int, number: int, **notes: Any) -> None:
        """Set an entry's narration, or the id of a message that shows it."""
        await self._connection.execute(_ANNOTATE, {"fight": fight_id, "entry": number, **notes})

    async def mark_undone(self, fight_id: int, numbers: Collection[int], by: int | None) -> None:
        marks = [{"fight": fight_id, "entry": number, "undone_by": by} for number in numbers]
        await self._connection.execute(_ANNOTATE, marks)

    async def numbered(self, fight_id: int, numbers: Collection[int]) -> dict[int, Entry]:
        """These entries, without their images."""
        if not numbers:
            return {}
        found = await self._entries(_NUMBERED, fight=fight_id, numbers=list(numbers))
        return {entry.number: entry for entry in found}

    async def between(self, fight_id: int, first: int, last: int) -> list[Entry]:
        """A run of entries in order, without their images."""
        query = _TOLD.where(entries.c.number.between(first, last)).order_by(entries.c.number)
        return await self._entries(query, fight=fight_id)

    async def whole(self, fight_id: int, number: int) -> Entry:
        return (await self._newest(fight_id, entries.c.number == number, 1))[0]

    async def last_of_kind(self, fight_id: int, kind: str) -> Entry:
        return (await self._newest(fight_id, entries.c.action["kind"].as_string() == kind, 1))[0]

    async def caused_by(self, fight_id: int, cause: str) -> Entry | None:
        return next(iter(await self._newest(fight_id, entries.c.cause == cause, 1)), None)

    async def undoable(self, fight_id: int, since: int, limit: int) -> list[Entry]:
        """The entries from `since` on that undo can take back, newest first, with a few events."""
        return await self._newest(fight_id, _LIVE & (entries.c.number >= since), limit, _HEADED)

    async def all_events(self, entry: Entry) -> AllEvents:
        events, place = AllEvents(), {"fight": entry.fight_id}
        for start in count(1, PIECE):
            query = select(events_text(start, PIECE)).where(
                _IN_FIGHT, entries.c.number == entry.number
            )
            if not (piece := await self._connection.scalar(query, place)):
                break
            events.add(piece)
        return events

    async def dice(self, fight_id: int) -> list[tuple[int, str, list[Any]]]:
        """The number, cause and dice of every entry."""
        columns = select(entries.c.number, entries.c.cause, entries.c.dice)
        query = columns.where(_IN_FIGHT).order_by(entries.c.number)
        return [
            (row[0], row[1], row[2])
            for row in await self._connection.execute(query, {"fight": fight_id})
        ]

    async def _newest(
        self,
        fight_id: int,
        which: ColumnElement[bool],
        limit: int,
        columns: Select[*tuple[Any, ...]] = _WHOLE,
    ) -> list[Entry]:
        query = columns.where(which).order_by(entries.c.number.desc()).limit(limit)
        return await self._entries(query, fight=fight_id)

    async def _entries(self, query: Select[*tuple[Any, ...]], **values: Any) -> list[Entry]:
        return [_entry(row) for row in await self._connection.execute(query, values)]


def _entry(row: Row[*tuple[Any, ...]]) -> Entry:
    values = upgraded(entries, row)
    return Entry(action=load_logged(values.pop("action")), **values)


def _values(entry: Entry) -> dict[str, Any]:
    return vars(entry) | {"action": entry.action.model_dump(mode="json"), "format": FORMAT}
