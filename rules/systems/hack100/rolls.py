"""Judges Hack100's task roll."""

from typing import Literal, get_args

DIE = 100
EASY = 20
SURE_SUCCESS, SURE_FAILURE = range(1, 6), range(96, 101)

Tier = Literal["fumble", "failure", "success", "critical"]
_WORST_TO_BEST = get_args(Tier)


def tier_of(roll: int, chance: int) -> Tier:
    double = roll % 11 == 0 or roll == DIE
    if roll in SURE_SUCCESS or (roll <= chance and roll not in SURE_FAILURE):
        return "critical" if double else "success"
    return "fumble" if double else "failure"


def succeeded(tier: Tier) -> bool:
    return tier in ("success", "critical")


def merit(roll: int, tier: Tier) -> tuple[int, int]:
    """Return what opposed rolls are compared by: the tier first, and then the higher roll."""
    return _WORST_TO_BEST.index(tier), roll


def tens_die(roll: int) -> int:
    return roll // 10 % 10
