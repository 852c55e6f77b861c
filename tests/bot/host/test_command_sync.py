"""Discord offers this release's commands, whatever it had before."""

import asyncio
from types import SimpleNamespace

from bot.host import client, command_sync
from tests.bot.process.loopback import until

SYNC = "PUT /applications/.*/commands"


def attack_option(discord):
    return next(one for one in discord.rest.commands if one["name"] == "attack")["options"][0]


async def test_commands_are_synced_exactly_when_discords_differ(discord, live):
    current = repr(discord.rest.commands)
    await live.restart()
    assert len(discord.rest.seen(SYNC)) == 1
    for change in (
        discord.rest.commands.pop,
        lambda: attack_option(discord).update(autocomplete=False),
        lambda: attack_option(discord).update(min_length=0),
    ):
        change()
        assert repr(discord.rest.commands) != current
        await live.restart()
        assert repr(discord.rest.commands) == current


async def test_a_long_rate_limit_delays_the_sync_and_not_the_start(discord, live, monkeypatch):
    waits, over = [], asyncio.Event()

    async def sleep(seconds):
        waits.append(seconds)
        await over.wait()

    monkeypatch.setattr(command_sync, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(client, "SYNC_WITHIN", 0.05)
    discord.rest.commands = []
    discord.fault(SYNC, 429, retry_after=7200, times=1)
    await live.restart()
    assert (await live.fight()).prompted()
    await until(lambda: waits)
    assert (waits, discord.rest.commands) == ([7200], [])
    over.set()
    await until(lambda: discord.rest.commands)
