"""Other members' attacks while /gm simulate runs: `python -m tests.benchmarks.worker`.

The bot and its worker share one core. Quiet spells and simulations take turns.
"""

import asyncio
import sys
from itertools import cycle
from statistics import median

from tests.benchmarks.rig import running, spread, stock, timed, verdict

FIGHTS, SPELLS, QUIET_ATTACKS, MOST = 50, 3, 150, 2


async def main():
    async with running() as bot:
        simulated, *others = await stock(bot, FIGHTS)
        scenes, quiet, busy = cycle(others), [], []
        for _ in range(SPELLS):
            quiet += [await timed(next(scenes).attack()) for _ in range(QUIET_ATTACKS)]
            simulation = asyncio.create_task(simulated.as_gm("gm simulate", fights=10_000))
            while not simulation.done():
                busy.append(await timed(next(scenes).attack()))
            assert simulation.result().body["files"]
        await bot.processes[0].stop()
    print(f"Usually: {spread(quiet)}")
    print(f"While simulating: {spread(busy)}")
    ratio = median(busy) / median(quiet)
    return verdict(f"{ratio:.2f}x the usual, at most {MOST}x", ratio <= MOST)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
