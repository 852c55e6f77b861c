"""Matched dice: the record of an attack, and how it reads."""

from dataclasses import dataclass

from rules.model.events import Strike, secret
from rules.model.state import Shown
from rules.text.sums import worded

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
        added = {
            "mod": self.mod,
            "effects": self.effects + (self.secret_effects or 0),
            "cover": self.cover,
        }
        terms = " ".join(worded(added.items()))
        lines = [
            headline,
            f"🎲 Weapon {_values(tuple(p.weapon for p in self.pairs), self.weapon_dice)}",
            *([f"Each includes {terms}"] if terms else []),
            *self.secrecy_note(),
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
