"""Resolves an attack with matched dice."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from math import ceil

from rules.engine.dice import Dice, roll_many
from rules.engine.resolve.abilities import Chances, Effort, Use, WeaponAttack
from rules.engine.scene import Step
from rules.model.sheets import Orders
from rules.model.state import Combatant, Fight, Status
from rules.systems.matched.cards import ARMOR_SHOWN, Attacked, Pair
from rules.systems.matched.odds import damage_chances, mean_damage
from rules.systems.matched.sheet import MAX_SIDES, Armor, Options, Sheet, Weapon

Fighter = Combatant[Sheet, Status, Orders]
MatchedUse = Use[Fight[Sheet, Status, Orders, Options], Fighter, Weapon]
TYPICAL_ARMOR = Armor.model_validate("leather armor")


class Attack(WeaponAttack[MatchedUse]):
    cover = -1

    def procedure(self, use: MatchedUse, dice: Dice) -> Iterator[Step]:
        weapon, armor, mod = use.weapon, use.target.sheet.armor, use.modifier
        blows = [weapon.worth(face, mod) for face in roll_many(dice, weapon.count, weapon.sides)]
        guards = [armor.worth(face) for face in roll_many(dice, armor.count, armor.sides)]
        blows.sort(reverse=True)
        guards.sort(reverse=True)
        pairs = tuple(
            Pair(blow, guard, use.fight.options.dealt(blow, guard))
            for blow, guard in zip_longest(blows, guards[: weapon.count])
        )
        damage = sum(pair.dealt for pair in pairs)
        yield Attacked(
            **use.parties,
            hit=damage > 0,
            damage=damage,
            weapon=weapon.name,
            mod=use.given.mod,
            effects=use.effects,
            cover=use.cover,
            pairs=pairs,
            armor_values=tuple(guards),
            weapon_dice=weapon.dice,
            armor_dice=armor.notation,
        )
        yield use.damage(damage)

    def odds(self, use: MatchedUse) -> Chances:
        chances = damage_chances(
            use.weapon, use.target.sheet.armor, use.modifier, use.fight.options
        )
        return {(damage > 0, damage): chance for damage, chance in chances.items()}

    def worth(self, use: MatchedUse, effort: Effort) -> float:
        return mean_damage(use.weapon, _armor_of(use.target), use.effects, use.fight.options)


def _armor_of(foe: Fighter) -> Armor:
    if not foe.hidden:
        return foe.sheet.armor
    if ARMOR_SHOWN[0] not in foe.shown:
        return TYPICAL_ARMOR
    return _guess_armor(*(foe.shown[name] for name in ARMOR_SHOWN))


@lru_cache(maxsize=1024)
def _guess_armor(count: int, lowest: int, highest: int) -> Armor:
    """Guess at dice that run evenly over the values seen, and a little past them."""
    low, high = max(1, lowest - 1), highest + 1
    multiplier = ceil((high - low + 1) / MAX_SIDES)
    sides = max(2, ceil((high - low + 1) / multiplier))
    return Armor.model_construct(
        count=count, sides=sides, multiplier=multiplier, bonus=low - multiplier
    )
