"""Stores uploaded pictures. One is kept for as long as some row's text holds its key."""

import hashlib
from collections.abc import Collection

from sqlalchemy import JSON, Text, case, cast, delete, func, insert, select, update

from bot.store.database import Database, Queries
from bot.store.queries.ownership import pages
from bot.store.schema import fights, images, metadata
from bot.store.shards import Shards
from rules.model.sheets import UPLOAD

PREFIX = "image-"
KEY = UPLOAD


class Images(Queries):
    async def put(self, guild_id: int, owner_id: int, data: bytes, now: int) -> str:
        """Store a picture and return its key. A member's same picture always gets the same key."""
        key = PREFIX + hashlib.sha256(b"%d " % owner_id + data).hexdigest()[:16]
        await self._connection.execute(delete(images).filter_by(guild_id=guild_id, key=key))
        row = {"guild_id": guild_id, "key": key, "owner_id": owner_id, "unused_since": now}
        await self._connection.execute(insert(images), row | {"data": data})
        return key

    async def read(self, guild_id: int, keys: Collection[str]) -> dict[str, bytes]:
        """Return pictures by key, without any that were freed or erased."""
        if not keys:
            return {}
        query = select(images.c.key, images.c.data).filter_by(guild_id=guild_id)
        rows = await self._connection.execute(query.where(images.c.key.in_(keys)))
        return {row.key: row.data for row in rows}

    async def sizes(self, guild_id: int) -> dict[int, int]:
        """Return how many bytes of pictures each member keeps."""
        query = select(images.c.owner_id, func.sum(func.length(images.c.data)))
        query = query.filter_by(guild_id=guild_id).group_by(images.c.owner_id)
        return {row[0]: int(row[1]) for row in await self._connection.execute(query)}

    async def servers(self, shards: Shards) -> list[int]:
        query = select(images.c.guild_id).where(shards.owns(images.c.guild_id)).distinct()
        return list(await self._connection.scalars(query))


async def free_unused(
    database: Database, guild_id: int, now: int, grace: int, *, at_once: bool = False
) -> None:
    """Delete the pictures that were found unused `grace` seconds ago, and still are.

    With `at_once`, so are those that were in use when this last looked.
    """
    used = images.c.key.in_(await _keys_in_use(database, guild_id))
    here, since = images.c.guild_id == guild_id, images.c.unused_since
    found = now - grace if at_once else now
    async with database.write(guild_id) as connection:
        marking = update(images).where(here)
        await connection.execute(marking.where(used, since.is_not(None)).values(unused_since=None))
        await connection.execute(marking.where(~used, since.is_(None)).values(unused_since=found))
        await connection.execute(delete(images).where(here, ~used, since <= now - grace))


async def _keys_in_use(database: Database, guild_id: int) -> set[str]:
    """Return the picture keys in a server's rows. Logs and ended fights keep no picture."""
    keys: set[str] = set()
    for table in metadata.tables.values():
        texts = [cast(column, Text) for column in table.c if isinstance(column.type, JSON)]
        if not (texts and "guild_id" in table.c):
            continue
        holding = (case((text.contains(PREFIX), text)).label(None) for text in texts)
        query = select(*table.primary_key, *holding).where(table.c.guild_id == guild_id)
        if table is fights:
            query = query.where(fights.c.ended_at.is_(None) | (fights.c.kind == "campaign"))
        async for page in pages(database, table.primary_key, query):
            keys.update(KEY.findall(str([tuple(row) for row in page])))
    return keys
