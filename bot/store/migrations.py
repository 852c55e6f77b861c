"""Brings a database's tables up to this release."""

import sqlite3
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from bot.store.database import Database
from bot.store.errors import StorageError

REVISIONS = ("0001",)
"""Every migration, oldest first. Listed so that a usual start need not import Alembic (12 MiB)."""


async def revision(database: Database) -> str | None:
    """The database's revision, or None if it is new. One from a newer release is refused."""
    async with database.read() as connection:
        if not await connection.run_sync(lambda sync: inspect(sync).has_table("alembic_version")):
            return None
        found: str | None = await connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found and found not in REVISIONS:
        raise StorageError(
            f"The database is from a newer release of Fracas (revision {found}), and was left "
            "untouched. Upgrade Fracas, or restore an older backup."
        )
    return found


async def migrate(database: Database) -> None:
    current = await revision(database)
    if database.file:
        await _pragma(database, "journal_mode=WAL")
    if current == REVISIONS[-1]:
        return
    # With foreign keys on, SQLite deletes a table's children when a migration rebuilds it.
    await _pragma(database, "foreign_keys=OFF")
    try:
        async with database.write() as connection:
            await connection.run_sync(_upgrade)
            if database.file and (await connection.execute(text("PRAGMA foreign_key_check"))).all():
                raise StorageError("A migration would have broken the database, and was undone.")
    finally:
        await _pragma(database, "foreign_keys=ON")


def scripts() -> Path:
    """Inside the package when installed from a wheel, else at the top of the checkout."""
    package = Path(__file__).parent.parent
    return next(
        path for path in (package / "migrations", package.parent / "alembic") if path.is_dir()
    )


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts()).replace("%", "%%"))
    command.upgrade(config, "head")


async def _pragma(database: Database, setting: str) -> None:
    """Set it on the writer, and outside any transaction, where SQLite would ignore it."""
    if not database.file:
        return
    try:
        async with database.writer.connect() as connection:
            driver = (await connection.get_raw_connection()).driver_connection
            await driver.execute_fetchall(f"PRAGMA {setting}")  # type: ignore[union-attr]
    except sqlite3.Error as error:
        raise database.explain(error) from error
