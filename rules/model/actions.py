"""Everything that can be asked of a fight."""

from dataclasses import dataclass, field

from rules.model.state import ENEMIES, Effect, TurnMode
from rules.text.stats import Stats

ATTACK = "attack"
MOVE = "move"
PASS = "pass"


@dataclass(frozen=True)
class Act:
    """What a combatant does on its turn."""

    actor: int
    verb: str = ATTACK
    targets: tuple[int, ...] = ()
    weapon: str = ""
    """As typed; empty for the actor's first weapon."""
    to: str = ""
    """Where a move goes, as typed."""
    extra: Stats = field(default_factory=dict)
    """Circumstances, `mod` among them."""
    hold: bool = False
    """Keep the turn afterwards, if the system still allows a move."""


@dataclass(frozen=True)
class Choice:
    """A legal act, as a button offers it. Choices with the same `button` share a menu."""

    button: str
    label: str
    act: Act


@dataclass(frozen=True)
class Add:
    name: str
    stats: Stats = field(default_factory=dict)
    count: int = 1
    side: str = ENEMIES
    controller: int | None = None
    hidden: bool = False


@dataclass(frozen=True)
class Remove:
    target: int


@dataclass(frozen=True)
class Change:
    """Alter a combatant. What is None stays as it is; `stats` is the whole new sheet."""

    target: int
    stats: Stats | None = None
    name: str | None = None
    side: str | None = None
    hidden: bool | None = None
    initiative: int | None = None


@dataclass(frozen=True)
class Assign:
    """Give a combatant to a seat, or with None to the GM."""

    target: int
    controller: int | None


@dataclass(frozen=True)
class SetHp:
    target: int
    hp: int


@dataclass(frozen=True)
class Afflict:
    target: int
    effect: Effect


@dataclass(frozen=True)
class Lift:
    target: int
    effect: str


@dataclass(frozen=True)
class SetOrders:
    target: int
    orders: Stats


@dataclass(frozen=True)
class SetField:
    settings: Stats


@dataclass(frozen=True)
class SetRules:
    options: Stats = field(default_factory=dict)
    turns: TurnMode | None = None


@dataclass(frozen=True)
class Begin:
    pass


@dataclass(frozen=True)
class Skip:
    """End the turn of these combatants, or of everyone who is up."""

    targets: tuple[int, ...] = ()


Action = (
    Act
    | Add
    | Remove
    | Change
    | Assign
    | SetHp
    | Afflict
    | Lift
    | SetOrders
    | SetField
    | SetRules
    | Begin
    | Skip
)
