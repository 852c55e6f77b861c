"""What `fracas backup`, `restore`, `forget` and `doctor` say to a host who gets it wrong."""

import shutil
import sys
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from bot.config.errors import HostError
from bot.config.settings import Settings
from bot.host.cli import app

# From Python 3.14, Path.is_file answers False where it used to raise.
TOO_LONG = "There is no file xxx" if sys.version_info >= (3, 14) else "be used: File name too long"


@pytest.fixture(autouse=True)
def _no_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)


def fracas(*arguments, **environment):
    result = CliRunner().invoke(app, arguments, env=environment)
    assert isinstance(result.exception, HostError | SystemExit | None), result.exception
    return result.output or str(result.exception)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["backup"], "There is no database at"),
        (["restore"], "There are no backups in"),
        (["restore", "lost.db"], "There is no file lost.db"),
        (["restore", "x" * 300], TOO_LONG),
        (["forget", "ana"], "not a user id"),
        (["forget", "9" * 19], "not a user id"),
        (["forget", f"<@{10**17}>"], "There is no database at"),
    ],
)
def test_an_empty_folder_stays_empty(tmp_path, arguments, words):
    assert words in fracas(*arguments)
    assert not list(tmp_path.iterdir())


def test_restoring_postgresql_is_explained(database_file):
    url = "postgresql://fracas@127.0.0.1/fracas"
    assert "Run fracas copy" in fracas("restore", str(database_file), DATABASE_URL=url)


def test_a_named_backup_overwrites_nothing_and_restores_on_a_new_machine(database_file):
    assert "checked it" in fracas("backup", "50% #1?.db")
    assert "exists already" in fracas("backup", "50% #1?.db")
    assert "cannot be written" in fracas("backup", "nowhere/copy.db")
    assert "the database itself" in fracas("restore", "fracas.db")
    database_file.unlink()
    assert fracas("restore", "50% #1?.db") == "Checked 50% #1?.db, and restored it to fracas.db.\n"
    assert "checked it" in fracas("backup", BACKUP_DIR="kept/here")
    advice = fracas("restore", BACKUP_DIR="kept/here").split()[-2:]
    assert "What it replaced is kept" in fracas(*advice, BACKUP_DIR="kept/here")
    assert fracas("restore", BACKUP_DIR="kept/here").split()[-2:] == advice


def test_doctor_without_a_token_still_checks_the_disk_and_the_database(database_file, monkeypatch):
    database_file.write_text("Dear diary" * 50)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3 * 2**20))
    report = fracas("doctor")
    for words in ("has 3 MiB free, and needs 20", "`fracas restore` lists", "no DISCORD_TOKEN"):
        assert words in report
    assert "There is no folder" in fracas("doctor", DATABASE_URL="sqlite:///nowhere/fracas.db")
