"""Holds distributions as whole-number weights, and combines them within a budget."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

Spread = Mapping[Any, int]
"""A spread maps each outcome to a weight. Its chance is its share of their sum."""
MAX_OUTCOMES = 100_000
"""At most this many are held at once. The allowance alone would overrun the worker's memory."""


class OverBudgetError(Exception):
    """The exact answer is too much work."""


class Budget:
    """Combines spreads, and raises OverBudgetError before it would go past its allowance."""

    def __init__(self, allowance: int) -> None:
        self.allowance = allowance
        self.spent = 0

    def spend(self, combinations: int, weight: int = 0) -> None:
        # Long numbers take longer to multiply, and more memory to hold.
        self.spent += combinations * (1 + weight.bit_length() // 256)
        if self.spent > self.allowance:
            raise OverBudgetError

    def hold(self, outcomes: int) -> None:
        if outcomes > MAX_OUTCOMES:
            raise OverBudgetError

    def uniform(self, outcomes: Sequence[Hashable]) -> Spread:
        self.hold(len(outcomes))
        self.spend(len(outcomes))
        return dict.fromkeys(outcomes, 1)

    def mapped(self, spread: Spread, change: Callable[[Any], Hashable]) -> Spread:
        self.spend(len(spread))
        changed: dict[Any, int] = {}
        for outcome, weight in spread.items():
            key = change(outcome)
            changed[key] = changed.get(key, 0) + weight
        return changed

    def combined(self, left: Spread, right: Spread, join: Callable[[Any, Any], Any]) -> Spread:
        """Return the distribution of `join` over two independent outcomes."""
        self.spend(len(left) * len(right), max(left.values()) * max(right.values()))
        joined: dict[Any, int] = {}
        for one, weight in left.items():
            for other, times in right.items():
                key = join(one, other)
                joined[key] = joined.get(key, 0) + weight * times
            self.hold(len(joined))
        return joined

    def followed(
        self,
        spread: Spread,
        then: Callable[[Any], Spread],
        join: Callable[[Any, Any], Any] = lambda _, second: second,
    ) -> Spread:
        """Return the distribution of `join` over an outcome and one from the spread it leads to."""
        branches, totals = [], []
        for outcome in spread:
            branches.append(branch := then(outcome))
            totals.append(sum(branch.values()))
            self.spend(1 + len(branch))
        common = math.lcm(*set(totals))
        self.spend(sum(map(len, branches)) // 4, common * max(spread.values()))
        joined: dict[Any, int] = {}
        for (first, weight), branch, total in zip(spread.items(), branches, totals, strict=True):
            scale = weight * (common // total)
            for second, times in branch.items():
                key = join(first, second)
                joined[key] = joined.get(key, 0) + scale * times
            self.hold(len(joined))
        return joined
