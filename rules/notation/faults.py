"""Defines the limits of a roll, and the error that points at a place in it."""

from dataclasses import dataclass

from rules.text.errors import RuleError, quoted

MAX_DICE = 1_000
MAX_LENGTH = 1_000
MAX_DEPTH = 20
MAX_REPEATS = 100
MAX_TERMS = 3_000
MAX_MODIFIERS = 20
MAX_RANKED_EXPLOSIONS = 50  # Each one sorts the whole pool again.
MAX_DIGITS = 9
MAX_TOTAL = 10**15  # JSON readers still hold such a number exactly.
MAX_NAME = 64

TOO_MANY_DICE = (
    f"A roll has at most {MAX_DICE:,} dice, rerolls and explosions included. Roll fewer."
)
_CONTEXT = 16


@dataclass(frozen=True)
class Place:
    text: str
    position: int
    saved_as: str = ""
    """If `text` is a saved roll, this is its name."""

    def __str__(self) -> str:
        start, end = max(0, self.position - _CONTEXT), self.position + _CONTEXT
        before = ("…" if start else "") + self.text[start : self.position]
        after = self.text[self.position : end] + ("…" if end < len(self.text) else "")
        where = f"character {self.position + 1}" if after else "the end"
        owner = f" of the saved roll {quoted(self.saved_as)}" if self.saved_as else ""
        return f"At {where}{owner}, “{before}►{after}”"


class NotationError(RuleError):
    """A roll has a fault. The message opens with its place, marked ► in the user's own text."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(place, problem)
        self.place = place
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"
