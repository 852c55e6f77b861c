"""Deletes the data of a server that removed the bot."""

from bot.store.database import Database
from bot.store.unit import writing


async def purge_server(database: Database, guild_id: int, removed_by: int) -> bool:
    """Delete all its data. Stops, and returns False, unless the bot has been gone since then."""
    while True:
        async with writing(database, guild_id) as store:
            at = await store.retention.removed_at(guild_id)
            if at is None or at > removed_by:
                return False
            if await store.retention.delete_some(guild_id):
                return True
