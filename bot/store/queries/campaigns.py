"""Campaigns: who runs each, its characters, and its story."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from sqlalchemy import BigInteger, Select, Table, bindparam, delete, insert, select, union, update
from sqlalchemy.exc import IntegrityError

from bot.store.database import Queries
from bot.store.errors import DamagedRowError, RepeatedCauseError
from bot.store.formats import FORMAT, upgraded
from bot.store.schema import campaign_characters, campaign_entries, campaign_gms, campaigns


@dataclass(kw_only=True)
class _Row:
    id: int = 0
    guild_id: int
    body: Any = field(default_factory=dict)
    """None if it is damaged."""


@dataclass(kw_only=True)
class CampaignRow(_Row):
    channel_id: int
    name: str
    system: str
    rulebook: str | None = field(repr=False)
    started_at: int
    ended_at: int | None = None
    last_entry: int = 0


@dataclass(kw_only=True)
class CharacterRow(_Row):
    campaign_id: int
    user_id: int


@dataclass(kw_only=True)
class StoryRow(_Row):
    campaign_id: int
    number: int
    at: int
    cause: str | None
    channel_id: int
    user_id: int | None
    narration: str = ""
    card_id: int | None = None


RowT = TypeVar("RowT", bound=_Row)
_Query = Select[*tuple[Any, ...]]

_TABLES: dict[type[_Row], Table] = {
    CampaignRow: campaigns,
    CharacterRow: campaign_characters,
    StoryRow: campaign_entries,
}


def _query(kind: type[_Row]) -> _Query:
    table = _TABLES[kind]
    return select(*(table.c[one.name] for one in fields(kind)), table.c.format)


_CAMPAIGNS, _CHARACTERS, _STORY = map(_query, _TABLES)
_GUILD, _ID = bindparam("guild", type_=BigInteger), bindparam("id", type_=BigInteger)
_ON_CARD = _STORY.filter_by(number=bindparam("number"), card_id=_ID).where(
    campaign_entries.c.campaign_id.in_(select(campaigns.c.id).filter_by(guild_id=_GUILD))
)
_BY_ID = _CAMPAIGNS.filter_by(guild_id=_GUILD, id=_ID)
_OPEN_IN = _CAMPAIGNS.filter_by(guild_id=_GUILD, open_in=_ID)
_RUN_BY = select(campaign_gms.c.user_id).filter_by(campaign_id=_ID).order_by("user_id")
_PARTY = _CHARACTERS.filter_by(campaign_id=_ID).order_by(campaign_characters.c.id)
_ENTRY = _STORY.filter_by(guild_id=_GUILD, id=_ID)
_RUN_OF_ENTRIES = (
    _STORY.filter_by(campaign_id=_ID)
    .where(campaign_entries.c.number.between(bindparam("first"), bindparam("last")))
    .order_by(campaign_entries.c.number)
)
_CHANGE = {table: update(table).filter_by(id=bindparam("row")) for table in _TABLES.values()}


class Campaigns(Queries):
    async def by_id(self, guild_id: int, campaign_id: int) -> CampaignRow | None:
        return await self._one(CampaignRow, _BY_ID, guild=guild_id, id=campaign_id)

    async def open_in(self, guild_id: int, *channel_ids: int | None) -> CampaignRow | None:
        """That of the first of these channels that has one."""
        for channel_id in filter(None, channel_ids):
            if row := await self._one(CampaignRow, _OPEN_IN, guild=guild_id, id=channel_id):
                return row
        return None

    async def listed(self, guild_id: int) -> list[tuple[int, int, str]]:
        """The id, channel and name of each on a server, newest first."""
        query = select(campaigns.c.id, campaigns.c.channel_id, campaigns.c.name)
        rows = await self._connection.execute(
            query.filter_by(guild_id=guild_id).order_by(campaigns.c.id.desc())
        )
        return [(id_, channel_id, name) for id_, channel_id, name in rows]

    async def ids_of_member(self, user_id: int) -> set[int]:
        tables = (campaign_gms, campaign_characters)
        query = union(*(select(one.c.campaign_id).filter_by(user_id=user_id) for one in tables))
        return set(await self._connection.scalars(query))

    async def run_by(self, campaign_id: int) -> list[int]:
        return [row.user_id for row in await self._connection.fetch(_RUN_BY, {"id": campaign_id})]

    async def set_run_by(self, campaign_id: int, user_ids: Iterable[int]) -> None:
        await self._connection.execute(delete(campaign_gms).filter_by(campaign_id=campaign_id))
        rows = [{"campaign_id": campaign_id, "user_id": user_id} for user_id in user_ids]
        await self._connection.execute(insert(campaign_gms), rows)

    async def set_rulebook(self, campaign_id: int, text: str) -> None:
        await self._connection.execute(
            update(campaigns).filter_by(id=campaign_id), {"rulebook": text}
        )

    async def characters(self, campaign_id: int) -> list[CharacterRow]:
        return await self._all(CharacterRow, _PARTY, id=campaign_id)

    async def entry(self, guild_id: int, entry_id: int) -> StoryRow | None:
        return await self._one(StoryRow, _ENTRY, guild=guild_id, id=entry_id)

    async def entry_on_card(self, guild_id: int, message_id: int, number: int) -> StoryRow | None:
        """Find the entry that a card shows. The number in its footer spares a search."""
        return await self._one(StoryRow, _ON_CARD, guild=guild_id, id=message_id, number=number)

    async def story(self, campaign_id: int, first: int, last: int) -> list[StoryRow]:
        return await self._all(StoryRow, _RUN_OF_ENTRIES, id=campaign_id, first=first, last=last)

    async def annotate(self, entry_id: int, **notes: Any) -> None:
        await self._connection.change(_CHANGE[campaign_entries], notes | {"row": entry_id})

    async def save(self, row: _Row) -> None:
        """A row without an id is added, and gets one."""
        table, values = _TABLES[type(row)], vars(row) | {"format": FORMAT}
        del values["id"]
        if isinstance(row, CampaignRow):
            values["open_in"] = None if row.ended_at else row.channel_id
        if row.id:
            changing = {k: v for k, v in values.items() if k not in ("rulebook", "card_id")}
            await self._connection.change(_CHANGE[table], changing | {"row": row.id})
            return
        try:
            added = await self._connection.execute(insert(table).returning(table.c.id), values)
        except IntegrityError as error:
            raise RepeatedCauseError from error
        row.id = int(added.scalar_one())

    async def _one(self, kind: type[RowT], query: _Query, **given: int) -> RowT | None:
        return next(iter(await self._all(kind, query, **given)), None)

    async def _all(self, kind: type[RowT], query: _Query, **given: int) -> list[RowT]:
        rows = []
        for row in await self._connection.fetch(query, given):
            try:
                values = upgraded(_TABLES[kind], row)
            except DamagedRowError:
                values = {one.name: getattr(row, one.name) for one in fields(kind)} | {"body": None}
            rows.append(kind(**values))
        return rows
