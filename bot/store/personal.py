"""The rows that are about one member, for exporting them and for erasing them."""

import re
import secrets
from typing import Any

from sqlalchemy import Row, Select, Table, Text, cast, delete, or_, select, union, update

from bot.store.database import Queries
from bot.store.schema import drafts, entries, fight_members, fights, members, records, shares

Place = tuple[Table, dict[str, Any]]
"""A row, by its table and primary key."""

_FREE_TEXT = {
    fights: ("name", "desk", "state"),
    entries: ("narration", "action", "events", "before", "after"),
    records: ("name", "folded_name", "body"),
    drafts: ("body",),
    members: ("body",),
}


class PersonalData(Queries):
    async def servers_of(self, user_id: int) -> set[int]:
        query = union(
            select(fights.c.guild_id).join(fight_members).where(fight_members.c.user_id == user_id),
            select(records.c.guild_id).join(shares).where(shares.c.user_id == user_id),
            select(records.c.guild_id).where(records.c.owner_id == user_id),
            select(drafts.c.guild_id).where(drafts.c.owner_id == user_id),
            select(members.c.guild_id).where(members.c.user_id == user_id),
        )
        return set(await self._connection.scalars(query))

    async def fight_ids(self, guild_id: int, user_id: int) -> list[int]:
        seated = select(fights.c.id).join(fight_members).where(fight_members.c.user_id == user_id)
        query = seated.where(fights.c.guild_id == guild_id).order_by(fights.c.id)
        return list(await self._connection.scalars(query))

    async def draft_ids(self, guild_id: int, user_id: int) -> list[int]:
        query = select(drafts.c.id).filter_by(guild_id=guild_id, owner_id=user_id)
        return list(await self._connection.scalars(query))

    async def entries_of(self, fight_id: int, seat: int) -> list[Row[*tuple[Any, ...]]]:
        """The entries that a seat caused or narrated, without anything that happened in them."""
        columns = ("number", "at", "seat", "narrator", "narration", "card_id")
        query = select(*(entries.c[name] for name in columns)).filter_by(fight_id=fight_id)
        own = query.where((entries.c.seat == seat) | (entries.c.narrator == seat))
        return list(await self._connection.execute(own.order_by(entries.c.number)))

    async def unseat(self, fight_id: int, seat: int, user_id: int) -> None:
        shown = update(entries).filter_by(fight_id=fight_id, narrator=seat)
        await self._connection.execute(shown.values(narration="", narrator=None))
        await self._connection.execute(
            delete(fight_members).filter_by(fight_id=fight_id, user_id=user_id)
        )

    async def delete_belongings(self, guild_id: int, user_id: int) -> int:
        """Their records, drafts and preferences, and what is shared with them. Counts the rows."""
        here = select(records.c.id).filter_by(guild_id=guild_id)
        deletions = (
            delete(shares).where(shares.c.user_id == user_id, shares.c.record_id.in_(here)),
            delete(records).filter_by(guild_id=guild_id, owner_id=user_id),
            delete(drafts).filter_by(guild_id=guild_id, owner_id=user_id),
            delete(members).filter_by(guild_id=guild_id, user_id=user_id),
        )
        return sum([(await self._connection.execute(one)).rowcount for one in deletions])

    async def mentions(self, guild_id: int, user_id: int) -> list[Place]:
        """Where someone typed the id: a mention in a name or narration, or a link to an avatar."""
        places: list[Place] = []
        for table, names in _FREE_TEXT.items():
            holding = or_(*(cast(table.c[name], Text).contains(str(user_id)) for name in names))
            query = _on_server(select(*table.primary_key).where(holding), table, guild_id)
            places += [(table, row._asdict()) for row in await self._connection.execute(query)]
        return places

    async def redact(self, places: list[Place], user_id: int) -> None:
        # Tagged, so that names which were different stay different.
        stand_in = f"erased-{secrets.token_hex(2)}"
        typed = re.compile(rf"<(@)!?{user_id}>|{user_id}")

        def redacted(value: Any) -> Any:
            if isinstance(value, dict):
                return {redacted(key): redacted(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [redacted(inner) for inner in value]
            return typed.sub(rf"\1{stand_in}", value) if isinstance(value, str) else value

        for table, key in places:
            query = select(*(table.c[name] for name in _FREE_TEXT[table])).filter_by(**key)
            if row := (await self._connection.execute(query)).first():
                await self._connection.execute(
                    update(table).filter_by(**key), redacted(row._asdict())
                )


def _on_server(
    query: Select[*tuple[Any, ...]], table: Table, guild_id: int
) -> Select[*tuple[Any, ...]]:
    if table is entries:
        return query.where(entries.c.fight_id.in_(select(fights.c.id).filter_by(guild_id=guild_id)))
    return query.where(table.c.guild_id == guild_id)
