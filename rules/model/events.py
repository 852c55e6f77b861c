"""What happened in a fight. An event says which of its parts are secret, and tells itself.

Whatever holds a person's own words, be it an event, an action or a cue, also has an `author`.
The rules only pass that on. The bot finds the words by it, and empties them to erase them.
"""

from dataclasses import MISSING, dataclass, field
from typing import Any, ClassVar

from rules.model.state import Combatant, Shown
from rules.text.errors import listed
from rules.text.stats import AMMO, COUNTER
from rules.text.sums import signed

SECRET_OF = "secret_of"
ERASED = "(erased by its writer)"


@dataclass(frozen=True)
class Who:
    """A combatant as it was at the time, so that an event outlives renaming and removal."""

    id: int
    name: str
    hidden: bool

    def __str__(self) -> str:
        return self.name


def who(one: Combatant) -> Who:
    return Who(one.id, one.name, one.hidden)


def secret(*owners: str, default: Any = MISSING) -> Any:
    """Declare a field that is None for a viewer from whom any of these `Who` fields is hidden.

    With no owners, it is None for all but the GM.
    """
    return field(default=default, metadata={SECRET_OF: owners})


@dataclass(kw_only=True)
class Event:
    """Subclass with a `kind`, the name under which the event is stored for good.

    A field named `target` marks whom it happened to, which puts it in that player's recap.
    """

    kinds: ClassVar[dict[str, type["Event"]]] = {}
    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = kind
            Event.kinds[kind] = cls

    def lines(self) -> list[str]:
        """Plain text: the result first, then any arithmetic. Secret fields may be None."""
        raise NotImplementedError

    def drawing(self) -> list[str]:
        """Rows for a fixed-width font. They hold no user's text."""
        return []


@dataclass(kw_only=True)
class Strike(Event):
    """The base of every system's attack event, which is what odds and simulations count."""

    attacker: Who
    target: Who
    hit: bool
    damage: int
    """What comes off the target's HP."""

    def shows(self, known: Shown) -> Shown:
        """What its public fields add to, or correct in, the `known` figures of its target."""
        return {}

    def headline(self, weapon: str = "") -> str:
        using = f" with {weapon}" if weapon else ""
        if not self.hit:
            return f"{self.attacker} misses {self.target}{using}"
        return f"{self.attacker} hits {self.target}{using}: {self.damage or 'no'} damage"


@dataclass(kw_only=True)
class Said(Event, kind="said"):
    """Something with no arithmetic and no secret in it."""

    text: str
    target: Who | None = None

    def lines(self) -> list[str]:
        return [self.text]


@dataclass(kw_only=True)
class Quoted(Event, kind="quoted"):
    """A line that is, or that repeats, somebody's own words."""

    text: str
    author: int | None

    def lines(self) -> list[str]:
        return [self.text or ERASED]


@dataclass(kw_only=True)
class Aside(Event, kind="aside"):
    """For the GM alone."""

    text: str | None = secret()
    urgent: bool = False
    """The GM was not there to see it, and is to be told."""
    author: int | None = secret(default=None)
    """Whose words it repeats, if anyone's."""

    def lines(self) -> list[str]:
        return [] if self.text is None else [self.text or ERASED]


@dataclass(kw_only=True)
class Announced(Event, kind="announced"):
    """The GM's own words, from a cue."""

    text: str
    author: int | None = None

    def lines(self) -> list[str]:
        return [f"📜 {self.text or ERASED}"]


@dataclass(kw_only=True)
class Improvised(Event, kind="improvised"):
    actor: Who
    what: str
    targets: tuple[str, ...]
    free: bool
    author: int | None = None

    def lines(self) -> list[str]:
        return [
            f"{self.actor}: {self.what}" if self.what else f"{self.actor} improvises",
            *([f"Aimed at {listed(self.targets, 'and')}"] if self.targets else []),
            *(["A free act: the turn goes on"] if self.free else []),
        ]


@dataclass(kw_only=True)
class Rolled(Event, kind="rolled"):
    """A total, from dice that were typed or from a check."""

    roller: Who
    label: str
    total: int
    vs: int | None = None
    working: str | None = secret("roller")

    def lines(self) -> list[str]:
        line = f"{self.label}: {self.total}".replace(": -", ": −")
        if self.vs is not None:
            line += f" against {self.vs}, {'success' if self.total >= self.vs else 'failure'}"
        return [line, *([f"🎲 {self.working} = {self.total}"] if self.working else [])]


@dataclass(kw_only=True)
class Spent(Event, kind="spent"):
    owner: Who
    what: str
    """An item, ammo or a counter."""
    name: str
    count: int
    left: int | None = secret("owner")

    def lines(self) -> list[str]:
        if self.what == AMMO:
            return [] if self.left is None else [f"{self.name}: {self.left} ammo left"]
        does = "spends" if self.what == COUNTER else "uses"
        count = f"{self.count} " * (self.count > 1 or self.what == COUNTER)
        rest = "" if self.left is None else f" ({self.left} left)"
        return [f"{self.owner} {does} {count}{self.name}{rest}"]


@dataclass(kw_only=True)
class Health(Event, kind="health"):
    target: Who
    word: str
    hp: int | None = secret("target")
    max_hp: int | None = secret("target")

    def lines(self) -> list[str]:
        if self.hp is None:
            return [f"{self.target} is {self.word}"]
        return [f"{self.target} is {self.word}: {self.hp}/{self.max_hp} HP"]


@dataclass(kw_only=True)
class Changed(Event, kind="changed"):
    """A combatant's sheet was changed by hand."""

    target: Who
    change: str | None = secret("target")

    def lines(self) -> list[str]:
        return [f"{self.target}'s sheet changed{f': {self.change}' if self.change else ''}"]


@dataclass(kw_only=True)
class HpSet(Event, kind="hp_set"):
    target: Who
    before: int | None = secret("target")
    after: int | None = secret("target")

    def lines(self) -> list[str]:
        if self.before is None:
            return [f"{self.target}'s HP changed"]
        change = f"{self.before} → {self.after}".replace("-", "−")
        return [f"{self.target}'s HP: {change}"]


@dataclass(kw_only=True)
class InitiativeRolled(Event, kind="initiative"):
    roller: Who
    total: int
    sides: int
    die: int | None = secret("roller")

    def lines(self) -> list[str]:
        if self.die is None:
            return [f"🎲 {self.roller}: initiative {self.total}"]
        bonus = f" {signed(self.total - self.die)} = {self.total}" if self.total != self.die else ""
        return [f"🎲 {self.roller}: initiative {self.die} (d{self.sides}){bonus}"]


@dataclass(kw_only=True)
class RoundStarted(Event, kind="round"):
    number: int

    def lines(self) -> list[str]:
        return [f"Round {self.number} begins"]


@dataclass(kw_only=True)
class Decided(Event, kind="decided"):
    winner: str | None
    fled: tuple[str, ...] = ()
    yielded: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        gone = {"Fled": self.fled, "Yielded": self.yielded}
        return [
            f"🏆 Last side standing: {self.winner}" if self.winner else "Nobody is standing",
            *(f"{how}: {listed(names, 'and')}" for how, names in gone.items() if names),
        ]
