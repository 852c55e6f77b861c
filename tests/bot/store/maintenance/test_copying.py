"""`fracas copy`, from SQLite into PostgreSQL."""

import asyncio
import os
import sys
from dataclasses import replace

import pytest
from sqlalchemy import delete, text

from bot.game.library import collection
from bot.game.play import rolls, undo
from bot.game.server import configure_server
from bot.game.setup import lifecycle
from bot.store import schema
from bot.store.errors import StorageError
from bot.store.maintenance import copying, migrations
from bot.store.maintenance.copying import copy
from bot.store.maintenance.lock import sole_use
from bot.store.maintenance.migrations import migrate, revision
from bot.store.unit import writing
from tests.bot.store.driver import ANA, GM, GUILD, HP, NOW, Driver, dump


@pytest.fixture
async def old(database_file, connect):
    """A SQLite database that has been played on. That no table is omitted has a test of its own."""
    driver = Driver(connect(database_file))
    await driver.duel("Zoë’s 🐉")
    while await driver.ogre_hp() == HP:
        await driver.attack(say="She fires.")
    await driver.elsewhere().start()
    await lifecycle.end(driver.elsewhere().call())
    await collection.create(driver.call(), "npc", "Imp", "delta", "hp=3")
    await collection.share(driver.call(), "Imp", ANA, shared=True)
    await rolls.save(driver.call(), "swing", "d6")
    await configure_server(driver.call(moderator=True), {"deadline": "1h"})
    async with writing(driver.database) as store:
        await store.drafts.keep(GUILD, GM, NOW, {"stats": "\0"})
        await store.notes.put({"seen_at": NOW}, key="presence")
    return driver


@pytest.fixture
def target(postgres_url, connect):
    return connect(postgres_url)


async def fracas_copy(directory, *arguments, **environment):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "copy", *arguments),
        cwd=directory,
        env=os.environ | environment,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output, _ = await process.communicate()
    return process.returncode, output.decode()


async def test_a_copied_fight_is_played_on_and_undone(old, target, postgres_url, tmp_path):
    stored = await dump(old.database)
    code, output = await fracas_copy(tmp_path, "fracas.db", DATABASE_URL=postgres_url)
    assert code == 0, output
    assert "2 fights\n" in output
    assert await dump(target) == await dump(old.database) == stored

    new, hit = replace(old, database=target), await old.loaded()
    here, there = await new.attack(cause="77"), await old.attack(cause="77")
    assert here.entries == there.entries  # The same dice, so the fight's secret came along.
    await undo.undo(new.call(), hit.row.id, hit.row.last_entry, here.row.last_entry)
    assert await new.ogre_hp() == HP
    await undo.redo(new.call())
    assert await new.ogre_hp() == await old.ogre_hp() < HP

    played = await dump(target)
    code, output = await fracas_copy(tmp_path, "fracas.db", postgres_url)
    assert (code, output.count("\n")) == (1, 1)
    assert "is not empty" in output
    assert await dump(target) == played


async def test_no_id_that_sqlite_gave_out_is_given_again(old, target, monkeypatch):
    stored = await dump(old.database)
    async with old.database.write() as connection:
        await connection.execute(delete(schema.fights).where(schema.fights.c.id == 2))
        for table in (schema.outbox, schema.records, schema.drafts):
            await connection.execute(delete(table))
    monkeypatch.setattr(copying, "BATCH", 2)
    await migrate(target)  # Tables without rows count as empty.
    counts = await copy(old.database, target)
    assert counts == {name: len(rows) for name, rows in (await dump(old.database)).items()}

    new = replace(old, database=target).elsewhere()
    await new.start()
    await collection.create(new.call(), "npc", "Imp", "delta", "")
    async with writing(target) as store:
        await store.drafts.keep(GUILD, GM, NOW, {})
    after = await dump(target)
    assert [row.id for row in after["fights"]] == [1, 3]
    for name in ("outbox", "records", "drafts"):
        assert after[name][0].id == stored[name][-1].id + 1


@pytest.mark.parametrize(
    ("damage", "blamed"),
    [
        ("UPDATE entries SET narration = char(0)", "postgresql://"),
        ("DROP TABLE shares", "fracas.db"),
    ],
)
async def test_a_copy_that_fails_leaves_not_even_tables(old, target, damage, blamed):
    async with old.database.write() as connection:
        await connection.execute(text(damage))
    with pytest.raises(StorageError, match=blamed):
        await copy(old.database, target)
    assert await revision(target) is None


async def test_rows_that_do_not_arrive_are_noticed(old, target):
    await migrate(target)
    async with target.write() as connection:
        await connection.execute(text("CREATE RULE lose AS ON INSERT TO shares DO INSTEAD NOTHING"))
    with pytest.raises(StorageError, match="Not all shares arrived"):
        await copy(old.database, target)
    assert not any((await dump(target)).values())


async def test_another_program_s_database_is_refused(old, target):
    async with target.write() as connection:
        await connection.execute(text('CREATE TABLE "Shop orders" AS SELECT 1 AS id'))
    with pytest.raises(StorageError, match="its table Shop orders has rows"):
        await copy(old.database, target)
    assert await revision(target) is None


async def test_what_cannot_be_copied_is_refused(database_file, connect, tmp_path, monkeypatch):
    unused = "postgresql://127.0.0.1:1/never_reached"
    (tmp_path / "blank.db").touch()
    for source, target, why in [
        (tmp_path / "typo.db", unused, "There is no file"),
        (tmp_path / "blank.db", unused, "not a Fracas database"),
        (unused, database_file, "comes from SQLite"),
        (database_file, database_file, "goes into PostgreSQL"),
    ]:
        with pytest.raises(StorageError, match=why):
            await copy(connect(source), connect(target))
    assert not (tmp_path / "typo.db").exists()

    with sole_use(database_file), pytest.raises(StorageError, match="Stop it first"):
        await copy(connect(database_file), connect(unused))

    monkeypatch.setattr(migrations, "REVISIONS", (*migrations.REVISIONS, "next"))
    with pytest.raises(StorageError, match="older release"):
        await copy(connect(database_file), connect(unused))
