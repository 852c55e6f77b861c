"""Defines the event of an attack with matched dice, and builds its card."""

from dataclasses import dataclass

from rules.model.events import Strike, secret
from rules.model.state import Shown
from rules.text.sums import worded
from rules.wording import phrase

ARMOR_SHOWN = ("armor dice", "lowest armor die", "highest armor die")


@dataclass(frozen=True)
class Pair:
    """Holds a weapon die, the armor die that it met, and the damage that got through."""

    weapon: int
    armor: int | None
    dealt: int

    def __str__(self) -> str:
        if self.armor is None:
            key = "matched.unopposed"
        elif self.dealt:
            key = "matched.beats" if self.dealt == self.weapon else "matched.beats_by"
        else:
            key = "matched.ties" if self.weapon == self.armor else "matched.loses"
        return phrase(key, **vars(self))


@dataclass(kw_only=True)
class Attacked(Strike, kind="matched.attack"):
    weapon: str
    mod: int
    effects: int
    cover: int = 0
    pairs: tuple[Pair, ...]
    """Each weapon die has one, highest first. Values include `mod`, `effects` and `cover`."""
    armor_values: tuple[int, ...]
    weapon_dice: str | None = secret("attacker")
    armor_dice: str | None = secret("target")

    def lines(self) -> list[str]:
        added = {
            phrase("term.mod"): self.mod,
            phrase("term.effects"): self.effects + (self.secret_effects or 0),
            phrase("term.cover"): self.cover,
        }
        terms = " ".join(worded(added.items()))
        weapon_values = tuple(pair.weapon for pair in self.pairs)
        lines = [
            self.headline(self.weapon) if self.hit else phrase("matched.stopped", **vars(self)),
            phrase("matched.weapon_dice", values=_values(weapon_values, self.weapon_dice)),
            *([phrase("matched.each_includes", terms=terms)] if terms else []),
            *self.secrecy_note(),
            phrase("matched.armor_dice", values=_values(self.armor_values, self.armor_dice)),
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
    if not values:
        return phrase("matched.no_dice")
    return ", ".join(map(str, values)) + (f" ({dice})" if dice else "")
