"""From /attack to its card, beside the baseline: `python -m tests.benchmarks.latency`."""

import asyncio
import sys
from statistics import median

from tests.benchmarks.rig import elsewhere, running, spread, stock, timed, verdict

FIGHTS, WARM_UP, ATTACKS, MOST = 50, 100, 500, 2


async def main():
    async with running() as bot, running("tests.benchmarks.baseline") as bare:
        scenes = await stock(bot, FIGHTS)
        sides = {"Fracas": scenes, "Baseline": elsewhere(scenes[0], bare.discord, FIGHTS)}
        times = {name: [] for name in sides}
        for turn in range(WARM_UP + ATTACKS):
            for name, fights in sides.items():
                times[name].append(await timed(fights[turn % FIGHTS].attack()))
    for name, taken in times.items():
        print(f"{name}: {spread(taken[WARM_UP:])}")
    ratio = median(times["Fracas"][WARM_UP:]) / median(times["Baseline"][WARM_UP:])
    return verdict(f"{ratio:.2f}x the baseline, at most {MOST}x", ratio <= MOST)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
