"""How an automatic turn picks its attack, in any system."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import Generic, NamedTuple, TypeVar

from rules.engine import supplies
from rules.engine.map.aiming import allies_caught, caught
from rules.engine.map.walking import Walker
from rules.engine.targets import GearT, pick_target
from rules.grid.sight import Reach
from rules.model.state import Combatant, Fight
from rules.text.stats import AMMO

FUTILE = 1
"""The mean damage below which an attack is made only for want of a better one."""
_MOST_WEIGHED = 8
_HOLDING_FIRE = -2
"""Below the worth of any attack that harms no ally."""

WayT = TypeVar("WayT")
"""A way to attack, such as a weapon."""


class Pick(NamedTuple, Generic[WayT]):
    foe: Combatant
    weapon: WayT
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
    if fight.map:
        ways = [(weapon, weapon.reach) for weapon in weapons]
        return pick_on_map(Walker(fight, fight.map, actor), ways, worth)
    return _pick(fight, actor, foes, weapons, worth)


def pick_on_map(
    walker: Walker, ways: Sequence[tuple[WayT, Reach]], worth: Callable[[Combatant, WayT], float]
) -> Pick[WayT] | None:
    """The best attack that this turn's move allows or, if that is futile, one to walk toward."""
    fight, actor, foes = walker.fight, walker.one, walker.nearest_foes
    can_reach = cache(lambda at, reach, ever: walker.can_reach(fight.get(at), reach, ever=ever))

    def best(among: Sequence[Combatant], *, ever: bool) -> Pick[WayT] | None:
        def weighed(foe: Combatant, way: tuple[WayT, Reach]) -> float:
            if not can_reach(foe.id, way[1], ever):
                return -inf
            if way[1].area and allies_caught(fight, actor, foe, way[1]):
                return _HOLDING_FIRE
            return worth(foe, way[0]) * len(caught(fight, actor, foe, way[1]))

        open_ = [foe for foe in among if any(can_reach(foe.id, reach, ever) for _, reach in ways)]
        pick = _pick(fight, actor, open_, ways, weighed)
        return Pick(pick.foe, pick.weapon[0], pick.worth) if pick else None

    chosen = best(foes, ever=False)
    for foe in foes if walker.steps_left.free else ():
        if chosen and chosen.worth >= FUTILE:
            break
        wanted = best([foe], ever=True)
        if wanted and (not chosen or wanted.worth > max(0, 2 * chosen.worth) or chosen.worth < 0):
            chosen = wanted
    return chosen


def _pick(
    fight: Fight,
    actor: Combatant,
    foes: Sequence[Combatant],
    weapons: Sequence[WayT],
    worth: Callable[[Combatant, WayT], float],
) -> Pick[WayT] | None:
    futile: list[Pick[WayT]] = []
    while weapons and len(futile) < _MOST_WEIGHED and (foe := pick_target(fight, actor, foes)):
        best = max((Pick(foe, weapon, worth(foe, weapon)) for weapon in weapons), key=_worth)
        if best.worth >= FUTILE:
            return best
        futile.append(best)
        foes = [other for other in foes if other is not foe]
    return max(futile, key=_worth, default=None)


def _worth(pick: Pick[WayT]) -> float:
    return pick.worth
