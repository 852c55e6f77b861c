"""50 attacks a second across 500 fights: `python -m tests.benchmarks.throughput`.

They are sent by the clock, however the bot is coping. Then come 500 at the same instant.
"""

import asyncio
import sys
from time import perf_counter

import psutil

from tests.benchmarks.rig import elsewhere, running, settled, spread, stock, verdict

FIGHTS, RATE, BLOCKS, BLOCK_SECONDS, MOST_SECONDS = 500, 50, 3, 20, 3


async def at_the_rate(scenes):
    start, sent = perf_counter(), []
    for count in range(RATE * BLOCK_SECONDS):
        await asyncio.sleep(start + count / RATE - perf_counter())
        sent.append(scenes[count % FIGHTS].attack())
    return await answered(sent)


async def answered(sent):
    assert not any(reply.text.startswith("⚠️") for reply in await asyncio.gather(*sent))
    return sent


def report(name, sent):
    """Returns the longest wait for a first response, and how many of those were deferrals."""
    times, deferred = [one.waited * 1000 for one in sent], sum(one.deferred for one in sent)
    print(f"{name}: {spread(times)}, slowest {max(times):.0f} ms, {deferred} deferred")
    return max(times) / 1000, deferred


async def main():
    async with running() as bot, running("tests.benchmarks.baseline") as bare:
        scenes = await stock(bot, FIGHTS)
        bare_scenes = elsewhere(scenes[0], bare.discord, FIGHTS)
        process, ours, theirs, busy = psutil.Process(bot.processes[0].pid), [], [], 0
        for _ in range(BLOCKS):
            theirs += await at_the_rate(bare_scenes)
            process.cpu_percent()
            ours += await at_the_rate(scenes)
            busy += process.cpu_percent() / BLOCKS
        slowest, deferred = report("Fracas", ours)
        report("Baseline", theirs)
        print(f"Fracas used {busy:.0f}% of its core")
        burst, _ = report("500 at once", await answered([one.attack() for one in scenes]))
        start = perf_counter()
        while not all(scene.prompted() for scene in scenes):
            assert perf_counter() - start < 60
            await asyncio.sleep(0.2)
        assert all(len(scene.cards()) >= 7 for scene in scenes)
        await settled(bot)
        print(f"Every tracker was up to date {perf_counter() - start:.0f} s later")
    return all(
        [
            verdict(f"Every card within {MOST_SECONDS} s", slowest < MOST_SECONDS and not deferred),
            verdict(f"A burst acknowledged within {MOST_SECONDS} s", burst < MOST_SECONDS),
        ]
    )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
