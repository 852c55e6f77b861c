"""One of a rulebook's actions, as an ability whose procedure is its steps."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from rules.engine.changes import Heal
from rules.engine.dice import Dice
from rules.engine.effects import effect_warning
from rules.engine.resolve.abilities import (
    Ability,
    Chances,
    Cost,
    Effort,
    Estimate,
    Targeting,
    Use,
    begin_use,
)
from rules.engine.resolve.pipeline import can_pay
from rules.engine.scene import Step
from rules.engine.targets import pick_weapon
from rules.grid.sight import IN_SIGHT, Reach
from rules.model.actions import DEFEND, Act, Choice
from rules.model.events import who
from rules.model.sheets import Gear
from rules.model.state import Combatant, Fight
from rules.rulebook.book import DAMAGE, HEALING, HIT, SELF_DAMAGE, Action, Role, Rulebook
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.working import spoken
from rules.rulebook.odds.actions import action_odds
from rules.rulebook.play.cards import record_steps, stored
from rules.rulebook.play.events import Struck, Used
from rules.rulebook.play.inputs import Situation
from rules.rulebook.play.worth import worth
from rules.rulebook.steps import Run, StepError, Values, amount_of, result_of, run_steps, work_out
from rules.text.errors import RuleError
from rules.text.stats import COUNTER

MAX_CARDS = 60_000
"""The characters that one act's cards keep, over all its targets. The rest keep only values."""
_TERMS_AN_EVENT = 100
_LARGE_ACTION = 1000
"""The terms past which an automatic turn weighs an action with only two weapons."""
_AIMS = {
    "foe": "on a foe",
    "ally": "on an ally or yourself",
    "self": "on yourself",
    "any": "on anyone",
}


