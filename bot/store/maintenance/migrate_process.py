"""Migrates in a process of its own, so that the bot does not carry Alembic's 11 MiB for good."""

import asyncio
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from bot.store.database import Database
from bot.store.maintenance import migrations


async def migrate_in_subprocess(database: Database) -> None:
    if await migrations.revision(database) != migrations.REVISIONS[-1]:
        with suppress(OSError):
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                stdin=PIPE,
                stderr=DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            # Not as an argument, where other users could read a password.
            place = database.file or database.url.render_as_string(hide_password=False)
            await child.communicate(os.fsencode(place))
    # If that failed it changed nothing, and this fails the same way, with the reason.
    await migrations.migrate(database)


async def _migrate(url: str) -> None:
    database = Database(url)
    try:
        await migrations.migrate(database)
    finally:
        await database.close()


if __name__ == "__main__":
    asyncio.run(_migrate(os.fsdecode(sys.stdin.buffer.read())))
