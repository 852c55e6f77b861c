"""Defines the events that only releases 1.0 and 2.0 wrote.

Their entries keep their stored words.
"""

from dataclasses import dataclass

from rules.model.events import Event, Strike, Who, secret, total_lines
from rules.text.sums import numeral
from rules.wording import phrase

# ruff: noqa: RUF009 - `secret` declares a field
Lines = dict[str, str]


@dataclass(kw_only=True)
class Health(Event, kind="health"):
    target: Who
    word: str
    hp: int | None = secret("target")
    max_hp: int | None = secret("target")

    def lines(self) -> list[str]:
        key = "hp.secret_health" if self.hp is None else "hp.health"
        return [phrase(key, health=self.word, **vars(self))]


@dataclass(kw_only=True)
class HpSet(Event, kind="hp_set"):
    target: Who
    before: int | None = secret("target")
    after: int | None = secret("target")

    def lines(self) -> list[str]:
        return [phrase("hp.secret_set" if self.before is None else "hp.set", **vars(self))]


@dataclass(kw_only=True)
class Rolled(Event, kind="rolled"):
    roller: Who
    label: str
    total: int
    vs: int | None = None
    working: str | None = secret("roller")

    def lines(self) -> list[str]:
        return total_lines(self.label, self.total, self.vs, self.working)


@dataclass(kw_only=True)
class Spent(Event, kind="spent"):
    owner: Who
    what: str
    name: str
    count: int
    left: int | None = secret("owner")

    def lines(self) -> list[str]:
        known = self.left is not None
        line = phrase(f"supply.{self.what}", known=known, several=self.count > 1, **vars(self))
        return [line] if known or self.what != "ammo" else []


@dataclass(kw_only=True)
class Drawn(Event, kind="corleo.field"):
    text: str
    key: tuple[str, ...]
    rows: tuple[str, ...]

    def lines(self) -> list[str]:
        return [self.text, *self.key]

    def drawing(self) -> list[str]:
        return list(self.rows)


@dataclass(kw_only=True)
class _Worded(Event):
    """Records a rulebook's action, with its lines stored once for each kind of viewer."""

    attacker: Who
    target: Who
    action: str
    weapon: str
    healing: int
    given: str
    steps: dict[str, bool | int | str] | None = secret("attacker", "target")
    working: Lines | None = secret("attacker", "target")
    attacker_working: Lines | None = secret("attacker")
    target_working: Lines | None = secret("target")
    public_working: Lines

    def _working(self) -> list[str]:
        known = (self.working, self.attacker_working, self.target_working, self.public_working)
        lines = list(next(lines for lines in known if lines is not None).values())
        return [phrase("rulebook.given", given=self.given), *lines] if self.given else lines


@dataclass(kw_only=True)
class Struck(_Worded, Strike, kind="rulebook.strike"):
    harmless: bool = False

    def lines(self) -> list[str]:
        both = self.action and self.weapon
        using = f"{self.action} ({self.weapon})" if both else self.action or self.weapon
        if self.harmless and self.hit:
            return [phrase("strike.harmless", **vars(self) | {"weapon": using}), *self._working()]
        return [self.headline(using), *self._working()]


@dataclass(kw_only=True)
class Used(_Worded, kind="rulebook.use"):
    def lines(self) -> list[str]:
        other = "" if self.target.id == self.attacker.id else self.target
        details = vars(self) | {"actor": self.attacker, "target": other}
        return [phrase("rulebook.uses", **details), *self._working()]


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
        details = vars(self) | {"vs": "" if self.vs is None else numeral(self.vs)}
        working = self.public_working if self.working is None else self.working
        result = phrase("rulebook.check", failure=self.success is False, **details)
        return [result, *working.values()]
