"""The bot's end of the worker process: starting it, queueing for it and stopping it."""

import asyncio
import logging
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from bot.records import Record
from bot.worker.jobs import (
    LENGTH,
    Charted,
    Failed,
    FileJob,
    Job,
    OddsJob,
    PackedFight,
    Refused,
    SimulationJob,
    frame,
)
from rules.analysis.odds import Forecast
from rules.analysis.simulation import RUNS, Simulation
from rules.model.actions import Act
from rules.model.state import Fight
from rules.text.errors import RuleError
from rules.text.stats import Stats
from rules.view import Viewer

log = logging.getLogger(__name__)

NICENESS = 10
_CLOSED = "The bot is shutting down. Try again in a minute."


@dataclass(frozen=True)
class Limits:
    simulation_seconds: float = 10
    """After this long, a simulation answers with the fights that it has finished."""
    stuck_seconds: float = 30
    """After this long over starting, or over one job, the process is killed."""
    idle_seconds: float = 60
    jobs: int = 4
    """How many may be running or waiting before more are refused."""


class Worker:
    """Runs one job at a time in one process, which exists only while there is work.

    Bad input, a full queue, a stuck job and a crash each raise RuleError.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._jobs = 0
        self._retirement: asyncio.Task[None] | None = None
        self._closed = False

    @property
    def pid(self) -> int | None:
        """The id of the process, while there is one."""
        return self._process.pid if self._process and self._process.returncode is None else None

    async def odds(
        self, fight: Fight, act: Act, viewer: Viewer, described: Stats | None = None
    ) -> Charted[Forecast]:
        """`rules.odds.forecast`, with a chart."""
        job = OddsJob(PackedFight.of(fight), act, viewer, described)
        return cast("Charted[Forecast]", await self._submit(job))

    async def simulate(self, fight: Fight, runs: int = RUNS, seed: int = 0) -> Charted[Simulation]:
        """`rules.simulation.simulate`, with a chart. It uses secrets, so it is for a GM."""
        job = SimulationJob(PackedFight.of(fight), runs, seed, self._limits.simulation_seconds)
        return cast("Charted[Simulation]", await self._submit(job))

    async def read_file(self, job: FileJob) -> list[Record]:
        """`bot.files.read_records`. A workbook can take seconds, and more memory than the bot."""
        return cast("list[Record]", await self._submit(job))

    async def close(self) -> None:
        """End the process now. Jobs that are running, waiting or yet to come are refused."""
        self._closed = True
        if self._retirement:
            self._retirement.cancel()
        self._kill()
        async with self._turn:
            await self._stop()

    async def _submit(self, job: Job) -> object:
        if self._jobs >= self._limits.jobs:
            raise RuleError(
                "Too many odds, simulations and files are waiting. Try again in a minute."
            )
        self._jobs += 1
        try:
            async with self._turn:
                answer = await self._supervise(job)
        finally:
            self._jobs -= 1
        if isinstance(answer, Refused):
            raise RuleError(answer.message)
        if isinstance(answer, Failed):
            raise RuntimeError(f"A job failed in the worker process:\n{answer.traceback}")
        return answer

    async def _supervise(self, job: Job) -> object:
        if self._closed:
            raise RuleError(_CLOSED)
        if self._retirement:
            self._retirement.cancel()
        try:
            answer = await self._ask(job)
        except BaseException as error:
            # Even after a mere cancellation it must go, or the next job would get this answer.
            await self._stop()
            if not isinstance(error, TimeoutError | EOFError | ConnectionError):
                raise
            if self._closed:
                raise RuleError(_CLOSED) from None
            log.warning("The worker process did not answer: %r", error)
            if isinstance(error, TimeoutError):
                raise RuleError("That took too long, and was stopped. Ask for less.") from None
            raise RuleError("That calculation broke off. Try it again.") from None
        if not self._closed:
            self._retirement = asyncio.create_task(self._retire())
        return answer

    async def _ask(self, job: Job) -> Any:
        if not (self._process and self.pid):
            await self._stop()
            self._process = await _spawn()
            if self._closed:
                self._kill()
            await self._receive(self._process)
        assert self._process.stdin
        self._process.stdin.write(frame(job))
        return await self._receive(self._process)

    async def _receive(self, process: Process) -> Any:
        assert process.stdout
        async with asyncio.timeout(self._limits.stuck_seconds):
            length = await process.stdout.readexactly(LENGTH.size)
            return pickle.loads(await process.stdout.readexactly(*LENGTH.unpack(length)))

    async def _retire(self) -> None:
        await asyncio.sleep(self._limits.idle_seconds)
        async with self._turn:
            await self._stop()

    def _kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _stop(self) -> None:
        self._kill()
        process, self._process = self._process, None
        if process:
            await process.communicate()  # Unlike a bare wait, this cannot stall on a full pipe.


async def _spawn() -> Process:
    # A new interpreter, where multiprocessing would copy or re-import the whole bot.
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        *("-m", "bot.worker"),
        stdin=PIPE,
        stdout=PIPE,
        cwd=Path(__file__).parents[2],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    if sys.platform != "win32":
        with suppress(OSError):  # It may have died, or the bot may run lower already.
            os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
    return process
