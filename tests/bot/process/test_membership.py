"""discord.py's own gateway code, told of servers as Discord would tell it."""

import asyncio

import discord as library
import yarl

from bot.host.client import Fracas
from bot.settings import Settings
from bot.store.maintenance.backups import DAY, Backups
from bot.store.maintenance.opening import opened
from bot.store.shards import Shards
from bot.store.unit import reading, writing
from tests.bot.process.loopback import until


async def test_a_new_session_tells_a_removed_server_from_an_unavailable_one(
    discord, database_file, monkeypatch
):
    gateway, address = library.gateway.DiscordWebSocket, f"127.0.0.1:{discord.port}"
    monkeypatch.setattr(library.http.Route, "BASE", f"http://{address}/api/v10")
    monkeypatch.setattr(gateway, "DEFAULT_GATEWAY", yarl.URL(f"ws://{address}/"))
    monkeypatch.setattr(Fracas, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))
    monkeypatch.setattr(library.backoff.ExponentialBackoff, "delay", lambda _: 0)
    stays, down, removed = discord.guild(), discord.guild(), discord.guild()
    settings, clock = Settings(_env_file=None, database_url=str(database_file)), [DAY]

    async with opened(settings) as database, Fracas(settings, database, lambda: clock[0]) as bot:
        async with writing(database) as store:
            for guild_id in discord.guilds:
                await store.servers.put({}, guild_id=guild_id)
        bot._connection.guild_ready_timeout = 0.05
        running = asyncio.create_task(bot.start(discord.token))
        await until(bot.is_ready)
        del discord.guilds[removed]  # While the bot is away, so no event tells of it.
        again = asyncio.ensure_future(bot.wait_for("ready", timeout=60))
        await discord.gateway.drop(resumable=False)
        await again
        discord.gateway.dispatch(down, "GUILD_DELETE", {"id": str(down), "unavailable": True})
        await until(lambda: bot.get_guild(down).unavailable)
        for _ in range(2):
            await bot.housekeeper.run_chores()
            clock[0] += 30 * DAY
        async with reading(database) as store:
            assert await store.retention.known_servers(Shards()) == {stays: None, down: None}
        backups = Backups.configured(settings)
        bot._housekeeping_loop.change_interval(
            seconds=0.05
        )  # The same rounds, now by the bot's timer.
        await until(lambda: backups.kept()[-1].taken_at == clock[0])
        await bot.finish()
        await running
