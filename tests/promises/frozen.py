"""Putting a release's frozen database into SQLite or PostgreSQL, as that release would leave it."""

import json
import shutil
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from bot.store.database import Database
from bot.store.maintenance import migrations

RELEASES = sorted(Path(__file__).parent.glob("release-*"))


def facts_of(release):
    return json.loads((release / "facts.json").read_text("utf-8"))


async def thaw(release, url):
    """Fills an empty database, and does not migrate it."""
    database = Database(url)
    try:
        if database.file:
            shutil.copy(release / "fracas.sqlite", database.file)
        else:
            async with database.write() as connection:
                await connection.run_sync(lambda sync: _fill(sync, release))
    finally:
        await database.close()


def contents(connection):
    """Every row of every table that there is, whatever its revision."""
    (found := sa.MetaData()).reflect(connection)
    return {
        name: [row._asdict() for row in connection.execute(one.select().order_by(*one.primary_key))]
        for name, one in found.tables.items()
    }


def contents_of_file(path):
    engine = sa.create_engine(f"sqlite:///{path.as_uri()}?immutable=1&uri=true")
    with engine.connect() as connection:
        rows = contents(connection)
    engine.dispose()
    return rows


def _fill(connection, release):
    rows = contents_of_file(release / "fracas.sqlite")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations.scripts()))
    command.upgrade(config, rows.pop("alembic_version")[0]["version_num"])
    (found := sa.MetaData()).reflect(connection)
    for table in (one for one in found.sorted_tables if rows.get(one.name)):
        for column in table.c:
            if isinstance(column.type, sa.JSON):
                column.type.none_as_null = column.nullable
        connection.execute(table.insert(), rows[table.name])
        if "id" in table.c:
            sequence = sa.func.pg_get_serial_sequence(table.name, "id")
            connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
