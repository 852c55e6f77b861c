"""Deletes the data of a server that removed the bot, and old drafts, a little at a time."""

from bot.store.database import Database
from bot.store.privacy.retention import Retention
from bot.store.queries.ownership import in_slices
from bot.store.shards import Shards
from bot.store.unit import reading, writing


async def purge_server(database: Database, guild_id: int, removed_by: int) -> bool:
    """Delete all of a server's data unless the bot has been back since. Return whether it did.

    Once begun it goes on to the end, as stopping would leave fights with half a log.
    """
    async with writing(database, guild_id) as store:
        at = await store.retention.removed_at(guild_id)
        if at is None or at > removed_by:
            return False
        await store.retention.owe_scrub()
    await in_slices(database, guild_id, lambda on: Retention(on).delete_some(guild_id))
    async with writing(database, guild_id) as store:
        await store.retention.owe_scrub()
    return True


async def purge_drafts(database: Database, saved_by: int, shards: Shards) -> None:
    """Delete old drafts a server at a time, so that each gets back the bytes of its own."""

    async def purge(guild_id: int) -> None:
        await in_slices(
            database, guild_id, lambda on: Retention(on).delete_old_drafts(guild_id, saved_by)
        )

    async with reading(database) as store:
        servers = await store.retention.servers_with_old_drafts(saved_by, shards)
    for guild_id in servers:
        await purge(guild_id)
