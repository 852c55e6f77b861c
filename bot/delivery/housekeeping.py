"""Chores that nobody asks for: backups, and deleting data that has outlived its use."""

import asyncio
import logging
from collections.abc import Callable

from bot.settings import Settings
from bot.store import retention, scrubbing
from bot.store.backups import DAY, Backups
from bot.store.database import Database
from bot.store.errors import StorageError
from bot.store.shards import Shards

DRAFT_DAYS = 7

logger = logging.getLogger(__name__)


class Housekeeper:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        clock: Callable[[], int],
        shards: Shards,
        removed_from: Callable[[int], bool | None],
    ) -> None:
        """`removed_from` tells whether the bot is out of a server, or None if that is not known."""
        self._database = database
        self._clock = clock
        self._shards = shards
        self._removed_from = removed_from
        self._grace = settings.purge_after_days * DAY
        self._backups = Backups.of(database.file, settings) if database.file else None
        self._scrubbed_at = 0

    async def do_rounds(self) -> None:
        """Each chore does only what is due, and one that fails holds up no other."""
        for chore in (self._call_the_roll, self._purge_drafts, self._scrub, self._back_up):
            try:
                await chore()
            except StorageError as error:
                logger.warning("Housekeeping waits: %s", error)
            except Exception:  # An error would end the loop, and every backup with it.
                logger.exception("A housekeeping chore failed")

    async def note_removal(self, guild_id: int) -> None:
        async with self._database.write(guild_id) as connection:
            await retention.set_removed(connection, guild_id, self._clock())
        logger.info(
            "Removed from server %s, whose data goes in %s days", guild_id, self._grace // DAY
        )

    async def note_return(self, guild_id: int) -> None:
        async with self._database.read() as connection:
            if not await retention.removed_at(connection, guild_id):
                return
        async with self._database.write(guild_id) as connection:
            await retention.set_removed(connection, guild_id, None)
        logger.info("Back in server %s, whose data is kept", guild_id)

    async def _call_the_roll(self) -> None:
        """Catches up on what happened while the bot was off, and purges what is due."""
        async with self._database.read() as connection:
            known = await retention.known_servers(connection, self._shards)
        cutoff = self._clock() - self._grace
        for guild_id, removed_at in known.items():
            match self._removed_from(guild_id), removed_at:
                case False, int():
                    await self.note_return(guild_id)
                case True, None:
                    await self.note_removal(guild_id)
                case True, int(since) if since <= cutoff:
                    if await retention.purge_server(self._database, guild_id, cutoff):
                        logger.info("Deleted the data of server %s", guild_id)

    async def _purge_drafts(self) -> None:
        async with self._database.write() as connection:
            await retention.purge_drafts(connection, self._clock() - DRAFT_DAYS * DAY, self._shards)

    async def _scrub(self) -> None:
        if daily := self._clock() - self._scrubbed_at >= DAY:
            self._scrubbed_at = self._clock()
        await scrubbing.scrub(self._database, only_if_quick=not daily)

    async def _back_up(self) -> None:
        if self._backups and (
            taken := await asyncio.to_thread(self._backups.take_daily, self._clock())
        ):
            logger.info("Backed up to %s", taken)
