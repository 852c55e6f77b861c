"""The System that plays a rulebook."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rules.analysis.odds import Estimate
from rules.engine.scene import Scene
from rules.engine.system import TIEBREAK_DIE, Chances, System, Then, Trial
from rules.grid.sight import Reach
from rules.model.actions import ATTACK, Act, Choice
from rules.model.sheets import Gear
from rules.model.state import Combatant, Fight
from rules.rulebook.book import Action, Rulebook
from rules.rulebook.models import Circumstances, Options, typed_model
from rules.rulebook.odds.actions import action_odds
from rules.rulebook.play import actions, checks
from rules.rulebook.play.choices import choices
from rules.rulebook.play.growth import RulebookGrowth
from rules.rulebook.play.tactics import Tactics

_AIMS = {
    "foe": "on a foe",
    "ally": "on an ally or yourself",
    "self": "on yourself",
    "any": "on anyone",
}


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
        self.verbs = {name: _help(action) for name, action in book.actions.items()}
        self.attack_verb = book.attack.name if book.attack else ATTACK
        # The common defense works through `mod`, so it means nothing where no attack reads that.
        reads_mod = any("mod" in each.inputs and each.strikes for each in book.actions.values())
        self.defense_bonus = System.defense_bonus if reads_mod else 0
        self.growth = RulebookGrowth(book=book)
        self._tactics = Tactics(book)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._load, (self.book.text,)

    @property
    def attacks(self) -> list[str]:
        return [name for name, action in self.book.actions.items() if action.strikes]

    def act(self, scene: Scene, actor: Combatant, act: Act) -> Then:
        actions.play(self.book, scene, act)
        return Then.END

    def check_ahead(self, fight: Fight, actor: Combatant, act: Act) -> None:
        actions.prepare(self.book, fight, act)

    def unused(self, fight: Fight, act: Act) -> list[str]:
        unused = super().unused(fight, act)
        if action := self.book.actions.get(act.verb):
            read = {*action.inputs, *(action.range.formula.reads if action.range else ())}
            given = self.circumstances_model.parse(act.extra).typed()
            unused += [name for name in given if name not in read]
        return unused

    def weapon_of(self, fight: Fight, actor: Combatant, act: Act) -> Gear | None:
        if act.verb not in self.verbs:
            return None
        situation = actions.situation_of(self.book, fight, actor, act)
        return actions.armed(self.book.actions[act.verb], situation, act.weapon).weapon

    def speed(self, fight: Fight, one: Combatant) -> int:
        return actions.speed(actions.situation_of(self.book, fight, one, None))

    def reach(self, fight: Fight, actor: Combatant, act: Act) -> Reach:
        action, situation = (
            self.book.actions[act.verb],
            actions.situation_of(self.book, fight, actor, act),
        )
        return actions.reach(action, actions.armed(action, situation, act.weapon))

    def check(self, scene: Scene, one: Combatant, trial: Trial) -> bool | None:
        if not self.book.check:
            return super().check(scene, one, trial)
        return checks.check(self.book, self.book.check, scene, one, trial)

    def choices(self, fight: Fight, actor: Combatant) -> list[Choice]:
        return choices(self.book, fight, actor)

    def plan(self, fight: Fight, actor: Combatant) -> Act | None:
        return self._tactics.plan(fight, actor)

    def odds(self, fight: Fight, act: Act) -> Chances:
        action = self.book.actions[act.verb]
        situation, targets = actions.prepare(self.book, fight, act)
        inputs = actions.against(action, situation, targets[0]).values(action.inputs)
        odds = action_odds(action, inputs, self.book.tables)
        chances = Estimate(odds.note)
        for (hit, damage, _), chance in odds.chances.items():
            chances[hit, damage] = chances.get((hit, damage), 0) + chance
        return chances

    def stage(self, fight: Fight, act: Act) -> Act:
        """In a lone act on an ally or on oneself, the defender is that ally or is left out."""
        action = self.book.actions.get(act.verb)
        if action and action.aim == "ally":
            fight.get(act.targets[0]).side = fight.get(act.actor).side
        return replace(act, targets=()) if action and action.aim == "self" else act

    def roll_initiative(self, scene: Scene, one: Combatant) -> tuple[int, ...]:
        return checks.roll_initiative(self.book, scene, one), scene.dice.roll(TIEBREAK_DIE)

    def describe_sheet(self, sheet: Any, options: Any) -> list[str]:
        """Of its words and dice, only those that are not the usual ones."""
        first, *gear = super().describe_sheet(sheet, options)
        usual = {
            f"{name} {field.default}"
            for name, field in self.book.stats.items()
            if field.kind == "word" or field.default == "0"
        }
        return [" · ".join(part for part in first.split(" · ") if part not in usual), *gear]


def _help(action: Action) -> str:
    costs = (f"{step.formula.kind.fixed or 'some'} {name}" for name, step in action.cost)
    cost = ", ".join(costs)
    return (action.help or _AIMS[action.aim]) + f" (costs {cost})" * bool(cost)
