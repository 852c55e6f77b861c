"""Puts a name in the place of each mention that does not ping, as that can show as a raw code."""

import asyncio
import re
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace

import discord

from bot.delivery.discord_errors import FAILURES
from bot.delivery.rate_limit import GlobalLimit
from bot.render import text
from bot.render.post import Post

NAMES_KEPT = 4000
MAX_LOOKUPS = 10
"""One message looks up at most this many names. A mention of an unknown name stays as it is."""
LOOKUP_SECONDS = 1
LEFT = "a former member"
_MENTION = re.compile(r"(?<!\\)<@(\d+)>")


class Names:
    """Caches the display names that were used last, in memory only."""

    def __init__(self, client: discord.Client, limit: GlobalLimit) -> None:
        self._client = client
        self._limit = limit
        self._known: OrderedDict[tuple[int, int], str] = OrderedDict()

    def learn(self, interaction: discord.Interaction) -> None:
        """Remember the names of an interaction's sender, and of any member in its options."""
        for member in (interaction.user, *(value for _, value in interaction.namespace)):
            if isinstance(member, discord.Member):
                self._keep(member.guild.id, member.id, member.display_name)

    async def look_up(self, guild_id: int, user_id: int) -> bool:
        """Ask Discord for a name. Return False if the member has left, which no event reports."""
        if guild := self._client.get_guild(guild_id):
            try:
                self._keep(guild_id, user_id, (await guild.fetch_member(user_id)).display_name)
            except discord.NotFound:
                self._keep(guild_id, user_id, LEFT)
                return False
        return True

    async def spell_out(self, guild_id: int, post: Post) -> Post:
        """Return a post with names for its silent mentions, waiting briefly for unknown ones."""
        silent = {int(id_) for id_ in _MENTION.findall(post.content)}.difference(post.pings)
        for embed in post.embeds:
            silent.update(map(int, _MENTION.findall(embed.description or "")))
        if not silent:
            return post
        unknown = [id_ for id_ in sorted(silent) if (guild_id, id_) not in self._known]
        if unknown and not self._limit.wait:
            lookups = (self.look_up(guild_id, id_) for id_ in unknown[:MAX_LOOKUPS])
            with suppress(*FAILURES):  # A timeout is an OSError.
                await asyncio.wait_for(asyncio.gather(*lookups), LOOKUP_SECONDS)
        names = {
            id_: self._known[guild_id, id_] for id_ in silent if (guild_id, id_) in self._known
        }
        for id_ in names:
            self._known.move_to_end((guild_id, id_))
        named = _named(post, names)
        if _fits(named):
            return named
        short = {id_: name for id_, name in names.items() if _no_longer(name, text.mention(id_))}
        return _named(post, short)

    def _keep(self, guild_id: int, user_id: int, name: str) -> None:
        self._known[guild_id, user_id] = name
        self._known.move_to_end((guild_id, user_id))
        if len(self._known) > NAMES_KEPT:
            self._known.popitem(last=False)


def _named(post: Post, names: dict[int, str]) -> Post:
    def spelled(markdown: str, pinged: bool) -> str:
        def name(found: re.Match[str]) -> str:
            stays = int(found[1]) not in names or (pinged and int(found[1]) in post.pings)
            return found[0] if stays else text.escape(names[int(found[1])])

        return _MENTION.sub(name, markdown)

    embeds = [embed.copy() for embed in post.embeds]
    for embed in embeds:  # Nothing in an embed pings.
        embed.description = embed.description and spelled(embed.description, False)
    return replace(post, content=spelled(post.content, True), embeds=embeds)


def _no_longer(name: str, mention: str) -> bool:
    return text.size(text.escape(name)) <= len(mention)


def _fits(post: Post) -> bool:
    sizes = [text.size(embed.description or "") for embed in post.embeds]
    besides = sum(len(embed) - len(embed.description or "") for embed in post.embeds)
    return (
        text.size(post.content) <= text.MAX_CONTENT
        and max(sizes, default=0) <= text.MAX_DESCRIPTION
        and sum(sizes) + besides <= text.MAX_EMBEDS_TEXT
    )
