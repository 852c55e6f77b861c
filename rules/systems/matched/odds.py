"""Works out the exact chances of an attack with matched dice, without listing every roll.

Dice are handed their values from the highest down, the armor's first so that it wins ties. The nth
weapon die has then beaten its partner exactly if fewer than n armor dice have a value yet. So all
that matters of the dice so far is how many each side has placed, and the damage.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import lru_cache
from math import comb

from rules.systems.matched.sheet import Armor, Options, Pool, Weapon


def damage_chances(weapon: Weapon, armor: Armor, mod: int, options: Options) -> dict[int, Fraction]:
    weapon_faces = Counter(weapon.worth(face + 1, mod) for face in range(weapon.sides))
    armor_faces = Counter(armor.worth(face + 1) for face in range(armor.sides))
    rolls = weapon.sides**weapon.count * armor.sides**armor.count
    # A tally is one integer with a slot for each damage, which holds the ways to deal it.
    # Shifting it adds damage to them all at once, many times quicker than a loop over a dict.
    slot_bytes = rolls.bit_length() // 8 + 1
    slot = slot_bytes * 8
    tallies = {(0, 0): 1}
    for value in sorted(weapon_faces | armor_faces, reverse=True):
        if value in armor_faces:
            before, tallies = tallies, defaultdict(int)
            refund = value if options.damage == "difference" else 0
            for (struck, blocked), tally in before.items():
                for placed, ways in _placings(armor_faces, value, armor.count - blocked):
                    beaten = min(placed, max(0, struck - blocked))
                    tallies[struck, blocked + placed] += (tally >> beaten * refund * slot) * ways
        if value in weapon_faces:
            before, tallies = tallies, defaultdict(int)
            for (struck, blocked), tally in before.items():
                for placed, ways in _placings(weapon_faces, value, weapon.count - struck):
                    through = min(placed, max(0, struck + placed - blocked))
                    tallies[struck + placed, blocked] += tally * ways << through * value * slot

    tally = tallies[weapon.count, armor.count]
    packed = tally.to_bytes(tally.bit_length() // 8 + 1, "little")
    return {
        damage: Fraction(ways, rolls)
        for damage, start in enumerate(range(0, len(packed), slot_bytes))
        if (ways := int.from_bytes(packed[start : start + slot_bytes], "little"))
    }


def _placings(faces: Counter[int], value: int, left: int) -> list[tuple[int, int]]:
    """List how many of the dice that are left may show a value, each with its number of ways."""
    counts = [left] if value == min(faces) else range(left + 1)
    return [(count, comb(left, count) * faces[value] ** count) for count in counts]


@lru_cache(maxsize=4096)  # A simulation meets the same few pairings thousands of times.
def mean_damage(weapon: Weapon, armor: Armor, mod: int, options: Options) -> float:
    """Work out the mean alone, pair by pair, which is quick for any pools."""
    mean = 0.0
    for rank in range(weapon.count):
        partners = _nth_highest(armor, rank) if rank < armor.count else [(None, 1.0)]
        for value, chance in _nth_highest(weapon, rank, mod):
            mean += chance * sum(also * options.dealt(value, other) for other, also in partners)
    return mean


def _nth_highest(pool: Pool, rank: int, mod: int = 0) -> list[tuple[int, float]]:
    """List each value of the die that has `rank` dice before it once sorted, with its chance."""

    def at_most(face: int) -> float:
        low = face / pool.sides
        return sum(
            comb(pool.count, above) * (1 - low) ** above * low ** (pool.count - above)
            for above in range(rank + 1)
        )

    faces = range(1, pool.sides + 1)
    return [(pool.worth(face, mod), at_most(face) - at_most(face - 1)) for face in faces]
