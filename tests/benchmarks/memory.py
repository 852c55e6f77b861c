"""Resident memory beside the baseline: `python -m tests.benchmarks.memory [COMMANDS]`.

The bot has 10,000 fights, and plays the real mix from a first start, which runs the migrations.
"""

import asyncio
import sys
from itertools import cycle

from tests.benchmarks.load import AT_ONCE, begin_mix
from tests.benchmarks.rig import elsewhere, running, stock, verdict
from tests.bot.stress.mix import refused

STORED, PLAIN_IN_PLAY, MIXED_SERVERS = 10_000, 500, 3
COMMANDS, READINGS, BASELINE_COMMANDS = 20_000, 10, 4_000
MOST_ABOVE_MIB, MOST_GROWTH = 20, 0.02


async def plain_turn(scene):
    """With the looking around that the mix leaves out. Returns the number of commands."""
    discord, player, channel = scene.discord, scene.up, scene.channel
    await discord.suggest(player, channel, "attack", "target")
    card = await scene.attack()
    assert "⚠️" not in card.text, card.text
    await (discord.press(player, card, "Details") if card.buttons else scene.as_gm("status"))
    return 3


async def mixed_turn(group):
    if sent := group.send():
        await sent
        assert not (refused(sent) and "Something went wrong" in sent.reply.text)
    return bool(sent)


async def bare_turn(scene):
    await scene.attack()
    return 1


def tables(turn, fights):
    """For each of the tables that play at once, its turns without end."""
    return [map(turn, cycle(fights[one::AT_ONCE])) for one in range(AT_ONCE)]


async def play(commands, *kinds):
    """So many commands of each kind of turn."""

    async def table(own):
        for turns in own:
            left = commands // AT_ONCE
            while left > 0:
                left -= await next(turns)

    await asyncio.gather(*map(table, zip(*kinds, strict=True)))


async def main(commands=COMMANDS):
    step, sizes = commands // READINGS, []
    async with running() as bot:
        process, scenes = bot.processes[0], await stock(bot, STORED)
        print(f"Fracas, {STORED:,} plain fights: {process.resident_mib:.1f} MiB", flush=True)
        mixed = tables(mixed_turn, await begin_mix(bot, MIXED_SERVERS))
        plain = tables(plain_turn, scenes[:PLAIN_IN_PLAY])
        for done in range(step, commands + 1, step):
            await play(step // 4, mixed, plain, mixed, mixed)
            bot.discord.interactions.clear()
            sizes.append(process.resident_mib)
            print(f"Fracas, {done:6,} commands: {sizes[-1]:.1f} MiB", flush=True)
        assert "Traceback" not in process.output, process.output
    async with running("tests.benchmarks.baseline") as bare:
        copies = elsewhere(scenes[0], bare.discord, STORED)
        await play(min(commands, BASELINE_COMMANDS), tables(bare_turn, copies[:PLAIN_IN_PLAY]))
        baseline = bare.processes[0].resident_mib
    above, later = max(sizes) - baseline, sizes[READINGS // 2 - 1 :]
    growth = max(later) / later[0] - 1
    size = f"{max(sizes):.1f} MiB, {above:.1f} above the baseline's {baseline:.1f}"
    flat = f"{growth:+.1%} over the second half, at most {MOST_GROWTH:.0%}"
    return all(
        [
            verdict(f"{size}, at most {MOST_ABOVE_MIB}", above <= MOST_ABOVE_MIB),
            verdict(f"Flat: {flat}", growth <= MOST_GROWTH),
        ]
    )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(*map(int, sys.argv[1:]))))
