"""Migrates in a process of its own, so that the bot does not carry Alembic's 11 MiB for good."""

import asyncio
import logging
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from bot.store.database import Database
from bot.store.maintenance import migrations, postgres_backup
from bot.store.maintenance.backups import Backups

logger = logging.getLogger(__name__)


async def migrate_in_subprocess(database: Database, backups: Backups) -> None:
    """PostgreSQL is backed up there first, as that takes Alembic too."""
    before = await migrations.revision(database)
    if before != migrations.REVISIONS[-1]:
        with suppress(OSError):
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                stdin=PIPE,
                stderr=DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            # Not as arguments, where other users could read a password.
            await child.communicate(pickle.dumps((database, backups)))
    # If that failed it changed nothing, and this fails the same way, with the reason.
    await _migrate(database, backups)
    if not database.file and before not in (None, migrations.REVISIONS[-1]):
        logger.info("Backed up to %s before migrating. Delete that in time", backups.folder)


async def _migrate(database: Database, backups: Backups) -> None:
    if not database.file:
        await postgres_backup.take_before_upgrade(database, backups)
    await migrations.migrate(database)


async def _main(database: Database, backups: Backups) -> None:
    try:
        await _migrate(database, backups)
    finally:
        await database.close()


if __name__ == "__main__":
    asyncio.run(_main(*pickle.load(sys.stdin.buffer)))
