"""What play and the timer ask of the database is found by index, however much is stored."""

import re

import pytest
from sqlalchemy import event, insert, literal_column, select, text

from bot.game import history, narration, pace, rolls, shelf, undo
from bot.store import drafts, fights, outbox, schema
from bot.store.shards import Shards
from tests.bot.store.hall import ANA, CHANNEL, GM, GUILD, NOW

COPIES = """(WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 2000)
SELECT n FROM c) AS copies"""
DISTINCT = ("id", "fight_id", "record_id", "open_in", "channel_id", "user_id", "owner_id")
WHOLE_TABLE = re.compile(r"^SCAN (?!CONSTANT)|Seq Scan")


async def multiply(database):
    """Store every row 2,000 times over, as other members' on a hundred servers."""
    # The messages that pile up are those that Discord forbids, which have no due time.
    shifts = dict.fromkeys(DISTINCT, "n * 100") | {"guild_id": "n / 20", "due_at": "NULL"}
    async with database.write() as connection:
        for table in schema.metadata.sorted_tables:
            copy = (c + literal_column(shifts[c.name]) if c.name in shifts else c for c in table.c)
            rows = select(*copy).select_from(table, text(COPIES))
            await connection.execute(insert(table).from_select(list(table.c), rows))
        if not database.file:  # PostgreSQL does this by itself, and SQLite never.
            await connection.execute(text("ANALYZE"))


async def play(hall, fight_id):
    last = (await hall.attack()).row.last_entry
    await narration.narrate(hall.call(ANA), fight_id, last, "She fires.")
    await undo.propose(hall.call(), None)
    await undo.undo(hall.call(), fight_id, last, last)
    await undo.redo(hall.call())
    await history.read(hall.call(), await history.pick(hall.call(), ""), last)
    await history.overview(hall.call(ANA))
    await shelf.show(hall.call(), shelf.LIBRARY, "Imp")
    await rolls.save(hall.call(), "stab", "d4")
    async with hall.database.write() as connection:
        await drafts.keep(connection, GUILD, GM, NOW, {})
        await outbox.remove(connection, [(await outbox.owed(connection, fight_id, "send"))[0].id])
        await outbox.forbidden(connection, GUILD, CHANNEL)
        for shards in (Shards(), Shards(2, (1,))):
            await fights.waking(connection, NOW - 1, shards, 50)
            await outbox.due(connection, NOW - 1, shards)


@pytest.fixture
async def plans(hall):
    """The plan of each statement that playing runs."""
    fight_id = await hall.duel()
    await pace.configure(hall.call(), {"deadline": 3600}, "", None, "")
    await shelf.create(hall.call(), "npc", "Imp", "delta", "")
    await shelf.share(hall.call(), "Imp", ANA, shared=True)
    await rolls.save(hall.call(), "swing", "d6")
    async with hall.database.write() as connection:
        await drafts.keep(connection, GUILD, GM, NOW, {})
    await multiply(hall.database)

    asked = {}

    def note(_connection, _cursor, statement, values, _context, many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")):
            asked[statement] = values[0] if many else values

    for engine in (hall.database.writer, hall.database.readers):
        event.listen(engine.sync_engine, "before_cursor_execute", note)
    await play(hall, fight_id)
    explain = "EXPLAIN QUERY PLAN" if hall.database.file else "EXPLAIN"
    async with hall.database.read() as connection:
        return {
            statement: [
                row[-1]
                for row in await connection.exec_driver_sql(f"{explain} {statement}", values)
            ]
            for statement, values in list(asked.items())
        }


async def test_no_statement_reads_a_whole_table(plans):
    assert len(plans) > 20
    assert {s: plan for s, plan in plans.items() if any(map(WHOLE_TABLE.search, plan))} == {}
