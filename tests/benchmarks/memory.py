"""Resident memory with 10,000 fights, over 50,000 commands: `python -m tests.benchmarks.memory`.

The long run is on a first start, the worse case, as that process has run the migrations.
"""

import asyncio
import sys
from itertools import cycle

from tests.benchmarks.rig import elsewhere, on_the_bots_core, running, stock, verdict

STORED, IN_PLAY, AT_ONCE = 10_000, 500, 5
STEP, COMMANDS = 5_000, 50_000
MOST_MIB, MOST_GROWTH = 100, 0.02


async def a_turn(scene):
    """Five commands."""
    discord, player, channel = scene.discord, scene.up, scene.channel
    await discord.slash(player, channel, "status")
    await discord.suggest(player, channel, "attack", "target")
    await scene.attack()
    card = await scene.attack()
    assert "⚠️" not in card.text
    await (discord.press(player, card, "Details") if card.buttons else scene.as_gm("status"))


async def play(scenes, commands, turn=a_turn, commands_a_turn=5):
    async def table(own):
        for _ in range(commands // commands_a_turn // AT_ONCE):
            await turn(next(own))

    await asyncio.gather(*(table(cycle(scenes[one:IN_PLAY:AT_ONCE])) for one in range(AT_ONCE)))
    scenes[0].discord.interactions.clear()


async def main():
    async with running() as bot:
        scenes, sizes = await stock(bot, STORED), []
        print(f"The database holds {bot.database.stat().st_size / 2**20:.0f} MiB")
        for done in range(STEP, COMMANDS + 1, STEP):
            await play(scenes, STEP)
            sizes.append(bot.processes[0].resident_mib)
            print(f"First start, {done:6,} commands: {sizes[-1]:.1f} MiB", flush=True)
        await bot.processes[0].stop()
        with on_the_bots_core():
            later = await bot.start()
        await play(scenes, STEP)
        print(f"Later start, {STEP:6,} commands: {(usual := later.resident_mib):.1f} MiB")
    async with running("tests.benchmarks.baseline") as bare:
        await play(elsewhere(scenes[0], bare.discord, STORED), STEP, lambda one: one.attack(), 1)
        print(f"Baseline,    {STEP:6,} commands: {bare.processes[0].resident_mib:.1f} MiB")
    most, growth = max(*sizes, usual), max(sizes[1:]) / sizes[1] - 1
    return all(
        [
            verdict(f"{most:.1f} MiB, at most {MOST_MIB}", most <= MOST_MIB),
            verdict(f"Flat, {growth:+.1%} from {2 * STEP:,} commands on", growth <= MOST_GROWTH),
        ]
    )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
