"""Defines the tree of a parsed roll, which is the same however the roll was spelled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from rules.notation.faults import Place


class Action(StrEnum):
    """Says what a modifier does. The value is its canonical spelling."""

    KEEP = "k"
    DROP = "p"
    TRIM = "d"  # Drops too, but two in a row act in turn where two of DROP act together.
    REROLL = "rr"
    REROLL_ONCE = "ro"
    EXPLODE = "e"
    EXPLODE_ONCE = "eo"
    EXPLODE_FIRST = "ra"
    COMPOUND = "!!"
    IMPLODE = "i"
    MINIMUM = "mi"
    MAXIMUM = "ma"
    ADD = "+"
    SUBTRACT = "-"
    SUCCESS = "t"
    DOUBLE = "ds"
    FAILURE = "f"
    BOTCH = "b"


DISCARDING = {Action.KEEP, Action.DROP, Action.TRIM}
COUNTING = {Action.SUCCESS, Action.DOUBLE, Action.FAILURE, Action.BOTCH}
ADJUSTING = {Action.ADD, Action.SUBTRACT}
"""These act on every die, just before a count."""
RANKS = {"h", "l", "m"}


@dataclass(frozen=True)
class Selector:
    """Picks the `number` highest, lowest or middle dice (h, l, m), or compares each die with it."""

    test: str
    number: int


@dataclass(frozen=True)
class Modifier:
    """Applies an action on the dice that any of the selectors picks."""

    action: Action
    selectors: tuple[Selector, ...]


@dataclass(frozen=True)
class Number:
    value: Decimal


@dataclass(frozen=True)
class Pool:
    place: Place
    count: int
    sides: int
    fate: bool = False
    modifiers: tuple[Modifier, ...] = ()
    edge: int = 0
    """This many extra dice are rolled for advantage or, if it is negative, for disadvantage."""

    @property
    def faces(self) -> range:
        return range(-1, 2) if self.fate else range(1, self.sides + 1)

    def spelled_out(self) -> "Pool":
        """Return this pool with its edge as extra dice and a modifier that discards them."""
        if not self.edge:
            return self
        best, worst = "hl" if self.edge > 0 else "lh"
        if self.count == 1 and all(each.action is not Action.KEEP for each in self.modifiers):
            first = Modifier(Action.KEEP, (Selector(best, 1),))
        else:
            first = Modifier(Action.TRIM, (Selector(worst, abs(self.edge)),))
        modifiers = (first, *self.modifiers)
        return replace(self, count=self.count + abs(self.edge), modifiers=modifiers, edge=0)


@dataclass(frozen=True)
class Sized:
    """Rolls a pool whose number of dice is itself rolled, as in `(1d4)d6`."""

    parts: tuple["Node"]
    pool: Pool


@dataclass(frozen=True)
class Brackets:
    parts: tuple["Node"]


@dataclass(frozen=True)
class Group:
    """Adds up the parts of a list that its modifiers keep, as in `(1d8, 1d6)kh1`."""

    parts: tuple["Node", ...]
    modifiers: tuple[Modifier, ...]


@dataclass(frozen=True)
class Negative:
    parts: tuple["Node"]


@dataclass(frozen=True)
class Labeled:
    parts: tuple["Node"]
    label: str


@dataclass(frozen=True)
class Chain:
    """Joins parts by signs of one precedence. It is flat, so that a long sum is not a deep tree."""

    parts: tuple["Node", ...]
    signs: tuple[tuple[str, Place], ...]


Node = Number | Pool | Sized | Brackets | Group | Negative | Labeled | Chain


@dataclass(frozen=True)
class Line:
    """Holds one of the rolls that semicolons separate."""

    expression: Node
    repeats: int
    comment: str


def walk(node: Node) -> Iterator[Node]:
    yield node
    if not isinstance(node, Number | Pool):
        for part in node.parts:
            yield from walk(part)


def pools(node: Node) -> list[Pool]:
    """Return the pools that roll dice. One whose count is yet to be rolled has a count of 0."""
    return [
        each.pool if isinstance(each, Sized) else each
        for each in walk(node)
        if isinstance(each, Sized) or (isinstance(each, Pool) and each.count)
    ]


def joined(comments: Iterable[str], separator: str = ", ") -> str:
    """Join comments or labels, leaving out blanks and repeats."""
    return separator.join(dict.fromkeys(filter(None, comments)))
