"""The messages that stand in Discord for a log entry, so that they can be edited or deleted."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, bindparam, delete, insert, select

from bot.store.database import Queries
from bot.store.schema import entries, outbox, posted

# From the owed row, which goes in the same transaction: a repeat, or a purged fight, adds nothing.
_ADD = insert(posted).from_select(
    ["fight_id", "entry", "kind", "message_id"],
    select(
        outbox.c.fight_id, outbox.c.entry, outbox.c.kind, bindparam("message", type_=BigInteger)
    ).where(outbox.c.id == bindparam("owed")),
)
_OF_ENTRY = (
    (posted.c.fight_id == bindparam("fight"))
    & (posted.c.entry == bindparam("number"))
    # These show what was agreed to, so they lose only their buttons.
    & (posted.c.kind != "request")
    & (posted.c.kind != "challenge")
)
_FOLLOWING = select(posted.c.message_id).where(_OF_ENTRY)
_FORGET = delete(posted).where(_OF_ENTRY)


class Posted(Queries):
    async def add(self, messages: Sequence[tuple[int, int]]) -> None:
        """Remember each (owed id, message id). Call it before the owed rows are removed."""
        rows = [{"owed": owed_id, "message": message_id} for owed_id, message_id in messages]
        await self._connection.change(_ADD, *rows)

    async def of_entry(self, fight_id: int, entry: int) -> list[int]:
        """The prompts, reminders and such that followed from an entry, and go with it."""
        rows = await self._connection.fetch(_FOLLOWING, {"fight": fight_id, "number": entry})
        return [row.message_id for row in rows]

    async def latest(self, fight_id: int, kind: str, first: int, last: int) -> int | None:
        """The newest message of this kind that followed from one of these entries."""
        query = (
            select(posted.c.message_id)
            .filter_by(fight_id=fight_id, kind=kind)
            .where(posted.c.entry.between(first, last))
            .order_by(posted.c.entry.desc(), posted.c.message_id.desc())
            .limit(1)
        )
        message_id: int | None = await self._connection.scalar(query)
        return message_id

    async def card_of(self, fight_id: int, entry: int) -> int | None:
        query = select(entries.c.card_id).filter_by(fight_id=fight_id, number=entry)
        card_id: int | None = await self._connection.scalar(query)
        return card_id

    async def forget(self, fight_id: int, entry: int) -> None:
        await self._connection.change(_FORGET, {"fight": fight_id, "number": entry})
