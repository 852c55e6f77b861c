import hmac
from collections import Counter
from random import Random

import pytest

from rules.engine.dice import DerivedDice, GivenDice, RandomDice
from rules.text.errors import RuleError

SECRET = bytes(range(32))


def faces(dice, count=20, sides=20):
    return [dice.roll(sides) for _ in range(count)]


def assert_even(counts, cells):
    """Pearson's chi-squared, within four standard deviations of its mean."""
    assert set(counts) == set(cells)
    expected, freedom = counts.total() / len(cells), len(cells) - 1
    chi_squared = sum((count - expected) ** 2 / expected for count in counts.values())
    assert chi_squared < freedom + 4 * (2 * freedom) ** 0.5


def test_derived_dice_can_be_recomputed_with_nothing_but_hmac():
    dice = DerivedDice(SECRET, 14, "1234")
    for index, sides in enumerate((12, 8, 100)):
        digest = hmac.new(SECRET, f"14:1234:{index}:0".encode(), "sha256").hexdigest()
        face = int(digest[:16], 16) % sides + 1
        assert dice.roll(sides) == face
        assert dice.rolled[index] == (sides, face)


def test_derived_dice_depend_on_the_secret_the_entry_and_the_cause():
    rolled = faces(DerivedDice(SECRET, 1, "23"))
    assert faces(DerivedDice(SECRET, 1, "23")) == rolled
    for other in ((b"other", 1, "23"), (SECRET, 2, "23"), (SECRET, 1, "24"), (SECRET, 12, "3")):
        assert faces(DerivedDice(*other)) != rolled


@pytest.mark.parametrize("sides", [4, 6, 12, 20, 100])
def test_derived_dice_are_even(sides):
    assert_even(Counter(faces(DerivedDice(SECRET, 1, "a"), 6000, sides)), range(1, sides + 1))


def test_an_entrys_dice_are_independent_of_each_other():
    pairs = Counter(tuple(faces(DerivedDice(SECRET, entry, "a"), 2, 6)) for entry in range(4000))
    assert_even(pairs, [(first, second) for first in range(1, 7) for second in range(1, 7)])


def test_derived_dice_have_no_modulo_bias():
    # With this many sides a bare remainder would land in the lowest third half of the time.
    third = 2**62
    rolled = faces(DerivedDice(SECRET, 1, "a"), 3000, 3 * third)
    assert_even(Counter((face - 1) // third for face in rolled), range(3))


def test_random_dice_follow_their_generator_and_show_every_face():
    assert faces(RandomDice(Random(1))) == faces(RandomDice(Random(1)))
    assert_even(Counter(faces(RandomDice(Random(1)), 3000, 6)), range(1, 7))


def test_given_dice_come_in_order_until_they_run_out():
    dice = GivenDice([9, 3])
    assert (dice.roll(12), dice.left) == (9, [3])
    assert dice.roll(8) == 3
    with pytest.raises(RuleError, match="die 3, a d6, is missing"):
        dice.roll(6)


@pytest.mark.parametrize("face", [0, 9])
def test_a_given_face_must_be_on_the_die(face):
    with pytest.raises(RuleError, match=f"Die 1 is a d8, which cannot show {face}"):
        GivenDice([face]).roll(8)
