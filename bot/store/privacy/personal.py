"""The rows that are about one member, in every table, for exporting them and for erasing them."""

import re
import secrets
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import JSON, Column, ColumnElement, Table, Text, cast, or_, select, union, update

from bot.store.connection import Connection
from bot.store.database import Database
from bot.store.queries import ownership
from bot.store.queries.fights import FightHeader
from bot.store.queries.outbox import Outbox, Owed
from bot.store.queries.ownership import Rows, in_slices, member_column, on_server, pages
from bot.store.queries.speeches import Speeches
from bot.store.schema import entries, fight_members, metadata, speeches

_ID = re.compile(r"\d{17,19}")


class PersonalData:
    """Each query reads a page and each transaction is short, so it takes no unit of work."""

    def __init__(self, database: Database, guild_id: int, user_id: int) -> None:
        self._database = database
        self._guild_id = guild_id
        self._user_id = user_id

    async def servers(self) -> set[int]:
        """All that have a row of the member's."""
        owned = _member_columns()
        query = union(*(ownership.servers_of(c.table, c == self._user_id) for c in owned))
        async with self._database.read() as connection:
            return set(await connection.scalars(query))

    async def rows(self) -> AsyncIterator[tuple[str, dict[str, Any]]]:
        """Each of the member's rows as it is stored, with its table's name."""
        for column in _member_columns():
            query = select(column.table).where(self._own(column))
            async for page in pages(self._database, column.table.primary_key, query):
                for row in page:
                    yield column.table.name, row._asdict()

    async def fight_ids(self) -> list[int]:
        query = select(fight_members.c.fight_id).where(self._own(fight_members.c.user_id))
        async with self._database.read() as connection:
            return list(await connection.scalars(query.order_by(fight_members.c.fight_id)))

    def entries_of(self, fight_id: int, seat: int) -> AsyncIterator[Rows]:
        """The entries that a seat narrated or caused, without what happened in them."""
        columns = ("number", "at", "seat", "narrator", "narration", "card_id", "message_id")
        query = select(*(entries.c[name] for name in columns)).filter_by(fight_id=fight_id)
        query = query.where((entries.c.narrator == seat) | (entries.c.seat == seat))
        return pages(self._database, [entries.c.number], query)

    async def remove_narration(self, fight: FightHeader, seat: int, now: int) -> None:
        """From the log, and by edits that this owes, from the cards. So go links to their posts."""
        in_fight = update(entries).filter_by(fight_id=fight.id)
        edit = Owed(
            guild_id=fight.guild_id,
            channel_id=fight.channel_id,
            fight_id=fight.id,
            lane="edit",
            kind="recard",
            due_at=now,
        )
        async for page in self.entries_of(fight.id, seat):
            written = [one.number for one in page if one.narrator == seat]
            if not (changed := [one for one in page if one.narrator == seat or one.message_id]):
                continue
            unlink = in_fight.where(entries.c.number.in_([one.number for one in changed]))
            blank = in_fight.where(entries.c.number.in_(written), entries.c.narrator == seat)
            async with self._database.write(self._guild_id) as connection:
                await connection.execute(unlink.values(message_id=None))
                await connection.execute(blank.values(narration="", narrator=None))
                if shown := [one.number for one in changed if one.card_id]:
                    await Outbox(connection).add([replace(edit, entry=number) for number in shown])

    async def remove_speeches(self, now: int) -> None:
        """From the database, and by deletions that this owes, from Discord."""

        async def remove_some(connection: Connection) -> bool:
            store = Speeches(connection)
            some = await store.where(self._own(speeches.c.author_id), ownership.DELETED_AT_ONCE)
            await store.remove(some, now)
            return bool(some)

        await self._in_slices(remove_some)

    async def redact_mentions(self) -> bool:
        """Replace the id where someone typed it, as in a mention or a link to an avatar."""
        # Tagged, so that names which were different stay different.
        stand_in, found = f"erased-{secrets.token_hex(2)}", False
        for table in metadata.tables.values():
            if not (texts := _text_columns(table)):
                continue
            holds = or_(*(cast(column, Text).contains(str(self._user_id)) for column in texts))
            # Asked of each row, and not as a filter, so that no query searches more than a page.
            query = select(*table.primary_key, holds.label("holds"))
            async for page in ownership.pages_on_server(
                self._database, table, self._guild_id, query
            ):
                if keys := [row[:-1] for row in page if row.holds]:
                    found = True
                    await self._in_slices(partial(self._redact_next, table, keys, stand_in))
        return found

    async def delete_rows(self) -> None:
        for column in _member_columns():
            own = self._own(column)
            await self._in_slices(partial(ownership.delete_some, table=column.table, where=own))

    async def _in_slices(self, step: ownership.Step) -> None:
        await in_slices(self._database, self._guild_id, step)

    def _own(self, column: Column[Any]) -> ColumnElement[bool]:
        return (column == self._user_id) & on_server(column.table, self._guild_id)

    async def _redact_next(
        self, table: Table, keys: list[tuple[Any, ...]], stand_in: str, connection: Connection
    ) -> bool:
        typed = re.compile(rf"<(@)!?{self._user_id}>|{self._user_id}")

        def redacted(value: Any) -> Any:
            if isinstance(value, dict):
                return {redacted(key): redacted(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [redacted(inner) for inner in value]
            if isinstance(value, str):
                return typed.sub(rf"\1{stand_in}", value)
            return None if value == self._user_id else value

        this = [
            column == value for column, value in zip(table.primary_key, keys.pop(), strict=True)
        ]
        if row := (await connection.execute(select(*_text_columns(table)).where(*this))).first():
            old = row._asdict()
            if new := {name: value for name, value in redacted(old).items() if value != old[name]}:
                await connection.execute(update(table).where(*this), new)
        return bool(keys)


async def possible_user_ids(database: Database) -> AsyncIterator[int]:
    """Every member's id, and every number in any text that could be one. It reads all rows."""
    for table in metadata.tables.values():
        columns = [c for c in _member_columns() if c.table is table] + _text_columns(table)
        texts = [cast(column, Text).label(None) for column in columns]
        async for page in pages(database, table.primary_key, select(*table.primary_key, *texts)):
            for found in set(_ID.findall(str([row[len(table.primary_key) :] for row in page]))):
                yield int(found)


def _member_columns() -> list[Column[Any]]:
    columns = map(member_column, metadata.tables.values())
    return [column for column in columns if column is not None]


def _text_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.c if isinstance(column.type, Text | JSON)]
