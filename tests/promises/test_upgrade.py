"""A start on release 1.0's data: it is backed up, and a failed upgrade leaves it as it was."""

import pytest
from sqlalchemy import text

from bot.config.settings import Settings
from bot.store.errors import StorageError
from bot.store.maintenance.migrations import REVISIONS, last_ids, revision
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
    (backup,) = settings.backup_dir.iterdir()
    assert contents_of_file(backup) == before
    assert backup.stat().st_mode & 0o777 == 0o600


async def test_without_a_backup_there_is_no_upgrade(url, connect, tmp_path):
    await thaw(RELEASES[0], url)
    file = connect(url).file
    before = file and file.read_bytes()
    (tmp_path / "backups").touch()
    with pytest.raises(StorageError, match="backups' folder"):
        async with opened(
            Settings(_env_file=None, database_url=url, backup_dir=tmp_path / "backups")
        ):
            pass
    assert (file and file.read_bytes()) == before
    assert await revision(connect(url)) == "0001"


async def test_the_backup_remembers_the_ids_of_deleted_rows(url, connect, tmp_path):
    await thaw(RELEASES[0], url)
    async with (database := connect(url)).write() as connection:
        last = await connection.scalar(text("SELECT max(id) FROM records"))
        await connection.execute(text("DELETE FROM records"))
    await database.close()
    async with opened(Settings(_env_file=None, database_url=url, backup_dir=tmp_path / "backups")):
        (backup,) = (tmp_path / "backups").iterdir()
    async with connect(str(backup)).read() as connection:
        assert (await last_ids(connection))["records"] >= last > 0
