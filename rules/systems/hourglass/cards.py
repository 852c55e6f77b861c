"""Hourglass: the record of an attack, and how it reads."""

from dataclasses import dataclass

from rules.model.events import Strike, Who, secret
from rules.model.state import Shown
from rules.text.sums import (
    Term,
    Terms,
    counted,
    made_up_of,
    numeral,
    signed,
    total_of,
    worded,
    wrapped,
)

ATTACK_DIE, DEFENSE_DIE = 100, 80
UNAWARE = "unaware"
DEFENSE_SHOWN = "defense"


def resistance_shown(element: str | None) -> str:
    return f"resists {element or 'blows'}"


@dataclass(kw_only=True)
class Attacked(Strike, kind="hourglass.attack"):
    weapon: str
    attack_total: int
    modifiers: Terms
    """The part of the attack that is never secret: mod, effects and cover."""
    attack_tactician: Who
    """A hidden ally whose tactics the working might give away, or else the attacker."""
    attack_die: int | None = secret("attacker", "attack_tactician")
    attack_terms: tuple[Term, ...] | None = secret("attacker", "attack_tactician")
    defense: str
    defense_total: int | None
    """None if it would give away hidden tactics. The working then has it."""
    threats: int | None
    """None for a lone threat that nobody stated."""
    defense_tactician: Who
    defense_die: int | None = secret("target", "defense_tactician")
    """For an unaware target, the fixed number that stands in for it."""
    defense_terms: tuple[Term, ...] | None = secret("target", "defense_tactician")
    weapon_damage: int
    scaled_damage: int
    element: str | None
    """That of a spell which hit, and so went past armor and shield."""
    resistance: int
    resistance_parts: tuple[Term, ...] | None = secret("target")
    """Empty unless there are several."""

    def lines(self) -> list[str]:
        return [self.headline(self.weapon), *self._attack(), *self._defense(), *self._outcome()]

    def shows(self, known: Shown) -> Shown:
        figures = {resistance_shown(self.element): self.resistance} if self.hit else {}
        if self.defense != UNAWARE and self.defense_total is not None:
            figures[DEFENSE_SHOWN] = self.defense_total
        return figures

    def _attack(self) -> list[str]:
        head = f"🎲 Attack {numeral(self.attack_total)}"
        if self.attack_terms is None:
            shown = worded(self.modifiers)
            return wrapped(f"{head}, including", *shown) if shown else [head]
        die = f"= {self.attack_die} (d{ATTACK_DIE})"
        return wrapped(head, die, *worded(self.attack_terms + self.modifiers))

    def _defense_total(self) -> int | None:
        if self.defense_die is not None and self.defense_terms is not None:
            return self.defense_die + total_of(self.defense_terms)
        return None if self.defense == UNAWARE else self.defense_total

    def _defense(self) -> list[str]:
        total = self._defense_total()
        shown = ": no roll" if total is None else f" {numeral(total)}"
        pieces = [f"🛡️ {self.defense.capitalize()}{shown}"]
        if self.defense_die is not None and self.defense_terms is not None:
            source = "no roll" if self.defense == UNAWARE else f"d{DEFENSE_DIE}"
            pieces += [f"= {numeral(self.defense_die)} ({source})", *worded(self.defense_terms)]
        if self.threats:
            pieces.append(f"({counted(self.threats, 'threat')})")
        return wrapped(*pieces)

    def _hit_factor(self) -> list[str]:
        scaling = f"{self.weapon_damage} damage → {self.scaled_damage}"
        if (total := self._defense_total()) is None:
            return [f"The hit factor scales {scaling}" if self.hit else "Hit factor not above 0"]
        factor = self.attack_total - total
        margin = f"Hit factor {numeral(self.attack_total)} {signed(-total)} = {numeral(factor)}"
        return [margin, f"{factor}% of {scaling}"] if self.hit else [f"{margin}: not above 0"]

    def _outcome(self) -> list[str]:
        lines = self._hit_factor()
        if self.element:
            lines.append(f"{self.element.capitalize()} magic bypasses armor and shield")
        if self.resistance:
            lines += made_up_of("Resistance", self.resistance_parts)
            left = self.scaled_damage - self.resistance
            floor = " → 0" if left < 0 else ""
            lines.append(
                f"{self.scaled_damage} − {self.resistance} resistance = {numeral(left)}{floor}"
            )
        return lines
