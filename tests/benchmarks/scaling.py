"""Costs at ten times the log and ten times the fights: `python -m tests.benchmarks.scaling`."""

import asyncio
import sys
from collections import defaultdict
from statistics import median

from tests.benchmarks.rig import running, stock, timed, verdict

STORED, ENTRIES, FACTOR = 1000, 100, 10
IN_PLAY, WARM_UP, ROUNDS, MOST = 50, 50, 250, 1.2


async def attack(scene):
    return await timed(scene.attack())


async def undo(scene):
    """The command, and the button that confirms it."""
    asking = scene.discord.slash(scene.gm, scene.channel, "gm undo")
    asked = await timed(asking)
    scene.turn -= 1
    confirm = next(iter(asking.reply.buttons))
    return asked + await timed(scene.discord.press(scene.gm, asking.reply, confirm))


async def autocomplete(scene):
    suggesting = scene.discord.suggest(scene.up, scene.channel, "attack", "target")
    taken = await timed(suggesting)
    assert suggesting.callback["data"]["choices"]
    return taken


async def main():
    async with running() as small, running() as large:
        sizes = {}
        for factor, launcher in ((1, small), (FACTOR, large)):
            sizes[factor] = await stock(launcher, IN_PLAY, ENTRIES * factor)
            await stock(launcher, STORED * factor - IN_PLAY)
        times = defaultdict(list)
        for turn in range(WARM_UP + ROUNDS):
            for command in (attack, undo, autocomplete):
                for factor, scenes in sizes.items():
                    times[command, factor].append(await command(scenes[turn % IN_PLAY]))
    met = []
    for command in (attack, undo, autocomplete):
        usual, tenfold = (median(times[command, factor][WARM_UP:]) for factor in sizes)
        figures = f"{usual:.2f} ms, then {tenfold:.2f} ms ({tenfold / usual - 1:+.0%})"
        met.append(verdict(f"{command.__name__}: {figures}, within 20%", tenfold <= usual * MOST))
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
