"""What a rulebook's acts tell. Each holds its working once for each kind of viewer."""

from dataclasses import dataclass

from rules.model.events import Event, Strike, Who, secret
from rules.model.state import Shown
from rules.rulebook.formula.working import shown

_MAX_SHOWN = 40
Lines = dict[str, str]
"""By step, or by the number of an author's own line."""
# ruff: noqa: RUF009 - `secret` declares a field


def shown_as(action: str, weapon: str, attacker: int) -> tuple[str, str]:
    """The names under which the hits of one kind of attack on a foe, and their damage, are kept."""
    kind = f"{action}/{weapon}" if action or weapon else f"#{attacker}"
    return f"hits {kind}", f"damage {kind}"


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
        return [*[f"With {self.given}"] * bool(self.given), *lines.values()]


@dataclass(kw_only=True)
class Struck(_Worked, Strike, kind="rulebook.strike"):
    """`action` is empty for the one called attack."""

    harmless: bool = False
    """Whether the action never deals damage."""

    def shows(self, known: Shown) -> Shown:
        hits, dealt = shown_as(self.action, self.weapon, self.attacker.id)
        if not self.hit or self.harmless or (len(known) > _MAX_SHOWN and hits not in known):
            return {}
        return {hits: known.get(hits, 0) + 1, dealt: known.get(dealt, 0) + self.damage}

    def lines(self) -> list[str]:
        using = f"{self.action} ({self.weapon})" if self.action and self.weapon else ""
        headline = self.headline(using or self.action or self.weapon)
        return [headline.removesuffix(": no damage" * self.harmless), *self._working()]


@dataclass(kw_only=True)
class Used(_Worked, kind="rulebook.use"):
    """An action that neither hits nor misses."""

    def lines(self) -> list[str]:
        on = "" if self.target.id == self.attacker.id else f" on {self.target}"
        healed = f": {self.healing} healing" if self.healing else ""
        return [f"{self.attacker} uses {self.action}{on}{healed}", *self._working()]


@dataclass(kw_only=True)
class Checked(Event, kind="rulebook.check"):
    roller: Who
    skill: str
    vs: int | None
    success: bool | None
    untrained: bool | None = secret("roller")
    working: Lines | None = secret("roller")
    public_working: Lines

    def lines(self) -> list[str]:
        skill = self.skill + ", untrained" * bool(self.untrained)
        against = "" if self.vs is None else f" against {shown(self.vs)}"
        result = {None: "", True: ": success", False: ": failure"}[self.success]
        working = self.public_working if self.working is None else self.working
        return [f"{self.roller} checks {skill}{against}{result}", *working.values()]


@dataclass(kw_only=True)
class InitiativeWorked(Event, kind="rulebook.initiative"):
    roller: Who
    total: int
    working: str | None = secret("roller")

    def lines(self) -> list[str]:
        return [f"🎲 {self.roller}: initiative {self.working or shown(self.total)}"]
