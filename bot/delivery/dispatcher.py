"""Works through each fight's owed messages in order, so that one broken channel delays no other."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

import aiohttp
import discord

from bot.delivery.sender import CLOSED_THREAD, Sender
from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.game.setup import lifecycle
from bot.store.database import Database
from bot.store.errors import StorageError
from bot.store.fights import FightRow
from bot.store.outbox import Lane, Owed
from bot.store.unit import reading, writing

UNKNOWN_CHANNEL = 10003
FIRST_RETRY, LAST_RETRY = 5, 900

logger = logging.getLogger(__name__)


@dataclass
class Outcome:
    """What became of one pass through a queue."""

    row: FightRow
    queue: list[Owed]
    sent: dict[int, int | None] = field(default_factory=dict)
    """For each one that is owed no more, the message that it was posted as, if any."""
    failure: Exception | None = None


class Dispatcher:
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
        self._unsettled: dict[tuple[int, Lane], Outcome] = {}
        """Not yet on record. Until it is, its queue rests, so that a full disk repeats nothing."""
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
        warned = queue in self._unsettled
        try:
            while self._running[queue]:
                self._running[queue] = False
                if not await self._work_through(guild_id, fight_id, lane):
                    return
        except StorageError as error:
            if not warned:
                logger.warning("Messages of fight %s wait: %s", fight_id, error)
        finally:
            del self._running[queue]

    async def retry_forbidden(self, guild_id: int, channel_id: int | None = None) -> None:
        """Something has changed there, so what Discord forbade gets one more try."""
        async with reading(self._database) as store:
            queues = await store.outbox.forbidden(guild_id, channel_id)
        for id_, lane in sorted(queues, reverse=True):  # Sending first reopens a thread for edits.
            await self.deliver(guild_id, id_, lane)

    async def _work_through(self, guild_id: int, fight_id: int, lane: Lane) -> bool:
        """False if a message could not be delivered."""
        queue = fight_id, lane
        if queue in self._unsettled:
            self._running[queue] = True  # More may have come since.
        else:
            async with reading(self._database) as store:
                owed = await store.outbox.owed(fight_id, lane)
                if not owed or not (row := await store.fights.by_id(guild_id, fight_id)):
                    return True
                sender = Sender(self._client, LoadedFight(row, self._clock()))
                unsent = [one for one in owed if one.cause not in self.answered]
                needed = sender.entries_needed(unsent)
                sender.entries = await store.log.numbered(fight_id, needed)
            self._unsettled[queue] = await self._send(sender, owed)
        outcome = self._unsettled[queue]
        await self._settle(outcome)
        del self._unsettled[queue]
        return outcome.failure is None

    async def _send(self, sender: Sender, queue: list[Owed]) -> Outcome:
        outcome, edited = Outcome(sender.loaded.row, queue), set()
        for owed in queue:
            same_edit = owed.kind, 0 if owed.kind == "tracker" else owed.entry
            if owed.cause in self.answering:
                break
            if owed.cause in self.answered:
                continue
            try:
                repeat = owed.lane == "edit" and same_edit in edited
                outcome.sent[owed.id] = None if repeat else await sender.deliver(owed)
            except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
                logger.warning("The %s of fight %s did not go: %s", owed.kind, owed.fight_id, error)
                outcome.failure = error
                break
            except Exception:
                logger.exception("Dropped the %s of fight %s", owed.kind, owed.fight_id)
                outcome.sent[owed.id] = None
            if not outcome.sent[owed.id]:  # A repeated nonce can bring back an older tracker.
                edited.add(same_edit)
        for owed in queue:
            if owed.cause in self.answered:
                outcome.sent[owed.id] = self.answered.pop(owed.cause)
        return outcome

    async def _settle(self, outcome: Outcome) -> None:
        row, failure = outcome.row, outcome.failure
        if not (outcome.sent or failure):
            return
        left = [owed for owed in outcome.queue if owed.id not in outcome.sent]
        gone = _code(failure) == UNKNOWN_CHANNEL
        if gone:
            call = Call(database=self._database, now=self._clock(), guild_id=row.guild_id)
            await lifecycle.abandon(call, row.channel_id)
        async with writing(self._database, row.guild_id) as store:
            notes: dict[int, dict[str, int]] = {}
            for owed in outcome.queue:
                if not (message_id := outcome.sent.get(owed.id)):
                    continue
                if owed.kind == "tracker":
                    await store.fights.set_tracker(row.id, message_id)
                elif owed.kind in ("card", "prompt"):
                    notes.setdefault(owed.entry, {})[f"{owed.kind}_id"] = message_id
            for entry, columns in notes.items():
                await store.log.annotate(row.id, entry, **columns)
            if done := [owed.id for owed in outcome.queue if gone or owed.id in outcome.sent]:
                await store.outbox.remove(done)
            if failure and not gone:
                until = self._retry_at(left[0], failure)
                await store.outbox.put_off([owed.id for owed in left], until)

    def _retry_at(self, owed: Owed, failure: Exception) -> int | None:
        """Never by the clock for a refusal: repeating those gets the host banned."""
        if isinstance(failure, discord.Forbidden) or _code(failure) in CLOSED_THREAD:
            return None
        wait = min(FIRST_RETRY * 2 ** min(owed.attempts, 10), LAST_RETRY)
        asked = round(failure.retry_after) + 1 if isinstance(failure, discord.RateLimited) else 0
        return self._clock() + max(wait, asked)


def _code(failure: Exception | None) -> int | None:
    return failure.code if isinstance(failure, discord.HTTPException) else None
