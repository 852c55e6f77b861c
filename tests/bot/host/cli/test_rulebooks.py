import json
import shlex
from importlib.resources import files

import pytest
from typer.testing import CliRunner

from bot.host.cli import app
from rules.text.errors import RuleError
from tests.rules.rulebook.books import SKIRMISH, SKIRMISH_FILE, around


def run(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False).stdout


def test_every_analysis_takes_a_rulebooks_path():
    pair = f"{SKIRMISH_FILE} 'attack=4 might=2 weapon=Rapier' ac=15"
    struck = json.loads(run(f"attack {pair} --dice 19,5 --json"))
    assert (struck["hit"], struck["damage"], struck["steps"]["total"]) == (True, 12, 23)
    assert "4 healing" in run(f"attack {pair} --with action=mend --dice 3")
    odds = json.loads(run(f"odds {pair} --with edge=advantage --json"))
    assert (odds["hit"], "note" in odds) == ("3/4", False)
    assert json.loads(run(f"simulate {SKIRMISH_FILE} Squire Bandit --runs 5 --json"))["runs"] == 5
    assert run(f"table {SKIRMISH_FILE} --show hit --defender ac=13 --csv").split() == [
        *("weapon,defender", "Longsword,50.0", "Rapier,50.0")
    ]


def test_odds_that_are_not_exact_say_so(tmp_path):
    (path := tmp_path / "boom.toml").write_text(around("damage = 1d6!"))
    assert "cut off" in run(f"odds {path} '' ''")
    assert "cut off" in json.loads(run(f"odds {path} '' '' --json"))["note"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_check_reads_what_notepad_saves(tmp_path, encoding):
    path = tmp_path / "game.toml.txt"
    path.write_text(SKIRMISH.replace("Squire", '"Écuyer"'), encoding, newline="\r\n")
    found = json.loads(run(f"check {path} --json"))
    if encoding == "cp1252":
        assert found["warnings"].pop(0).startswith("It was read as Windows-1252.")
        assert "1252" not in run(f"check {path} --encoding cp1252")
    assert found == json.loads(run(f"check {SKIRMISH_FILE} --json").replace("Squire", "Écuyer"))


def test_a_guessed_encoding_is_named_beside_faults_and_odds(tmp_path):
    (path := tmp_path / "game.toml").write_text(around("damage = сила"), "cp1251")
    with pytest.raises(RuleError, match=r"(?s)Line 8.*read as Windows-1252"):
        run(f"check {path}")
    path.write_text(around("damage = 1d6 # épée"), "cp1252")
    assert "read as Windows-1252" in CliRunner().invoke(app, ["odds", str(path), "", ""]).stderr


def test_check_lists_every_fault_and_reads_sheets_by_a_rulebook(tmp_path):
    (path := tmp_path / "game.toml").write_text(around("a = b\nc = 1 +", "mood = 1.5"))
    with pytest.raises(RuleError, match=r"(?s)3 faults.*Line 8.*Line 9.*Line 14"):
        run(f"check {path}")
    with pytest.raises(RuleError, match="cannot be read: No such file"):
        run(f"odds {tmp_path}/gone.toml '' ''")
    assert "no faults" in run(f"check {files('rules.systems') / 'percentile.toml'}")
    (sheets := tmp_path / "party.csv").write_text("name,might\nVex,3\n")
    assert "Vex (character, skirmish)" in run(f"check {sheets} --system {SKIRMISH_FILE}")
