"""Kills a bot as it upgrades a database of release 1.0. That must leave the old one or the new."""

import shutil
from pathlib import Path

from bot.store.maintenance import snapshots
from tests.bot.process.loopback import until
from tests.bot.stress.traps import WORK, Trap

OLD = Path(__file__).parents[2] / "promises" / "release-0001-1" / "fracas.sqlite"


class Upgrades:
    def __init__(self, forker):
        self._forker, self._file = forker, forker.database
        self._start_over()
        self._old, self._new = contents(self._file), None

    async def kill(self, trap):
        """An upgrade that was cut off is tried again by the next call."""
        if not self._new:
            await self.finish()
        await self._run(trap)
        if contents(self._file) != self._old:
            self._check_new()

    async def finish(self):
        """Let an upgrade commit. The first is the one that all others must equal."""
        await self._run(Trap(WORK["a migration"], self._file.with_suffix(".trap")))
        self._new = self._new or contents(self._file)
        assert self._new != self._old
        self._check_new()

    async def _run(self, trap):
        bot = await self._forker.fracas("run", trap=trap)
        await until(lambda: not bot.running)
        await bot.kill()
        assert trap.report.exists(), bot.output
        snapshots.check_integrity(self._file)

    def _check_new(self):
        assert contents(self._file) == self._new, "half a migration"
        (backup,) = (self._file.parent / "backups").glob("*-upgrade.db")
        assert contents(backup) == self._old, "the backup is not the old database"
        self._start_over()

    def _start_over(self):
        for part in snapshots.parts(self._file):
            part.unlink()
        shutil.rmtree(self._file.parent / "backups", ignore_errors=True)
        shutil.copy(OLD, self._file)


def contents(file):
    """Every table and row, but for the notes that a bot makes as it starts."""
    with snapshots.reading(file) as database:
        lines = (line for line in database.iterdump() if not line.startswith('INSERT INTO "notes"'))
        return {tuple(sorted(line.replace(",", "").split())) for line in lines}  # In any order.
