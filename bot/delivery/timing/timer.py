"""Runs the one timer, which on each tick wakes the fights and sends the messages that are due."""

import asyncio
import logging
from collections.abc import Callable

from bot.delivery.dispatcher import Dispatcher
from bot.delivery.timing.presence import HEARTBEAT, Presence
from bot.game.call import Call
from bot.game.common import unreadable_rows
from bot.game.pace import deadlines
from bot.store.database import Database
from bot.store.errors import StorageError
from bot.store.shards import Shards
from bot.store.unit import reading
from rules.text.errors import RuleError

WAKES_PER_TICK = 50

logger = logging.getLogger(__name__)


class Timer:
    def __init__(
        self,
        database: Database,
        dispatcher: Dispatcher,
        clock: Callable[[], int],
        shards: Shards,
        presence: Presence,
    ) -> None:
        self._database = database
        self._dispatcher = dispatcher
        self._clock = clock
        self._shards = shards
        self._presence = presence
        self._warned_at = 0
        self._broken: set[int] = set()

    async def tick(self) -> None:
        now = self._clock()
        try:
            now = await self._presence.update()
            async with reading(self._database) as store:
                limit = WAKES_PER_TICK + len(self._broken)
                waking = await store.fights.waking(now, self._shards, limit, self._presence.held)
            for guild_id, fight_id in waking:
                await self._wake(guild_id, fight_id, now)
        except StorageError as error:
            self._warn(now, error)
        try:
            await self._dispatcher.start_due(now, self._shards)
        except StorageError as error:
            self._warn(now, error)

    async def catch_up(self) -> None:
        """Do all that is due and wait for it, where no loop is ticking."""
        for _ in ("new messages", "edits"):
            await self.tick()
            await asyncio.gather(*self._dispatcher.deliveries)

    def _warn(self, now: int, error: StorageError) -> None:
        """Log a warning, but not on every tick, since the log may be on the disk that is full."""
        if abs(now - self._warned_at) >= HEARTBEAT:
            self._warned_at = now
            logger.warning("Timers wait: %s", error)

    async def _wake(self, guild_id: int, fight_id: int, now: int) -> None:
        if fight_id in self._broken:
            return
        try:
            call = Call(database=self._database, now=now, guild_id=guild_id)
            async with unreadable_rows.passed_over(call):
                await deadlines.wake(call, fight_id, self._presence.outages(guild_id))
        except RuleError:
            return  # It has ended since it was found due.
        except StorageError:
            raise
        except Exception:
            self._broken.add(fight_id)
            logger.exception("The timers of fight %s are off until the next start", fight_id)
