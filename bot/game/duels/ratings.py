"""Ratings, worked out afresh from the results, so that an annulled duel leaves no trace.

It runs in the worker.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from rules.text.names import fold

POINTS = 60
"""To one of openskill's, so that a newcomer has 1,500."""


class Showing(NamedTuple):
    """One duelist's part in one duel."""

    fight_id: int
    user_id: int
    sheet_id: int | None
    name: str
    outcome: str


class Standing(NamedTuple):
    name: str
    user_id: int
    rating: int
    wins: int
    losses: int
    draws: int


@dataclass(eq=False)
class _Character:
    user_id: int
    name: str
    rating: Any
    outcomes: Counter[str] = field(default_factory=Counter)
    lead: Counter[int] = field(default_factory=Counter)
    """Rated wins less rated losses, against each member."""


def standings(showings: Sequence[Sequence[Any]]) -> list[Standing]:
    """Best first, from the fields of each Showing, in the order in which their duels ended."""
    from openskill.models import PlackettLuce

    model, roster = PlackettLuce(), _Roster()
    for _, duel in groupby(map(Showing._make, showings), key=lambda one: one.fight_id):
        by_outcome = {one.outcome: roster.record(one, model.rating()) for one in duel}
        winner, loser = by_outcome.get("win"), by_outcome.get("loss")
        # Beating a member whom it is ahead of already is no way up.
        if winner and loser and winner.lead[loser.user_id] <= 0:
            [winner.rating], [loser.rating] = model.rate([[winner.rating], [loser.rating]])
            winner.lead[loser.user_id] += 1
            loser.lead[winner.user_id] -= 1
    rows = (
        Standing(
            one.name, one.user_id, round(one.rating.mu * POINTS),
            one.outcomes["win"], one.outcomes["loss"], one.outcomes["draw"],
        )
        for one in roster.everyone()
    )  # fmt: skip
    return sorted(rows, key=lambda row: (-row.rating, row.losses, row.name))


class _Roster:
    def __init__(self) -> None:
        self._known: dict[int, dict[int | str, _Character]] = {}
        """Each member's characters, by every sheet and every name that each has had."""

    def record(self, showing: Showing, newcomers_rating: Any) -> _Character:
        own = self._known.setdefault(showing.user_id, {})
        keys: list[int | str] = [*filter(None, [showing.sheet_id]), fold(showing.name)]
        one = next((own[key] for key in keys if key in own), None)
        if not one:  # It starts no higher than its member's worst, so remaking sheds nothing.
            ratings = [newcomers_rating, *(other.rating for other in own.values())]
            one = _Character(showing.user_id, showing.name, min(ratings, key=lambda r: r.mu))
        for key in keys:
            own.setdefault(key, one)
        one.name = showing.name
        one.outcomes[showing.outcome] += 1
        return one

    def everyone(self) -> list[_Character]:
        return list(dict.fromkeys(one for own in self._known.values() for one in own.values()))
