"""Plays a rulebook's reaction: an action that is never chosen, but happens on an event."""

import math
from collections.abc import Sequence
from itertools import pairwise

from rules.engine.resolve.abilities import ANSWERS, Order, Reaction, Trigger, Use
from rules.grid.spaces import Space
from rules.model.state import Combatant, Fight
from rules.rulebook.book import DAMAGE, HEALING, Action, Response, Rulebook
from rules.rulebook.formula.syntax import Value
from rules.rulebook.models import value_of
from rules.rulebook.play.actions import BookAbility
from rules.rulebook.talents import Talent

BY_THE_BOOK = "auto"
"""This is the standing order of a player who has given none."""


class BookReaction(BookAbility, Reaction[Use]):
    def __init__(
        self, book: Rulebook, action: Action, value: int | None = None, talent: Talent | None = None
    ) -> None:
        super().__init__(book, action, value, talent)
        assert action.response
        self.response: Response = action.response
        self.on, self.while_down = self.response.on, self.response.while_down
        self.amends = bool(self.response.amends)

    @property
    def is_deliberate(self) -> bool:
        """Tell whether it costs something, and so is a choice that the stunned cannot make."""
        return self.on in (*ANSWERS, "left") and bool(self.action.cost or self.action.price)

    def order(self, one: Combatant) -> Order:
        given = value_of(one.orders, self.action.name)
        if given != BY_THE_BOOK:
            return given  # type: ignore[return-value]
        is_a_players = one.controller is not None
        usual = self.response.policy or ("never" if is_a_players and self.action.cost else "always")
        return "unasked" if usual == "never" and is_a_players else usual

    @property
    def order_name(self) -> str:
        return self.action.name

    def target_of(self, trigger: Trigger, fight: Fight) -> Combatant:
        if trigger.moment == "acting":
            return trigger.victim or trigger.subject
        return trigger.source or trigger.subject

    def begin(self, fight: Fight, one: Combatant, trigger: Trigger) -> Use:
        use = super().begin(fight, one, trigger)
        if self.action.aim == "self":
            use.target, use.targets = one, [one]
        return use

    def happens(self, one: Combatant, trigger: Trigger, fight: Fight) -> bool:
        if not self._answers(trigger):
            return False
        use, when = self.begin(fight, one, trigger), self.response.when
        if not (self._is_in_range(use, trigger) and self.allows(use)):
            return False
        if self.action.only_heals and not self.does_something(use.fight, use.target):
            return False
        return not when or bool(self.aimed(use).settled(when))

    def check(self, use: Use) -> None:
        """Refuse nothing, since whatever could refuse it has kept it from happening."""

    def _answers(self, trigger: Trigger) -> bool:
        of, cause = self.response.of, trigger.cause.ability if trigger.cause else None
        if trigger.moment in ("damaged", "down") and not trigger.source and self._needs_another:
            return False
        if of:
            return bool(cause) and not of.isdisjoint(cause.names if cause else ())
        # With no `of`, the only reactions that it answers are others' attacks.
        return not isinstance(cause, Reaction) or (cause.strikes and cause.name != self.name)

    @property
    def _needs_another(self) -> bool:
        """Tell whether it affects or reads a target other than its bearer."""
        action = self.action
        aimed: Sequence[object] = (
            *(action.steps.keys() & {DAMAGE, HEALING}),
            *(each for each in action.inflicts if each.on == "target"),
            *(each for each in action.changes if each.on == "target"),
            *(name for name in action.inputs if name.startswith("target")),
            *action.lifts,
        )
        return bool(aimed) and action.aim != "self"

    def _is_in_range(self, use: Use, trigger: Trigger) -> bool:
        """Tell whether the other party is within `range` on a map, or is leaving that range."""
        one, other, reach = use.actor, self.target_of(trigger, use.fight), self.action.range
        if not (use.fight.map and (reach or trigger.moment == "left")):
            return trigger.moment != "left"
        cells = use.fight.system.movement.reach(one)
        if reach:
            cells = math.floor(self.situation(use).settled(reach))
        near = [one.space.distance(Space(cell, other.size)) <= cells for cell in trigger.path]
        if not near:
            return one.space.distance(other.space) <= cells
        return any(before and not after for before, after in pairwise(near))

    def bound(self, use: Use) -> dict[str, Value]:
        values = dict(use.trigger.draft.values) if use.trigger and use.trigger.draft else {}
        if use.trigger and use.trigger.harm:
            values[DAMAGE] = use.trigger.harm
        causes = {}
        for name in (name for name in self.reads if name.startswith("cause.")):
            step = name.removeprefix("cause.")
            blank = self.response.blanks.get(step, 0)
            found = values.get(step, blank)
            # Two actions can use one name for a number and a word.
            causes[name] = found if isinstance(found, str) == isinstance(blank, str) else blank
        return super().bound(use) | causes

    def price(self, use: Use) -> dict[str, int]:
        return super().price(use) if self.action.price else {}
