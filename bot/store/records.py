"""What members keep on a server: sheets and library entries, and whom they are shared with."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, insert, select, union_all, update

from bot.records import Kind, Record
from bot.store.database import Queries
from bot.store.formats import FORMAT, upgraded
from bot.store.schema import records, shares
from rules.text.names import fold


@dataclass(frozen=True)
class Label:
    """A record without its contents."""

    id: int
    owner_id: int
    kind: Kind
    system: str
    name: str


class Records(Queries):
    async def labels(self, guild_id: int, user_id: int, kinds: Collection[Kind]) -> list[Label]:
        """All that this member may read: their own first, then what is shared with them."""
        columns = (records.c[name] for name in ("id", "owner_id", "kind", "system", "name"))
        shelf = select(*columns).where(records.c.guild_id == guild_id, records.c.kind.in_(kinds))
        shared = select(shares.c.record_id).where(shares.c.user_id == user_id)
        both = union_all(
            shelf.where(records.c.owner_id == user_id), shelf.where(records.c.id.in_(shared))
        )
        found = [Label(*row) for row in await self._connection.execute(both)]
        return sorted(found, key=lambda one: (one.owner_id != user_id, one.name.casefold(), one.id))

    async def read(self, ids: Sequence[int]) -> list[Record]:
        """The records that still exist, in the order asked for."""
        if not ids:
            return []
        query = select(records.c.id, records.c.format, records.c.body).where(records.c.id.in_(ids))
        bodies = {
            row.id: upgraded(records, row)["body"] for row in await self._connection.execute(query)
        }
        return [Record.model_validate(bodies[id_]) for id_ in ids if id_ in bodies]

    async def add(self, guild_id: int, owner_id: int, new: Sequence[Record]) -> None:
        if rows := [{"guild_id": guild_id, "owner_id": owner_id, **_values(one)} for one in new]:
            await self._connection.execute(insert(records), rows)

    async def replace(self, record_id: int, record: Record) -> None:
        await self._connection.execute(
            update(records).where(records.c.id == record_id), _values(record)
        )

    async def remove(self, record_id: int) -> None:
        await self._connection.execute(delete(records).where(records.c.id == record_id))

    async def readers(self, record_id: int) -> list[int]:
        query = select(shares.c.user_id).where(shares.c.record_id == record_id)
        return list(await self._connection.scalars(query))

    async def set_shared(self, record_id: int, user_id: int, shared: bool) -> None:
        await self._connection.execute(
            delete(shares).filter_by(record_id=record_id, user_id=user_id)
        )
        if shared:
            await self._connection.execute(
                insert(shares).values(record_id=record_id, user_id=user_id)
            )


def _values(record: Record) -> dict[str, Any]:
    return {
        "kind": record.kind,
        "system": record.system,
        "folded_name": fold(record.name),
        "name": record.name,
        "format": FORMAT,
        "body": record.model_dump(mode="json"),
    }
