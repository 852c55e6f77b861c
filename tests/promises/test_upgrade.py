"""A start on release 1.0's data: it is backed up, and a failed upgrade leaves it as it was."""

import pytest
from sqlalchemy import text

from bot.settings import Settings
from bot.store.errors import StorageError
from bot.store.maintenance.migrations import REVISIONS, revision
from bot.store.maintenance.opening import opened
from tests.promises.frozen import RELEASES, contents, contents_of_file, thaw


async def test_an_upgrade_that_fails_at_its_end_changes_nothing_and_can_be_run_again(
    url, connect, tmp_path
):
    async def in_database(work):
        async with (database := connect(url)).write() as connection:
            found = await connection.run_sync(work)
        await database.close()
        return found

    settings = Settings(_env_file=None, database_url=url, backup_dir=tmp_path / "backups")
    await thaw(RELEASES[0], url)
    # The last table that the migration makes, after it has rebuilt and altered 1.0's.
    await in_database(lambda sync: sync.execute(text("CREATE TABLE more_events (id INTEGER)")))
    before = await in_database(contents)
    assert before["alembic_version"] == [{"version_num": "0001"}]
    assert any(entry["prompt_id"] for entry in before["entries"])

    with pytest.raises(StorageError, match="more_events"):
        async with opened(settings):
            pass
    assert await in_database(contents) == before

    await in_database(lambda sync: sync.execute(text("DROP TABLE more_events")))
    del before["more_events"]
    async with opened(settings) as database:
        assert await revision(database) == REVISIONS[-1]
    after = await in_database(contents)
    assert all(len(after[name]) == len(rows) for name, rows in before.items())
    if database.file:  # PostgreSQL's host takes their own, with pg_dump.
        (backup,) = settings.backup_dir.glob("*-upgrade.db")
        assert contents_of_file(backup) == before


async def test_without_a_backup_there_is_no_upgrade(tmp_path):
    file = tmp_path / "fracas.db"
    await thaw(RELEASES[0], str(file))
    before = file.read_bytes()
    (tmp_path / "backups").touch()
    with pytest.raises(StorageError, match="backups' folder"):
        async with opened(Settings(_env_file=None, database_url=str(file))):
            pass
    assert file.read_bytes() == before
