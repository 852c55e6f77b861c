"""The worker, with a real process. Signals go only to the one that the test's Worker started."""

import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from bot.worker import Limits, Worker
from rules import GM, PUBLIC, Act, RuleError, get_system
from rules.analysis.odds import forecast
from rules.analysis.simulation import MAX_RUNS, simulate
from rules.systems import SYSTEMS
from tests.rules.contract import skirmish

PNG = b"\x89PNG"
FIGHT = skirmish(get_system("delta"), size=2)
ACT = Act(1, targets=(3,))


@pytest.fixture
async def hire():
    workers = []

    def hire(**limits):
        workers.append(Worker(Limits(**{"stuck_seconds": 120, **limits})))
        return workers[-1]

    yield hire
    for worker in workers:
        await worker.close()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110 - another process gives no event to wait on
            await asyncio.sleep(0.01)


async def test_one_lowly_process_answers_as_the_rules_do(hire):
    worker = hire()
    assert worker.pid is None
    for system in SYSTEMS.values():
        fight = skirmish(system, size=2)
        odds = await worker.odds(fight, ACT, PUBLIC, {"hp": "7"})
        assert odds.figures == forecast(fight, ACT, PUBLIC, {"hp": "7"})
        assert odds.png.startswith(PNG)
    pid = worker.pid
    with pytest.raises(RuleError, match="no stat “bogus”"):
        await worker.odds(FIGHT, ACT, PUBLIC, {"bogus": "1"})
    with pytest.raises(RuntimeError, match="AttributeError"):
        await worker.odds(FIGHT, None, GM)
    result = await worker.simulate(FIGHT, 20, seed=4)
    assert result.figures == simulate(FIGHT, 20, seed=4)
    assert result.png.startswith(PNG)
    assert worker.pid == pid
    assert psutil.Process(pid).nice() >= 10
    await worker.close()
    assert not psutil.pid_exists(pid)
    with pytest.raises(RuleError, match="shutting down"):
        await worker.odds(FIGHT, ACT, GM)


async def test_a_long_simulation_is_partial_and_the_idle_process_then_exits(hire):
    worker = hire(simulation_seconds=0.5, idle_seconds=0.05)
    result = (await worker.simulate(FIGHT, MAX_RUNS)).figures
    assert result.partial
    assert result.lines()[0].startswith("Stopped early")
    pid = worker.pid
    await until(lambda: not psutil.pid_exists(pid))
    assert worker.pid is None


async def test_a_full_queue_is_refused_at_once_and_closing_refuses_the_rest(hire):
    worker = hire(jobs=2)
    jobs = [asyncio.create_task(worker.simulate(FIGHT, MAX_RUNS)) for _ in range(2)]
    await asyncio.sleep(0)
    with pytest.raises(RuleError, match="Too many"):
        await worker.odds(FIGHT, ACT, GM)
    assert not any(job.done() for job in jobs)
    await worker.close()
    for job in jobs:
        with pytest.raises(RuleError, match="shutting down"):
            await job
    assert worker.pid is None


async def test_a_crash_costs_only_the_job_in_hand(hire):
    worker = hire()
    doomed = asyncio.create_task(worker.simulate(FIGHT, MAX_RUNS))
    waiting = asyncio.create_task(worker.odds(FIGHT, ACT, GM))
    await until(lambda: worker.pid)
    os.kill(worker.pid, signal.SIGKILL)
    with pytest.raises(RuleError, match="broke off"):
        await doomed
    assert (await waiting).figures == forecast(FIGHT, ACT)

    abandoned = asyncio.create_task(worker.simulate(FIGHT, 20))
    await asyncio.sleep(0)
    abandoned.cancel()
    assert (await worker.odds(FIGHT, ACT, GM)).figures == forecast(FIGHT, ACT)


async def test_a_stuck_process_is_killed(hire):
    worker = hire(stuck_seconds=0.5)
    job = asyncio.create_task(worker.simulate(FIGHT, MAX_RUNS))
    await until(lambda: worker.pid)
    pid = worker.pid
    os.kill(pid, signal.SIGSTOP)
    with pytest.raises(RuleError, match="took too long"):
        await job
    assert not psutil.pid_exists(pid)


def loaded_by(code):
    program = f"{code}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_each_process_loads_only_its_own_libraries():
    caller = loaded_by("""
import asyncio, bot.cli
from bot.worker import Worker
from rules import GM, duel, get_system
async def main():
    worker, (fight, act) = Worker(), duel.stage(get_system("matched"), {}, {}, {})
    (await worker.odds(fight, act, GM)).figures.lines()
    (await worker.simulate(fight, 2)).figures.lines()
    await worker.close()
asyncio.run(main())""")
    assert not caller & {"matplotlib", "numpy", "icepool"}
    assert "matplotlib" not in loaded_by("import bot.worker.__main__")  # Until it draws a chart.
    child = loaded_by("import bot.worker.__main__, bot.worker.charts")
    assert "matplotlib" in child
    assert not child & {"discord", "sqlalchemy"}
