"""Matched dice: the attack that a combatant picks by itself."""

from functools import lru_cache
from math import ceil

from rules.engine.effects import effect_modifier
from rules.engine.tactics import pick_attack
from rules.model.actions import ATTACK, Act
from rules.model.state import Fight
from rules.systems.matched.attack import ARMOR_SHOWN, Fighter
from rules.systems.matched.odds import mean_damage
from rules.systems.matched.sheet import MAX_SIDES, Armor, Weapon

TYPICAL_ARMOR = Armor.model_validate("leather armor")


def plan(fight: Fight, actor: Fighter) -> Act | None:
    def worth(foe: Fighter, weapon: Weapon) -> float:
        return mean_damage(weapon, _armor_of(foe), effect_modifier(actor, foe), fight.options)

    weapons = actor.sheet.weapons
    pick = pick_attack(fight, actor, fight.foes_of(actor), weapons, worth)
    if pick is None:
        return None
    return Act(actor.id, ATTACK, (pick.foe.id,), pick.weapon.label if len(weapons) > 1 else "")


def _armor_of(foe: Fighter) -> Armor:
    if not foe.hidden:
        return foe.sheet.armor
    if ARMOR_SHOWN[0] not in foe.shown:
        return TYPICAL_ARMOR
    return _guess_armor(*(foe.shown[name] for name in ARMOR_SHOWN))


@lru_cache(maxsize=1024)
def _guess_armor(count: int, lowest: int, highest: int) -> Armor:
    """Dice that run evenly over the values seen, and a little past them."""
    low, high = max(1, lowest - 1), highest + 1
    multiplier = ceil((high - low + 1) / MAX_SIDES)
    sides = max(2, ceil((high - low + 1) / multiplier))
    return Armor.model_construct(
        count=count, sides=sides, multiplier=multiplier, bonus=low - multiplier
    )
