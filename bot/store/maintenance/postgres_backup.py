"""The backup before a PostgreSQL upgrade. It is a SQLite file, so that it needs no pg_dump."""

import time

from sqlalchemy import JSON, MetaData, func, insert, select, text

from bot.store.connection import Connection
from bot.store.database import Database
from bot.store.maintenance import migrations, snapshots
from bot.store.maintenance.backups import Backups
from bot.store.maintenance.copying import batches


async def take_before_upgrade(database: Database, backups: Backups) -> None:
    """If one is due. The release that wrote the data can `fracas copy` it back."""
    async with database.write() as source:  # Another process that is starting waits here.
        revision = await migrations.revision(database)
        if revision in (None, migrations.REVISIONS[-1]):
            return
        target = backups.new_path("upgrade", int(time.time()))
        with snapshots.writing(target) as partial:
            copy = Database(str(partial))
            try:
                async with copy.write() as written:
                    await migrations.upgrade(written, to=revision)
                    await _copy_rows(database, source, written)
            finally:
                await copy.close()
        backups.drop_earlier_tries(target)


async def _copy_rows(database: Database, source: Connection, written: Connection) -> None:
    """The tables are those of an earlier release, so they are read from the databases."""
    theirs, ours = MetaData(), MetaData()
    await written.run_sync(ours.reflect)
    ours.remove(ours.tables["alembic_version"])
    await source.run_sync(lambda sync: theirs.reflect(sync, only=list(ours.tables)))
    await source.execute(text(f"LOCK TABLE {', '.join(ours.tables)} IN SHARE MODE"))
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
