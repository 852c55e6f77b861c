"""Works through each fight's owed messages in order, so that one broken channel delays no other."""

import logging
from collections.abc import Callable

import aiohttp
import discord

from bot.delivery.letters import Letters
from bot.game import lifecycle
from bot.game.call import Call
from bot.game.table import Table
from bot.store import fights, log, outbox
from bot.store.database import Database
from bot.store.errors import StorageError
from bot.store.outbox import Lane, Owed

UNKNOWN_CHANNEL = 10003
ARCHIVED_THREAD = 50083
FIRST_RETRY, LAST_RETRY = 5, 900

logger = logging.getLogger(__name__)


class Courier:
    def __init__(
        self, client: discord.Client, database: Database, clock: Callable[[], int]
    ) -> None:
        self._client = client
        self._database = database
        self._clock = clock
        self.answering: set[str] = set()
        """Interactions that may yet post their card as their own reply. It waits for them."""
        self.answered: dict[str, int] = {}
        """The message with which each of those did."""
        self._sent: dict[int, int | None] = {}
        """What has gone out but is still on record as owed, so that a full disk repeats nothing."""
        self._running: dict[tuple[int, Lane], bool] = {}
        """The queues being worked through, and whether more has come since each was read."""

    def busy(self, fight_id: int, lane: Lane) -> bool:
        return (fight_id, lane) in self._running

    async def deliver(self, guild_id: int, fight_id: int, lane: Lane = "send") -> None:
        """Send all that can go now. If that is already under way, have it look once more."""
        queue = fight_id, lane
        under_way, self._running[queue] = queue in self._running, True
        if under_way:
            return
        try:
            while self._running[queue]:
                self._running[queue] = False
                if not await self._work_through(guild_id, fight_id, lane):
                    return
        except StorageError as error:
            logger.warning("Messages of fight %s wait: %s", fight_id, error)
        finally:
            del self._running[queue]

    async def retry_forbidden(self, guild_id: int, channel_id: int | None = None) -> None:
        """Something has changed there, so what Discord forbade gets one more try."""
        async with self._database.read() as connection:
            queues = await outbox.forbidden(connection, guild_id, channel_id)
        for id_, lane in sorted(queues, reverse=True):  # Sending first reopens a thread for edits.
            await self.deliver(guild_id, id_, lane)

    async def _work_through(self, guild_id: int, fight_id: int, lane: Lane) -> bool:
        """False if a message could not be delivered."""
        async with self._database.read() as connection:
            queue = await outbox.owed(connection, fight_id, lane)
            if not queue or not (row := await fights.by_id(connection, guild_id, fight_id)):
                return True
            for owed in queue:
                if owed.cause in self.answered:
                    self._sent[owed.id] = self.answered.pop(owed.cause)
            letters = Letters(self._client, Table(row, self._clock()))
            unsent = [owed for owed in queue if owed.id not in self._sent]
            letters.entries = await log.numbered(
                connection, fight_id, letters.entries_needed(unsent)
            )
        failure = await self._send(letters, unsent)
        await self._settle(queue, failure)
        if isinstance(failure, discord.NotFound) and failure.code == UNKNOWN_CHANNEL:
            call = Call(database=self._database, now=self._clock(), guild_id=guild_id)
            await lifecycle.abandon(call, row.channel_id)
        return failure is None

    async def _send(self, letters: Letters, unsent: list[Owed]) -> Exception | None:
        edited = set()
        for owed in unsent:
            if owed.cause in self.answering or owed.cause in self.answered:
                break
            same_edit = owed.kind, 0 if owed.kind == "tracker" else owed.entry
            try:
                repeat = owed.lane == "edit" and same_edit in edited
                self._sent[owed.id] = None if repeat else await letters.deliver(owed)
            except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
                logger.warning("The %s of fight %s did not go: %s", owed.kind, owed.fight_id, error)
                return error
            except Exception:
                logger.exception("Dropped the %s of fight %s", owed.kind, owed.fight_id)
                self._sent[owed.id] = None
            edited.add(same_edit)
        return None

    async def _settle(self, queue: list[Owed], failure: Exception | None) -> None:
        gone = isinstance(failure, discord.NotFound) and failure.code == UNKNOWN_CHANNEL
        done = [owed for owed in queue if gone or owed.id in self._sent]
        left = [owed for owed in queue if owed not in done] if failure else []
        if not (done or left):
            return
        async with self._database.write(queue[0].guild_id) as connection:
            for owed in done:
                if not (message_id := self._sent.get(owed.id)):
                    continue
                if owed.kind == "tracker":
                    await fights.set_tracker(connection, owed.fight_id, message_id)
                elif owed.kind in ("card", "prompt"):
                    column = {f"{owed.kind}_id": message_id}
                    await log.annotate(connection, owed.fight_id, owed.entry, **column)
            if done:
                await outbox.remove(connection, [owed.id for owed in done])
            if left:
                until = self._retry_at(left[0], failure)
                await outbox.put_off(connection, [owed.id for owed in left], until)
        for owed in done:
            self._sent.pop(owed.id, None)

    def _retry_at(self, owed: Owed, failure: Exception | None) -> int | None:
        """Never by the clock for a refusal: repeating those gets the host banned."""
        archived = isinstance(failure, discord.HTTPException) and failure.code == ARCHIVED_THREAD
        if archived or isinstance(failure, discord.Forbidden):
            return None
        wait = min(FIRST_RETRY * 2 ** min(owed.attempts, 10), LAST_RETRY)
        asked = round(failure.retry_after) + 1 if isinstance(failure, discord.RateLimited) else 0
        return self._clock() + max(wait, asked)
