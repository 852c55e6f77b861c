"""Opens the database for a bot: alone, private, backed up and migrated."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from bot.settings import Settings
from bot.store.database import Database
from bot.store.maintenance import migrations, scrubbing, snapshots
from bot.store.maintenance.backups import Backups
from bot.store.maintenance.lock import sole_use
from bot.store.maintenance.migrate_process import migrate_in_subprocess

logger = logging.getLogger(__name__)


@asynccontextmanager
async def opened(settings: Settings) -> AsyncIterator[Database]:
    database = Database(settings.database_url)
    backups = Backups.of(database.file or Path("postgresql"), settings)
    async with AsyncExitStack() as stack:
        if database.file:
            stack.enter_context(sole_use(database.file))
            await asyncio.to_thread(_prepare, backups)
        stack.push_async_callback(database.close)
        await migrate_in_subprocess(database, backups)
        await scrubbing.scrub(database, only_if_quick=False)  # Nobody is waiting yet.
        yield database


def _prepare(backups: Backups) -> None:
    file = backups.file
    if not file.exists():
        file.touch(0o600)  # SQLite gives its working files the same mode.
    elif snapshots.revision(file) not in (None, migrations.REVISIONS[-1]):
        logger.info(
            "Backed up to %s before migrating", backups.take_before_upgrade(int(time.time()))
        )
    for part in snapshots.parts(file):
        with suppress(OSError):  # Not every file system has modes. `fracas doctor` tells.
            part.chmod(0o600)
