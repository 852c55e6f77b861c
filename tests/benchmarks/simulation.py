"""1,000 four-against-four fights in each system: `python -m tests.benchmarks.simulation`.

Times are CPU time, with delta's the median of three. The baseline is the engine alone, playing
as many fights with no tally. Exits with 1 if delta misses its target.
"""

import sys
from random import Random
from statistics import median
from time import process_time

from rules import Begin, RandomDice, plan, step
from rules.analysis.simulation import STALEMATE_ROUNDS, simulate
from rules.systems import SYSTEMS
from tests.rules.contract import skirmish
from tests.rules.play import WITH_ATTACKS

RUNS, MOST_SECONDS = 1000, 5


def engine_alone(start, runs):
    dice = RandomDice(Random(0))
    for _ in range(runs):
        fight, _ = step(start, Begin(), dice)
        while not fight.decided and fight.round <= STALEMATE_ROUNDS:
            fight, _ = step(fight, plan(fight, fight.up[0]), dice)


def timed(work, fight):
    start = process_time()
    result = work(fight, RUNS)
    return process_time() - start, result


def main():
    fight = skirmish(SYSTEMS["delta"], size=4)
    seconds = median(timed(simulate, fight)[0] for _ in range(3))
    baseline = median(timed(engine_alone, fight)[0] for _ in range(3))
    met = seconds <= MOST_SECONDS
    print(f"delta: {seconds:.2f} s, the engine alone {baseline:.2f} s")
    print(f"Within {MOST_SECONDS} s:", "met" if met else "MISS")
    for system in WITH_ATTACKS.values():
        seconds, result = timed(simulate, skirmish(system, size=4))
        rounds, stalemates = float(result.mean_rounds), result.stalemates.count
        print(f"{system.id:10}{seconds:6.2f} s, {rounds:.1f} rounds, {stalemates} stalemates")
    return not met


if __name__ == "__main__":
    sys.exit(main())
