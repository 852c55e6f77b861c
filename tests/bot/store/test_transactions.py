"""An action's state, log entry and owed messages are stored together or not at all."""

import asyncio

import pytest
from sqlalchemy import text

from bot.game import gm
from bot.game.access import sit
from bot.store import fights, log, outbox
from bot.store.errors import RepeatedCauseError, StorageError
from rules.errors import RuleError
from tests.bot.store.hall import ANA, dump


@pytest.fixture
async def before(hall):
    await hall.duel()
    return await dump(hall.database)


def after_each(monkeypatch, module, name, then):
    real = getattr(module, name)

    async def write(connection, *arguments):
        await real(connection, *arguments)
        await then(connection)

    monkeypatch.setattr(module, name, write)


async def test_nothing_shows_until_everything_does(hall, before, monkeypatch):
    glimpses = []

    async def glimpse(_connection):
        glimpses.append(await dump(hall.database))

    after_each(monkeypatch, outbox, "add", glimpse)
    number = (await hall.attack()).row.last_entry
    assert glimpses == [before]

    after = await dump(hall.database)
    assert after["fights"][0].last_entry == after["entries"][-1].number == number
    assert after["fights"][0].state != before["fights"][0].state
    owed = after["outbox"][len(before["outbox"]) :]
    assert {("card", number), ("tracker", number)} <= {(one.kind, one.entry) for one in owed}


@pytest.mark.parametrize(("module", "name"), [(fights, "save"), (log, "append"), (outbox, "add")])
async def test_a_failure_after_any_write_leaves_nothing(hall, before, monkeypatch, module, name):
    after_each(monkeypatch, module, name, lambda c: c.execute(text("SELECT * FROM missing")))
    with pytest.raises(StorageError, match="missing"):
        await hall.attack()
    assert await dump(hall.database) == before

    monkeypatch.undo()
    assert (await hall.attack()).row.last_entry == before["fights"][0].last_entry + 1


async def test_a_refusal_takes_back_the_steps_before_it(hall, before):
    with pytest.raises(RuleError, match="Nobody"):
        await hall.attack(target="Nobody")
    with pytest.raises(RuleError, match="colour"):  # A new player is seated, then the stats fail.
        await gm.add(hall.call(), "Bo", "colour=red", 1, "", ANA + 1, None)
    assert await dump(hall.database) == before


async def test_a_cancelled_action_leaves_nothing_and_holds_no_lock(hall, before):
    written = asyncio.Event()

    async def stall():
        async with sit(hall.call()) as table:
            table.note("story", "Never told")
            await table.save()
            written.set()
            await asyncio.Future()

    task = asyncio.create_task(stall())
    await written.wait()
    task.cancel()
    await asyncio.wait([task])
    assert await dump(hall.database) == before
    await asyncio.wait_for(hall.attack(), 30)


async def test_a_repeated_cause_is_refused(hall, before):
    await hall.attack(cause="77")
    await hall.attack()
    played = await dump(hall.database)
    with pytest.raises(RepeatedCauseError):
        await hall.attack(cause="77")
    assert await dump(hall.database) == played != before


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
async def test_play_goes_on_after_the_server_drops_every_connection(hall, before, monkeypatch):
    async def drop(_connection=None):
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        async with hall.database.read() as connection:
            await connection.execute(
                text(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
            )

    after_each(monkeypatch, log, "append", drop)
    with pytest.raises(StorageError):
        await hall.attack()
    monkeypatch.undo()
    assert await dump(hall.database) == before

    await hall.attack()
    await drop()
    assert (await hall.attack()).row.last_entry == before["fights"][0].last_entry + 2
