"""Erasure, export, purging and copying omit no table, and a table that they would omit fails this.

The rows are made from the schema, so a new table is tried with no change here.
"""

from contextlib import contextmanager

import pytest
from sqlalchemy import JSON, BigInteger, Boolean, Column, LargeBinary, Table, Text, insert

from bot.game.members import erasure, privacy
from bot.store import schema
from bot.store.maintenance.copying import copy
from bot.store.maintenance.purging import purge_server
from bot.store.schema import metadata
from tests.bot.store.driver import ANA, GUILD, NOW, Driver, dump

THE_BOTS_OWN = {"notes"}
"""Tables that hold nothing of a server or a member."""
NOT_USERS = {
    "guild_id",
    "channel_id",
    "parent_id",
    "tracker_id",
    "card_id",
    "prompt_id",
    "message_id",
    "campaign_id",
    "character_id",
}
"""Any other column that ends in _id, and links to no table, is taken to hold a user."""


def holds_a_user(column):
    unexplained = column.name.endswith("_id") and column.name not in NOT_USERS
    return column.info.get("member") or (unexplained and not column.foreign_keys)


def value_for(column):
    if column is schema.outbox.c.id:  # Erasure owes messages, and PostgreSQL numbers those from 1.
        return 1000
    if column.name in ("guild_id", "removed_at"):
        return GUILD if column.name == "guild_id" else NOW
    if holds_a_user(column):
        return ANA
    if column is schema.fights.c.kind:
        return "fight"
    typed = f"<@{ANA}>"
    values = {JSON: {"said": typed}, Text: typed, LargeBinary: b"x", Boolean: True}
    return values.get(type(column.type), 1)


async def fill(database):
    """One row in each table, on one server, and Ana's wherever it can be."""
    async with database.write() as connection:
        for table in metadata.sorted_tables:
            if table.name not in THE_BOTS_OWN:
                await connection.execute(insert(table), {c.name: value_for(c) for c in table.c})


async def holding(database, trace=""):
    found = await dump(database)
    return {
        name for name in found.keys() - THE_BOTS_OWN if found[name] and trace in repr(found[name])
    }


async def omitted(database):
    """The tables that each job leaves out."""
    call = Driver(database).call(ANA)

    async def exported():
        return [part async for part in privacy.export(call, everywhere=True)]

    await fill(database)
    unexported = set()
    for table in reversed(metadata.sorted_tables):
        if any(map(holds_a_user, table.c)):  # An export without its row must be another export.
            before = await exported()
            async with database.write() as connection:
                row = (await connection.execute(table.delete().returning(table))).one()
            if await exported() == before:
                unexported.add(table.name)
            async with database.write() as connection:
                await connection.execute(insert(table), row._asdict())
    await erasure.erase(call, everywhere=True)
    unerased = await holding(database, str(ANA))
    async with database.write() as connection:
        for table in reversed(metadata.sorted_tables):
            await connection.execute(table.delete())
    await fill(database)
    assert await purge_server(database, GUILD, NOW)
    return {"export": unexported, "erasure": unerased, "purge": await holding(database)}


async def test_no_table_is_omitted(database):
    assert await omitted(database) == {"export": set(), "erasure": set(), "purge": set()}


@contextmanager
def added_table(*columns):
    table = Table("added", metadata, Column("number", BigInteger, primary_key=True), *columns)
    try:
        yield table
    finally:
        metadata.remove(table)


@pytest.mark.parametrize(
    ("columns", "jobs"),
    [
        (lambda: [Column("guild_id", BigInteger), schema._member("user_id")], set()),
        (lambda: [schema._part_of("fights", "fight_id"), schema._member("user_id")], set()),
        (
            lambda: [Column("guild_id", BigInteger), Column("author_id", BigInteger)],
            {"export", "erasure"},
        ),
        (lambda: [Column("words", Text)], {"erasure", "purge"}),
    ],
)
async def test_a_new_table_is_covered_if_declared_and_reported_if_not(
    database_file, connect, columns, jobs
):
    database = connect(database_file)
    with added_table(*columns()) as table:
        async with database.write() as connection:
            await connection.run_sync(table.create)
        assert {job for job, tables in (await omitted(database)).items() if tables} == jobs


async def test_a_copy_omits_no_table_and_keeps_what_is_damaged(
    database_file, postgres_url, connect
):
    source, target = connect(database_file), connect(postgres_url)
    await fill(source)
    async with source.write() as connection:
        await (await connection.plain()).exec_driver_sql("UPDATE fights SET state = '{\"cut'")
    await copy(source, target)
    assert await dump(target) == await dump(source)
    assert await holding(target) == metadata.tables.keys() - THE_BOTS_OWN
