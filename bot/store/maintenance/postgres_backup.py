"""Copies a PostgreSQL database into a SQLite file, so that a backup needs no pg_dump."""

from pathlib import Path

from sqlalchemy import JSON, MetaData, func, insert, select, text

from bot.store.connection import Connection
from bot.store.database import Database
from bot.store.errors import StorageError
from bot.store.maintenance import migrations, snapshots
from bot.store.maintenance.copying import batches


async def copy(database: Database, target: Path) -> None:
    """Copy one moment of a live database. The target appears whole and checked, or not at all."""
    if not (revision := await migrations.revision(database)):
        raise StorageError("The database has no tables yet. The bot's first start creates them.")
    async with database.read() as connection:
        size = await connection.scalar(select(func.pg_database_size(func.current_database())))
    with snapshots.writing(target, size) as partial:
        backup = Database(str(partial))
        try:
            async with database.snapshot() as source, backup.write() as written:
                await migrations.upgrade(written, to=revision)
                await _copy_rows(database, source, written)
        finally:
            await backup.close()
        snapshots.check_integrity(partial)


async def _copy_rows(database: Database, source: Connection, written: Connection) -> None:
    """Copy every table. They may be those of an earlier release, so they are reflected."""
    theirs, ours = MetaData(), MetaData()
    await written.run_sync(ours.reflect)
    ours.remove(ours.tables["alembic_version"])
    await source.run_sync(lambda sync: theirs.reflect(sync, only=list(ours.tables)))
    for table in ours.sorted_tables:
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type.none_as_null = bool(column.nullable)
        async for rows in batches(database, source, theirs.tables[table.name]):
            await written.execute(insert(table), rows)
    await written.execute(text("DELETE FROM sqlite_sequence"))
    for name in (name for name, table in ours.tables.items() if "id" in table.c):
        last = func.pg_sequence_last_value(func.pg_get_serial_sequence(name, "id"))
        given_out = {"name": name, "last": await source.scalar(select(last)) or 0}
        await written.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), given_out)
