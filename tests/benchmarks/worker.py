"""What the worker costs its caller: `python -m tests.benchmarks.worker`.

An attack here is its share of the event loop: load, step and dump, with no database or Discord.
Its wall time is taken with the worker idle, and then simulating. Run it on a quiet machine.
"""

import asyncio
from random import Random
from statistics import median, quantiles
from time import perf_counter

import psutil

from bot.worker import Limits, Worker
from rules import GM, Begin, RandomDice, codec, get_system, plan, step
from rules.simulation import MAX_RUNS
from tests.rules.contract import skirmish

PAUSE = 0.01


async def latencies(fight, dice):
    parts, times = codec.dump_fight(fight), []
    for _ in range(300):
        due = perf_counter() + PAUSE
        await asyncio.sleep(PAUSE)
        loaded = codec.load_fight(fight.system, parts)
        codec.dump_fight(step(loaded, plan(loaded, loaded.up[0]), dice)[0])
        times.append((perf_counter() - due) * 1000)
    return f"median {median(times):.2f} ms, 95th percentile {quantiles(times, n=20)[-1]:.2f} ms"


async def main():
    dice, worker = RandomDice(Random(0)), Worker(Limits(simulation_seconds=5))
    fight, _ = step(skirmish(get_system("delta"), size=4), Begin(), dice)
    for state in ("cold", "warm"):
        start = perf_counter()
        await worker.odds(fight, plan(fight, fight.up[0]), GM)
        print(f"Odds with a chart, {state}: {perf_counter() - start:.2f} s")
    print("Attacks, worker idle:", await latencies(fight, dice))
    busy = asyncio.create_task(worker.simulate(fight, MAX_RUNS))
    print("Attacks, worker busy:", await latencies(fight, dice))
    await busy
    for name, pid in (("Caller", None), ("Worker", worker.pid)):
        print(f"{name}: {psutil.Process(pid).memory_info().rss / 2**20:.0f} MiB")
    await worker.close()


if __name__ == "__main__":
    asyncio.run(main())
