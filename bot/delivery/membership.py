"""Tracks which servers the bot is in, as far as the gateway has told it."""

import discord


class Membership:
    """Reads discord.py's cache, less the servers that it keeps but a new session has left out.

    A server that is unavailable is in the cache, so an outage never looks like a removal.
    """

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._before_the_gap: dict[int, list[discord.Guild]] = {}
        self._stale: dict[int, discord.Guild] = {}

    def note_disconnection(self, shard_id: int) -> None:
        self._before_the_gap[shard_id] = [g for g in self._client.guilds if g.shard_id == shard_id]

    def note_new_session(self, shard_id: int) -> None:
        # READY makes a new object for each server that it lists, so an old one was not listed.
        for guild in self._before_the_gap.pop(shard_id, ()):
            if self._client.get_guild(guild.id) is guild:
                self._stale[guild.id] = guild

    def lacks(self, guild_id: int) -> bool:
        guild = self._client.get_guild(guild_id)
        return guild is None or guild is self._stale.get(guild_id)
