"""Delivers one owed message. It is made from the fight as it is now, or dropped if obsolete."""

import contextlib
import hashlib
import logging
from dataclasses import dataclass, field
from http import HTTPStatus

import aiohttp
import discord

from bot.game.fight.loaded import LoadedFight
from bot.game.log.story import tell
from bot.render import cards, prompts
from bot.render.post import Post, notice
from bot.render.tracker import tracker
from bot.store.log import Entry
from bot.store.outbox import Owed

UNKNOWN_MESSAGE = 10008
CLOSED_THREAD = (50083, 160005)
"""Archived, and locked."""
MAX_MEMBER_LOOKUPS = 10

logger = logging.getLogger(__name__)


@dataclass
class Sender:
    client: discord.Client
    loaded: LoadedFight
    entries: dict[int, Entry] = field(default_factory=dict)

    def entries_needed(self, queue: list[Owed]) -> set[int]:
        numbers = {one.entry for one in queue if one.kind in ("card", "recard", "retract")}
        if any(one.kind == "prompt" for one in queue):
            touched = self.loaded.meta.touched
            numbers.update(n for id_ in self.loaded.meta.turns for n in touched.get(id_, ()))
        return numbers

    async def deliver(self, owed: Owed) -> int | None:
        """Returns the id of the message if one was posted."""
        match owed.kind:
            case "tracker":
                return await self._refresh_tracker(owed)
            case "recard":
                entry = self.entries[owed.entry]
                await self._edit(entry.card_id, cards.card(self.loaded, tell(self.loaded, entry)))
            case "retract":
                await self._delete(self.entries[owed.entry].prompt_id)
            case _:
                posts = await self._posts(owed)
                sent = [await self._send(owed, part, post) for part, post in enumerate(posts)]
                return sent[-1].id if sent else None
        return None

    @property
    def _channel(self) -> discord.PartialMessageable:
        # By id alone: an archived thread is not in the cache, and sending to it reopens it.
        row = self.loaded.row
        return self.client.get_partial_messageable(row.channel_id, guild_id=row.guild_id)

    async def _posts(self, owed: Owed) -> list[Post]:
        loaded = self.loaded
        match owed.kind:
            case "card":
                return [cards.card(loaded, tell(loaded, self.entries[owed.entry]))]
            case "prompt":
                return prompts.prompt(loaded, owed, self.entries)
            case "late":
                return prompts.late(loaded, owed, await self._departed(owed))
            case "request":
                return prompts.request(loaded, owed.entry)
            case "decided":
                return prompts.decided(loaded)
            case "stalled":
                return prompts.stalled(loaded)
        return prompts.reminder(loaded, owed)

    async def _send(self, owed: Owed, part: int, post: Post) -> discord.Message:
        nonce = _nonce(owed, part, post)
        try:
            return await self._channel.send(**post.arguments(), nonce=nonce)
        except discord.HTTPException as error:
            if not _rejected(error):
                raise
            logger.warning(
                "Discord rejected the %s of fight %s: %s", owed.kind, owed.fight_id, error
            )
        stand_in = notice(f"Discord would not show entry #{owed.entry}. /fight log has it.")
        stand_in.content = " ".join((*(f"<@{user}>" for user in post.pings[:50]), stand_in.content))
        stand_in.pings, stand_in.buttons = post.pings[:50], post.buttons
        return await self._channel.send(**stand_in.arguments(), nonce=nonce)

    async def _edit(self, message_id: int | None, post: Post) -> bool:
        """False if there is no such message."""
        if not message_id:
            return False
        try:
            await self._channel.get_partial_message(message_id).edit(**post.arguments())
        except discord.HTTPException as error:
            if error.code == UNKNOWN_MESSAGE:
                return False
            if not _rejected(error):
                raise
            logger.warning("Discord rejected an edit in fight %s: %s", self.loaded.row.id, error)
        return True

    async def _delete(self, message_id: int | None) -> None:
        if message_id:
            with contextlib.suppress(discord.NotFound):
                await self._channel.get_partial_message(message_id).delete()

    async def _refresh_tracker(self, owed: Owed) -> int | None:
        row, post = self.loaded.row, tracker(self.loaded)
        if row.tracker_id and await self._edit(row.tracker_id, post):
            if row.ended_at:
                await self._pin(row.tracker_id, pinned=False)
            return None
        if row.ended_at:
            return None
        row.tracker_id = (await self._send(owed, 0, post)).id
        await self._pin(row.tracker_id, pinned=True)
        return row.tracker_id

    async def _pin(self, message_id: int, *, pinned: bool) -> None:
        """Pinning is a courtesy. It is tried once, and only where it may be allowed."""
        guild = self.client.get_guild(self.loaded.row.guild_id)
        channel = guild and guild.get_channel(
            self.loaded.row.parent_id or self.loaded.row.channel_id
        )
        if guild and guild.me and channel and not channel.permissions_for(guild.me).pin_messages:
            return
        message = self._channel.get_partial_message(message_id)
        with contextlib.suppress(discord.DiscordException, aiohttp.ClientError, OSError):
            await (message.pin() if pinned else message.unpin())

    async def _departed(self, owed: Owed) -> list[int]:
        """Without the members intent, asking is the only way to learn that a player has left."""
        guild = self.client.get_guild(owed.guild_id)
        late = (self.loaded.player_of(one) for one in self.loaded.up if one.id in owed.about)
        departed = []
        for user_id in [*set(filter(None, late))][:MAX_MEMBER_LOOKUPS]:
            try:
                if guild:
                    await guild.fetch_member(user_id)
            except discord.NotFound:
                departed.append(user_id)
        return departed


def _rejected(error: discord.HTTPException) -> bool:
    """Whether it is this message that Discord will not have, as with AutoMod or a link filter."""
    return error.status == HTTPStatus.BAD_REQUEST and error.code not in CLOSED_THREAD


def _nonce(owed: Owed, part: int, post: Post) -> str:
    """Discord answers a quick repeat of a nonce with the message that it already has.

    The words count too, as a restored backup uses ids again. A tracker is one whatever it says.
    """
    words = [post.content, *(embed.description for embed in post.embeds)]
    identity = owed.guild_id, owed.fight_id, owed.id, part, owed.kind == "tracker" or words
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:25]
