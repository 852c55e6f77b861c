"""Starts `fracas run` as a fork of a process that has imported it, which saves 2 seconds a kill.

Its clock is put forward between runs, so that deadlines come due. It does not leave a migration to
a second process, where no trap could see it.
"""

import multiprocessing
import os
import runpy
import signal
import sys
import time
from contextlib import suppress
from functools import partial

from bot.host.client import Fracas
from bot.store.maintenance import migrations, opening
from tests.bot.process.launcher import Launcher
from tests.bot.process.loopback import until
from tests.bot.process.redirected import redirect

DOWNTIME = 10
"""Seconds by which the clock is put forward at each start."""
TICK = 0.2

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.bot.stress.preload"])


class Fork:
    """As `Process`. A kill takes its worker too, as systemd's does."""

    def __init__(self, child, log):
        self._child, self._log = child, log

    @property
    def running(self):
        return self._child is not None and self._child.is_alive()

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    async def kill(self):
        if self.running:
            with suppress(ProcessLookupError):  # It may have no group of its own yet.
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
            await until(lambda: not self.running)
        self._child = None  # Which closes its pipes.


class Forker(Launcher):
    def __init__(self, discord, directory):
        super().__init__(discord, directory)
        self._clock = time.time

    async def fracas(self, *arguments, trap=None, chores=False, speed=1):
        """With `chores`, housekeeping starts at once. `speed` is that of its clock."""
        log = self.directory / f"run-{len(self.processes)}.log"
        log.touch()
        environment = {name: str(value) for name, value in self.environment.items()}
        place = self.discord.port, log, environment
        clock = self._clock = partial(_clock, self._clock() + DOWNTIME, time.time(), speed)
        child = _CONTEXT.Process(target=_run, args=(*place, arguments, clock, trap, chores))
        child.start()
        self.processes.append(Fork(child, log))
        return self.processes[-1]


def _clock(start, since, speed):
    return start + (time.time() - since) * speed


def _run(port, log, environment, arguments, clock, trap, chores):
    os.setpgid(0, 0)
    os.chdir(log.parent)
    os.environ.clear()
    os.environ.update(environment)
    with log.open("w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    redirect(port)
    _hurry(clock, chores)
    opening.migrate_in_subprocess = migrations.migrate
    if trap:
        trap.set()
    sys.argv = ["fracas", *arguments]
    runpy.run_module("bot", run_name="__main__")


def _hurry(clock, chores):
    init = Fracas.__init__

    def hurried(bot, settings, database, **options):
        init(bot, settings, database, clock, **options)
        bot._connection.guild_ready_timeout = 0.02
        bot._timer_loop.change_interval(seconds=TICK)
        if chores:
            bot._housekeeping_loop.change_interval(seconds=TICK)

    Fracas.__init__ = hurried
