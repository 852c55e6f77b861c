"""Data that has outlived its use: that of servers which removed the bot, and old drafts."""

from sqlalchemy import delete, insert, select, union, update

from bot.store.database import Queries
from bot.store.documents import Documents
from bot.store.formats import FORMAT
from bot.store.schema import drafts, fights, members, notes, records, servers
from bot.store.shards import Shards

SCRUB_NOTE = "scrub"
FIGHTS_AT_ONCE = 10
"""So that purging a large server holds up no other."""
_OF_A_SERVER = (fights, records, drafts, members, servers)
"""Every other table's rows go with one of these."""


class Retention(Queries):
    async def known_servers(self, shards: Shards) -> dict[int, int | None]:
        """Each server with any data, and when the bot was found to be removed from it."""
        ids = (select(t.c.guild_id).where(shards.owns(t.c.guild_id)) for t in _OF_A_SERVER)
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
        """Delete the next part of a server's data. True once nothing of it is left."""
        await self.owe_scrub()
        some = select(fights.c.id).filter_by(guild_id=guild_id).limit(FIGHTS_AT_ONCE)
        if (await self._connection.execute(delete(fights).where(fights.c.id.in_(some)))).rowcount:
            return False
        for table in _OF_A_SERVER:
            await self._connection.execute(delete(table).filter_by(guild_id=guild_id))
        return True

    async def owe_scrub(self) -> None:
        """Call it in the transaction that deletes, so that a crash cannot forget the scrub."""
        if self._connection.dialect.name == "sqlite":
            await Documents(self._connection, notes).put({"owed": True}, key=SCRUB_NOTE)

    async def purge_drafts(self, saved_by: int, shards: Shards) -> None:
        old = delete(drafts).where(drafts.c.saved_at <= saved_by, shards.owns(drafts.c.guild_id))
        await self._connection.execute(old)
