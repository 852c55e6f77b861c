"""Opens the database for a bot: alone, private, backed up and migrated."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from bot.config.settings import Settings
from bot.store.database import Database
from bot.store.errors import StorageError
from bot.store.maintenance import child_process, migrations, scrubbing, snapshots
from bot.store.maintenance.backups import Backups
from bot.store.maintenance.lock import sole_use

logger = logging.getLogger(__name__)


@asynccontextmanager
async def opened(settings: Settings) -> AsyncIterator[Database]:
    database = Database(settings.database_url)
    backups = Backups.of(database, settings)
    async with AsyncExitStack() as stack:
        if database.file:
            stack.enter_context(sole_use(database.file))
        stack.push_async_callback(database.close)
        if database.file:
            _make_private(database.file)
            await _back_up_if_outdated(backups, snapshots.revision(database.file))
        else:
            async with database.write():  # Another process that is starting waits to migrate.
                await _back_up_if_outdated(backups, await migrations.revision(database))
        await migrate_in_subprocess(database)
        await scrubbing.scrub(database, only_if_quick=False)  # Nobody is waiting yet.
        yield database


async def migrate_in_subprocess(database: Database) -> None:
    if await migrations.revision(database) != migrations.REVISIONS[-1]:
        with suppress(StorageError):
            await asyncio.to_thread(child_process.run, migrations.migrate, database)
    # If that failed it changed nothing, and this fails the same way, with the whole reason.
    await migrations.migrate(database)


async def _back_up_if_outdated(backups: Backups, revision: str | None) -> None:
    if revision not in (None, migrations.REVISIONS[-1]):
        taken = await asyncio.to_thread(backups.take_before_upgrade, int(time.time()))
        logger.info("Backed up to %s before migrating", taken)


def _make_private(file: Path) -> None:
    if not file.exists():
        file.touch(0o600)  # SQLite gives its working files the same mode.
    for part in snapshots.parts(file):
        with suppress(OSError):  # Not every file system has modes. `fracas doctor` tells.
            part.chmod(0o600)
