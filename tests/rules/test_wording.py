"""The phrase files and the source agree, and the rules know nothing of Discord's commands."""

import ast
import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import bot.game  # noqa: F401 - adds its phrases
import rules.systems  # noqa: F401 - declares the systems' events
from rules.model.events import Event
from rules.wording import PHRASES, phrase

TOP = Path(__file__).parents[2]
TABLE = "|".join({key.partition(".")[0] for key in PHRASES})
SLOT = "{}"
SLASH_COMMAND = re.compile(r"(?<![\w/)}<.])/[a-z]{2,}")


@cache
def strings_in(package):
    """Return the package's strings, but for events' kinds. An f-string has a SLOT for a value."""
    found = set()

    def collect(node):
        match node:
            case ast.keyword(arg="kind"):
                pass
            case ast.Constant(value=str(text)):
                found.add(text)
            case ast.JoinedStr(values=parts):
                found.add("".join(p.value if isinstance(p, ast.Constant) else SLOT for p in parts))
                for part in parts:
                    if isinstance(part, ast.FormattedValue):
                        collect(part)
            case _:
                for child in ast.iter_child_nodes(node):
                    collect(child)

    for path in (TOP / package).rglob("*.py"):
        collect(ast.parse(path.read_text("utf-8")))
    return found


@cache
def keys_used():
    """Map each string that looks like a key to the keys that it can stand for."""
    strings = strings_in("rules") | strings_in("bot")
    words = [text for text in strings if text.isidentifier()]
    return {
        text: PHRASES.keys() & {text.replace(SLOT, word) for word in words}
        for text in strings
        if re.fullmatch(rf"({TABLE})\.[a-z_{SLOT}]+", text)
        and (text in PHRASES or text not in Event.kinds)
        and not text.endswith((".toml", ".txt", ".png", ".jpg"))
    }


def test_every_key_that_the_source_uses_has_a_phrase():
    assert {"delta.fires", "hack100.tier_{}"} <= keys_used().keys()
    assert [text for text, keys in keys_used().items() if not keys] == []


def test_every_phrase_is_used():
    assert PHRASES.keys() - set().union(*keys_used().values()) == set()


@cache
def calls():
    """Return each call of a plain name in the source, with that name and its place."""
    return [
        (node.func.id, node, f"{path.relative_to(TOP)}:{node.lineno}")
        for package in ("rules", "bot")
        for path in (TOP / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    ]


def test_every_line_is_told_with_the_details_that_its_phrase_needs():
    for name, call, place in calls():
        given = {one.arg for one in call.keywords}
        if name == "told" and call.args and None not in given:
            keys = (one.value for one in ast.walk(call.args[0]) if isinstance(one, ast.Constant))
            needed = {slot for key in keys for slot in re.findall(r"{(\w+)", PHRASES.get(key, ""))}
            assert needed <= given | {"target"}, place


def test_nothing_logs_a_line_as_its_words():
    worded = [
        place
        for name, call, place in calls()
        if name == "Said" or (name == "Aside" and any(one.arg == "text" for one in call.keywords))
    ]
    assert worded == []


def test_no_two_files_give_a_phrase_for_one_key():
    keys = Counter(
        f"{table}.{name}"
        for folder in ("rules/wording", "bot/game")
        for path in (TOP / folder).glob("*.toml")
        for table, phrases in tomllib.loads(path.read_text("utf-8")).items()
        for name in phrases
    )
    assert keys == Counter(PHRASES.keys())


def test_the_rules_name_no_slash_command():
    lines = {
        line
        for path in (TOP / "rules").rglob("*.toml")
        for line in path.read_text("utf-8").splitlines()
    }
    assert SLASH_COMMAND.search("Use `/gm begin`.")
    assert [text for text in strings_in("rules") | lines if SLASH_COMMAND.search(text)] == []


@pytest.mark.parametrize("name", ["{damage}", "a|b", "{", "!x", "?"])
def test_a_detail_is_never_read_as_a_template(name):
    line = phrase("delta.fires", attacker=name, weapon=name, target="Rat", damage=0)
    assert line == f"{name} fires {name} at Rat: no damage"
    line = phrase("matched.stopped", attacker="Vex", target="Rat", weapon=name)
    assert line == f"Vex attacks Rat with {name}: nothing gets through"
