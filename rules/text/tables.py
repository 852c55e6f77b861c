"""A table of exact numbers, as it is printed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

from rules.text.figures import fixed


@dataclass(frozen=True)
class Table:
    title: str
    corner: str
    """What the rows are."""
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Fraction]]
    rounded: Callable[[Fraction], str] = fixed

    def cells(self) -> list[list[str]]:
        """The headings, then each row, as printed."""
        body = ([label, *map(self.rounded, values)] for label, values in self.rows.items())
        return [[self.corner, *self.columns], *body]

    def lines(self) -> list[str]:
        """For a fixed-width font. A heading's words are stacked, to keep its column narrow."""
        headings, *body = self.cells()
        words = (heading.replace("_", " ").split()[::-1] for heading in headings)
        grid = [*reversed(list(zip_longest(*words, fillvalue=""))), *body]
        first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
        lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in grid)
        return [self.title, *map(str.rstrip, lines)]
