"""Defines the System that plays a rulebook, alone or on top of one that is written in Python."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from rules.engine import budget
from rules.engine.acts.checks import Trial
from rules.engine.acts.movement import USUAL_SPEED, Movement
from rules.engine.changes import drop_effects
from rules.engine.resolve.abilities import Ability, Reaction
from rules.engine.scene import Scene
from rules.engine.system import TIEBREAK_DIE, System
from rules.grid.spaces import MAX_SIZE
from rules.model.actions import Act, Choice
from rules.model.state import Combatant, Effect, Fight
from rules.rulebook.book import POLICIES, Action, Field, Rulebook, Step
from rules.rulebook.models import with_fields
from rules.rulebook.play import checks
from rules.rulebook.play.actions import BookAbility
from rules.rulebook.play.bearing import borne, immunities, qualities_of
from rules.rulebook.play.growth import RulebookGrowth
from rules.rulebook.play.inputs import alone, at_rest
from rules.rulebook.play.native import alterable
from rules.rulebook.play.reactions import BY_THE_BOOK, BookReaction
from rules.rulebook.steps import StepError
from rules.rulebook.talents import Talent
from rules.text.errors import unknown
from rules.text.names import fold
from rules.wording import phrase

MAX_CHOICES = 1_500
"""Past this, each further action is offered with one weapon, on a few targets."""
_MOST_MADE = 500
"""A system keeps this many granted actions and abilities ready."""
_ORDER_HELP = "when this reaction happens"


def system_for(book: Rulebook, load: Callable[[str], System]) -> "RulebookSystem":
    """Return the System of a rulebook. `load` makes it again from its text, in another process."""
    base: Any = book.base
    kind = _extending(base.__class__) if base else _Standalone
    return kind(book, load)


@cache
def _extending(base: Any) -> type["RulebookSystem"]:
    return type(base.__name__, (RulebookSystem, base), {})


class RulebookSystem(System):
    """Adds a rulebook's actions, reactions, budget, states and features to the system under it."""

    def __init__(self, book: Rulebook, load: Callable[[str], System]) -> None:
        self.book, self._load = book, load
        self.id, self.title, self.extends = book.id, book.title, book.extends
        self.credit, self.primer, self.typical = book.credit, book.primer, book.typical
        self.catalog, self.effects = book.catalog, book.effects
        self.sheet_model = book.sheet_model
        self.options_model = with_fields(self.options_model, book.options)
        self.circumstances_model = with_fields(self.circumstances_model, book.circumstances)
        actions = book.actions.values()
        self.orders_model = with_fields(
            self.orders_model, {one.name: _order_for(one) for one in actions if one.response}
        )
        self._native = [alterable(one, book) if one.strikes else one for one in self.abilities]
        own = [self._ability(one) for one in actions if not one.fields]
        own.sort(key=lambda one: one.action is not book.attack)
        self.abilities = [*self._native, *(one for one in own if not one.action.response)]
        self._everyones = [*self._native, *(one for one in own if not one.action.is_granted)]
        self._everyones += self.reactions
        self._chosen = [one for one in self._everyones if not isinstance(one, Reaction)]
        self._reactions = [one for one in self._everyones if isinstance(one, Reaction)]
        self._made: dict[tuple[str, int | None, Talent | None], BookAbility] = {}
        self._varies = any(one.is_granted or one.fields for one in actions)
        self.moments |= {one.response.on for one in actions if one.response}
        self.budget_names = tuple(book.budget)
        reads = (name for step in book.formulas() for name in step.formula.reads)
        self.counts_uses = (
            bool(book.budget)
            or any(one.price for one in actions)
            or any(one.refill == "turn" for one in book.counters.values())
            or any(name.startswith("used ") for name in reads)
        )
        self.has_sustained_acts = any(one.sustained for one in actions)
        self._ruled = {name for one in actions for name, _ in one.cost}
        self._ruled |= {change.name for one in actions for change in one.changes}
        self._includes = any(one.includes for one in book.qualities.values())
        if book.attack:
            self.attack_verb = book.attack.name

    def __reduce__(self) -> tuple[Any, ...]:
        return self._load, (self.book.text,)

    def _ability(
        self, action: Action, value: int | None = None, talent: Talent | None = None
    ) -> BookAbility:
        return (BookReaction if action.response else BookAbility)(self.book, action, value, talent)

    def _extras(self, one: Combatant) -> list[BookAbility]:
        """Return what its features and effects grant it, and its sheet's abilities."""
        if not self._varies:
            return []
        granted = {name: n for each, n in qualities_of(self.book, one) for name in each.grants}
        talents: Mapping[str, Talent] = getattr(one.sheet, "talents", {})
        keys: list[tuple[str, int | None, Talent | None]] = [
            *((name, value, None) for name, value in granted.items()),
            *((talent.pattern, None, talent) for talent in talents.values()),
        ]
        if len(self._made) > _MOST_MADE:
            self._made.clear()
        made = self._made
        return [
            made.get(key)
            or made.setdefault(key, self._ability(self.book.actions[key[0]], *key[1:]))
            for key in keys
        ]

    def abilities_of(self, one: Combatant) -> Sequence[Ability]:
        return self._chosen + [each for each in self._extras(one) if not each.action.response]

    def reactions_of(self, one: Combatant) -> Sequence[Reaction]:
        return self._reactions + [each for each in self._extras(one) if isinstance(each, Reaction)]

    def ability(self, fight: Fight, act: Act) -> Ability:
        if self._varies and (actor := fight.combatants.get(act.actor)):
            own = {one.name: one for one in self._extras(actor) if not one.action.response}
            if act.verb in own:
                return own[act.verb]
            if act.verb in self.book.actions and act.verb not in self.verbs:
                raise unknown(f"action of {actor.name}'s called", act.verb, self.actions_of(actor))
        return super().ability(fight, act)

    def budget(self, one: Combatant) -> Mapping[str, int]:
        sizes = {name: math.floor(self._own(one, step)) for name, step in self.book.budget.items()}
        return {name: min(max(0, size), budget.MAX_BUDGET) for name, size in sizes.items()}

    def objection(self, fight: Fight, actor: Combatant, verb: str) -> str:
        if refusal := super().objection(fight, actor, verb):
            return refusal
        if not self.budget_names or verb in self.book.actions:
            return ""
        if verb in getattr(actor.sheet, "talents", ()):
            return ""  # An ability of the book has a price of its own.
        return budget.lacking(fight, actor, {self.budget_names[0]: 1})

    def choices(self, fight: Fight, actor: Combatant) -> list[Choice]:
        offered = super().choices(fight, actor) if self._native else []
        # A system that lists its own choices may or may not have asked the book's abilities.
        own = [one for one in self.abilities_of(actor) if isinstance(one, BookAbility)]
        offered = [choice for choice in offered if all(choice.act.verb != o.name for o in own)]
        for ability in own if self.movement.has_action(fight, actor) and not actor.acted else ():
            offered += ability.choices(fight, actor, crowded=len(offered) > MAX_CHOICES)
        return offered

    def rules_counter(self, name: str) -> bool:
        return fold(name) in self._ruled

    def check(self, scene: Scene, one: Combatant, trial: Trial) -> bool | None:
        if not self.book.check:
            return super().check(scene, one, trial)
        return checks.check(self.book, self.book.check, scene, one, trial)

    def stage(self, fight: Fight, act: Act) -> Act:
        """Make the defender of a lone act its ally, or leave it out of one on oneself."""
        ability = self.ability(fight, act)
        if not isinstance(ability, BookAbility):
            return super().stage(fight, act)
        if ability.action.aim == "ally":
            fight.get(act.targets[0]).side = fight.get(act.actor).side
        return replace(act, targets=()) if ability.action.aim == "self" else act

    # States

    def _own(self, one: Combatant, step: Step) -> Any:
        return alone(self.book, one).settled(step)

    def derive(self, one: Combatant) -> None:
        book = self.book
        if self._includes:
            own = {fold(effect.name) for effect in one.effects}
            names = borne(book, one).keys() - own
            # What comes only with a feature is a part of the sheet, and as secret.
            seen = borne(book, replace(one, sheet=None)).keys()  # type: ignore[arg-type]
            one.implied = tuple(
                replace(effect, turns=None, temp_hp=0, secret=effect.name not in seen)
                for effect in book.effects
                if effect.name in names and effect.has_rules
            )
        if (book.down or book.dead) and one.takes_turns:
            is_down = self._own(one, book.down) if book.down else one.hp <= 0
            one.fallen = bool(is_down) or self.is_dead(one)

    def settle(self, scene: Scene) -> None:
        for one in scene.fight.combatants.values() if self._follows_states else ():
            self.derive(one)
            drop_effects(scene, one)
        super().settle(scene)

    @property
    def _follows_states(self) -> bool:
        return bool(self._includes or self.book.down or self.book.dead)

    def is_dead(self, one: Combatant) -> bool:
        return bool(self.book.dead and self._own(one, self.book.dead)) or super().is_dead(one)

    def health(self, one: Combatant) -> str:
        is_dead = one.down and self.book.dead and self._own(one, self.book.dead)
        return phrase("book.dead") if is_dead else super().health(one)

    def is_immune(self, one: Combatant, effect: Effect) -> bool:
        return fold(effect.name) in immunities(self.book, borne(self.book, one))

    def describe_sheet(self, sheet: Any, options: Any) -> list[str]:
        named = [f"{key.replace('.', ': ', 1)} {text}" for key, text in sheet.named.items()]
        return [*super().describe_sheet(sheet, options), *named]


