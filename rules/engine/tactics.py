"""How an automatic turn picks its attack, in any system."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple

from rules.engine.system import GearT, pick_target
from rules.model.state import Combatant, Fight

FUTILE = 1
"""The mean damage below which an attack is made only for want of a better one."""
_MOST_WEIGHED = 8


class Pick(NamedTuple, Generic[GearT]):
    foe: Combatant
    weapon: GearT
    worth: float


def pick_attack(
    fight: Fight,
    actor: Combatant,
    foes: Sequence[Combatant],
    weapons: Sequence[GearT],
    worth: Callable[[Combatant, GearT], float],
) -> Pick[GearT] | None:
    """The best weapon against the foe who looks worst hurt, of those that it could harm.

    `worth` is an attack's mean damage. Of a hidden foe it may read only `shown`.
    """
    futile: list[Pick[GearT]] = []
    while weapons and len(futile) < _MOST_WEIGHED and (foe := pick_target(fight, actor, foes)):
        best = max((Pick(foe, weapon, worth(foe, weapon)) for weapon in weapons), key=_worth)
        if best.worth >= FUTILE:
            return best
        futile.append(best)
        foes = [other for other in foes if other is not foe]
    return max(futile, key=_worth, default=None)


def _worth(pick: Pick[GearT]) -> float:
    return pick.worth
