"""From /attack to its card, beside the baseline: `python -m tests.benchmarks.latency`.

Then the same under a rulebook and on a map, beside a plain one.
"""

import asyncio
import sys
from statistics import median

from tests.benchmarks.rig import elsewhere, running, spread, stock, timed, verdict

FIGHTS, WARM_UP, ATTACKS, MOST = 50, 100, 500, 1.25


async def compare(sides):
    """Whether each side's median is within the target of the first's."""
    times = {name: [] for name in sides}
    for turn in range(WARM_UP + ATTACKS):
        for name, fights in sides.items():
            times[name].append(await timed(fights[turn % FIGHTS].attack()))
    for name, taken in times.items():
        print(f"{name}: {spread(taken[WARM_UP:])}")
    (first, usual), *others = ((name, median(taken[WARM_UP:])) for name, taken in times.items())
    return [
        verdict(f"{name}: {taken / usual:.2f}x {first}, at most {MOST}x", taken / usual <= MOST)
        for name, taken in others
    ]


async def main():
    async with running() as bot, running("tests.benchmarks.baseline") as bare:
        plain = await stock(bot, FIGHTS)
        baseline = elsewhere(plain[0], bare.discord, FIGHTS)
        met = await compare({"Baseline": baseline, "Fracas": plain})
        rulebook = await stock(bot, FIGHTS, system="d20")
        mapped = await stock(bot, FIGHTS, on_a_map=True)
        both = await stock(bot, FIGHTS, system="d20", on_a_map=True)
        met += await compare(
            {"Plain": plain, "Under a rulebook": rulebook, "On a map": mapped, "Both": both}
        )
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
