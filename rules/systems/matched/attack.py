"""Matched dice: an attack and its card."""

from dataclasses import dataclass
from itertools import zip_longest

from rules.engine.effects import effect_modifier
from rules.engine.map.aiming import has_cover
from rules.engine.scene import Scene
from rules.model.events import Strike, secret, who
from rules.model.sheets import Board, Orders
from rules.model.state import Combatant, Shown, Status
from rules.systems.matched.sheet import Options, Sheet, Weapon
from rules.text.sums import worded

Fighter = Combatant[Sheet, Status, Orders]
COVER = -1
ARMOR_SHOWN = ("armor dice", "lowest armor die", "highest armor die")


@dataclass(frozen=True)
class Pair:
    weapon: int
    armor: int | None
    dealt: int

    def __str__(self) -> str:
        if self.armor is None:
            return f"{self.weapon} is unopposed → {self.dealt}"
        if not self.dealt:
            verb = "ties" if self.weapon == self.armor else "loses to"
            return f"{self.weapon} {verb} {self.armor} → stopped"
        margin = "" if self.dealt == self.weapon else f" by {self.dealt}"
        return f"{self.weapon} beats {self.armor}{margin} → {self.dealt}"


@dataclass(kw_only=True)
class Attacked(Strike, kind="matched.attack"):
    weapon: str
    mod: int
    effects: int
    cover: int = 0
    pairs: tuple[Pair, ...]
    """One for each weapon die, highest first. Its value includes `mod`, `effects` and `cover`."""
    armor_values: tuple[int, ...]
    weapon_dice: str | None = secret("attacker")
    armor_dice: str | None = secret("target")

    def lines(self) -> list[str]:
        headline = self.headline(self.weapon)
        if not self.hit:
            using = f" with {self.weapon}" if self.weapon else ""
            headline = f"{self.attacker} attacks {self.target}{using}: nothing gets through"
        added = {"mod": self.mod, "effects": self.effects, "cover": self.cover}
        terms = " ".join(worded(added.items()))
        lines = [
            headline,
            f"🎲 Weapon {_values(tuple(p.weapon for p in self.pairs), self.weapon_dice)}",
            *([f"Each includes {terms}"] if terms else []),
            f"🛡️ Armor {_values(self.armor_values, self.armor_dice)}",
            *map(str, self.pairs),
        ]
        if len(through := [str(pair.dealt) for pair in self.pairs if pair.dealt]) > 1:
            lines.append(f"{' + '.join(through)} = {self.damage}")
        return lines

    def shows(self, known: Shown) -> Shown:
        seen = [*self.armor_values, *(known[name] for name in ARMOR_SHOWN[1:] if name in known)]
        figures = len(self.armor_values), min(seen, default=0), max(seen, default=0)
        return dict(zip(ARMOR_SHOWN, figures, strict=True))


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
    effects = effect_modifier(attacker, target)
    cover = COVER * has_cover(scene.fight, attacker, target)
    weapon_faces = scene.roll(weapon.count, weapon.sides)
    weapon_values = [weapon.worth(face, mod + effects + cover) for face in weapon_faces]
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
            effects=effects,
            cover=cover,
            pairs=pairs,
            armor_values=tuple(armor_values),
            weapon_dice=weapon.dice,
            armor_dice=armor.notation,
        )
    )
    scene.hurt(target, damage)
