"""Reads the corpses that lie on a Corleo field, as a GM types them."""

import re
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from rules.grid.cells import Cell, as_cell
from rules.systems.corleo.model.terrain import ELEMENTS, Element
from rules.text.errors import RuleError, quoted, unknown
from rules.text.names import fold

MAX_CORPSES = 12
MAX_LEVEL = 12
_EXAMPLE = "Write a corpse like 12 heat at a2."


class Corpse(NamedTuple):
    level: int
    element: Element
    cell: Cell

    @property
    def rng(self) -> int:
        return ceil(self.level / 3)

    def __str__(self) -> str:
        return f"{self.level} {self.element} at {self.cell}"


class CorpseRequest(NamedTuple):
    """Holds a corpse as it was asked for. What is None is left to the dice or to the field."""

    level: int | None = None
    element: Element | None = None
    cell: Cell | None = None


def golem_level(parts: Sequence[Corpse], master_level: int) -> int:
    return ceil(1.5 * sum(part.level for part in parts)) + master_level


def read_requests(typed: str) -> list[CorpseRequest]:
    """Read a number of corpses to roll, or a list such as `12 heat at a2, water, b4`."""
    text = fold(typed)
    if re.fullmatch(r"\d{1,4}", text):
        requests = [CorpseRequest()] * int(text)
    else:
        entries = (entry.strip() for entry in re.split(r"[,;]|\band\b", text))
        requests = [_read_request(entry) for entry in entries if entry not in ("", "none")]
    if len(requests) > MAX_CORPSES:
        raise RuleError(f"At most {MAX_CORPSES} corpses are placed at once. Ask for fewer.")
    return requests


def read_corpses(text: str) -> tuple[Corpse, ...]:
    """Read corpses that are written out in full, as the field keeps them."""
    corpses = []
    for entry in filter(str.strip, text.split(",")):
        level, element, cell = _read_request(fold(entry))
        if level is None or element is None or cell is None:
            raise RuleError(f"{quoted(entry)} needs a level, an element and a cell. {_EXAMPLE}")
        corpses.append(Corpse(level, element, cell))
    return tuple(corpses)


def _read_request(entry: str) -> CorpseRequest:
    request = CorpseRequest()
    for word in entry.replace("@", " ").split():
        element = next((element for element in ELEMENTS if element == word), None)
        if element and not request.element:
            request = request._replace(element=element)
        elif re.fullmatch(r"\d{1,4}", word) and not request.level:
            if not 1 <= int(word) <= MAX_LEVEL:
                raise RuleError(f"A corpse's level is from 1 to {MAX_LEVEL}, not {word}.")
            request = request._replace(level=int(word))
        elif (cell := as_cell(word)) and not request.cell:
            request = request._replace(cell=cell)
        elif element or not word.isalpha():
            raise RuleError(f"{quoted(entry)} is not one corpse. {_EXAMPLE} Put commas between.")
        elif word not in ("at", "on", "level"):
            raise unknown("element", word, ELEMENTS, _EXAMPLE)
    return request
