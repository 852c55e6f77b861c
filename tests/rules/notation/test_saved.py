from random import Random

import pytest

from rules.engine.dice import RandomDice
from rules.notation import NotationError, check, check_name, roll
from rules.text.errors import RuleError

SAVED = {
    "fireball": "8d6 [fire]",
    "sneak": "3d6",
    "sneak attack": "1d20+7 # from behind",
    "mara's bow": "1d20 adv",
    "strasse": "1d4",
    "stats": "6 4d6kh3",
    "round": "sneak attack; sneak",
    "ping": "pong + 1",
    "pong": "ping + 1",
    "broken": "1d6 +",
}


def rolled(text, saved=SAVED):
    return roll(text, RandomDice(Random(1)), saved)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Fireball", "8d6 [fire]"),
        ("fireball + 2", "8d6 [fire] + 2"),
        ("sneak  attack adv", "2d20kh1 + 7"),
        ("sneak attack * 2", "(1d20 + 7) × 2"),
        ("Mara’s Bow + sneak", "2d20kh1 + 3d6"),
        ("mara's bow dis", "1d20"),
        ("Straße", "1d4"),
        ("3 sneak", "3x 3d6"),
        ("3xsneak", "3x 3d6"),
        ("(sneak) 1d4", "1d4"),
        ("2 stats", "12x 4d6kh3"),
        ("round", "1d20 + 7; 3d6"),
    ],
)
def test_a_name_stands_for_its_roll(text, reading):
    assert rolled(text).reading == reading


def test_a_name_needs_no_accents_unless_they_tell_it_apart():
    saved = {"épée": "1d8", "léa": "1d4", "lèa": "1d6", "ród": "1d10", "rod": "1d12", "é": "1d2"}
    assert rolled("Epee + léa + rod + ród", saved).reading == "1d8 + 1d4 + 1d12 + 1d10"
    for text in ("lea", "e"):
        with pytest.raises(NotationError, match="no saved roll"):
            rolled(text, saved)


def test_names_saved_before_they_were_notation_keep_their_meaning():
    assert rolled("4d6-L + w20", {"l": "2", "w20": "1d4"}).reading == "4d6 − 2 + 1d4"


def test_a_saved_comment_joins_the_typed_one():
    assert rolled("sneak attack at the ogre").comment == "from behind, at the ogre"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("firebal + 2", "Did you mean “fireball”"),
        ("ping", "“ping” uses itself"),
        ("1 + broken", "At the end of the saved roll “broken”, “1d6 \\+►”"),
        ("stats + 1", "by itself"),
        ("1d20 fire + sneak", "would not be rolled"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(NotationError, match=words):
        check(text, SAVED)


@pytest.mark.parametrize("doubling", ["{0} + {0}", "{0} adv"])
def test_names_cannot_expand_without_bound(doubling):
    saved = {f"n{n}": doubling.format(f"n{n + 1}") for n in range(18)} | {"n18": "2d6"}
    with pytest.raises(NotationError, match="1,000 characters"):
        rolled("n0", saved)


@pytest.mark.parametrize(
    "name",
    ["Fireball", "sneak attack", "Mara’s bow", "fire-bolt", "sword 2", "disarm", "तीर", "dfx"],
)
def test_an_accepted_name_can_be_rolled(name):
    check_name(name)
    assert rolled(f"2 {name} + 1 adv", {name.casefold(): "1d20"}).reading == "2x 2d20kh1 + 1"


@pytest.mark.parametrize(
    "name",
    [
        "",
        " ",
        "d20",
        "D 6",
        "dF",
        "w20",
        "2d6",
        "7",
        "big d8",
        "adv",
        "bow dis",
        "kh3",
        "p",
        "a+b",
        "a-2",
        "dndstats",
        "a" * 65,
    ],
)
def test_a_name_that_could_be_notation_is_refused(name):
    with pytest.raises(RuleError):
        check_name(name)
