"""Aims a kill: a process sends itself SIGKILL a random way into one piece of work.

A trap knows the work by its SQL alone. It counts steps, which are the statements of any connection
and each 100 instructions within one, so a busy machine does not move the kill.
"""

import json
import math
import os
import re
import signal
import sqlite3
import threading
from dataclasses import dataclass
from pathlib import Path

from tests.bot.stress.mix import CUE


@dataclass(frozen=True)
class Work:
    begins: str
    """A regular expression for a statement, with its values."""
    ends: str = "COMMIT"
    """The start of a later statement. A commit counts only on the same connection."""


_BACKUP = Work("VACUUM INTO", ends="PRAGMA foreign_key_check")
WORK = {
    "a start": Work("", ends="SELECT outbox.guild_id"),
    "a migration": Work("(CREATE|ALTER) TABLE"),
    "the backup before a migration": _BACKUP,
    "a backup": _BACKUP,
    "a cue": Work(f'INSERT INTO entries.*"act(s|or)":.*{CUE}'),
    "a deadline": Work('INSERT INTO entries.*"why": ?"late"'),
    "a duel's result": Work("INSERT INTO duel_results"),
    "a carry-over": Work(r"INSERT INTO entries.*carry\.to_"),
    "a change to the party": Work('INSERT INTO entries.*"changes"'),
}


@dataclass
class Trap:
    work: Work
    report: Path
    steps: float = math.inf
    """The kill falls after so many, or else `steps_after` the work's end."""
    steps_after: int = 5

    def sprung(self):
        """The steps that the work had taken and whether it had ended, or None if it never began."""
        return json.loads(self.report.read_text()) if self.report.exists() else None

    def set(self):
        """Call it in the process that is to die, with all of its group."""
        connect, self._worker = sqlite3.connect, None
        self._taken, self._ended, self._dying = 0, False, threading.Lock()

        def watched(*arguments, **options):
            connection = connect(*arguments, **options)
            identity = object()
            connection.set_trace_callback(lambda sql: self._see(identity, sql))
            connection.set_progress_handler(self._step, 100)
            return connection

        sqlite3.connect = sqlite3.dbapi2.connect = watched

    def _see(self, connection, sql):
        """Before the statement runs."""
        if not self._worker and re.match(self.work.begins, sql.lstrip(), re.DOTALL):
            self._worker = connection
        self._step()
        its_own = connection is self._worker or self.work.ends != "COMMIT"
        if self._worker and its_own and sql.startswith(self.work.ends) and not self._ended:
            self._ended, self.steps = True, self.steps_after

    def _step(self):
        if self._worker:
            self.steps -= 1
            self._taken += not self._ended
            if self.steps < 0:
                self._dying.acquire()  # For good, or another connection's thread would empty it.
                draft = self.report.with_suffix(".draft")  # Another kill may fall meanwhile.
                draft.write_text(json.dumps([self._taken, self._ended]))
                draft.replace(self.report)
                os.killpg(os.getpid(), signal.SIGKILL)
