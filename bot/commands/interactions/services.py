"""What commands need from the running bot."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import discord

from bot.commands.interactions.responder import DiscordClock
from bot.commands.interactions.throttle import Throttles
from bot.delivery.dispatcher import Dispatcher
from bot.delivery.names import Names
from bot.delivery.pictures import Pictures
from bot.game.call import Call
from bot.settings import Settings
from bot.store.database import Database
from bot.worker import Worker


@dataclass
class Services:
    database: Database
    dispatcher: Dispatcher
    names: Names
    worker: Worker
    clock: Callable[[], int]
    throttles: Throttles
    settings: Settings
    discord_clock: DiscordClock = field(default_factory=DiscordClock)
    in_progress: set[asyncio.Task[Any]] = field(default_factory=set)
    """The interactions being answered, which a shutdown waits for."""
    closing: bool = False

    @property
    def pictures(self) -> Pictures:
        return self.dispatcher.composer.pictures

    def call(self, interaction: discord.Interaction) -> Call:
        member, guild, channel = interaction.user, interaction.guild, interaction.channel
        assert isinstance(member, discord.Member)
        assert guild
        thread = channel if isinstance(channel, discord.Thread) else None
        may = interaction.permissions

        def sees(channel_id: int) -> bool | None:
            other = guild.get_channel(channel_id)
            return other.permissions_for(member).view_channel if other else None

        return Call(
            database=self.database,
            now=self.clock(),
            guild_id=guild.id,
            cause=str(interaction.id),
            user_id=member.id,
            roles=frozenset(role.id for role in member.roles),
            moderator=may.manage_guild,
            muted=not (may.send_messages_in_threads if thread else may.send_messages),
            channel_id=interaction.channel_id or 0,
            parent_id=thread.parent_id if thread else None,
            private=bool(thread and thread.is_private()),
            sees=sees,
            quotas=self.settings,
        )
