"""1,000 four-against-four fights in each system: `python -m tests.benchmarks.simulation [SYSTEM…]`.

The baseline for delta and Corleo is release 1.0, taken from git, with the same combatants. The two
processes take turns at 50 fights, so that other load falls on both. Times are CPU time.
Exits with 1 if a target is missed.
"""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.rig import verdict
from tests.rules.contract import skirmish
from tests.rules.play import WITH_ATTACKS

ROOT, RELEASE_1 = Path(__file__).parents[2], "2cf4b25"
WITH_A_TARGET = ("delta", "corleo")
BATCHES, RUNS = 20, 50
DELTA_SECONDS, CORLEO_SHARE = 5, 0.5
SIMULATOR = """
import importlib, json, random, sys, time
from rules import Add, RandomDice, get_system, step

simulate = importlib.import_module(sys.argv[1]).simulate
for line in sys.stdin:
    system, lineup, runs, seed = json.loads(line)
    fight = get_system(system).new_fight()
    for one in lineup:
        fight, _ = step(fight, Add(**one), RandomDice(random.Random(0)))
    began = time.process_time()
    result = simulate(fight, runs, seed)
    seconds = time.process_time() - began
    print(json.dumps([seconds, float(result.mean_rounds), result.stalemates.count]), flush=True)
"""


def simulator(folder, module):
    command, pipe = [sys.executable, "-c", SIMULATOR, module], subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True)


def measure(system, simulators):
    """Each simulator's seconds, mean rounds and stalemates."""
    lineup = [
        {"name": one.name, "stats": one.stats, "side": one.side, "hidden": one.hidden}
        for one in skirmish(system, size=4).combatants.values()
    ]
    batches = {process: [] for process in simulators}
    for seed in range(BATCHES):
        for process, results in batches.items():
            print(json.dumps([system.id, lineup, RUNS, seed]), file=process.stdin, flush=True)
            results.append(json.loads(process.stdout.readline()))
    totals = (map(sum, zip(*results, strict=True)) for results in batches.values())
    return [(seconds, rounds / BATCHES, stalemates) for seconds, rounds, stalemates in totals]


def main(*ids):
    passed = True
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        archive = subprocess.check_output(["git", "archive", RELEASE_1, "rules"], cwd=ROOT)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
        today = stack.enter_context(simulator(ROOT, "rules.analysis.simulation"))
        old = stack.enter_context(simulator(folder, "rules.simulation"))
        for id_ in ids or WITH_ATTACKS:
            simulators = [today, old] if id_ in WITH_A_TARGET else [today]
            (seconds, rounds, stalemates), *before = measure(WITH_ATTACKS[id_], simulators)
            line = f"{id_:11}{seconds:6.2f} s, {rounds:4.1f} rounds, {stalemates} stalemates"
            for old_seconds, old_rounds, _ in before:
                share = seconds / old_seconds
                line += f"; {share:.2f} of 1.0's {old_seconds:.2f} s ({old_rounds:.1f} rounds)"
            print(line)
            if id_ == "delta":
                passed &= verdict(f"Within {DELTA_SECONDS} s", seconds <= DELTA_SECONDS)
            if id_ == "corleo":
                passed &= verdict(f"At most {CORLEO_SHARE} of 1.0's time", share <= CORLEO_SHARE)
    return passed


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
