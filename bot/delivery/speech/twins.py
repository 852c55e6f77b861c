"""Finds the messages that a post in character left in Discord without the bot's learning of them.

A webhook takes no nonce. If its answer is lost, or the bot is killed before it has noted it, only
the channel's history can tell whether the message was posted, and how often.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

import discord

from bot.render import text
from bot.store.queries.speeches import Shown

RETRY_SECONDS = 1
"""discord.py waits this long before it repeats a request, so a quicker send was made only once."""
MOST_SEARCHED = 2000
MOST_TRIES = 5
TRIES_SPAN = timedelta(minutes=5)
"""discord.py makes one request this many times, and is done well within this span."""


async def unrecorded(
    channel: discord.PartialMessageable,
    after: int,
    bot_id: int,
    webhook_ids: Collection[int],
    known: Collection[int],
) -> list[Shown]:
    """Return the first unknown post after an id, with its repeats. Without history there is none.

    Each send is accounted for before the next begins, so only one can be unknown. Later posts that
    are unknown are those that a restored backup has forgotten, and they are left alone.
    """
    found: list[discord.Message] = []
    with suppress(discord.Forbidden):
        async for message in channel.history(after=discord.Object(after), limit=MOST_SEARCHED):
            is_post = message.webhook_id in webhook_ids or _is_post_as_a_card(message, bot_id)
            if message.id in known or not is_post:
                continue
            if len(found) == MOST_TRIES or (found and not _repeats(message, found[0])):
                break
            found.append(message)
    return [Shown(message.id, message.webhook_id) for message in found]


def _is_post_as_a_card(message: discord.Message, bot_id: int) -> bool:
    """Return whether it is one of the bot's that holds a quotation under a name and no more."""
    if message.author.id != bot_id or message.webhook_id or len(message.embeds) != 1:
        return False
    (embed,) = message.embeds
    is_quotation = bool(embed.author.name) and (embed.description or "").startswith(text.QUOTE)
    return is_quotation and not (message.content or message.components or embed.footer.text)


def _repeats(message: discord.Message, first: discord.Message) -> bool:
    is_alike = (message.author.name, message.content) == (first.author.name, first.content)
    return is_alike and message.created_at - first.created_at <= TRIES_SPAN
