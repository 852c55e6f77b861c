"""The delta author's own figures, by playing every roll through the real attack code."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import floor

import pytest

from rules.analysis import staging
from rules.engine.dice import GivenDice
from tests.rules.play import published, staged, strike

BY_BONUS = published("delta-chance-by-bonus.csv")
BY_DIE = published("delta-chance-by-evasion-die.csv")
MEAN_DAMAGE = published("delta-mean-damage.csv")
SMALLEST_DIFFERENCE_FOR_BONUS = (0, 1, 2, 4, 7, 11, 16, 22)


@cache
def every_roll(attacker, die, reduction=0, given=""):
    fight, act = staged("delta", attacker, f"armor=d{die}/{reduction}", given)
    rolls = product(range(1, 13), range(1, die + 1))
    return [staging.strike(fight, act, GivenDice(faces))[0] for faces in rolls]


def mean(values):
    values = list(values)
    return Fraction(sum(values), len(values))


def half_up(value, places):
    return Fraction(floor(value * 10**places + Fraction(1, 2)), 10**places)


def percent_with(hits, attacks):
    """As the tables print it."""
    percent = 100 * mean(attack.hits >= hits for attack in attacks)
    return half_up(percent, 2 if percent < 10 else 1)


def assert_chances(row, attacks):
    for n in range(1, 10):
        assert percent_with(n, attacks) == Fraction(row[f"delta_{n}_plus"]), f"Δ{n}+"


def test_the_tables_hold_369_cells():
    assert sum(len(row) - 1 for row in BY_BONUS + BY_DIE + MEAN_DAMAGE) == 369


@pytest.mark.parametrize("row", BY_BONUS, ids=lambda row: row["bonus"])
def test_chances_by_bonus(row):
    # Ratings give at most 7, so `mod` makes up the rest of the outer rows.
    bonus = int(row["bonus"])
    rated = max(-7, min(bonus, 7))
    rating = SMALLEST_DIFFERENCE_FOR_BONUS[abs(rated)] * (1 if bonus > 0 else -1)
    assert_chances(row, every_roll(f"attack={rating} weapon=9x1", 12, given=f"mod={bonus - rated}"))


@pytest.mark.parametrize("row", BY_DIE, ids=lambda row: row["evasion_die"])
def test_chances_by_evasion_die(row):
    assert_chances(row, every_roll("weapon=9x1", int(row["evasion_die"])))


@pytest.mark.parametrize("row", MEAN_DAMAGE, ids=lambda row: row["damage"])
def test_mean_damage_against_standard_armor(row):
    for shots in range(1, 10):
        attacks = every_roll(f"weapon={shots}x{row['damage']}", 8, 2)
        assert half_up(mean(a.damage for a in attacks), 1) == Fraction(row[f"shots_{shots}"])


def test_dice_9_and_3_give_delta_6():
    assert strike("delta", "attack=5", "evasion=5", [9, 3]).delta == 6


@pytest.mark.parametrize(
    ("weapon", "reduction", "damages"),
    [
        ("1x9", 1, {8}),
        ("5x4", 1, {3, 6, 9, 12, 15}),
        ("1x9", 2, {7}),
        ("5x4", 2, {2, 4, 6, 8, 10}),
    ],
)
def test_sniper_and_assault_weapons(weapon, reduction, damages):
    assert {a.damage for a in every_roll(f"weapon={weapon}", 12, reduction) if a.hit} == damages


def test_the_worked_attack():
    attack = strike("delta", "attack=12 weapon=7x4", "evasion=9 armor=medium", [10, 7])
    assert (attack.bonus, attack.hits, attack.damage) == (2, 5, 10)


@pytest.mark.parametrize(
    ("shots", "die", "hits"),
    [
        (9, 12, "2.0"),
        (9, 10, "2.3"),
        (9, 8, "2.8"),
        (9, 6, "3.4"),
        (9, 4, "4.1"),
        (1, 12, "0.5"),
        (1, 4, "0.8"),
    ],
)
def test_mean_hits(shots, die, hits):
    assert half_up(mean(a.hits for a in every_roll(f"weapon={shots}x1", die)), 1) == Fraction(hits)


@pytest.mark.parametrize(("delta", "difference"), [(9, -4), (8, -7), (7, -11)])
def test_where_high_deltas_become_impossible(delta, difference):
    assert max(a.delta for a in every_roll(f"attack={difference + 1}", 12)) == delta
    assert max(a.delta for a in every_roll(f"attack={difference}", 12)) == delta - 1


def test_the_top_bonus_against_a_d4():
    attacks = every_roll("attack=22 weapon=9x1", 4)
    assert min(a.hits for a in attacks) == 4
    assert percent_with(9, attacks) == Fraction("70.8")


def test_the_top_bonus_against_a_d6_cannot_miss():
    # The source has only one hit as certain here, but the worst roll is 1 + 7 − 6.
    assert min(a.hits for a in every_roll("attack=22 weapon=9x1", 6)) == 2


@pytest.mark.parametrize(
    ("name", "average", "most"),
    [
        ("Hand Cannon", "11.7", 20),
        ("Heavy Pistol", "11.4", 21),
        ("Battle Rifle", "12.0", 24),
        ("Assault Rifle", "11.5", 25),
        ("Machine Pistol", "10.0", 24),
        ("Blaster Rifle", "10.7", 28),
    ],
)
def test_the_catalog_names_the_balanced_line(name, average, most):
    damages = [a.damage for a in every_roll(f"weapon={name}", 8, 2)]
    assert (half_up(mean(damages), 1), max(damages)) == (Fraction(average), most)


@pytest.mark.parametrize("name", ["Sniper Rifle", "Shotgun", "Combat Knife", "Vibroblade"])
def test_our_plain_weapons_stay_within_the_balanced_line(name):
    assert 10 <= mean(a.damage for a in every_roll(f"weapon={name}", 8, 2)) <= 12
