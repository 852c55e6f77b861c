"""Prints a table of exact numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

from rules.text.figures import fixed


@dataclass(frozen=True)
class Table:
    title: str
    corner: str
    """This heading says what the rows are."""
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Fraction]]
    rounded: Callable[[Fraction], str] = fixed

    def cells(self) -> list[list[str]]:
        """Return the headings and then each row, as text."""
        body = ([label, *map(self.rounded, values)] for label, values in self.rows.items())
        return [[self.corner, *self.columns], *body]

    def lines(self) -> list[str]:
        """Lay the table out for a fixed-width font, stacking headings' words to keep it narrow."""
        headings, *body = self.cells()
        words = (heading.replace("_", " ").split()[::-1] for heading in headings)
        grid = [*reversed(list(zip_longest(*words, fillvalue=""))), *body]
        first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
        lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in grid)
        return [self.title, *map(str.rstrip, lines)]
