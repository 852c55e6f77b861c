"""Matched dice: an attack and its card."""

from dataclasses import dataclass
from itertools import zip_longest

from rules.effects import effect_modifier
from rules.events import Strike, secret, who
from rules.models import Board, Orders
from rules.scene import Scene
from rules.state import Combatant, Status
from rules.systems.matched.sheet import Options, Sheet, Weapon

Fighter = Combatant[Sheet, Status, Orders]


@dataclass(frozen=True)
class Pair:
    weapon: int
    armor: int | None
    dealt: int

    def __str__(self) -> str:
        if self.armor is None:
            return f"{self.weapon} unopposed → {self.dealt}"
        return f"{self.weapon} vs {self.armor} → {self.dealt or 'stopped'}"


@dataclass(kw_only=True)
class Attacked(Strike, kind="matched.attack"):
    weapon: str
    mod: int
    pairs: tuple[Pair, ...]
    armor_values: tuple[int, ...]
    weapon_dice: str | None = secret("attacker")
    armor_dice: str | None = secret("target")

    def lines(self) -> list[str]:
        headline = self.headline(self.weapon)
        if not self.hit:
            headline = f"{self.attacker} attacks {self.target}: nothing gets through"
        mod = f", {self.mod:+} on each" if self.mod else ""
        lines = [
            headline,
            f"🎲 Weapon {_values(tuple(p.weapon for p in self.pairs), self.weapon_dice)}{mod}",
            f"🛡️ Armor {_values(self.armor_values, self.armor_dice)}",
            *map(str, self.pairs),
        ]
        if len(through := [str(pair.dealt) for pair in self.pairs if pair.dealt]) > 1:
            lines.append(f"{' + '.join(through)} = {self.damage}")
        return lines


def _values(values: tuple[int, ...], dice: str | None) -> str:
    return ", ".join(map(str, values)) + (f" ({dice})" if dice else "") if values else "none"


def dealt(weapon_die: int, armor_die: int | None, options: Options) -> int:
    if armor_die is None:
        return weapon_die
    if weapon_die <= armor_die:
        return 0
    return weapon_die if options.damage == "whole" else weapon_die - armor_die


def attack(
    scene: Scene[Sheet, Status, Orders, Options, Board],
    attacker: Fighter,
    target: Fighter,
    weapon: Weapon,
    mod: int,
) -> None:
    armor = target.sheet.armor
    mod += effect_modifier(attacker, target)
    weapon_values = [weapon.worth(face, mod) for face in scene.roll(weapon.count, weapon.sides)]
    armor_values = [armor.worth(face) for face in scene.roll(armor.count, armor.sides)]
    weapon_values.sort(reverse=True)
    armor_values.sort(reverse=True)
    pairs = tuple(
        Pair(value, partner, dealt(value, partner, scene.fight.options))
        for value, partner in zip_longest(weapon_values, armor_values[: weapon.count])
    )
    damage = sum(pair.dealt for pair in pairs)
    scene.tell(
        Attacked(
            attacker=who(attacker),
            target=who(target),
            hit=damage > 0,
            damage=damage,
            weapon=weapon.name,
            mod=mod,
            pairs=pairs,
            armor_values=tuple(armor_values),
            weapon_dice=weapon.notation,
            armor_dice=armor.notation,
        )
    )
    scene.hurt(target, damage)
