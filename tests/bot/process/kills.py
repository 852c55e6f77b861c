"""SIGKILLs at random moments under load: `python -m tests.bot.process.kills [KILLS [SEED]]`."""

import asyncio
import sys
from collections import Counter
from random import Random
from tempfile import TemporaryDirectory

from tests.bot.process.launcher import Launcher
from tests.bot.process.loopback import Loopback, until
from tests.bot.process.scene import Scene, query

FIGHTS_EACH = 3
MOST_ATTACKS = 600
"""A fight is replaced after this many tries, long before anyone's HP runs out."""


async def survive(launcher, kills, seed):
    """Kill the bot so many times and check every fight. Returns what was counted."""
    discord, chance = launcher.discord, Random(seed)
    scenes, in_play = [], []
    for _ in range(kills):
        if chance.random() < 0.1:
            starting = await launcher.fracas("run")
            await asyncio.sleep(chance.uniform(0, 1))
            await starting.kill()
            continue
        bot = await launcher.start()
        if not in_play or max(scene.turn for scene in in_play) > MOST_ATTACKS:
            modes = ("initiative", "open") * FIGHTS_EACH
            in_play = await asyncio.gather(*(Scene.begin(discord, turns=mode) for mode in modes))
            scenes += in_play
        players = [asyncio.create_task(_keep_attacking(scene)) for scene in in_play]
        # Some runs last until the timer has begun on what earlier ones left owed.
        await asyncio.sleep(chance.uniform(0, 0.5) + chance.choices((0, 2.8), (9, 1))[0])
        await bot.kill()
        for player in players:
            player.cancel()
    await launcher.start()
    await until(lambda: not query(launcher.database, "SELECT id FROM outbox"))
    return await _audit(launcher, scenes)


async def _keep_attacking(scene):
    while True:
        await scene.attack()


async def _audit(launcher, scenes):
    assert query(launcher.database, "PRAGMA integrity_check") == [("ok",)]
    assert not [process.output for process in launcher.processes if "ERROR" in process.output]
    counts = Counter()
    for scene in scenes:
        attacks = await scene.audit(launcher.database)
        replies = (launcher.discord.interactions[int(entry.cause)].reply for entry in attacks)
        counts["attacks committed"] += len(attacks)
        counts["committed, but cut off before the reply"] += sum(not one for one in replies)
        counts["cards posted twice"] += sum(len(same) > 1 for same in scene.cards().values())
        assert f"as of #{attacks[-1].number}" in scene.tracker().text, scene.tracker().text
        scene.turn = len(attacks)
        assert scene.turns == "open" or scene.prompted(), scene.channel.holding("your turn")[-3:]
    return counts


async def main(kills=200, seed=0):
    with TemporaryDirectory() as directory:
        async with Loopback() as discord, Launcher(discord, directory) as launcher:
            counts = await survive(launcher, kills, seed)
    print(f"{kills} kills: no roll lost, applied twice or left unposted")
    for what, count in counts.items():
        print(f"{count:7,} {what}")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
