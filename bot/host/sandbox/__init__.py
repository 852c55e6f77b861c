"""The real bot on a simulated Discord, with a GM, two players and a fight ready to play."""

import asyncio
import contextlib
import tempfile
import time
from collections.abc import AsyncIterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import discord
import simcord
from simcord.preview import Preview

from bot.game.fight.transaction import EDIT_DELAY
from bot.game.times import DAY
from bot.host.client import Fracas
from bot.host.sandbox.page import open_page
from bot.host.sandbox.scene import set_scene
from bot.settings import Settings
from bot.store.database import Database
from bot.store.maintenance.migrations import migrate
from bot.worker import Limits, Worker
from rules.engine.system import System

TIMER_SECONDS = 5


class _SandboxBot(Fracas):
    """SimCord redraws only after an action, so each one ticks the timer."""

    def __init__(self, database: Database) -> None:
        self.offset = 0.0
        self.interactions: Mapping[int, Any] = {}
        """SimCord's record of each."""
        super().__init__(Settings.model_construct(), database, lambda: self.now().timestamp())
        # SimCord would hold up the next action until an idle worker's timer had run out.
        self.services.worker = Worker(Limits(idle_seconds=365 * DAY))

    async def setup_hook(self) -> None:
        await super().setup_hook()
        # After a slow command SimCord moves its time on, and a loop that goes by the real clock
        # would then be due again for ever.
        self._timer_loop.cancel()
        self._housekeeping_loop.cancel()

    def now(self) -> datetime:
        return datetime.fromtimestamp(time.time() + self.offset, UTC)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        # SimCord holds back the timer that would defer a slow command, so it gets no deadline.
        self.interactions[interaction.id].initial_response_deadline = None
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
        # SimCord's own clock stands still, and the page counts down to a deadline from it.
        env.backend.clock.now = bot.now  # type: ignore[method-assign]
        bot.interactions = env.backend.interactions
        channel, viewers = await set_scene(env, system)
        preview = await stack.enter_async_context(open_page(env, channel, viewers, port))
        stack.callback(asyncio.create_task(_keep_deadlines(env, bot, preview)).cancel)
        yield preview


async def _keep_deadlines(env: simcord.Env, bot: Fracas, preview: Preview) -> None:
    while True:
        await asyncio.sleep(TIMER_SECONDS)
        requests = len(env.http_requests)
        await bot.timer.catch_up()
        if len(env.http_requests) > requests:
            with contextlib.suppress(simcord.SetupError):  # An action under way redraws anyway.
                await preview.refresh()
