"""Supplies the values of the names in a formula, at one moment of a fight."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from rules.engine import budget, supplies
from rules.engine.dice import GivenDice
from rules.engine.map.aiming import has_cover
from rules.model.state import Combatant, Fight
from rules.rulebook.book import COVER, DISTANCE, MAP_NAMES, Rulebook, Step
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.syntax import Value
from rules.rulebook.models import value_of
from rules.rulebook.play.bearing import borne
from rules.rulebook.steps import work_out
from rules.text.stats import COUNTER


class Situation(NamedTuple):
    book: Rulebook
    fight: Fight
    me: Combatant[Any]
    given: Any
    """These are the circumstances."""
    weapon: Any = None
    target: Combatant | None = None
    effects: int = 0
    """Effects add this much to `mod`."""
    secret_effects: int = 0
    """This is the part of that which is secret."""
    bound: Mapping[str, Value] = MappingProxyType({})
    """These belong to this use alone: `value`, an ability's fields, and a cause's steps."""

    def values(self, names: Iterable[str]) -> dict[str, Value]:
        return {name: self._value(name) for name in names}

    def settled(self, step: Step) -> Any:
        """Return the value of a formula that has no dice."""
        if step.formula.kind.fixed is not None:
            return step.formula.kind.fixed
        evaluator = Evaluator(self.book.tables, GivenDice(()))
        return work_out(step, self.values(step.formula.reads), evaluator)

    def _value(self, name: str) -> Value:
        if name in self.bound:
            return self.bound[name]
        if " " in name:
            return self._answer(*name.split(" ", 2))
        who, dot, field = name.partition(".")
        if not dot:
            return self._setting(name)
        if who == "weapon":
            return self._of_weapon(field)
        one: Combatant[Any] = getattr(self, who)
        if field == "hp":
            return one.hp
        if field in self.book.counters:
            return supplies.left(one, COUNTER, field)
        if field in self.book.budget:
            return budget.left(self.fight, one)[field]
        # What a system in Python summons has a sheet of its own kind.
        read = getattr(one.sheet, "value", None)
        value: Value = read(field) if read else one.sheet.numbers().get(field, 0)
        return value

    def _answer(self, first: str, second: str, rest: str = "") -> Value:
        """Answer `used strike`, `me has prone` or `target counts foes 1`."""
        if first == "used":
            return self.me.used.get(second, 0)
        one: Combatant = getattr(self, first)
        if second == "has":
            return rest in borne(self.book, one)
        kind, cells = rest.split()
        counted = self.fight.allies_of(one) if kind == "allies" else self.fight.foes_of(one)
        # With no map, everyone counts as near.
        near = (
            c for c in counted if not self.fight.map or c.space.distance(one.space) <= int(cells)
        )
        return sum(other.id != one.id for other in near)

    def _of_weapon(self, field: str) -> Value:
        """Return a field of the weapon. A modifier can ask for one in an act that uses none."""
        if self.book.base:
            return getattr(self.weapon, field, 0)
        return (
            value_of(self.weapon.parts, field) if self.weapon else self.book.weapon[field].default
        )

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


def alone(book: Rulebook, one: Combatant) -> Situation:
    """Return the situation of a formula that reads one combatant, and nothing of its fight."""
    return Situation(book, None, one, None)  # type: ignore[arg-type]


def at_rest(book: Rulebook, fight: Fight, one: Combatant) -> Situation:
    """Return a combatant's situation outside any act."""
    return Situation(book, fight, one, fight.system.circumstances_model.parse({}))
