"""`fracas restore --after-pg-restore`. Two databases that were played alike stand for a dump."""

import asyncio

import asyncpg
import pytest
from typer.testing import CliRunner

from bot.game.members import erasure
from bot.host.cli import app
from bot.store.maintenance.migrations import migrate
from tests.bot.store.driver import ANA, Driver, dump


@pytest.fixture
async def old_url(postgres_url):
    admin, name = (
        await asyncpg.connect(postgres_url),
        postgres_url.rpartition("/")[2].partition("?")[0],
    )
    await admin.execute(f"CREATE DATABASE {name}_old")
    yield postgres_url.replace(name, f"{name}_old")
    await admin.execute(f"DROP DATABASE {name}_old WITH (FORCE)")
    await admin.close()


@pytest.mark.parametrize("lost", [False, True])
async def test_ids_and_entries_move_on_and_erasures_are_repeated(
    postgres_url, old_url, connect, lost
):
    old, new = Driver(connect(old_url)), Driver(connect(postgres_url))
    for driver in (old, new):
        await migrate(driver.database)
        await driver.duel()
    await old.attack()
    lost_id, secret = await old.elsewhere().start(), (await new.loaded()).row.secret
    await erasure.erase(old.call(ANA), everywhere=False)

    arguments = ["restore", "--after-pg-restore", "lost" if lost else old_url]
    result = await asyncio.to_thread(
        CliRunner().invoke, app, arguments, env={"DATABASE_URL": postgres_url}
    )
    assert "Open fights to be told: 1" in result.output, result.exception
    restored = await new.loaded()
    assert restored.meta.restores[0].entry > (await old.loaded()).row.last_entry
    assert restored.row.secret != secret
    assert await new.elsewhere().start() > lost_id
    assert (str(ANA) in repr(await dump(new.database))) == lost
