"""The real bot on a simulated Discord, with a GM, two players and a fight ready to play."""

import asyncio
import contextlib
import tempfile
import time
from collections.abc import AsyncIterator
from pathlib import Path

import discord
import simcord
from simcord.preview import Preview

from bot.game.fight.transaction import EDIT_DELAY
from bot.game.times import DAY
from bot.host.client import Fracas
from bot.settings import Settings
from bot.store.database import Database
from bot.store.maintenance.migrations import migrate
from bot.worker import Limits, Worker
from rules.engine.system import System

TIMER_SECONDS = 15


class _SandboxBot(Fracas):
    """SimCord holds the timer loop still, and redraws only after an action. So each one ticks."""

    def __init__(self, database: Database) -> None:
        self.offset = 0.0
        super().__init__(
            Settings.model_construct(), database, lambda: int(time.time() + self.offset)
        )
        # SimCord would hold up the next action until an idle worker's timer had run out.
        self.services.worker = Worker(Limits(idle_seconds=365 * DAY))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        await super().on_interaction(interaction)
        if interaction.type is not discord.InteractionType.autocomplete:
            if others := self.services.in_progress - {asyncio.current_task()}:
                await asyncio.wait(others)
            self.offset += EDIT_DELAY
            await self.timer.catch_up()


@contextlib.asynccontextmanager
async def sandbox(system: System, port: int | None = None) -> AsyncIterator[Preview]:
    """Serves the page on loopback. All that is played is gone afterwards."""
    async with contextlib.AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="fracas-"))
        database = Database(str(Path(folder) / "sandbox.db"))
        stack.push_async_callback(database.close)
        await migrate(database)
        bot = _SandboxBot(database)
        env = await stack.enter_async_context(
            simcord.run(bot, check_errors=False, settle_timeout=60)
        )
        stack.push_async_callback(bot.services.worker.close)
        del bot.tree.on_error  # SimCord's wrapper would show every refusal as a crash.
        bot.offset = env.now().timestamp() - time.time()
        channel, viewers = await _set_scene(env, system)
        page = env.preview(channel, viewers=viewers, layout="channel", port=port)
        preview = await stack.enter_async_context(page)
        stack.callback(asyncio.create_task(_keep_deadlines(env, bot, preview)).cancel)
        yield preview


async def _set_scene(
    env: simcord.Env, system: System
) -> tuple[simcord.ChannelHandle, list[simcord.MemberActor]]:
    env.backend.bot_user.name = "Fracas"
    guild = env.create_guild("Fracas sandbox")
    channel = guild.create_text_channel("arena")
    moderators = guild.create_role("Moderators", permissions=discord.Permissions(manage_guild=True))
    gm = guild.add_member(env.create_user("GM"), roles=[moderators])
    players = [guild.add_member(env.create_user(f"Player {number}")) for number in (1, 2)]
    await gm.slash(channel, "fight start", system=system.id, name="The ambush")
    for player, (name, stats) in zip(players, system.catalog.characters.items(), strict=False):
        await player.slash(channel, "sheet create", name=name, stats=stats)
        await player.slash(channel, "join")
    for name in list(system.catalog.enemies)[:2]:
        await gm.slash(channel, "gm add", name=name)
    await gm.slash(channel, "gm begin")
    while not any(player.mention in channel.history()[-1].content for player in players):
        await gm.slash(channel, "gm next")  # Nobody should be down before their first turn.
    for message in channel.history():
        if message.components and not message.embeds:  # Prompts, which the next step outdates.
            env.backend.delete_message(channel.id, message.id)
    await gm.slash(channel, "gm settings", auto_npcs=True, deadline="24h")
    players.sort(key=lambda player: player.mention not in channel.history()[-1].content)
    return channel, [*players, gm]


async def _keep_deadlines(env: simcord.Env, bot: Fracas, preview: Preview) -> None:
    while True:
        await asyncio.sleep(TIMER_SECONDS)
        requests = len(env.http_requests)
        await bot.timer.catch_up()
        if len(env.http_requests) > requests:
            with contextlib.suppress(simcord.SetupError):  # An action under way redraws anyway.
                await preview.refresh()
