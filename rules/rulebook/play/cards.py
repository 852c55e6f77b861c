"""The lines of a card: the author's own, or else each step that matters, with its working."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from rules.rulebook.book import (
    AMOUNTS,
    HIT,
    PLACEHOLDER,
    SELF_DAMAGE,
    SUCCESS,
    Procedure,
    Role,
    Step,
)
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.parser import name_key
from rules.rulebook.formula.working import MAX_WORKING, Working, shown, spoken
from rules.rulebook.play.events import Lines
from rules.rulebook.steps import Run, Values, amount_of, work_out

_MAX_CARD = 3_000
"""Characters of working. Later steps are only stated."""
_MAX_LINE = 600
_WITHHELD = "?"


class Card:
    def __init__(
        self, procedure: Procedure, run: Run, told: Mapping[str, str], unused: Collection[str] = ()
    ) -> None:
        """`told` is what an author's lines may name that is public: results, and who acted."""
        self._procedure = procedure
        self._run = run
        self._told = told
        self._steps = [name for name in procedure.steps if name not in unused]
        self._worked: dict[str, str] = {}

    def lines(self, *unknown: Role) -> Lines:
        """For a viewer who does not know these sheets."""
        values, workings = self._procedure.concealed[frozenset(unknown)]
        if self._procedure.card:
            filled = (self._filled(line, values) for line in self._procedure.card)
            return {str(number): line for number, line in enumerate(filled, 1)}
        lines, room = {}, _MAX_CARD
        for name in (name for name in self._steps if name not in values):
            if (
                line := self._stated(name)
                if name in workings or room < 0
                else self._explained(name)
            ):
                lines[name] = line
                room -= len(line)
        return lines

    def _filled(self, line: str, secrets: Collection[str]) -> str:
        def value(typed: str) -> str:
            name = name_key(typed.strip())
            if name in self._told:
                return self._told[name]
            if name not in self._procedure.steps:
                return ""
            return _WITHHELD if name in secrets else shown(self._run.values[name])

        return _cut(PLACEHOLDER.sub(lambda match: value(match[1]), line), _MAX_LINE)

    def _stated(self, name: str) -> str:
        """A step without its working. Whether it has a line depends on its value alone."""
        value = self._run.values[name]
        unrolled = value == 0 and self._procedure.steps[name].formula.rolls
        if name in (HIT, SUCCESS, *AMOUNTS) or value == "none" or unrolled:
            return ""
        return f"{_title(name)}: {shown(value)}"

    def _explained(self, name: str) -> str:
        if name not in self._worked:
            self._worked[name] = self._explain(name) if self._matters(name) else ""
        return self._worked[name]

    def _matters(self, name: str) -> bool:
        """One that rolled nothing does not if it came to nothing, or is a plain number."""
        value, formula = self._run.values[name], self._procedure.steps[name].formula
        if name in self._run.rolled:
            return True
        if name in (HIT, SUCCESS, *AMOUNTS) and (value or name != SELF_DAMAGE):
            return formula.size > 1 or bool(formula.reads)
        if name in self._procedure.public:
            return bool(self._stated(name))
        return bool(value and value != "none" and formula.reads)

    def _explain(self, name: str) -> str:
        value: Any = self._run.values[name]
        tree = self._procedure.steps[name].formula.tree
        working = Working(self._run.values, self._run.trace)
        notable = name in self._run.rolled or name in self._procedure.public or name == HIT
        applied = amount_of(value) if name in AMOUNTS else value
        if not notable and applied == value and working.only_repeats(tree):
            return ""
        if reason := working.reason(tree):
            text = f"{shown(value)} ({_cut(reason)})"
        elif isinstance(value, bool | str):
            how = working.of(tree)
            text = shown(value) if how == shown(value) else f"{shown(value)} ({_cut(how)})"
        else:
            text = _sum_text(working.of(tree), shown(value))
        if applied != value:
            text += f" → {applied}"
        return f"{'🎲 ' * (name in self._run.rolled)}{_title(name)}: {text}"


def _title(name: str) -> str:
    return name.upper() if len(name) <= 2 else spoken(name).capitalize()


def worked_out(step: Step, values: Values, evaluator: Evaluator) -> tuple[int, str]:
    """A formula that stands alone, rounded down, and its working."""
    total: int = math.floor(work_out(step, values, evaluator))
    return total, _sum_text(Working(values, evaluator.trace).of(step.formula.tree), shown(total))


def _sum_text(working: str, total: str) -> str:
    """`1d20 (19) + 4 attack = 23`, without the total where the working is no more than that."""
    first, _, rest = working.partition(" ")
    plain = rest == f"({total})" or (first == total and re.fullmatch(r"[\w ]+(\([\w ]+\))?", rest))
    return working if plain or working == total else f"{_cut(working)} = {total}"


def _cut(text: str, most: int = MAX_WORKING) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
