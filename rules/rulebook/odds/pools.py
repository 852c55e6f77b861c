"""Works out the distribution of a pool's total.

Modifiers that look at each die alone are worked out for one die. Only those that compare dice need
whole hands, which are sorted tuples, cut down to what a keep will keep.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import takewhile

from rules.notation.pools import COMPARISONS, SCORES, Member, pick
from rules.notation.syntax import COUNTING, DISCARDING, RANKS, Action, Modifier, Pool
from rules.rulebook.odds.spreads import Budget, OverBudgetError, Spread

CUT_OFF = 10**9
"""A die stops exploding once a run that long comes less than once in so many."""

Hand = tuple[int, ...]
_BASE = 2**16
"""This is more than the dice that any pool can come to."""


class PoolOdds:
    def __init__(self, pool: Pool, budget: Budget) -> None:
        self._pool = pool
        self._budget = budget
        self.cut_off = False
        """This is set once a run of explosions has been cut short."""
        self._counts = [each for each in pool.modifiers if each.action in SCORES]
        self._chains: dict[Modifier, Spread] = {}
        self._ranges: Sequence[tuple[int, int]] = ()
        self._with_total = True

    def tallies(self, ranges: Sequence[tuple[int, int]], *, with_total: bool) -> Spread:
        """Return the joint distribution of the total, or of 0, and of the dice in each range.

        The counts are scored as the low digits of the total, so they add up as it does.
        """
        if any(each.action is Action.IMPLODE for each in self._pool.modifiers):
            raise OverBudgetError  # The hand does not hold the faces that were shown.
        self._ranges, self._with_total = ranges, with_total

        def unpacked(score: int) -> tuple[int, ...]:
            counts = []
            for _ in ranges:
                score, count = divmod(score, _BASE)
                counts.append(count)
            return score, *reversed(counts)

        return self._budget.mapped(self.totals(), unpacked)

    def totals(self) -> Spread:
        budget, pool = self._budget, self._pool
        shaping = [each for each in pool.modifiers if each.action not in COUNTING]
        if any(each.action is Action.IMPLODE for each in shaping) and len(shaping) > 1:
            raise OverBudgetError  # What it takes off is no die of the hand.
        alone = list(takewhile(_looks_at_one_die, shaping))
        together = shaping[len(alone) :]
        die = reduce(self._modified, alone, self._fresh())
        if not together:
            score = budget.mapped(die, self._score)
            return reduce(
                lambda sums, _: budget.combined(sums, score, operator.add),
                range(1, pool.count),
                score,
            )
        same_count = all(len(hand) == 1 for hand in die)
        kept = _kept_by(together[0], pool.count if same_count else None)
        if kept and same_count and len(together) == 1:
            return self._sum_of_end(die, kept)
        hands: Spread = {(): 1}
        for _ in range(pool.count):
            hands = budget.combined(hands, die, lambda a, b: _merged(a, b)[kept or slice(None)])
        rest = together[1:] if kept else together
        return budget.mapped(reduce(self._modified, rest, hands), self._score)

    def _sum_of_end(self, die: Spread, kept: slice) -> Spread:
        """Return the distribution of the sum of the highest or lowest dice of the pool.

        It goes through the faces from the end that is kept, choosing how many dice show each.
        """
        count, budget = self._pool.count, self._budget
        keep, weight_left = len(range(count)[kept]), sum(die.values())
        largest = weight_left**count
        totals: defaultdict[int, int] = defaultdict(int)
        # By how many dice are placed and what they score. Once `keep` are, the rest is moot.
        unfinished = {(0, 0): 1}
        for hand in sorted(die, reverse=kept.start is not None):
            score, weight = self._score(hand), die[hand]
            budget.spend(3 * len(unfinished) * (keep + 1), largest)
            following: defaultdict[tuple[int, int], int] = defaultdict(int)
            for (placed, total), ways in unfinished.items():
                free = count - placed
                enough = weight_left**free
                for showing in range(keep - placed):
                    choices = math.comb(free, showing) * weight**showing
                    following[placed + showing, total + showing * score] += ways * choices
                    enough -= choices * (weight_left - weight) ** (free - showing)
                totals[total + (keep - placed) * score] += ways * enough
            unfinished, weight_left = following, weight_left - weight
        return totals

    def _fresh(self) -> Spread:
        return self._budget.mapped(self._budget.uniform(self._pool.faces), lambda face: (face,))

    def _score(self, hand: Hand) -> int:
        score = self._total(hand) if self._with_total else 0
        self._budget.spend(len(hand) * len(self._ranges))
        for low, high in self._ranges:
            score = score * _BASE + sum(low <= face <= high for face in hand)
        return score

    def _total(self, hand: Hand) -> int:
        if not self._counts:
            return sum(hand)
        self._budget.spend(len(hand) * len(self._counts))
        return sum(
            SCORES[action]
            for face in hand
            for action in {each.action for each in self._counts if _picks(each, face)}
        )

    def _modified(self, hands: Spread, modifier: Modifier) -> Spread:
        return self._budget.followed(hands, lambda hand: self._after(modifier, hand))

    def _after(self, modifier: Modifier, hand: Hand) -> Spread:
        self._budget.spend(3 + len(hand) * len(modifier.selectors))
        members = [Member(face) for face in hand]
        picked = pick(modifier, members)[: 1 if modifier.action is Action.EXPLODE_FIRST else None]
        chosen = set(picked)
        taken = tuple(int(member.value) for member in picked)
        left = tuple(int(member.value) for member in members if member not in chosen)
        if modifier.action in DISCARDING:
            return {taken if modifier.action is Action.KEEP else left: 1}
        hands: Spread = {left: 1}
        for face in taken:
            hands = self._budget.combined(hands, self._in_place_of(face, modifier), _merged)
        return hands

    def _in_place_of(self, face: int, modifier: Modifier) -> Spread:
        """Return the distribution of what a die turns into when the modifier picks it."""
        mapped = self._budget.mapped
        match modifier.action:
            case Action.MINIMUM | Action.MAXIMUM:
                return {(modifier.selectors[0].number,): 1}
            case Action.REROLL_ONCE:
                return self._fresh()
            case Action.EXPLODE_ONCE | Action.EXPLODE_FIRST:
                return mapped(self._fresh(), lambda new: _merged((face,), new))
            case Action.IMPLODE:
                return mapped(self._fresh(), lambda new: (face - new[0],))
            case Action.REROLL if _looks_at_one_die(modifier):
                return {new: 1 for new in self._fresh() if not _picks(modifier, new[0])}
            case Action.EXPLODE if _looks_at_one_die(modifier):
                return mapped(self._chain(modifier), lambda new: _merged((face,), new))
            case Action.COMPOUND:
                return mapped(self._chain(modifier), lambda new: (face + sum(new),))
        raise OverBudgetError

    def _chain(self, modifier: Modifier) -> Spread:
        """Return the distribution of the dice that one explosion adds."""
        if modifier not in self._chains:
            self.cut_off = True
            chain = fresh = self._fresh()
            again = {new for new in fresh if _picks(modifier, new[0])}
            length = 2
            while len(again) ** length * CUT_OFF >= len(fresh) ** length:
                length += 1
                after = {new: chain if new in again else {(): 1} for new in fresh}
                chain = self._budget.followed(fresh, after.__getitem__, _merged)
            self._chains[modifier] = chain
        return self._chains[modifier]


def _merged(one: Hand, other: Hand) -> Hand:
    return tuple(sorted(one + other))


def _picks(modifier: Modifier, face: int) -> bool:
    return any(COMPARISONS[each.test](face, each.number) for each in modifier.selectors)


def _looks_at_one_die(modifier: Modifier) -> bool:
    by_rank = any(selector.test in RANKS for selector in modifier.selectors)
    return not by_rank and modifier.action is not Action.EXPLODE_FIRST


def _kept_by(modifier: Modifier, count: int | None) -> slice | None:
    """Return the end of a sorted hand that a modifier keeps, or None if it is not that simple.

    A modifier that drops dice needs `count` to say what is kept.
    """
    test, number = modifier.selectors[0].test, modifier.selectors[0].number
    if modifier.action not in DISCARDING or len(modifier.selectors) > 1 or test not in ("h", "l"):
        return None
    highest = test == "h"
    if modifier.action is not Action.KEEP:
        if count is None:
            return None
        highest, number = not highest, max(0, count - number)
    return slice(-number, None) if highest and number else slice(number)
