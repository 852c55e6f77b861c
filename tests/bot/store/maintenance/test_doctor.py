"""What `fracas doctor` says of a database, on both kinds."""

from bot.config.settings import Settings
from bot.host.doctor.storage import check_storage
from bot.store.maintenance.migrations import migrate


async def examined(url):
    settings = Settings(_env_file=None, database_url=url)
    return "\n".join([str(finding) async for finding in check_storage(settings)])


async def test_a_database_is_examined_before_and_after_its_migrations(
    url, connect, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "store.db").touch(0o600)
    assert "note  Migrations: The bot's next start runs those due" in await examined(url)
    await migrate(connect(url))
    report = await examined(url)
    assert "ok    Migrations: Up to date" in report
    assert "FAIL" not in report
    assert "Backups: None yet. The bot takes one daily" in report
