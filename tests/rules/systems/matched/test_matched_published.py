"""The matched author's own examples, gear and figures, through the real attack code."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from rules.analysis import staging
from rules.engine.dice import GivenDice
from rules.systems import get_system
from tests.rules.play import fast_odds, published, staged, strike

MATCHED = get_system("matched")
PENETRATION = published("matched-penetration.csv")
WEAPONS = {row["weapon"]: row["weapon_dice"] for row in PENETRATION}
ARMOR = {row["armor"]: row["armor_dice"] for row in PENETRATION} | {
    "blast vest": "5d8",
    "APC armor 50mm": "2d10*10",
    "tank armor 100mm": "3d10*10",
    "Chobham armor": "5d10*10+3",
}


def sorted_rolls(pool):
    """Each roll once whatever its order, lowest first, with the ways to roll it."""
    faces = range(1, pool.sides + 1)
    return list(Counter(tuple(sorted(r)) for r in product(faces, repeat=pool.count)).items())


@cache
def percent_through(weapon, armor):
    fight, act = staged("matched", f"weapon={weapon}", f"armor={armor}")
    attacks, defenses = map(sorted_rolls, (fight.get(1).sheet.weapons[0], fight.get(2).sheet.armor))

    def hits(attack, defense):
        return staging.strike(fight, act, GivenDice(attack + defense))[0].hit

    if hits(attacks[0][0], defenses[-1][0]):  # The worst roll beats the best, so all of them do.
        chance = 1
    else:
        ways = Counter()
        for (attack, some), (defense, more) in product(attacks, defenses):
            ways[hits(attack, defense)] += some * more
        chance = Fraction(ways[True], ways.total())
    assert chance == sum(also for (hit, _), also in fast_odds(fight, act).items() if hit)
    return 100 * chance


@pytest.mark.parametrize(
    ("weapon", "armor", "faces", "damage"),
    [
        ("dagger", "leather armor", [2, 1, 3], 0),
        ("sword", "leather armor", [3, 2, 3], 0),
        ("sword", "leather armor", [6, 4, 4], 6),
        ("bastard sword", "ballistic vest", [6, 4, 5, 4], 6),
        ("flame thrower", "plate mail", [5, 4, 3, 3, 1, 7, 6, 5], 4),
    ],
)
def test_the_worked_examples(weapon, armor, faces, damage):
    assert strike("matched", f"weapon={weapon}", f"armor={armor}", faces).damage == damage


def test_the_catalog_is_the_sources_18_weapons_and_9_armors():
    assert (len(WEAPONS), len(ARMOR)) == (18, 9)
    assert (MATCHED.catalog.weapons, MATCHED.catalog.armor) == (WEAPONS, ARMOR)


@pytest.mark.parametrize(
    ("key", "name", "dice"),
    [("weapon", *entry) for entry in WEAPONS.items()]
    + [("armor", *entry) for entry in ARMOR.items()],
)
def test_each_entry_is_typed_by_name_and_rolls_its_dice(key, name, dice):
    stats = f"{key}={name.upper()} hp=9"
    attack = strike("matched", stats, stats, [1] * (int(dice[0]) + (key == "armor")))
    assert getattr(attack, f"{key}_dice") == dice


@pytest.mark.parametrize(
    "row",
    [row for row in PENETRATION if row["armor_dice_that_fit"]],
    ids=lambda row: f"{row['weapon']}-{row['armor']}",
)
def test_the_chance_of_any_damage_is_within_a_point(row):
    exact = percent_through(row["weapon_dice"], row["armor_dice_that_fit"])
    assert abs(exact - int(row["published_percent"])) <= 1


def test_the_one_figure_that_no_vest_fits():
    [row] = [row for row in PENETRATION if not row["armor_dice_that_fit"]]
    assert (row["weapon"], row["armor"]) == ("20mm cannon", "ceramic vest")
    assert percent_through(row["weapon"], row["armor"]) == Fraction("98.1")