class BookAbility(Ability[Use]):
    def __init__(self, book: Rulebook, action: Action) -> None:
        self.book, self.action = book, action
        self.name, self.strikes = action.name, action.strikes
        self.is_weighed = bool(action.steps.keys() & {DAMAGE, HEALING})
        costs = (f"{step.formula.kind.fixed or 'some'} {name}" for name, step in action.cost)
        price = f" (costs {', '.join(costs)})" if action.cost else ""
        self.help = (action.help or _AIMS[action.aim]) + price

    def weapon(self, use: Use) -> Gear | None:
        """Choose the weapon that was named, or else the first that the action allows."""
        weapons = self._weapons(use.actor)
        if use.act.weapon and not weapons:
            raise RuleError(f"{self.action.title} uses no weapon. Leave that out.")
        if use.act.weapon or not weapons:
            return pick_weapon(use.actor, weapons, use.act.weapon) if weapons else None
        return next((one for one in weapons if self._allows(_holding(use, one))), weapons[0])

    def targeting(self, use: Use) -> Targeting:
        action, cells = self.action, 1
        if action.range and use.fight.map:
            cells = math.floor(self._situation(use).settled(action.range))
        reach = Reach(min(max(1, cells), IN_SIGHT.most), area=action.area)
        return Targeting(action.aim, action.targets, reach, action.revives)

    def cost(self, use: Use) -> Sequence[Cost]:
        situation = self._situation(use)
        amounts = ((name, math.floor(situation.settled(step))) for name, step in self.action.cost)
        return [*(Cost(COUNTER, name, n) for name, n in amounts if n > 0), *super().cost(use)]

    def check_ahead(self, use: Use) -> None:
        if use.act.to:
            raise RuleError(f"{self.action.title} takes no place. Leave that out.")
        if not self._allows(use):
            using = f" with {use.weapon.label}" if use.act.weapon and use.weapon else ""
            about = f" ({self.action.help})" if self.action.help else ""
            raise RuleError(f"{use.actor.name} cannot use {spoken(self.name)}{using}{about}.")

    def unused(self, use: Use) -> list[str]:
        action = self.action
        read = {*action.inputs, *(action.range.formula.reads if action.range else ())}
        return [name for name in use.given.typed() if name not in read]

    def procedure(self, use: Use, dice: Dice) -> Iterator[Step]:
        action, shared = self.action, use.shared
        if not shared:  # All the targets share one act's limits on dice, terms and cards.
            shared |= {"evaluator": Evaluator(self.book.tables, dice), "room": MAX_CARDS, "own": 0}
        run = self._run(use)
        hit, damage, healing = result = result_of(run.values)
        own_damage: Any = run.values.get(SELF_DAMAGE, 0)
        is_rolled_once = SELF_DAMAGE in action.shared
        shared["own"] = amount_of(own_damage) + (0 if is_rolled_once else shared["own"])
        yield self._event(use, run, amount_of(own_damage))
        yield use.damage(damage)
        if healing:
            yield Heal(amount=healing, **use.origin())
        # A miss deals no damage, whatever that step came to.
        outcome = run.values | {HIT: hit, DAMAGE: result.damage, HEALING: result.healing}
        for each in action.inflicts:
            earned = hit or not action.strikes
            if work_out(each.when, outcome, shared["evaluator"]) if each.when else earned:
                yield use.inflict(each.effect, use.actor if each.on == "me" else use.target)
        if shared["own"] and use.target is use.targets[-1]:
            yield replace(use.on(use.actor).damage(shared["own"]), stated=False)

    def work(self, use: Use) -> int:
        evaluator: Evaluator = use.shared["evaluator"]
        terms = self.action.size * len(use.targets) + 5 * evaluator.dice.rolled
        return terms // _TERMS_AN_EVENT

    def inputs(self, use: Use) -> Values:
        """Return what each name that its formulas read stands for."""
        return self._aimed(use).values(self.action.inputs)

    def odds(self, use: Use) -> Chances:
        odds = action_odds(self.action, self.inputs(use), self.book.tables)
        chances = Estimate(odds.note)
        for (hit, damage, _), chance in odds.chances.items():
            chances[hit, damage] = chances.get((hit, damage), 0) + chance
        return chances

    def ways(self, use: Use) -> Iterator[Gear | None]:
        usable = (one.weapon for one in self._usable(use))
        return islice(usable, 2 if self.action.size >= _LARGE_ACTION else None)

    def aims(self, use: Use) -> Collection[str]:
        steps, aim = self.action.steps, self.action.aim
        harms, heals = DAMAGE in steps and aim in ("foe", "any"), HEALING in steps and aim != "foe"
        return (*(("foe",) if harms else ()), *(("ally",) if heals else ()))

    def within_reach(self, use: Use, targets: Sequence[Combatant]) -> Sequence[Combatant]:
        return (
            [one for one in targets if one is use.actor] if self.action.aim == "self" else targets
        )

    def worth(self, use: Use, effort: Effort) -> float:
        return worth(self.action, self._aimed(use, public=True), effort)

    def choices(self, fight: Fight, actor: Combatant, *, crowded: bool = False) -> Iterator[Choice]:
        """Offer it with each weapon on each target or, if `crowded`, with one on a few."""
        action, targets = self.action, self._candidates(fight, actor)[: 5 if crowded else None]
        groups = [[target] for target in targets]
        if len(several := targets[: action.targets]) > 1 and action.aim != "any":
            groups.insert(0, several)
        unarmed = begin_use(fight, self, Act(actor.id, self.name), armed=False)
        for use in islice(filter(can_pay, self._usable(unarmed)), 1 if crowded else None):
            weapon = use.weapon.label if use.weapon and len(self._weapons(actor)) > 1 else ""
            cost = ", ".join(f"{n} {name}" for kind, name, n in self.cost(use) if kind == COUNTER)
            for group in groups:
                names = action.title if action.aim == "self" else ", ".join(c.name for c in group)
                warning = effect_warning(actor, group[0]) if action.aim == "foe" else ""
                label = " · ".join(filter(None, (names, weapon, cost))) + warning
                act = Act(actor.id, self.name, tuple(one.id for one in group), weapon)
                yield Choice(action.title, label, act, more=self.name == DEFEND)

    def _candidates(self, fight: Fight, actor: Combatant) -> list[Combatant]:
        """Return whom it can be used on, the likeliest first."""
        action = self.action
        if action.aim in ("self", "foe"):
            return [actor] if action.aim == "self" else fight.foes_of(actor)
        ones = [
            one
            for one in fight.combatants.values()
            if (one.standing or (action.revives and not one.out))
            and (action.aim == "any" or one.side == actor.side)
        ]
        return sorted(ones, key=lambda one: (one.side == actor.side) == action.strikes)

    def _weapons(self, actor: Combatant) -> Sequence[Gear]:
        uses_one = self.action.uses_weapon or self.action is self.book.attack
        return getattr(actor.sheet, "weapons", ()) if uses_one else ()

    def _usable(self, use: Use) -> Iterator[Use]:
        """Yield the use with each weapon that the action allows, and has no fault with."""
        weapons: Sequence[Gear | None] = self._weapons(use.actor) or (None,)
        for one in (_holding(use, weapon) for weapon in weapons):
            with suppress(StepError):  # Whoever types the act is told of the fault.
                if self._allows(one):
                    self.targeting(one), self.cost(one)
                    yield one

    def _allows(self, use: Use) -> bool:
        requires = self.action.requires
        return not requires or bool(self._situation(use).settled(requires))

    def _situation(self, use: Use) -> Situation:
        return Situation(self.book, use.fight, use.actor, use.given, use.weapon)

    def _is_hostile(self, use: Use) -> bool:
        """Tell whether effects count in its `mod`, as they do in an attack's and not in help's."""
        return self.action.aim == "foe" or (self.strikes and use.target.side != use.actor.side)

    def _aimed(self, use: Use, *, public: bool = False) -> Situation:
        effects = use.effects if public else use.effects + use.secret_effects
        effects = effects if self._is_hostile(use) else 0
        return Situation(
            self.book, use.fight, use.actor, use.given, use.weapon, use.target, effects
        )

    def _run(self, use: Use) -> Run:
        """Run the steps for one target. Those that are shared keep the first target's rolls."""
        action, inputs = self.action, self.inputs(use)
        first: Run | None = use.shared.get("first")
        rolled_once = {name: first.values[name] for name in action.shared} if first else {}
        run = run_steps(action, {**inputs, **rolled_once}, use.shared["evaluator"])
        if first:
            run.trace.update({**first.trace, **run.trace})
            run.rolled.update(first.rolled & action.shared)
        use.shared.setdefault("first", run)
        return run

    def _event(self, use: Use, run: Run, self_damage: int) -> Struck | Used:
        action, result, is_hostile = self.action, result_of(run.values), self._is_hostile(use)
        parties: dict[Role, Combatant] = {"me": use.actor, "target": use.target}
        hidden = [role for role, one in parties.items() if one.hidden]
        unseen = use.secret_effects if is_hostile and "mod" in action.inputs else 0
        abridged, entries = use.unread or use.shared["room"] < 0, {}
        if not abridged:
            unused = () if result.hit else action.only_for_damage
            entries = record_steps(action, run, hidden, unused, secret_mod=bool(unseen))
            written = (*action.card, *(entry.working for entry in entries.values()))
            use.shared["room"] -= sum(map(len, written)) + 100 * len(entries)
        parts: dict[str, Any] = result._asdict() | {
            "attacker": who(use.actor),
            "target": who(use.target),
            "weapon": use.weapon.name if use.weapon else "",
            "self_damage": self_damage,
            "effects": use.effects if is_hostile else 0,
            "steps": {name: stored(run.values[name]) for name in action.steps},
            "entries": entries,
            "card": () if abridged else action.card,
            "abridged": abridged,
        }
        if not (action.strikes and (result.hit or not result.healing)):
            return Used(action=spoken(self.name), **parts)
        return Struck(
            action="" if self.name == "attack" else spoken(self.name),
            harmless=DAMAGE not in action.steps,
            secret_effects=unseen,
            has_secret_effects=bool(unseen),
            **parts,
        )


def _holding(use: Use, weapon: Gear | None) -> Use:
    armed = use.on(use.target)
    armed.weapon = weapon
    return armed
