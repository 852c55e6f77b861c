"""Messages owed to Discord. They commit with the change they tell of, and go once delivered."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import bindparam, case, delete, func, insert, select, update

from bot.store.database import Queries
from bot.store.schema import fights, outbox
from bot.store.shards import Shards

Lane = Literal["send", "edit"]
"""Edits have a quota of their own, so they queue apart and never hold up a new message."""
Kind = Literal[
    "card", "prompt", "reminder", "late", "catch_up", "request", "decided", "stalled",
    "tracker", "recard", "retract",
]  # fmt: skip
EDITS: tuple[Kind, ...] = ("tracker", "recard", "retract")


@dataclass(kw_only=True)
class Owed:
    id: int = 0
    fight_id: int
    guild_id: int
    lane: Lane
    kind: Kind
    entry: int
    cause: str
    """The interaction that may post it as its own reply."""
    about: list[int] = field(default_factory=list)
    """The combatants whose players it pings."""
    due_at: int | None
    """None while Discord forbids it: it then waits for a sign that something has changed."""
    attempts: int = 0


_ADD = insert(outbox)
_OWED = (
    select(outbox)
    .where(outbox.c.fight_id == bindparam("fight"), outbox.c.lane == bindparam("lane"))
    .order_by(outbox.c.id)
)
_THESE = outbox.c.id.in_(bindparam("ids", expanding=True))
_REMOVE = delete(outbox).where(_THESE)


class Outbox(Queries):
    async def add(self, owed: Sequence[Owed]) -> None:
        rows = [{name: value for name, value in vars(one).items() if name != "id"} for one in owed]
        await self._connection.execute(_ADD, rows)

    async def owed(self, fight_id: int, lane: Lane) -> list[Owed]:
        rows = await self._connection.execute(_OWED, {"fight": fight_id, "lane": lane})
        return [Owed(**row._asdict()) for row in rows]

    async def due(self, now: int, shards: Shards) -> list[tuple[int, int, Lane]]:
        """The (server, fight, lane) of each queue with something due, longest waiting first.

        A queue that has been put off waits its time out, whatever is added to it meanwhile.
        """
        queue = (outbox.c.guild_id, outbox.c.fight_id, outbox.c.lane)
        put_off_until = func.max(case((outbox.c.attempts > 0, outbox.c.due_at)))
        query = (
            select(*queue)
            .where(outbox.c.due_at.is_not(None), shards.owns(outbox.c.guild_id))
            .group_by(*queue)
            .having(func.coalesce(put_off_until, func.min(outbox.c.due_at)) <= now)
            .order_by(func.min(outbox.c.id))
        )
        rows = await self._connection.execute(query)
        return [(guild_id, fight_id, lane) for guild_id, fight_id, lane in rows]

    async def forbidden(self, guild_id: int, within: int | None = None) -> list[tuple[int, Lane]]:
        """The (fight, lane) of the queues that Discord has forbidden, in a server or a channel."""
        queues = select(outbox.c.fight_id, outbox.c.lane).distinct()
        query = queues.where(outbox.c.guild_id == guild_id, outbox.c.due_at.is_(None))
        if within:
            query = query.join(fights).where(
                fights.c.guild_id == guild_id,
                (fights.c.channel_id == within) | (fights.c.parent_id == within),
            )
        return [(fight_id, lane) for fight_id, lane in await self._connection.execute(query)]

    async def forbidden_channels(self) -> list[tuple[int, int]]:
        """The (server, channel) of each open fight where Discord has forbidden a new message."""
        held_up = select(outbox.c.fight_id).where(
            outbox.c.due_at.is_(None), outbox.c.lane == "send"
        )
        places = select(fights.c.guild_id, fights.c.channel_id).order_by(fights.c.id)
        rows = await self._connection.execute(
            places.where(fights.c.id.in_(held_up), fights.c.open_in > 0)
        )
        return [(guild_id, channel_id) for guild_id, channel_id in rows]

    async def remove(self, ids: Collection[int]) -> None:
        await self._connection.execute(_REMOVE, {"ids": list(ids)})

    async def forget(self, fight_id: int) -> None:
        await self._connection.execute(delete(outbox).where(outbox.c.fight_id == fight_id))

    async def put_off(self, ids: Collection[int], until: int | None) -> None:
        later = update(outbox).where(_THESE).values(due_at=until, attempts=outbox.c.attempts + 1)
        await self._connection.execute(later, {"ids": list(ids)})
