"""Marks a character's name that a reader could take for a member's, the bot's or the narrator's."""

import asyncio
import re
import unicodedata

import discord

from bot.delivery.discord_errors import FAILURES
from bot.game.common.loaded import NARRATOR
from bot.render import text
from bot.store.queries.speeches import Speech
from rules.text.names import fold, plain

MARK = " (character)"
MAX_USERNAME = 80
SEARCH_SECONDS = 2
_ALIKE = {"LATIN", "CYRILLIC", "GREEK"}
# Letters and symbols that are drawn as a gap or as nothing, depending on the font: the Hangul
# fillers, the empty Braille cell, the object placeholder, and two for music and hieroglyphs.
_BLANK = re.compile("[\u115f\u1160\u3164\uffa0\u2800\ufffc\U0001d159\U00013441\U00013442]")
# The combining marks that Unicode calls default-ignorable, and Khitan's filler.
_UNSEEN_MARK = re.compile(
    "[\u034f\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U00016fe4\U000e0100-\U000e01ef]"
)


async def name_to_show(guild: discord.Guild | None, speech: Speech) -> str:
    """Return the name to post under, with the mark if it could mislead."""
    name = text.unformatted(speech.name)
    if speech.by_narrator or not await _misleads(guild, name, speech.author_id):
        return text.shorten(name, MAX_USERNAME)
    return text.shorten(name, MAX_USERNAME - len(MARK)) + MARK


def as_seen(name: str) -> str:
    """Return the folded name without the characters that leave no trace on the screen."""
    drawn = (one for one in name if not unicodedata.category(one).startswith("C"))
    return fold(_UNSEEN_MARK.sub("", _BLANK.sub(" ", "".join(drawn))))


async def _misleads(guild: discord.Guild | None, name: str, author_id: int) -> bool:
    """Return whether the name looks like someone else's. If that cannot be told, say it does."""
    seen = as_seen(name)
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in plain(name)}
    if (
        not guild
        or seen in ("", fold(NARRATOR))
        or _BLANK.search(name)
        or len(scripts & _ALIKE) > 1
    ):
        return True
    found = [guild.me]
    try:
        async with asyncio.timeout(SEARCH_SECONDS):  # A search by name needs no intent.
            for query in {seen, fold(name)}:  # A member's own name may hold such characters.
                found += await guild.query_members(query, limit=100, cache=False)
    except FAILURES:
        return True
    others = (one for one in found if one and one.id != author_id)
    names = (name for one in others for name in (one.nick, one.global_name, one.name) if name)
    return seen in map(as_seen, names)
