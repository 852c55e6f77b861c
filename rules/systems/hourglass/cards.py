"""Defines the event of an Hourglass attack, and builds its card."""

from dataclasses import dataclass

from rules.model.events import Strike, Who, secret
from rules.model.state import Shown
from rules.text.sums import Term, Terms, made_up_of, signed, total_of, worded, wrapped
from rules.wording import phrase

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
    """These terms of the attack are never secret: mod, effects and cover."""
    attack_tactician: Who
    """This is a hidden ally whose tactics the working might give away, or else the attacker."""
    attack_die: int | None = secret("attacker", "attack_tactician")
    attack_terms: tuple[Term, ...] | None = secret("attacker", "attack_tactician")
    defense: str
    defense_total: int | None
    """This is None if it would give away hidden tactics. The secret terms still add up to it."""
    threats: int | None
    """This is None for a lone threat that nobody stated."""
    defense_tactician: Who
    defense_die: int | None = secret("target", "defense_tactician")
    """An unaware target does not roll, so a fixed number stands in for its die."""
    defense_terms: tuple[Term, ...] | None = secret("target", "defense_tactician")
    weapon_damage: int
    scaled_damage: int
    element: str | None
    """Only a spell that hit has an element, and it goes past armor and shield."""
    resistance: int
    resistance_parts: tuple[Term, ...] | None = secret("target")
    """This is empty unless the resistance has several parts."""

    def lines(self) -> list[str]:
        return [self.headline(self.weapon), *self._attack(), *self._defense(), *self._outcome()]

    def shows(self, known: Shown) -> Shown:
        figures = {resistance_shown(self.element): self.resistance} if self.hit else {}
        if self.defense != UNAWARE and self.defense_total is not None:
            figures[DEFENSE_SHOWN] = self.defense_total
        return figures

    def _attack(self) -> list[str]:
        if self.attack_terms is None:
            terms = worded(self.modifiers)
            head = phrase("hourglass.attack_total", total=self.attack_total, including=terms)
            return wrapped(head, *terms)
        return wrapped(
            phrase("hourglass.attack_total", total=self.attack_total, including=False),
            phrase("hourglass.die", die=self.attack_die, sides=ATTACK_DIE),
            *worded(self.attack_terms + self.modifiers),
        )

    def _defense_total(self) -> int | None:
        if self.defense_die is not None and self.defense_terms is not None:
            return self.defense_die + total_of(self.defense_terms)
        return None if self.defense == UNAWARE else self.defense_total

    def _defense(self) -> list[str]:
        total = self._defense_total()
        key = "hourglass.secret_defense" if total is None else "hourglass.defense"
        pieces = [phrase(key, defense=phrase(f"hourglass.defense_{self.defense}"), total=total)]
        if self.defense_die is not None and self.defense_terms is not None:
            key = "hourglass.no_die" if self.defense == UNAWARE else "hourglass.die"
            pieces.append(phrase(key, die=self.defense_die, sides=DEFENSE_DIE))
            pieces += worded(self.defense_terms)
        if self.threats:
            pieces.append(phrase("hourglass.threats", count=self.threats))
        return wrapped(*pieces)

    def _hit_factor(self) -> list[str]:
        if (total := self._defense_total()) is None:
            key = "hourglass.secret_hit" if self.hit else "hourglass.secret_miss"
            return [phrase(key, **vars(self))]
        attack, factor = self.attack_total, self.attack_total - total
        margin = phrase(
            "hourglass.hit_factor",
            attack=attack,
            defense=signed(-total),
            factor=factor,
            hit=self.hit,
        )
        if not self.hit:
            return [margin]
        return [margin, phrase("hourglass.scaled", factor=factor, **vars(self))]

    def _outcome(self) -> list[str]:
        lines = self._hit_factor()
        if self.element:
            lines.append(phrase("hourglass.magic", element=self.element))
        if self.resistance:
            left = self.scaled_damage - self.resistance
            lines += made_up_of(phrase("hourglass.resistance"), self.resistance_parts)
            lines.append(phrase("hourglass.resisted", left=left, negative=left < 0, **vars(self)))
        return lines
