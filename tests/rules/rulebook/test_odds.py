from collections import Counter
from fractions import Fraction
from math import prod
from random import Random

import icepool
import pytest

from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.odds.actions import action_odds
from rules.rulebook.reading.rulebooks import read_rulebook
from rules.rulebook.steps import StepError, result_of, run_steps
from tests.rules.rulebook.books import TABLE, around, random_steps


class EveryRoll:
    """Dice that go through every sequence of faces in turn."""

    def __init__(self):
        self.faces, self.sides = [], []

    def roll(self, sides):
        self.faces += [1] * (len(self.sides) == len(self.faces))
        self.sides.append(sides)
        return self.faces[len(self.sides) - 1]

    def advance(self):
        while self.faces and self.faces[-1] == self.sides[len(self.faces) - 1]:
            self.faces.pop()
        self.faces[-1:] = [face + 1 for face in self.faces[-1:]]
        self.sides = []
        return bool(self.faces)


def brute_force(book, most=1500):
    chances, dice = Counter(), EveryRoll()
    for _ in range(most):
        values = run_steps(book.attack, {}, Evaluator(book.tables, dice)).values
        chances[result_of(values)] += Fraction(1, prod(dice.sides))
        if not dice.advance():
            return dict(chances)
    return None


def odds_of(steps):
    book = read_rulebook(around(steps, TABLE))
    return book, action_odds(book.attack, {}, book.tables)


def damage_of(formula):
    odds = odds_of(f"damage = {formula}")[1]
    return {result.damage: chance for result, chance in odds.chances.items()}, odds.note


def test_generated_rulebooks_have_the_odds_of_brute_force():
    random, compared = Random(2), 0
    for _ in range(120):
        steps = random_steps(random)
        book = read_rulebook(around(steps, TABLE))
        if expected := brute_force(book, 150):
            odds = action_odds(book.attack, {}, book.tables)
            assert (odds.chances, odds.note) == (expected, ""), steps
            compared += len(expected) > 1
    assert compared > 25


@pytest.mark.parametrize(
    "dice",
    [
        *("4d4kh2", "4d4kl1", "4d4dl1", "4d3dh1dl1", "4d3km2", "4d3kh1kl1", "3d4kh5", "3d4kh0"),
        *("3d4k>2", "3d4p1", "3d3ro1kh2", "3d3kh2ro1", "3d3rol1", "2d3eo", "2d3eokh2", "2d3eodl1"),
        *("3d3ra3", "2d4i", "3d4mi2ma3", "3d4t3ds4f1", "4d4kh3t3", "3d3t2b1", "2d4adv1", "3dF"),
        *("(1d3 - 1)d(1d3 + 1)kh1", "(1d3)d4d1"),
    ],
)
def test_every_finite_modifier_has_the_odds_of_brute_force(dice):
    book, odds = odds_of(f"damage = {dice} + 5")
    assert (odds.chances, odds.note) == (brute_force(book), "")


@pytest.mark.parametrize(
    ("formula", "die"),
    [
        ("8d6", 8 @ icepool.d6),
        ("60d6", 60 @ icepool.d6),
        ("10d10kh3", icepool.d10.highest(10, 3)),
        ("12d20kh6", icepool.d20.highest(12, 6)),
        ("20d8dl2", icepool.d8.highest(20, 18)),
        ("30d10t8", 30 @ (icepool.d10 >= 8).map({True: 1, False: 0})),
        ("4d6rr1kh3", icepool.d6.reroll([1], depth="inf").highest(4, 3)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_large_pools_are_exact(formula, die):
    assert damage_of(formula) == (dict(zip(die, die.probabilities(), strict=True)), "")


def test_a_step_that_is_used_twice_is_one_roll():
    assert odds_of("a = 1d6\ndamage = a - a + 1")[1].chances == {(True, 1, 0): 1}


def test_rolls_that_meet_only_at_the_end_are_not_multiplied_together():
    rolls = "\n".join(f"r{n} = 1d100" for n in range(12))
    tests = "\n".join(f"s{n} = r{n} <= 50" for n in range(12))
    odds = odds_of(f"{rolls}\n{tests}\ndamage = {' + '.join(f's{n}' for n in range(12))}")[1]
    assert (odds.chances[True, 12, 0], odds.note) == (Fraction(1, 4096), "")


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("1d6!", 4.2),
        ("3d6!!", 12.6),
        ("6d10!t8", 2),
        ("2d2!kh1", 1.75),
        ("2d4kh1!", 3.125 + 35 / 24),
    ],
)
def test_exploding_dice_state_their_cut_off(formula, mean):
    chances, note = damage_of(formula)
    assert sum(chances.values()) == 1
    assert float(sum(amount * chance for amount, chance in chances.items())) == pytest.approx(mean)
    assert "cut off" in note


def test_past_the_budget_the_odds_are_sampled_and_say_so():
    book = read_rulebook(around("damage = 3d1000000000 // 1000 if 0 else 1d1000000 + 1d1000000"))
    odds = action_odds(book.attack, {}, book.tables, allowance=50_000)
    assert odds.note.startswith(f"Estimated from {odds.samples:,} rolls")
    mean = sum(result.damage * chance for result, chance in odds.chances.items())
    assert float(mean) == pytest.approx(1_000_001, rel=0.05)


@pytest.mark.parametrize(
    "steps",
    [
        "damage = 1d1000000",
        "damage = 1d1000 * 1000 + 1d1000",
        "a = 1d900\ndamage = a * 900 + 1d900 + a",
    ],
)
def test_outcomes_too_many_to_hold_are_sampled_even_within_the_budget(steps, monkeypatch):
    monkeypatch.setattr("rules.rulebook.odds.actions.SAMPLES", 10)
    book = read_rulebook(around(steps))
    assert action_odds(book.attack, {}, book.tables, allowance=10**8).samples == 10


def test_odds_are_refused_only_if_a_roll_can_reach_the_fault():
    assert damage_of("0 if 1d2 < 3 else 1 / (1d2 - 1)")[0] == {0: 1}
    with pytest.raises(StepError, match="divides by zero"):
        damage_of("1 / (1d2 - 1)")
