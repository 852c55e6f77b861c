"""What the names in a formula stand for, at one moment of a fight."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from rules.engine import supplies
from rules.engine.dice import GivenDice
from rules.engine.map.aiming import has_cover
from rules.model.state import Combatant, Fight
from rules.rulebook.book import COVER, DISTANCE, MAP_NAMES, Rulebook, Step
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.syntax import Value
from rules.rulebook.models import value_of
from rules.rulebook.steps import work_out
from rules.text.names import fold
from rules.text.stats import COUNTER


class Situation(NamedTuple):
    book: Rulebook
    fight: Fight
    me: Combatant[Any]
    given: Any
    """The circumstances."""
    weapon: Any = None
    target: Combatant | None = None
    effects: int = 0
    """What they add to `mod`."""

    def values(self, names: Iterable[str]) -> dict[str, Value]:
        return {name: self._value(name) for name in names}

    def settled(self, step: Step) -> Any:
        """Return the value of a formula that has no dice."""
        if step.formula.kind.fixed is not None:
            return step.formula.kind.fixed
        evaluator = Evaluator(self.book.tables, GivenDice(()))
        return work_out(step, self.values(step.formula.reads), evaluator)

    def _value(self, name: str) -> Value:
        who, has, effect = name.partition(" has ")
        if has:
            return any(fold(borne.name) == effect for borne in getattr(self, who).effects)
        who, dot, field = name.partition(".")
        if not dot:
            return self._setting(name)
        if who == "weapon":
            return value_of(self.weapon and self.weapon.parts, field)
        one: Combatant[Any] = getattr(self, who)
        if field == "hp":
            return one.hp
        if field in self.book.counters:
            return supplies.left(one, COUNTER, field)
        value: Value = one.sheet.value(field)
        return value

    def _setting(self, name: str) -> Value:
        if name == "mod":
            return int(self.given.mod) + self.effects
        if name == "round":
            return max(1, self.fight.round)
        if name in MAP_NAMES and (value := self._from_map(name)) is not None:
            return value
        return value_of(self.fight.options if name in self.book.options else self.given, name)

    def _from_map(self, name: str) -> Value | None:
        """Return the map's distance or cover, or None where the rulebook's own setting applies."""
        own = self.book.circumstances.get(name) or self.book.options.get(name)
        if not (self.fight.map and self.target):
            return None if own else 0
        fits = own and own.kind == ("number" if name == DISTANCE else "flag")
        if own and (not fits or name in self.book.options or name in self.given.typed()):
            return None
        if name == COVER:
            return has_cover(self.fight, self.me, self.target)
        return self.me.space.distance(self.target.space)


def at_rest(book: Rulebook, fight: Fight, one: Combatant) -> Situation:
    """Return a combatant's situation outside any act."""
    return Situation(book, fight, one, fight.system.circumstances_model.parse({}))
