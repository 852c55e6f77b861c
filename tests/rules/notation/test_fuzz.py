"""Any input rolls, or is refused with a place. Whatever rolls, its reading rolls the same."""

from random import Random

import pytest

from rules.engine.dice import RandomDice
from rules.notation import NotationError, roll
from rules.notation.modifiers import SPELLINGS

SAVED = {"bow": "1d20+2 [x] # twang", "stats": "2 4d6k3; d4", "loop": "loop", "half": "1d6/2"}
TERMS = [
    "1d20",
    "4d6",
    "d%",
    "3dF",
    "d1",
    "0d4",
    "400d2",
    "2",
    "0",
    "1.5",
    "999999999",
    "w6",
    "(d4)d6",
    "d00",
    *SAVED,
]
MODIFIERS = [word + end for word in SPELLINGS for end in ("", "1", "2", ">2", "h1")]
MODIFIERS += ["!!", "!!2", "-L", "-h", "+1t3", "-2 tl1"] * 3
SIGNS = ["+", "-", "*", "/", "//", "%", ">=", "==", "×", "−", ";", "x", ","]
NOISE = [*'()[]#!"“’.:=<d ß²٣İ\n\0\u200b\u0301\ud800🎲', "adv", "dis", "adv2", "fire", "[a]", "3 "]


def soup(random):
    pieces = random.choices([TERMS, MODIFIERS, SIGNS, NOISE, NOISE], k=random.randint(0, 8))
    return "".join(random.choice(kind) + random.choice(["", " "]) for kind in pieces)


def nearly_right(random):
    pieces = []
    for _ in range(random.randint(1, 3)):
        pieces += [random.choice(TERMS), *random.choices(MODIFIERS, k=random.choice([0, 0, 1, 2]))]
        pieces.append(random.choice(SIGNS))
    pieces.pop()
    if random.random() < 0.5:
        pieces.insert(random.randint(0, len(pieces)), random.choice(NOISE))
    return random.choice(["", " "]).join(pieces)


def any_characters(random):
    codes = (random.randrange(random.choice([128, 0x3000, 0x110000])) for _ in range(6))
    return random.choice(["", "1d6", "1d6 "]) + "".join(map(chr, codes))


def outcome(text):
    try:
        return roll(text, RandomDice(Random(0)), SAVED)
    except NotationError as refusal:
        return refusal


@pytest.mark.parametrize("write", [soup, nearly_right, any_characters])
def test_any_input_rolls_or_is_refused_with_a_place(write):
    random, rolled = Random(1), 0
    for _ in range(4000):
        text = write(random)
        first = outcome(text)
        if isinstance(first, NotationError):
            assert 0 <= first.place.position <= len(first.place.text), text
            assert "►" in str(first), text
            assert len(str(first).encode()) < 1000, text
            continue
        rolled += 1
        again = roll(first.reading, RandomDice(Random(0)))
        assert again.reading == first.reading, text
        totals = [[result.total for result in each.results] for each in (first, again)]
        assert totals[0] == totals[1], text
    assert rolled > 100
