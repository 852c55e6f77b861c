"""Runs a rulebook's steps."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from rules.rulebook.book import DAMAGE, HEALING, HIT, Procedure, Step
from rules.rulebook.formula.evaluate import Evaluator, Trace
from rules.rulebook.formula.syntax import FormulaError, Number, Value
from rules.text.errors import RuleError

Values = Mapping[str, Value]


class StepError(RuleError):
    """A fault in a rulebook that shows only in play. It names the step, and no value."""

    def __init__(self, place: str, line: int, cause: str) -> None:
        super().__init__(place, line, cause)
        self.place, self.line, self.cause = place, line, cause

    def __str__(self) -> str:
        return (
            f"The rulebook cannot work out {self.place}, on line {self.line}. {self.cause} "
            "Nothing was changed. Show this to the rulebook's author."
        )


class Result(NamedTuple):
    hit: bool
    damage: int
    healing: int


class Run(NamedTuple):
    """One run of some steps."""

    values: dict[str, Value]
    """The inputs and the steps."""
    trace: Trace
    rolled: set[str]
    """The steps that rolled any dice."""


@contextmanager
def faults_in(step: Step) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        raise StepError(step.place, step.line, str(error)) from None


def work_out(step: Step, values: Values, evaluator: Evaluator) -> Any:
    evaluator.values = values
    try:
        return evaluator.value(step.formula.tree)
    except FormulaError as error:
        raise StepError(step.place, step.line, str(error)) from None


def run_steps(procedure: Procedure, given: Values, evaluator: Evaluator) -> Run:
    """Work out, from the top, every step that is not already among the `given`."""
    run = Run(dict(given), {}, set())
    evaluator.trace = run.trace
    for name, step in procedure.steps.items():
        if name not in given:
            before = evaluator.dice.rolled
            run.values[name] = work_out(step, run.values, evaluator)
            if evaluator.dice.rolled > before:
                run.rolled.add(name)
    return run


def amount_of(value: Number) -> int:
    """The HP that a step's value stands for."""
    return max(0, math.floor(value))


def result_of(values: Mapping[str, Any]) -> Result:
    """What an action's steps come to: whole amounts, none below 0, and no damage on a miss."""
    damage, healing = (amount_of(values.get(name, 0)) for name in (DAMAGE, HEALING))
    hit = bool(values.get(HIT, damage))
    return Result(hit, damage if hit else 0, healing)
