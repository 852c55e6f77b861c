"""Avrae's `d20` package gives the same totals from the same dice, where the grammars agree."""

import random as global_random
import re
import sys
from importlib import import_module
from random import Random

import pytest

from rules.engine.dice import RandomDice
from rules.notation import roll

# Its parser imports these by names that Python 3.15 has removed.
sys.modules.setdefault("sre_parse", re._parser)
sys.modules.setdefault("sre_constants", re._constants)
d20 = import_module("d20")

KEEPS = ["kh1", "kh3", "kl2", "k>2", "k<4", "ph1", "pl1", "p1", "p>4"]
REROLLS = ["rr1", "rr<3", "ro1", "ro<3", "rol1", "roh1", "ra1", "ra>3", "e>5", "e1", "mi2", "ma4"]


@pytest.fixture(autouse=True)
def restore_global_generator():
    state = global_random.getstate()
    yield
    global_random.setstate(state)


def term(random, depth):
    kind = random.random()
    if kind < 0.2:
        return str(random.randint(0, 12))
    if kind < 0.75 or not depth:
        modifiers = "".join(random.choices(KEEPS + REROLLS, k=random.randint(0, 3)))
        label = random.choice(["", "", " [fire]"])
        return f"{random.randint(1, 6)}d{random.choice([6, 8, 10])}{modifiers}{label}"
    if kind < 0.85:
        return f"{random.choice(['', '-'])}({expression(random, depth - 1)})"
    parts = ", ".join(term(random, depth - 1) for _ in range(random.randint(2, 3)))
    return f"({parts}){random.choice(['', *KEEPS])}"


def expression(random, depth=2):
    text = term(random, depth)
    for _ in range(random.randint(0, 3)):
        # d20 divides in floating point, which is exact only for powers of two.
        sign = random.choice(["+", "+", "-", "-", "*", "/", "//", "%", ">=", "<", "==", "!="])
        divides = sign in ("/", "//", "%")
        text += f" {sign} {random.choice([2, 4]) if divides else term(random, depth)}"
    return text


def assert_same(seed, text, word="", advantage=d20.AdvType.NONE):
    global_random.seed(seed)
    theirs = d20.roll(text, advantage=advantage)
    generator = Random(seed)
    (ours,) = roll(f"{text} {word}", RandomDice(generator)).results
    assert ours.total == theirs.total, (seed, text)
    assert generator.getstate() == global_random.getstate(), "they rolled different dice"


def test_totals_match():
    random = Random(1)
    for seed in range(1500):
        assert_same(seed, expression(random))


@pytest.mark.parametrize(
    ("word", "advantage"), [("adv", d20.AdvType.ADV), ("dis", d20.AdvType.DIS)]
)
def test_advantage_matches(word, advantage):
    random = Random(2)
    for seed in range(100):
        text = f"1d20{random.choice(['', *REROLLS])} + {expression(random, 0)}"
        assert_same(seed, text, word, advantage)
