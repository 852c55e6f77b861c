"""The state of a fight. It is changed only on the copy that `engine.step` makes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Self

from typing_extensions import TypeVar

from rules.model.sheets import Board, Options, Orders, Sheet
from rules.text.errors import RuleError
from rules.text.names import fold, look_up, look_up_all
from rules.text.stats import Stats

MAX_COMBATANTS = 100
PLAYERS = "Players"
ENEMIES = "Enemies"

TurnMode = Literal["initiative", "sides", "open"]


class _Copyable:
    def copy(self) -> Self:
        # Several times quicker than copy.copy, and a simulation does little else.
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        return twin


@dataclass
class Status(_Copyable):
    """What a system tracks for a combatant besides HP. Its fields hold immutable values."""


SheetT = TypeVar("SheetT", bound=Sheet, default=Any)
StatusT = TypeVar("StatusT", bound=Status, default=Any)
OptionsT = TypeVar("OptionsT", bound=Options, default=Any)
BoardT = TypeVar("BoardT", bound=Board, default=Any)
OrdersT = TypeVar("OrdersT", bound=Orders, default=Any)


@dataclass(frozen=True)
class Effect:
    """A condition that lasts for some of its bearer's turns, or until it is lifted."""

    name: str
    turns: int | None = None
    """How many more of the bearer's turns it starts in. It ends with the last of them."""
    damage: int = 0
    heal: int = 0
    stun: bool = False
    attack: int = 0
    """Added to the `mod` of the bearer's attacks."""
    defense: int = 0
    """Taken off the `mod` of attacks on the bearer."""


@dataclass
class Combatant(_Copyable, Generic[SheetT, StatusT, OrdersT]):
    id: int
    name: str
    side: str
    stats: Stats
    """The sheet as it was typed."""
    sheet: SheetT
    status: StatusT
    orders: OrdersT
    hp: int
    controller: int | None = None
    """The seat of the member who plays it. Without one it is the GM's."""
    hidden: bool = False
    master: int | None = None
    """Set for a summoned thing: it can be attacked, but has no turn and holds no ground."""
    initiative: tuple[int, ...] = ()
    """The total and then its tie-breakers, higher first. Empty until it is rolled."""
    effects: tuple[Effect, ...] = ()

    @property
    def standing(self) -> bool:
        return self.hp > 0


@dataclass
class Fight(_Copyable, Generic[SheetT, StatusT, OrdersT, OptionsT, BoardT]):
    system: Any
    """The `System` that plays it. That type depends on this one, so it is not named here."""
    options: OptionsT
    board: BoardT
    turns: TurnMode = "initiative"
    combatants: dict[int, Combatant[SheetT, StatusT, OrdersT]] = field(default_factory=dict)
    round: int = 0
    """0 until the fight begins."""
    up: tuple[int, ...] = ()
    """Who may act now."""
    begun: tuple[int, ...] = ()
    """Whose turn has started this round, even if it was then put off."""
    done: tuple[int, ...] = ()
    """Who has had, or has missed, this round's turn."""
    sides: tuple[str, ...] = ()
    """Every side that has taken part, in the order that `sides` turns follow."""
    decided: bool = False
    next_id: int = field(default=1, compare=False)
    """Undo leaves this alone, so that an id never means two combatants."""

    def copy(self) -> Self:
        twin = super().copy()
        twin.combatants = {id_: one.copy() for id_, one in self.combatants.items()}
        for one in twin.combatants.values():
            one.status = one.status.copy()
        return twin

    def get(self, id_: int) -> Combatant[SheetT, StatusT, OrdersT]:
        if id_ not in self.combatants:
            raise RuleError("That combatant is no longer in the fight. Choose another.")
        return self.combatants[id_]

    def named(self, typed: str) -> Combatant[SheetT, StatusT, OrdersT]:
        return look_up(typed, self._by_name(), "combatant", aliases=self._by_mark())

    def all_named(self, typed: str) -> list[Combatant[SheetT, StatusT, OrdersT]]:
        return look_up_all(typed, self._by_name(), "combatant", self._by_mark())

    def _by_name(self) -> dict[str, Combatant[SheetT, StatusT, OrdersT]]:
        return {one.name: one for one in self.combatants.values()}

    def _by_mark(self) -> dict[str, Combatant[SheetT, StatusT, OrdersT]]:
        """By the mark alone, and by mark and name as the legend has them."""
        return {
            fold(alias): one
            for one in self.combatants.values()
            if (mark := self.system.mark(one))
            for alias in (mark, f"{mark} {one.name}")
        }

    def foes_of(self, one: Combatant) -> list[Combatant[SheetT, StatusT, OrdersT]]:
        """Those on other sides who are still standing."""
        return [c for c in self.combatants.values() if c.side != one.side and c.hp > 0]

    def allies_of(self, one: Combatant) -> list[Combatant[SheetT, StatusT, OrdersT]]:
        """Those on its side who are still standing, itself included."""
        return [c for c in self.combatants.values() if c.side == one.side and c.hp > 0]

    def standing_sides(self) -> set[str]:
        return {c.side for c in self.combatants.values() if c.hp > 0 and c.master is None}
