"""Data that has outlived its use: that of servers which removed the bot, and old drafts."""

from sqlalchemy import delete, insert, select, union, update

from bot.store import scrubbing
from bot.store.database import Connection, Database
from bot.store.formats import FORMAT
from bot.store.schema import drafts, fights, members, records, servers
from bot.store.shards import Shards

FIGHTS_AT_ONCE = 10
"""So that purging a large server holds up no other."""
_OF_A_SERVER = (fights, records, drafts, members, servers)
"""Every other table's rows go with one of these."""


async def known_servers(connection: Connection, shards: Shards) -> dict[int, int | None]:
    """Each server with any data, and when the bot was found to be removed from it."""
    ids = (select(t.c.guild_id).where(shards.owns(t.c.guild_id)) for t in _OF_A_SERVER)
    known = await connection.scalars(union(*ids))
    marked = select(servers.c.guild_id, servers.c.removed_at).where(servers.c.removed_at > 0)
    removed = {row.guild_id: row.removed_at for row in await connection.execute(marked)}
    return {guild_id: removed.get(guild_id) for guild_id in known}


async def removed_at(connection: Connection, guild_id: int) -> int | None:
    query = select(servers.c.removed_at).filter_by(guild_id=guild_id)
    at: int | None = await connection.scalar(query)
    return at


async def set_removed(connection: Connection, guild_id: int, at: int | None) -> None:
    marking = update(servers).filter_by(guild_id=guild_id).values(removed_at=at)
    if not (await connection.execute(marking)).rowcount and at:
        row = {"guild_id": guild_id, "removed_at": at, "format": FORMAT, "body": {}}
        await connection.execute(insert(servers), row)


async def purge_server(database: Database, guild_id: int, removed_by: int) -> bool:
    """Delete all its data. Stops, and returns False, unless the bot has been gone since then."""
    some = select(fights.c.id).filter_by(guild_id=guild_id).limit(FIGHTS_AT_ONCE)
    while True:
        async with database.write(guild_id) as connection:
            at = await removed_at(connection, guild_id)
            if at is None or at > removed_by:
                return False
            await scrubbing.owe(connection)
            if not (await connection.execute(delete(fights).where(fights.c.id.in_(some)))).rowcount:
                for table in _OF_A_SERVER:
                    await connection.execute(delete(table).filter_by(guild_id=guild_id))
                return True


async def purge_drafts(connection: Connection, saved_by: int, shards: Shards) -> None:
    old = delete(drafts).where(drafts.c.saved_at <= saved_by, shards.owns(drafts.c.guild_id))
    await connection.execute(old)
