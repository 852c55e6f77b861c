"""Works a formula out with dice: from left to right, a condition first, and exactly."""

from collections.abc import Mapping
from typing import Any

from rules.engine import dice as sources
from rules.notation.faults import NotationError
from rules.notation.pools import COMPARISONS, RolledPool
from rules.notation.syntax import Pool
from rules.rulebook.formula.checking import dice_formula
from rules.rulebook.formula.dice import pool_of, too_many_dice
from rules.rulebook.formula.operations import UNARY, Table, calculate, function, within_limits
from rules.rulebook.formula.syntax import (
    Arithmetic,
    Call,
    Comparison,
    Conditional,
    Constant,
    Dice,
    FormulaError,
    Has,
    Logic,
    Name,
    Node,
    Roll,
    Unary,
)
from rules.rulebook.limits import MAX_DICE, MAX_TERMS

Trace = dict[Node, Any]
"""A trace holds what the working needs besides the tree.

Dice have their RolledPool or None, a Roll its tree and that tree's trace, a Call its value and its
arguments, a Conditional whether it held, a Logic how many parts it read and its value, and a
Comparison the sides that it read and its value.
"""


class Evaluator:
    """Works out the formulas of one act, which share its limits on dice and terms."""

    def __init__(
        self, tables: Mapping[str, Table], dice: sources.Dice, most_dice: int = MAX_DICE
    ) -> None:
        self.tables = tables
        self.dice = _CountedDice(dice, most_dice)
        self.terms = 0
        self.values: Mapping[str, Any] = {}
        """These are the inputs, and the steps so far."""
        self.trace: Trace = {}

    def value(self, node: Node) -> Any:  # noqa: C901 - one flat case a node
        match node:
            case Name() | Has():
                return self.values[node.name]
            case Constant():
                return node.value
            case Arithmetic():
                total = self.value(node.parts[0])
                for sign, part in zip(node.signs, node.parts[1:], strict=True):
                    total = calculate(sign, total, self.value(part))
                return total
            case Comparison():
                return self._compare(node)
            case Conditional():
                self.trace[node] = holds = bool(self.value(node.condition))
                return self.value(node.then if holds else node.otherwise)
            case Logic():
                return self._settle(node)
            case Dice():
                pool = pool_of(node, self.value(node.count), self.value(node.sides))
                self.trace[node] = rolled = pool and self.dice.throw(pool)
                return within_limits(rolled.total) if rolled else 0
            case Call():
                arguments = [self.value(argument) for argument in node.arguments]
                result = function(node.name, self.tables)(*arguments)
                self.trace[node] = result, arguments
                return result
            case Unary():
                return UNARY[node.sign](self.value(node.operand))
            case Roll():
                return self._roll(node)

    def _compare(self, node: Comparison) -> bool:
        sides = [self.value(node.parts[0])]
        for sign, part in zip(node.signs, node.parts[1:], strict=True):
            sides.append(self.value(part))
            if not (holds := COMPARISONS[sign](*sides[-2:])):
                break
        self.trace[node] = sides, holds
        return holds

    def _settle(self, node: Logic) -> Any:
        for read, part in enumerate(node.parts, 1):
            value = self.value(part)
            self.trace[node] = read, value
            if bool(value) == (node.word == "or"):
                break
        return value

    def _roll(self, node: Roll) -> Any:
        formula = dice_formula(self.value(node.source))
        self.terms += formula.size
        if self.terms > MAX_TERMS:
            raise FormulaError("The dice of its fields are too long to roll so many times.")
        # The same dice may be rolled twice in a formula, so each time has a trace of its own.
        outer, self.trace = self.trace, {}
        total = self.value(formula.tree)
        outer[node], self.trace = (formula.tree, self.trace), outer
        return total


class _CountedDice:
    """Throws pools, and counts their dice.

    It is kept apart from the Evaluator, which holds the pools, so that they form no cycle with it.
    """

    def __init__(self, dice: sources.Dice, most: int) -> None:
        self._dice = dice
        self._most = most
        self.rolled = 0

    def throw(self, pool: Pool) -> RolledPool:
        try:
            return RolledPool(pool, lambda: self._draw(pool))
        except NotationError as error:
            raise FormulaError(error.problem) from None

    def _draw(self, pool: Pool) -> int:
        self.rolled += 1
        if self.rolled > self._most:
            raise FormulaError(too_many_dice(self._most))
        return pool.faces[self._dice.roll(pool.sides) - 1]
