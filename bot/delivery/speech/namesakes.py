"""Marks a character's name that a reader could take for a member's, the bot's or the narrator's."""

import asyncio
import unicodedata

import discord

from bot.delivery.discord_errors import FAILURES
from bot.game.fight.loaded import NARRATOR
from bot.render import text
from bot.store.queries.speeches import Speech
from rules.text.names import fold, plain

MARK = " (character)"
MAX_USERNAME = 80
SEARCH_SECONDS = 2
_ALIKE = {"LATIN", "CYRILLIC", "GREEK"}


async def name_to_show(guild: discord.Guild | None, speech: Speech) -> str:
    name = text.unformatted(speech.name)
    if speech.by_narrator or not await _misleads(guild, name, speech.author_id):
        return text.shorten(name, MAX_USERNAME)
    return text.shorten(name, MAX_USERNAME - len(MARK)) + MARK


async def _misleads(guild: discord.Guild | None, name: str, author_id: int) -> bool:
    """Also if that cannot be told."""
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in plain(name)}
    if not guild or fold(name) == fold(NARRATOR) or len(scripts & _ALIKE) > 1:
        return True
    try:
        async with asyncio.timeout(SEARCH_SECONDS):  # A search by name needs no intent.
            found = await guild.query_members(fold(name), limit=100, cache=False)
    except FAILURES:
        return True
    others = (one for one in (*found, guild.me) if one and one.id != author_id)
    return any(fold(name) in (fold(one.display_name), fold(one.name)) for one in others)
