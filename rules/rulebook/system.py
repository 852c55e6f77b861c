"""The System that plays a rulebook."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rules.engine.acts.checks import Trial
from rules.engine.acts.movement import USUAL_SPEED, Movement
from rules.engine.scene import Scene
from rules.engine.system import TIEBREAK_DIE, System
from rules.grid.spaces import MAX_SIZE
from rules.model.actions import ATTACK, Act, Choice
from rules.model.state import Combatant, Fight
from rules.rulebook.book import Rulebook
from rules.rulebook.models import Circumstances, Options, typed_model
from rules.rulebook.play import checks
from rules.rulebook.play.actions import BookAbility
from rules.rulebook.play.growth import RulebookGrowth
from rules.rulebook.play.inputs import at_rest
from rules.rulebook.steps import StepError

MAX_CHOICES = 1_500
"""Past this, each further action is offered with one weapon, on a few targets."""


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


class RulebookSystem(System):
    def __init__(self, book: Rulebook, load: Callable[[str], System]) -> None:
        """`load` makes it again from its text, in another process."""
        self.book, self._load = book, load
        self.id, self.title = book.id, book.title
        self.credit, self.primer, self.typical = book.credit, book.primer, book.typical
        self.catalog, self.effects = book.catalog, book.effects
        self.sheet_model = book.sheet_model
        if book.options:
            self.options_model = typed_model(Options, book.options)
        if book.circumstances:
            self.circumstances_model = typed_model(Circumstances, book.circumstances)
        self.abilities = abilities = [BookAbility(book, one) for one in book.actions.values()]
        self._attack_first = sorted(abilities, key=lambda one: one.action is not book.attack)
        self.movement = _BookMovement(book)
        self.attack_verb = book.attack.name if book.attack else ATTACK
        # The common defense works through `mod`, so it means nothing where no attack reads that.
        reads_mod = any("mod" in each.inputs and each.strikes for each in book.actions.values())
        self.defense_bonus = System.defense_bonus if reads_mod else 0
        self.growth = RulebookGrowth(book=book)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._load, (self.book.text,)

    def check(self, scene: Scene, one: Combatant, trial: Trial) -> bool | None:
        if not self.book.check:
            return super().check(scene, one, trial)
        return checks.check(self.book, self.book.check, scene, one, trial)

    def choices(self, fight: Fight, actor: Combatant) -> list[Choice]:
        offered: list[Choice] = []
        for ability in () if actor.acted else self._attack_first:
            offered += ability.choices(fight, actor, crowded=len(offered) > MAX_CHOICES)
        return offered

    def stage(self, fight: Fight, act: Act) -> Act:
        """Make the defender of a lone act its ally, or leave it out of one on oneself."""
        action = self.book.actions.get(act.verb)
        if action and action.aim == "ally":
            fight.get(act.targets[0]).side = fight.get(act.actor).side
        return replace(act, targets=()) if action and action.aim == "self" else act

    def roll_initiative(self, scene: Scene, one: Combatant) -> tuple[int, ...]:
        return checks.roll_initiative(self.book, scene, one), scene.dice.roll(TIEBREAK_DIE)

    def describe_sheet(self, sheet: Any, options: Any) -> list[str]:
        """Word a sheet, leaving out the words and dice that are the usual ones."""
        first, *gear = super().describe_sheet(sheet, options)
        usual = {
            f"{name} {field.default}"
            for name, field in self.book.stats.items()
            if field.kind == "word" or field.default == "0"
        }
        return [" · ".join(part for part in first.split(" · ") if part not in usual), *gear]
