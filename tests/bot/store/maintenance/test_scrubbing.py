"""Rewriting a large file gives way to any write, and never covers one."""

import asyncio
from contextlib import closing

import pytest

from bot.store.database import Database
from bot.store.maintenance import scrubbing, snapshots
from bot.store.unit import writing
from tests.bot.process.scene import query

WORD = "quokka"


@pytest.fixture
async def database(database_file, monkeypatch):
    """With scraps in it, and a scrub owed."""
    monkeypatch.setattr(scrubbing, "QUICK", 0)
    monkeypatch.setattr(scrubbing, "_CUT_AT_ONCE", 50_000)
    database = Database(str(database_file))
    async with writing(database) as store:
        await store.notes.put({"words": WORD * 9000}, key="erased")
    async with writing(database) as store:
        await store.notes.remove(key="erased")
        await store.retention.owe_scrub()
    assert has_scraps(database)
    yield database
    await database.close()


def has_scraps(database):
    return any(WORD.encode() in part.read_bytes() for part in snapshots.parts(database.file))


def notes(database):
    return {key for (key,) in query(database.file, "SELECT key FROM notes")}


def before(monkeypatch, stage, act):
    real = getattr(scrubbing, stage)
    monkeypatch.setattr(scrubbing, stage, lambda *given: (act(), real(*given)))


async def test_a_write_that_waits_for_the_lock_ends_the_try(database, monkeypatch):
    loop, writes, real = asyncio.get_running_loop(), [], scrubbing._version

    async def write():
        async with writing(database) as store:
            await store.notes.put({}, key="played")

    def version(connection):
        """Its second use is after the first step of writing back, which has the lock."""
        writes.append(len(writes) == 1 and asyncio.run_coroutine_threadsafe(write(), loop))
        asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result()
        return real(connection)

    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "_version", version)
        await scrubbing.scrub(database, only_if_quick=False)
    await asyncio.wrap_future(writes[1])
    assert len(writes) == 2
    assert notes(database) == {"played", "scrub"}

    await scrubbing.scrub(database, only_if_quick=False)
    assert notes(database) == {"played"}
    assert not has_scraps(database)
    assert query(database.file, "PRAGMA integrity_check") == [("ok",)]
    assert query(database.file, "PRAGMA journal_mode") == [("wal",)]
    assert not list(database.file.parent.glob("*.scrubbed*"))


@pytest.mark.parametrize("stage", ["_write_back", "_empty_the_log"])
async def test_another_programs_deletion_is_kept_and_still_owed(database, monkeypatch, stage):
    def delete():
        with closing(scrubbing._connect(database.file)) as other:
            other.execute("INSERT INTO notes (key, format, body) VALUES ('erasure', 1, '{}')")
            other.execute("""UPDATE notes SET body = '{"owed":true}' WHERE key = 'scrub'""")

    before(monkeypatch, stage, delete)
    await scrubbing.scrub(database, only_if_quick=False)
    assert notes(database) == {"erasure", "scrub"}
