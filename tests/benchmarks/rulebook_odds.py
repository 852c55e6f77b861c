"""Each shipped action's odds, beside icepool's: `python -m tests.benchmarks.rulebook_odds`.

Timed as in `odds`, at the highest level. The two answers must be equal. Exits with 1 on a miss.
"""

import sys
from functools import partial
from math import ceil

from icepool import Die, d

from rules.analysis import staging
from rules.analysis.enumeration import aimed
from rules.systems import get_system
from rules.text.stats import parse_stats
from tests.benchmarks.odds import MOST_SECONDS, cache_clearers, timed

MISS = -1
CASTER = "level=17 str=16 int=16 wis=16"
"""It adds 9 to hit, and its saves are against 17."""
D20_TARGET = "ac=18 dex=14"


def to_hit(die, dice, bonus=0):
    def damage(face):
        if face == 20:
            return 2 @ dice + bonus
        return dice + bonus if face > 1 and face + 9 >= 18 else MISS

    return die.map(damage)


def half_on_a_save(dice):
    return (d(20) + 2 >= 17).if_else(dice // 2, dice)


def rank(chance):
    def of(roll):
        if roll > chance:
            return 0
        return 3 if roll <= ceil(chance / 20) else 2 if roll <= ceil(chance / 5) else 1

    return d(100).map(of)


def percentile_attack():
    weapon, defense = 2 @ d(6) + 2, rank(50)

    def damage(attack):
        rolled = (2 if attack > 1 else 1) @ weapon + d(4) - (0 if attack == 3 else 4)
        return (defense < attack).if_else(rolled.clip(0, None), MISS)

    return rank(65).map(damage)


QUESTIONS = {
    "d20": {
        "attack": (
            "weapon=Greatsword",
            lambda: to_hit(d(20).highest(2, 1), 2 @ d(6), 3),
        ),
        "defend": ("", lambda: Die([0])),
        "shove": ("", lambda: (d(20) + 3 > d(20) + 2).if_else(0, MISS)),
        "fire_bolt": ("magic=arcane", lambda: to_hit(d(20).highest(2, 1), 4 @ d(10))),
        "sacred_flame": ("magic=divine", lambda: (d(20) + 2 < 17).if_else(4 @ d(8), MISS)),
        "magic_missile": ("magic=arcane", lambda: 3 @ d(4) + 3),
        "burning_hands": ("magic=arcane", lambda: half_on_a_save(3 @ d(6))),
        "fireball": ("magic=arcane", lambda: half_on_a_save(8 @ d(6))),
        "hold_person": ("magic=arcane", lambda: (d(20) < 17).if_else(0, MISS)),
        "cure_wounds": ("magic=divine", lambda: d(8) + 3),
    },
    "percentile": {
        "attack": ("melee=65 weapon=Greataxe damage_bonus=1d4", percentile_attack),
        "defend": ("", lambda: Die([0])),
        "first_aid": ("first_aid=60", lambda: rank(60).clip(0, 2) @ d(3)),
    },
}
SHEETS = {"d20": (CASTER, D20_TARGET, "edge=advantage"), "percentile": ("", "melee=50 armor=4", "")}


def ours(book, fight, act):
    action = book.actions[act.verb]
    use = aimed(fight, act)
    return {
        damage + healing if hit or not action.strikes else MISS: chance
        for (hit, damage, healing), chance in use.ability.chances(use).chances.items()
    }


def theirs(question):
    die = question()
    return {outcome: p for outcome, p in zip(die, die.probabilities(), strict=True) if p}


def main():
    clearers, met = cache_clearers(), True
    for id_, questions in QUESTIONS.items():
        system, (base, target, given) = get_system(id_), SHEETS[id_]
        for name in system.verbs:
            stats, question = questions[name]
            sheets = map(parse_stats, (f"{base} {stats}", target, f"{given} action={name}"))
            mine = partial(ours, system.book, *staging.stage(system, *sheets))
            assert mine() == theirs(question), name
            seconds, baseline = timed(mine, clearers), timed(partial(theirs, question), clearers)
            met &= seconds < MOST_SECONDS
            print(f"{id_:11}{name:14}{seconds * 1000:6.2f} ms, icepool {baseline * 1000:6.2f} ms")
    print(f"All equal, and under {MOST_SECONDS * 1000:.0f} ms:", "met" if met else "MISS")
    return not met


if __name__ == "__main__":
    sys.exit(main())
