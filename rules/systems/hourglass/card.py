"""Hourglass: the record of an attack, and how it reads."""

from dataclasses import dataclass

from rules.model.events import Strike, Term, Who, made_up_of, secret, signed, wrapped

ATTACK_DIE, DEFENSE_DIE = 100, 80
UNAWARE = "unaware"

Terms = tuple[Term, ...]


@dataclass(kw_only=True)
class Attacked(Strike, kind="hourglass.attack"):
    weapon: str
    attack_total: int
    modifiers: Terms
    """The part of the attack that is never secret: mod, effects and cover."""
    attack_tactician: Who
    """Who lent the attacker its tactics. The working would give a hidden one's away."""
    attack_die: int | None = secret("attacker", "attack_tactician")
    attack_terms: tuple[Term, ...] | None = secret("attacker", "attack_tactician")
    defense: str
    defense_total: int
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

    def _attack(self) -> list[str]:
        head = f"🎲 Attack {_number(self.attack_total)}"
        if self.attack_terms is None:
            shown = _added(self.modifiers)
            return wrapped(f"{head}, including", *shown) if shown else [head]
        die = f"= {self.attack_die} (d{ATTACK_DIE})"
        return wrapped(head, die, *_added(self.attack_terms + self.modifiers))

    def _defense(self) -> list[str]:
        pieces = [f"🛡️ {self.defense.capitalize()} {_number(self.defense_total)}"]
        if self.defense_die is not None and self.defense_terms is not None:
            source = "no roll" if self.defense == UNAWARE else f"d{DEFENSE_DIE}"
            pieces += [f"= {_number(self.defense_die)} ({source})", *_added(self.defense_terms)]
        if self.threats:
            pieces.append(f"({self.threats} threat{'s' if self.threats > 1 else ''})")
        return wrapped(*pieces)

    def _outcome(self) -> list[str]:
        factor = self.attack_total - self.defense_total
        margin = f"{_number(self.attack_total)} {signed(-self.defense_total)} = {_number(factor)}"
        if not self.hit:
            return [f"Hit factor {margin}: not above 0"]
        lines = [
            f"Hit factor {margin}",
            f"{factor}% of {self.weapon_damage} damage → {self.scaled_damage}",
        ]
        if self.element:
            lines.append(f"{self.element.capitalize()} magic bypasses armor and shield")
        if self.resistance:
            lines += made_up_of("Resistance", self.resistance_parts)
            left = self.scaled_damage - self.resistance
            floor = " → 0" if left < 0 else ""
            lines.append(
                f"{self.scaled_damage} − {self.resistance} resistance = {_number(left)}{floor}"
            )
        return lines


def _number(value: int) -> str:
    return str(value).replace("-", "−")


def _added(terms: Terms) -> list[str]:
    return [f"{signed(value)} {name}" for name, value in terms if value]
