"""The bot and the `run` launcher read a .env alike, however it was typed or saved."""

import runpy
from pathlib import Path

import pytest

from bot.config.errors import HostError
from bot.config.settings import Settings

ROOT = Path(__file__).parents[2]
peek = runpy.run_path(str(ROOT / "run"))["setting"]


@pytest.fixture(autouse=True)
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "text",
    [
        "DISCORD_TOKEN=a.b-c",
        "\ufeffDISCORD_TOKEN=a.b-c\r\n",
        "export discord_token = 'a.b-c'  # mine\n",
        'DISCORD_TOKEN="Bot a.b-c"\n',
        "DISCORD_TOKEN=“a.b-c”\n",
        "DISCORD_TOKEN=<a.b-c>\n",
        "DISCORD_TOKEN=\nLOG_LEVEL=info\nDISCORD_TOKEN=a.b-c\n",
    ],
)
def test_a_token_is_found(dotenv, text):
    dotenv.write_bytes(text.encode())
    assert Settings.load().discord_token.get_secret_value() == "a.b-c"
    assert peek("DISCORD_TOKEN")


@pytest.mark.parametrize("text", ["", "#DISCORD_TOKEN=a\n", "DISCORD_TOKEN=\nLOG_LEVEL=INFO\n"])
def test_no_token_is_found(dotenv, text):
    dotenv.write_text(text)
    assert not Settings.load().discord_token.get_secret_value()
    assert not peek("DISCORD_TOKEN")


def test_a_file_from_powershell_is_refused_by_name_and_not_taken_for_empty(dotenv):
    dotenv.write_text("DISCORD_TOKEN=a.b-c\n", "utf-16")
    assert peek("DISCORD_TOKEN")
    with pytest.raises(HostError, match="Save it again as UTF-8"):
        Settings.load()


@pytest.mark.parametrize(
    "line",
    ["BACKUP_DAYS=0", "PURGE_AFTER_DAYS=a month", "PRIVACY_POLICY_URL=ask me", "SHARD_IDS=1"],
)
def test_a_wrong_value_is_named(dotenv, line):
    dotenv.write_text(line)
    with pytest.raises(HostError, match=f"^{line.partition('=')[0]} is wrong: "):
        Settings.load()


def test_the_template_and_the_guide_have_every_setting(dotenv):
    template = (ROOT / "deploy/fracas.env").read_text()
    guide = (ROOT / "docs/hosting.md").read_text("utf-8")
    for name in map(str.upper, Settings.model_fields):
        assert f"{name}=" in template
        assert f"| `{name}` |" in guide
    defaults = Settings.load()
    dotenv.write_text(template.replace("\n#", "\n").replace("\n Write", "\n# Write"))
    examples = {"privacy_policy_url", "backup_dir"}
    assert Settings.load().model_dump(exclude=examples) == defaults.model_dump(exclude=examples)
