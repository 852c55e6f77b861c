import math
import re
from fractions import Fraction
from random import Random

import pytest

from rules import notation
from rules.engine.dice import RandomDice
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.working import Working
from rules.rulebook.reading.rulebooks import read_rulebook
from rules.rulebook.steps import StepError, run_steps
from tests.rules.rulebook.books import FIRST_STEP, SMALL_DICE, TABLE, around, random_formula, run

TABLES = """
[tables.bonus]
0 = 0
1 = 1
4 = 3
2 = 2
[tables.size]
small = "1d4"
big = "2d6+1"
[tables.place]
1 = "leg"
5 = "head"
"""


@pytest.mark.parametrize(
    ("formula", "faces", "value"),
    [
        ("1 + 2 * 3 - -4", [], 11),
        ("7 / 2 * 2", [], 7),
        ("1 / 3", [], Fraction(1, 3)),
        ("-7 // 2 + -7 % 2", [], -3),
        ("1.5 × 3 − 1 ≥ 3.5  # as a phone types it", [], True),
        ("(2 > 1) + TRUE + yes", [], 3),
        ("not 1 == 2 and 0 or 5", [], 5),
        ("clamp(9, 0, 5) + min(3, 1, 2) + abs(-2) + floor(-0.5) + ceil(1 / 3)", [], 8),
        ("bonus(-3) + bonus(3) * 10 + bonus(99) * 100 + bonus(3 / 2) * 1000", [], 1320),
        ('place(1d6) == "head"', [6], True),
        ('"a # b" != "a # b"', [], False),
        ('roll(size("big")) * 2', [3, 4], 16),
        ("4d6kh3", [1, 5, 3, 6], 14),
        ("1D6! + 1d%", [6, 6, 2, 50], 64),
        ("5d10t8>=2", [8, 1, 10, 7, 7], True),
        ("1d6!=3", [6], True),
        ("1d20>=10", [10], True),
        ("(1 + 1)d(2 * 3)!", [6, 1, 2], 9),
        ("(1d4)d6", [2, 5, 6], 11),
        ("(5 / 2)d6", [1, 2], 3),
        ("(0)d6 + 0d6 + (0 - 2)d10t8 + 1d(1 - 1)", [], 0),
        ("1d4 if 1d6 > 3 else 1d100", [4, 2], 2),
        ("1d4 - 1d6", [1, 6], -5),
        ("0 and 1d6 or 1 or 1d6", [], 1),
        ("3 < 1d6 < 1d8", [2], False),
        ("3 < 1d6 < 1d8", [4, 8], True),
        ("-" * 499 + "1", [], -1),
        ("(" * 20 + "1" + ")" * 20, [], 1),
    ],
)
def test_a_formula_comes_to(formula, faces, value):
    assert run(f"x = {formula}", faces, TABLES).values["x"] == value


def test_steps_may_have_the_names_that_authors_reach_for():
    steps = "roll = 1d20\nTarget = 12\nd20 = ROLL\nDefence = target\nmax = max(d20, defense)"
    assert run(steps, [15]).values["max"] == 15


def test_random_formulas_mean_what_python_and_free_dice_mean():
    random = Random(1)
    pools = "|".join(sorted(SMALL_DICE, key=len, reverse=True))
    for seed in range(150):
        formula = random_formula(random, [])
        if len(formula) > 500:
            continue
        book = read_rulebook(around(f"x = {formula}", TABLE))
        result = run_steps(book.attack, {}, Evaluator(book.tables, RandomDice(Random(seed))))
        dice = RandomDice(Random(seed))
        names = {
            "dice": lambda text, dice=dice: notation.roll(text, dice).results[0].total,
            "rank": lambda x: -2 if x >= 3 else Fraction(1, 2) if x >= 1 else 4,
            "clamp": lambda x, low, high: max(low, min(x, high)),
        } | {"floor": math.floor, "ceil": math.ceil, "Fraction": Fraction}
        python = re.sub(r" / (-?\d)", r" / Fraction(\1)", re.sub(pools, r"dice('\g<0>')", formula))
        assert result.values["x"] == eval(python, names), formula
        assert Working(result.values, result.trace).of(book.attack.steps["x"].formula.tree)


@pytest.mark.parametrize(
    ("formula", "faces", "cause"),
    [
        ("1 / (1d2 - 1)", [1], "It divides by zero."),
        ("1d2 * 600000000", [2], "past the limit of 1,000,000,000"),
        ("(1d2 * 600)d6", [2], "at most 1,000 dice"),
        ("999d2 + 1d2!", [1] * 999 + [2], "at most 1,000 dice"),
        ("1d(1d2)!", [1], "would never stop"),
        ("1d(1d2 - 3)", [1], "fewer than no sides"),
        ("1d2" + " / 999999" * 4, [1], "too fine"),
        ('roll(size("big" if 1d2 > 1 else "huge"))', [1], "has no entry"),
    ],
)
def test_what_shows_only_in_play_names_its_step_and_line(formula, faces, cause):
    with pytest.raises(StepError, match=f"step x of attack, on line {FIRST_STEP + 1}.*{cause}"):
        run(f"# a comment\nx = {formula}", faces, TABLES)
