"""Deletes data that has outlived its use: that of servers which removed the bot, and old drafts."""

from sqlalchemy import Table, insert, select, union, update

from bot.store.database import Queries
from bot.store.formats import FORMAT
from bot.store.queries.documents import Documents
from bot.store.queries.ownership import delete_some, on_server, parent_link
from bot.store.schema import drafts, images, metadata, notes, outbox, servers
from bot.store.shards import Shards

SCRUB_NOTE = "scrub"


class Retention(Queries):
    async def known_servers(self, shards: Shards) -> dict[int, int | None]:
        """Return each server with any data, and when the bot was found to be removed from it."""
        ids = (select(t.c.guild_id).where(shards.owns(t.c.guild_id)) for t in _of_a_server())
        known = await self._connection.scalars(union(*ids))
        marked = select(servers.c.guild_id, servers.c.removed_at).where(servers.c.removed_at > 0)
        removed = {row.guild_id: row.removed_at for row in await self._connection.execute(marked)}
        return {guild_id: removed.get(guild_id) for guild_id in known}

    async def removed_at(self, guild_id: int) -> int | None:
        query = select(servers.c.removed_at).filter_by(guild_id=guild_id)
        at: int | None = await self._connection.scalar(query)
        return at

    async def set_removed(self, guild_id: int, at: int | None) -> None:
        marking = update(servers).filter_by(guild_id=guild_id).values(removed_at=at)
        if not (await self._connection.execute(marking)).rowcount and at:
            row = {"guild_id": guild_id, "removed_at": at, "format": FORMAT, "body": {}}
            await self._connection.execute(insert(servers), row)

    async def delete_some(self, guild_id: int) -> bool:
        """Delete the next few of a server's rows. Return False once none is left."""
        for table in _of_a_server():
            if await delete_some(self._connection, table, on_server(table, guild_id)):
                return True
        return False

    async def owe_scrub(self) -> None:
        """Note that a scrub is due. Call it before deleting, in case of a crash, and after."""
        if self._connection.dialect.name == "sqlite":
            await Documents(self._connection, notes).put({"owed": True}, key=SCRUB_NOTE)

    async def servers_with_old_drafts(self, saved_by: int, shards: Shards) -> list[int]:
        old = (drafts.c.saved_at <= saved_by) & shards.owns(drafts.c.guild_id)
        return list(await self._connection.scalars(select(drafts.c.guild_id).where(old).distinct()))

    async def delete_old_drafts(self, guild_id: int, saved_by: int) -> bool:
        """Delete a few of a server's old drafts. Return False once none is left."""
        old = (drafts.c.guild_id == guild_id) & (drafts.c.saved_at <= saved_by)
        return await delete_some(self._connection, drafts, old)

    async def keep_ages(self, was: int, now: int, shards: Shards) -> None:
        """Shift stored times after the clock jumped from `was` to `now`, so that ages stay true."""
        for column in (servers.c.removed_at, drafts.c.saved_at, images.c.unused_since):
            earlier = column <= max(was, now - 1), shards.owns(column.table.c.guild_id)
            moved = update(column.table).where(*earlier).values({column: column + (now - was)})
            await self._connection.execute(moved)
        if now < was:
            waiting = update(outbox).where(outbox.c.due_at > now, shards.owns(outbox.c.guild_id))
            await self._connection.execute(waiting.values(due_at=now))


def _of_a_server() -> list[Table]:
    """Return the tables to purge, in order. `servers` is last, as its row marks a purge as due."""
    tables = (table for table in metadata.tables.values() if "guild_id" in table.c)
    return sorted(tables, key=lambda table: (table is servers, bool(parent_link(table))))
