"""Removes what deletion leaves behind in a SQLite file.

`secure_delete` zeroes a deleted row, but not the stale copies made when pages were rebalanced,
nor those in the write-ahead log. Only rewriting the file does, and no write can run meanwhile.
"""

import logging
import shutil
import sqlite3

from bot.store.database import Database
from bot.store.maintenance import snapshots
from bot.store.privacy.retention import SCRUB_NOTE
from bot.store.unit import reading

QUICK = 3 * snapshots.MIB
"""A file up to this size is rewritten too quickly for players to notice."""

logger = logging.getLogger(__name__)


async def scrub(database: Database, *, only_if_quick: bool) -> None:
    """Scrub if that is owed. If it cannot be done now, it stays owed."""
    if not database.file:
        return
    async with reading(database) as store:
        if not await store.notes.get(key=SCRUB_NOTE):
            return
    size = database.file.stat().st_size
    if only_if_quick and size > QUICK:
        return
    if shutil.disk_usage(database.file.parent).free < 2 * size + snapshots.SPARE:
        logger.warning("Deleted data cannot be scrubbed until the disk has more room")
        return
    try:
        # Holding the one writer throughout, so that no deletion slips in before the note goes.
        async with database.writer.connect() as connection:
            driver = (await connection.get_raw_connection()).driver_connection
            assert driver
            await driver.execute_fetchall("VACUUM")
            ((blocked, _, _),) = await driver.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
            if not blocked:
                await driver.execute_fetchall("DELETE FROM notes WHERE key = ?", (SCRUB_NOTE,))
    except sqlite3.Error as error:
        logger.warning("Deleted data was not scrubbed: %s", database.explain(error))
