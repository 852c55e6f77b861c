"""How an automatic turn picks its attack, in any system."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple

from rules.engine import supplies
from rules.engine.system import GearT, pick_target
from rules.model.state import Combatant, Fight
from rules.text.stats import AMMO

FUTILE = 1
"""The mean damage below which an attack is made only for want of a better one."""
_MOST_WEIGHED = 8


class Pick(NamedTuple, Generic[GearT]):
    foe: Combatant
    weapon: GearT
    worth: float


def usable_weapons(actor: Combatant, weapons: Sequence[GearT]) -> Sequence[GearT]:
    """Those that need no ammunition, or have some that an automatic turn may spend."""
    if not actor.sheet.supplies:
        return weapons
    return [
        weapon
        for weapon in weapons
        if not (ammo := supplies.ammo_for(actor, weapon))
        or (supplies.may_spend(actor) and supplies.left(actor, AMMO, ammo))
    ]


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
    weapons = usable_weapons(actor, weapons)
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
