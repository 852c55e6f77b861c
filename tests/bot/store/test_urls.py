"""DATABASE_URL as people paste it, and what they are told when it is wrong."""

import socket
from pathlib import Path

import pytest
from sqlalchemy import make_url, text

from bot.store import database as database_module
from bot.store.database import parse_url
from bot.store.errors import StorageError
from bot.store.maintenance.migrations import migrate


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # Bound but not listening, so nobody else can answer there.
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


async def refusal(connect, url):
    with pytest.raises(StorageError) as caught:
        await migrate(connect(url))
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("typed", "file"),
    [
        ("fracas.db", "fracas.db"),
        ("/srv/my fights/a@b.db", "/srv/my fights/a@b.db"),
        ("~/fracas.db", Path.home() / "fracas.db"),
        ("sqlite:///fracas.db", "fracas.db"),
        ("sqlite:////srv/a@b@c/fracas.db", "/srv/a@b@c/fracas.db"),
        (" 'sqlite+aiosqlite:///fracas.db'\n", "fracas.db"),
    ],
)
def test_a_sqlite_file(connect, typed, file):
    assert connect(typed).file == Path(file)


@pytest.mark.parametrize(
    "scheme", ["postgres", "postgresql", "postgresql+asyncpg", "postgresql+psycopg2"]
)
@pytest.mark.parametrize("password", ["p%40ss%2Fw@rd", "p@ss/w@rd"])
def test_a_postgresql_database(scheme, password):
    url = parse_url(f'"{scheme}://ana:{password}@127.0.0.1:6543/fights"')
    assert tuple(url)[:6] == ("postgresql+asyncpg", "ana", "p@ss/w@rd", "127.0.0.1", 6543, "fights")


@pytest.mark.parametrize(
    "typed",
    [
        "postgres://ana:hunter2@127.0.0.1:{port}/fights",
        "postgresql://ana:hunter2@127.0.0.1:{port}/fights?sslmode=require",
        "postgresql://ana:hunter2@127.0.0.1:{port}/fights?sslmode=yes",
        "postgresql://ana:hunter2@127.0.0.1:{port}/fights?sslmode=verify-ca&sslrootcert=/no/file",
        "postgresql://ana:a@hunter2@127.0.0.1:{port}/fights",
        "postgresql://ana@127.0.0.1:{port}/fights?password=hunter2",
        "postgresql://ana:hunter2@127.0.0.1:{port}",
        "postgresql://ana:hunter2@127.0.0.1:99999/fights",
        "postgresql://ana:hunter2/fights",
        "postgresql:/ana:hunter2@127.0.0.1:{port}/fights",
        "psql 'postgresql://ana:hunter2@127.0.0.1:{port}/fights'",
        "host=127.0.0.1 port={port} user=ana password=hunter2",
        "mysql://ana:hunter2@127.0.0.1:{port}/fights",
        "sqlite://",
        "sqlite:///:memory:",
    ],
)
async def test_no_error_holds_the_password(connect, typed, closed_port, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "hunter2" not in await refusal(connect, typed.format(port=closed_port))
    assert not any(tmp_path.iterdir())


async def test_a_server_that_is_down(connect, closed_port):
    said = await refusal(connect, f"postgres://ana:hunter2@127.0.0.1:{closed_port}/fights")
    assert said.startswith(f"The database postgresql://ana:***@127.0.0.1:{closed_port}/fights ")
    assert "Connect call failed" in said


async def test_a_server_that_never_answers(connect, monkeypatch):
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        said = await refusal(connect, f"postgres://ana@127.0.0.1:{silent.getsockname()[1]}/fights")
    assert "did not answer in time" in said


async def test_a_missing_directory_and_a_file_of_another_kind(connect, tmp_path):
    assert "unable to open" in await refusal(connect, tmp_path / "missing" / "fracas.db")
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    assert "not a database" in await refusal(connect, tmp_path / "notes.txt")


async def test_options_reach_the_server(connect, postgres_url):
    url = make_url(postgres_url).update_query_string("sslmode=disable&statement_timeout=30s")
    async with connect(url.render_as_string(hide_password=False)).read() as connection:
        assert await connection.scalar(text("SHOW statement_timeout")) == "30s"


@pytest.mark.parametrize("option", ["sslmode", "ssl"])
async def test_required_encryption_is_never_dropped(connect, postgres_url, option):
    async with connect(postgres_url).read() as connection:
        if await connection.scalar(text("SHOW ssl")) == "on":
            pytest.skip("needs a server without TLS")
    url = make_url(postgres_url).set(query={option: "require"})
    assert "rejected SSL" in await refusal(connect, url.render_as_string(hide_password=False))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"database": "missing"}, '"missing" does not exist'),
        ({"username": "stranger", "password": "hunter2"}, '"stranger"'),
        ({"query": {"channel_binding": "require"}}, '"channel_binding"'),
    ],
)
async def test_the_server_s_own_refusal_is_passed_on(connect, postgres_url, change, cause):
    url = make_url(postgres_url).set(**change)
    said = await refusal(connect, url.render_as_string(hide_password=False))
    assert cause in said
    assert "hunter2" not in said
