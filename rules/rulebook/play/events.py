"""What a rulebook's acts tell. Each holds its working once for each kind of viewer."""

from dataclasses import dataclass

from rules.model.events import Event, Strike, Who, secret
from rules.rulebook.formula.working import shown

Lines = dict[str, str]
"""By step, or by the number of an author's own line."""
# ruff: noqa: RUF009 - `secret` declares a field


@dataclass(kw_only=True)
class _Worked(Event):
    """One use of an action on one target. A viewer is left with the working that is theirs."""

    attacker: Who
    target: Who
    action: str
    weapon: str
    healing: int
    given: str
    """The circumstances, and what effects add."""
    steps: dict[str, bool | int | str] | None = secret("attacker", "target")
    working: Lines | None = secret("attacker", "target")
    attacker_working: Lines | None = secret("attacker")
    """For those who know only the attacker."""
    target_working: Lines | None = secret("target")
    public_working: Lines

    def _working(self) -> list[str]:
        known = (self.working, self.attacker_working, self.target_working, self.public_working)
        lines = next(lines for lines in known if lines is not None)
        return [*filter(None, [self.given]), *lines.values()]


@dataclass(kw_only=True)
class Struck(_Worked, Strike, kind="rulebook.strike"):
    """`action` is empty for the plain attack."""

    def lines(self) -> list[str]:
        using = f"{self.action} ({self.weapon})" if self.action and self.weapon else ""
        healed = [f"{self.target} is healed by {self.healing}"] if self.healing else []
        return [self.headline(using or self.action or self.weapon), *healed, *self._working()]


@dataclass(kw_only=True)
class Used(_Worked, kind="rulebook.use"):
    """An action that neither hits nor misses."""

    def lines(self) -> list[str]:
        on = "" if self.target.id == self.attacker.id else f" on {self.target}"
        healed = f": {self.healing} healing" if self.healing else ""
        return [f"{self.attacker} uses {self.action}{on}{healed}", *self._working()]


@dataclass(kw_only=True)
class InitiativeWorked(Event, kind="rulebook.initiative"):
    roller: Who
    total: int
    working: str | None = secret("roller")

    def lines(self) -> list[str]:
        return [f"🎲 {self.roller}: initiative {self.working or shown(self.total)}"]