def _order_for(action: Action) -> Field:
    return Field("word", BY_THE_BOOK, action.help or _ORDER_HELP, choices=(BY_THE_BOOK, *POLICIES))


class _BookMovement(Movement):
    def __init__(self, book: Rulebook) -> None:
        self._book = book

    def speed(self, fight: Fight, one: Combatant) -> int:
        try:
            cells: int = math.floor(at_rest(self._book, fight, one).settled(self._book.speed))
        except StepError:  # A fault in the formula must not stop the buttons.
            return USUAL_SPEED
        return max(0, cells)

    def size(self, fight: Fight, one: Combatant) -> int:
        if not self._book.size:
            return super().size(fight, one)
        cells: int = math.floor(at_rest(self._book, fight, one).settled(self._book.size))
        return min(max(1, cells), MAX_SIZE)


class _Standalone(RulebookSystem):
    """Plays a rulebook that extends no system in Python, with its own turn order and growth."""

    def __init__(self, book: Rulebook, load: Callable[[str], System]) -> None:
        super().__init__(book, load)
        self.movement = _BookMovement(book)
        # The common defense works through `mod`, so it means nothing where no attack reads that.
        reads_mod = any("mod" in each.inputs and each.strikes for each in book.actions.values())
        self.defense_bonus = System.defense_bonus if reads_mod else 0
        self.growth = RulebookGrowth(book=book)

    def roll_initiative(self, scene: Scene, one: Combatant) -> tuple[int, ...]:
        return checks.roll_initiative(self.book, scene, one), scene.dice.roll(TIEBREAK_DIE)

    def is_worth_stating(self, stat: str, value: object) -> bool:
        """Leave out a word that is the usual one, and dice that are usually none and still are."""
        field = self.book.stats.get(stat)
        is_usual = field and value == field.default and (field.kind == "word" or value == "0")
        return not is_usual and super().is_worth_stating(stat, value)
