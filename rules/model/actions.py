"""Everything that can be asked of a fight."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rules.model.cues import CueText
from rules.model.state import ENEMIES, Effect, Out, TurnMode
from rules.text.stats import Stats

ATTACK = "attack"
MOVE = "move"
CLOSER, AWAY, COVER = "closer", "away", "cover"
"""Where a move on a map can go, besides a cell or a name."""
PASS, DO, USE, DEFEND, FLEE, YIELD = "pass", "do", "use", "defend", "flee", "yield"
COMMON_VERBS = (PASS, DO, USE, DEFEND, FLEE, YIELD)
"""What the engine plays for every system. Only `defend` may be a system's own instead."""


@dataclass(frozen=True)
class Deed:
    """An improvised act, as typed. With `roll` and `vs`, the rest needs a success."""

    what: str
    roll: str = ""
    """Dice, with `{stat}` for the sheet's numbers, or a skill's name for the system's check."""
    vs: int | None = None
    damage: str = ""
    heal: str = ""
    effect: str = ""
    """A name, and then any rules."""
    turns: int | None = None
    free: bool = False
    """It keeps the turn."""
    author: int | None = None
    """Who wrote `what`."""

    def stakes(self) -> str:
        """What it would change, in words. Empty if nothing."""
        parts = {"damage": self.damage, "heal": self.heal, "effect": self.effect}
        return ", ".join(f"{k} {v}" for k, v in (parts | {"turns": self.turns}).items() if v)


@dataclass(frozen=True)
class Act:
    """What a combatant does on its turn."""

    actor: int
    verb: str = ATTACK
    targets: tuple[int, ...] = ()
    weapon: str = ""
    """As typed; empty for the actor's first weapon."""
    to: str = ""
    """Where a move goes, as typed. On a map any act may have one, to move there first."""
    extra: Stats = field(default_factory=dict)
    """Circumstances, `mod` among them."""
    hold: bool = False
    """Keep the turn afterwards, if the system still allows a move."""
    item: str = ""
    """What `use` spends, as typed."""
    count: int = 0
    """How many it spends, if not one. Posted buttons need every later default to be empty."""
    deed: Deed | None = None
    """What `do` does."""


@dataclass(frozen=True)
class Check:
    """The system's task roll. It needs no turn."""

    actor: int
    skill: str
    vs: int | None = None
    mod: int = 0
    against: int | None = None
    """Who opposes it."""


@dataclass(frozen=True)
class Choice:
    """A legal act, as a button offers it. Choices with the same `button` share a menu."""

    button: str
    label: str
    act: Act
    more: bool = False
    """It is not an everyday choice, and belongs under More."""


@dataclass(frozen=True)
class Add:
    name: str
    stats: Stats = field(default_factory=dict)
    count: int = 1
    side: str = ENEMIES
    controller: int | None = None
    hidden: bool = False
    reserve: bool = False
    spent: Mapping[str, int] = field(default_factory=dict)
    """Of each supply, by its key, before it comes."""
    orders: Stats = field(default_factory=dict)


@dataclass(frozen=True)
class Remove:
    target: int
    by_gm: bool = False


@dataclass(frozen=True)
class Change:
    """Alter a combatant. What is None stays as it is; `stats` is the whole new sheet."""

    target: int
    stats: Stats | None = None
    name: str | None = None
    side: str | None = None
    hidden: bool | None = None
    initiative: int | None = None
    edits: Stats = field(default_factory=dict)
    """Stats to go on top of the sheet, as `edit_stats` reads them. A count is what is left."""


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
class AdjustHp:
    targets: tuple[int, ...]
    typed: str
    """Such as `12`, `+5`, `-2d6` or `max`."""


@dataclass(frozen=True)
class SetOut:
    """Have it flee or yield, or with None bring it back."""

    target: int
    out: Out | None


@dataclass(frozen=True)
class Afflict:
    target: int
    effect: Effect


@dataclass(frozen=True)
class RemoveEffect:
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
class LayMap:
    """Lay out the map or alter it, as typed. What is empty stays as it is."""

    size: str = ""
    """Rows by columns, as in `8x10`, or `none` to take the map away."""
    walls: str = ""
    """Cells and ranges that replace the old ones, or after `+` or `-` alter them; or `none`."""
    cover: str = ""
    place: str = ""
    """`Vex a1, Raider c4`. For a reserve, that is where it will come in."""
    background: str | None = None
    """A picture's key. Empty takes it away, and None leaves it."""
    difficult: str = ""
    doors: str = ""
    open_doors: str = ""


@dataclass(frozen=True)
class SetRules:
    options: Stats = field(default_factory=dict)
    turns: TurnMode | None = None


@dataclass(frozen=True)
class AddCue:
    cue: CueText


@dataclass(frozen=True)
class DeleteCue:
    number: int


@dataclass(frozen=True)
class PlanSurprise:
    """Name the side that will lose its first round when the fight begins."""

    side: str


@dataclass(frozen=True)
class Begin:
    surprised: tuple[int, ...] = ()
    as_planned: bool = True
    """Whether a planned surprise holds, if `surprised` names nobody."""


@dataclass(frozen=True)
class Continue:
    """Go on with a fight that is `pending`."""


@dataclass(frozen=True)
class Skip:
    """End the turn of these combatants, or of everyone who is up."""

    targets: tuple[int, ...] = ()


Targeted = Afflict | Assign | Change | RemoveEffect | Remove | SetHp | SetOrders | SetOut
"""An action on one combatant, who may be a reserve."""


@dataclass(frozen=True)
class Several:
    """Actions that happen together, before the fight moves on."""

    actions: tuple[Targeted, ...]


Action = (
    Act
    | Check
    | Add
    | Targeted
    | Several
    | AdjustHp
    | AddCue
    | DeleteCue
    | SetField
    | LayMap
    | SetRules
    | PlanSurprise
    | Begin
    | Skip
    | Continue
)
