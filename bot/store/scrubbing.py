"""Removes what deletion leaves behind in a SQLite file.

`secure_delete` zeroes a deleted row, but not the stale copies made when pages were rebalanced,
nor those in the write-ahead log. Only rewriting the file does, and no write can run meanwhile.
"""

import logging
import shutil
import sqlite3

from bot.store import snapshots
from bot.store.database import Connection, Database
from bot.store.documents import NOTES

QUICK = 16 * snapshots.MIB
"""A file up to this size is rewritten too quickly for players to notice."""
_KEY = "scrub"

logger = logging.getLogger(__name__)


async def owe(connection: Connection) -> None:
    """Call it in the transaction that deletes, so that a crash cannot forget the scrub."""
    if connection.dialect.name == "sqlite":
        await NOTES.put(connection, {"owed": True}, key=_KEY)


async def scrub(database: Database, *, only_if_quick: bool) -> None:
    """Scrub if that is owed. If it cannot be done now, it stays owed."""
    if not database.file:
        return
    async with database.read() as connection:
        if not await NOTES.get(connection, key=_KEY):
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
                await driver.execute_fetchall("DELETE FROM notes WHERE key = ?", (_KEY,))
    except sqlite3.Error as error:
        logger.warning("Deleted data was not scrubbed: %s", database.explain(error))
