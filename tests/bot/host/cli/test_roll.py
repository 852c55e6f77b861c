import json

import typer
from typer.testing import CliRunner

from bot.host.cli.roll import roll
from rules.text.errors import RuleError

app = typer.Typer()
app.command(context_settings={"ignore_unknown_options": True})(roll)


def run(line):
    return CliRunner().invoke(app, line.split())


def test_words_are_joined_and_the_seed_fixes_the_dice():
    assert run("2d6 -1 Fire damage --seed 1").output == "Fire damage\n6 ← 2d6 (2, 5) − 1\n"


def test_each_repeat_has_a_line_and_notes_come_last():
    first, second, note = run("2 4d6k3 --seed 1").output.splitlines()
    assert first == "10 ← 4d6kh3 (2, 5, 3; dropped 1)"
    assert second == "12 ← 4d6kh3 (4, 4, 4; dropped 1)"
    assert note.startswith("Note: “k3” kept the highest 3")


def test_json():
    assert json.loads(run("d20 adv hide --seed 1 --json").output) == {
        "comment": "hide",
        "reading": "2d20kh1",
        "notes": [],
        "results": [{"total": 19, "working": "2d20kh1 (19; dropped 5)", "comment": "hide"}],
    }


def test_without_a_seed_the_dice_vary():
    assert run("100d100").output != run("100d100").output


def test_a_refusal_is_left_to_the_app():
    result = run("2d6 +")
    assert isinstance(result.exception, RuleError)
    assert result.output == ""
