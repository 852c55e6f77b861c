"""One interaction, from its arrival to its reply."""

import asyncio
import contextlib
import logging
from typing import Any

import aiohttp
import discord

from bot.commands.interactions.services import Services
from bot.game.fight.transaction import FightTransaction
from bot.game.log.story import view_entry
from bot.render import cards
from bot.render.post import Post, notice
from rules.text.errors import RuleError, listed

DEFER_AFTER = 1.5
"""Discord allows 3 seconds for a first response, and the way there and back takes some."""
HOLD_CARD = 5
"""Seconds after which a reply that hangs no longer holds up its card, or the next turn's ping."""
SLOW_UPLOAD = 256 * 2**10
"""More bytes than can be relied on to arrive with a first response."""
_UNREACHABLE = (discord.HTTPException, aiohttp.ClientError, OSError)

logger = logging.getLogger(__name__)


class Exchange:
    """Replies directly when quick. When slow it defers privately, so that refusals stay private."""

    def __init__(self, interaction: discord.Interaction, services: Services) -> None:
        self.interaction = interaction
        self.services = services
        self.call = services.call(interaction)
        self._responding = asyncio.Lock()
        self._deferral: asyncio.Task[None] | None = None
        loop = asyncio.get_running_loop()
        self._watchdog = loop.call_later(DEFER_AFTER, self.defer)
        self._hold = loop.call_later(HOLD_CARD, self.close)
        self._replied = False
        services.dispatcher.answering.add(self.call.cause)

    @staticmethod
    def of(interaction: discord.Interaction) -> "Exchange":
        exchange: Exchange = interaction.extras["exchange"]
        return exchange

    def close(self) -> None:
        self._watchdog.cancel()
        self._hold.cancel()
        self.services.dispatcher.answering.discard(self.call.cause)

    def defer(self) -> None:
        self._deferral = self._deferral or asyncio.create_task(self._defer())

    async def tell(self, post: Post) -> None:
        """Reply privately. A private menu is replaced, so that menus do not pile up."""
        await self._reply(post, in_place=self._from_menu, public=False)

    async def show(self, post: Post) -> None:
        """Reply for all to see."""
        if not await self._reply(post, public=True, otherwise=notice("Done.")) and self._replied:
            await self.interaction.followup.send(**post.arguments())

    async def update(self, post: Post) -> None:
        """Change the message whose button was pressed."""
        await self._reply(post, in_place=True, public=True, otherwise=notice("Done."))

    async def ask(self, form: discord.ui.Modal) -> None:
        form.stop()  # Its answer is routed by id, so discord.py need not remember it.
        async with self._responding:
            if self.interaction.response.is_done():
                raise RuleError("The bot was too busy to open the form in time. Try again.")
            await self.interaction.response.send_modal(form)

    async def announce(self, tx: FightTransaction, privately: Post | None = None) -> None:
        """Reply with what was done, and then deliver whatever else it made the bot owe.

        The card is the reply, unless that would show everyone the options that were typed.
        """
        dispatcher = self.services.dispatcher
        first = tx.owed[0] if tx.owed else None
        entry = next((e for e in tx.entries if first and e.number == first.entry), None)
        if privately or not entry or not first or first.kind != "card":
            await self.tell(privately or notice("Done."))
        else:
            done = notice(f"Done: see entry #{entry.number}.")
            if self._from_menu:
                await self.tell(done)
            else:
                card = cards.card(view_entry(tx, entry))
                card_id = await self._reply(card, public=True, otherwise=done)
                if card_id and self.call.cause in dispatcher.answering:
                    dispatcher.answered[self.call.cause] = card_id
        self.close()
        await dispatcher.deliver_to(tx.row.guild_id, tx.row.channel_id)
        if not tx.row.tracker_id:  # Edits wait to be merged, but the first tracker need not.
            await dispatcher.deliver_to(tx.row.guild_id, tx.row.channel_id, "edit")
        if self._from_menu and not privately:  # Its card is there now, so the menu can go.
            with contextlib.suppress(*_UNREACHABLE):
                await self.interaction.delete_original_response()
        await self.warn_of_permissions()

    async def retry_refused(self) -> None:
        """Try again what Discord refused in this channel, and say what still holds it up."""
        await self.services.dispatcher.retry_early(self.call.guild_id, self.call.channel_id)
        await self.warn_of_permissions()

    async def warn_of_permissions(self) -> None:
        if missing := missing_permissions(self.interaction):
            await self.tell(
                notice(
                    f"⚠️ Turn pings and the tracker are held up: the bot lacks {missing} here. "
                    "Once a moderator has allowed that, /status sends them."
                )
            )

    @property
    def _from_menu(self) -> bool:
        return bool(self.interaction.message and self.interaction.message.flags.ephemeral)

    async def _defer(self) -> None:
        async with self._responding:
            try:
                if not self.interaction.response.is_done():
                    await self.interaction.response.defer(ephemeral=True, thinking=True)
            except _UNREACHABLE as error:
                logger.warning("Interaction %s could not be deferred: %s", self.call.cause, error)

    async def _reply(
        self, post: Post, *, public: bool, in_place: bool = False, otherwise: Post | None = None
    ) -> int | None:
        """Returns the message's id if it went as asked. Too late for that, `otherwise` goes."""
        interaction, sent = self.interaction, None
        response: discord.InteractionResponse[Any] = interaction.response
        self._watchdog.cancel()
        if post.upload_size > SLOW_UPLOAD:
            await self._defer()
        async with self._responding:
            try:
                if self._replied:
                    await interaction.followup.send(**post.arguments(), ephemeral=True)
                elif response.is_done():
                    await interaction.edit_original_response(
                        **(otherwise or post).arguments("attachments")
                    )
                elif in_place:
                    await response.edit_message(**post.arguments("attachments"))
                else:
                    sent = await response.send_message(**post.arguments(), ephemeral=not public)
            except _UNREACHABLE as error:
                # A card is still owed, and the dispatcher will post it.
                logger.warning("The reply to interaction %s was lost: %s", self.call.cause, error)
                return None
            self._replied = True
        return sent.message_id if sent else None


def missing_permissions(interaction: discord.Interaction) -> str:
    """What the bot needs in the channel and lacks, as Discord's settings name it."""
    has, channel = interaction.app_permissions, interaction.channel
    thread = channel if isinstance(channel, discord.Thread) else None
    needed = {
        "View Channel": has.view_channel,
        "Send Messages": bool(thread) or has.send_messages,
        "Send Messages in Threads": not thread or has.send_messages_in_threads,
        "Embed Links": has.embed_links,
        "Manage Threads (this one is locked)": not (thread and thread.locked) or has.manage_threads,
    }
    return listed((name for name, held in needed.items() if not held), "and")
