"""Runs the real `fracas` command line in a subprocess, on a loopback Discord."""

import asyncio
import os
import re
import signal
import sys
from pathlib import Path

import psutil

from bot.config.settings import Settings
from tests.bot.process.loopback import PATIENCE, until

ROOT = Path(__file__).parents[3]
ALLOCATOR = re.search("GLIBC_TUNABLES=(.*)", (ROOT / "deploy/fracas.service").read_text())[1]
"""As deployed, so that the benchmarks measure what a host runs."""


class Process:
    """One run of a command."""

    def __init__(self, child):
        self.pid, self._child = child.pid, child
        self.output = ""
        """Its standard output and error so far."""
        self._reading = asyncio.create_task(self._read())

    @property
    def running(self):
        return not self._reading.done()

    @property
    def resident_mib(self):
        return psutil.Process(self.pid).memory_info().rss / 2**20

    async def exited(self):
        """Wait for its exit code."""
        return await asyncio.wait_for(asyncio.shield(self._reading), PATIENCE)

    async def stop(self, how=signal.SIGTERM):
        if self._child.returncode is None:
            self._child.send_signal(how)
        return await self.exited()

    async def kill(self):
        await self.stop(signal.SIGKILL)

    async def _read(self):
        while line := await self._child.stdout.readline():
            self.output += line.decode(errors="replace")
        return await self._child.wait()


class Launcher:
    """Starts commands in one directory. Use it with `async with`, which kills what is left.

    Keyword arguments are environment variables. None of the caller's own settings is inherited.
    """

    def __init__(self, discord, directory, **environment):
        self.discord, self.directory, self.processes = discord, Path(directory), []
        self.database = self.directory / "fracas.db"
        self.environment = {
            **{k: v for k, v in os.environ.items() if k.lower() not in Settings.model_fields},
            "PYTHONPATH": str(ROOT),
            "GLIBC_TUNABLES": ALLOCATOR,
            "DISCORD_TOKEN": discord.token,
            "COMMANDS_PER_MINUTE": 10**6,
            "MIB_PER_SERVER": 10**6,
            "MONTHLY_MIB_PER_MEMBER": 10**4,
            **environment,
        }

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        for process in self.processes:
            await process.kill()

    async def fracas(self, *arguments, module="bot", **environment):
        """Start any command, without waiting for it."""
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tests.bot.process.redirected", str(self.discord.port)),
            *(module, *map(str, arguments)),
            cwd=self.directory,
            env={name: str(value) for name, value in (self.environment | environment).items()},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            limit=2**24,
        )
        self.processes.append(Process(child))
        return self.processes[-1]

    async def start(self, *, shards=1, **environment):
        """`fracas run`, once that many more shards have connected."""
        gateway = self.discord.gateway
        expected = gateway.identifies + shards
        process = await self.fracas("run", **environment)
        await until(lambda: gateway.identifies >= expected or not process.running)
        assert process.running, process.output
        return process
