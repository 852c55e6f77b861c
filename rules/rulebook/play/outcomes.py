"""Works one of a rulebook's actions out on one target, and turns that into events and changes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rules.engine import budget
from rules.engine.changes import Heal, Lift, Tally
from rules.engine.dice import Dice
from rules.engine.effects import SUSTAINING
from rules.engine.resolve.abilities import ANSWERS, Use
from rules.engine.scene import Step
from rules.model.events import who
from rules.model.state import Combatant
from rules.rulebook.book import (
    DAMAGE,
    HEALING,
    HIT,
    MOD,
    SELF_DAMAGE,
    Action,
    Modifier,
    Role,
    Rulebook,
)
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.working import spoken
from rules.rulebook.play.cards import record_steps, stored, worked_out
from rules.rulebook.play.drafts import (
    Amend,
    AmendableDraft,
    Faces,
    RememberedDice,
    alterations_for,
    shared_faces,
)
from rules.rulebook.play.events import Struck, Used
from rules.rulebook.play.inputs import Situation
from rules.rulebook.steps import Alteration, Values, amount_of, result_of, run_steps, work_out
from rules.text.names import fold

MAX_CARDS = 60_000
"""One act's cards keep this many characters over all its targets. The rest keep only values."""
_MAX_VALUE = 999


@dataclass
class ActTotals:
    """Holds what the targets of one act share."""

    dice: int = 0
    terms: int = 0
    room: int = MAX_CARDS
    self_damage: int = 0
    faces: Faces = field(default_factory=dict)
    """These are the dice of the steps that are rolled once for all."""


def stop_sustaining(use: Use) -> Iterator[Step]:
    """Yield the steps that end all that the actor has sustained until now."""
    for one in use.fight.combatants.values():
        ended = (effect for effect in one.effects if effect.sustainer == use.actor.id)
        yield from (Lift(effect=effect.name, **use.origin(one)) for effect in ended)


def start_sustaining(use: Use, book: Rulebook) -> Step:
    marker = next(one for one in book.effects if one.name == SUSTAINING.name)
    return replace(use.inflict(marker, use.actor), stated=True)


class BookDraft(AmendableDraft):
    def __init__(self, action: Action, use: Use, dice: Dice, situation: Situation) -> None:
        super().__init__(use, dice, alterations_for(situation, action, use.ability.names))
        self.action, self.book = action, situation.book
        self.totals: ActTotals = use.shared.setdefault("totals", ActTotals())
        self.inputs = situation.values((*action.inputs, MOD))
        # Other targets' changes come before this one's card, and may alter either's effects.
        self.effects = situation.effects - situation.secret_effects
        self.secret_effects = situation.secret_effects if MOD in action.inputs else 0
        self.faces |= shared_faces(self.totals.faces, action.shared)
        self.work_out()
        self.totals.faces = dict(shared_faces(self.faces, action.shared))

    def work_out(self) -> None:
        dice, totals = RememberedDice(self.dice, self.faces), self.totals
        evaluator = Evaluator(self.book.tables, dice)
        # An act's limits are on all its targets together, and a remembered die counts only once.
        evaluator.dice.rolled = totals.dice - sum(map(len, self.faces.values()))
        evaluator.terms = totals.terms
        self.run = run_steps(self.action, self.inputs, evaluator, self.alterations, dice.start)
        totals.dice, totals.terms = totals.dice + dice.fresh_count, evaluator.terms

    @property
    def result(self) -> tuple[bool, int]:
        return result_of(self.run.values)[:2]

    @property
    def values(self) -> Values:
        """Return its inputs and steps, with its results as they apply: a miss does no damage."""
        hit, damage, healing = result_of(self.run.values)
        return self.run.values | {HIT: hit, DAMAGE: damage, HEALING: healing}

    def preview(self) -> Sequence[Step]:
        """Return its damage, and its changes to counters, but for any that are still to roll."""
        certain = [one for one in self.action.changes if not one.amount.formula.rolls]
        return [self.use.damage(self.result[1]), *self._changes(certain)]

    def steps(self) -> Sequence[Step]:
        use, action, totals = self.use, self.action, self.totals
        _, damage, healing = result_of(self.run.values)
        own_damage: Any = self.run.values.get(SELF_DAMAGE, 0)
        earlier = 0 if SELF_DAMAGE in action.shared else totals.self_damage
        totals.self_damage = earlier + amount_of(own_damage)
        steps: list[Step] = [self._event(amount_of(own_damage)), *self._amendment()]
        steps.append(use.damage(damage))
        if healing:
            steps.append(Heal(amount=healing, **use.origin()))
        steps += (*self._changes(action.changes), *self._effects())
        if totals.self_damage and use.target is use.targets[-1]:
            steps.append(replace(use.on(use.actor).damage(totals.self_damage), stated=False))
        return steps

    def _party(self, role: Role) -> Combatant:
        return self.use.actor if role == "me" else self.use.target

    def _evaluator(self) -> Evaluator:
        return Evaluator(self.book.tables, self.dice)

    def _changes(self, adjustments: Sequence[Any]) -> Iterator[Step]:
        for each in adjustments:
            one, formula = self._party(each.on), each.amount.formula
            amount, working = worked_out(each.amount, self.values, self._evaluator())
            if each.name in self.book.budget:
                yield budget.Grant(one, each.name, amount)
            else:
                # A working that reads anything could give a hidden sheet away.
                working = working if formula.rolls and not formula.reads else ""
                yield Tally(name=each.name, amount=amount, working=working, **self.use.origin(one))

    def _effects(self) -> Iterator[Step]:
        use, action = self.use, self.action
        if not (action.inflicts or action.lifts):
            return
        values, evaluator = self.values, self._evaluator()
        earned, inflicted = values[HIT] or not action.strikes, []
        for each in action.inflicts:
            if work_out(each.when, values, evaluator) if each.when else earned:
                effect = replace(each.effect, sustainer=use.actor.id if action.sustained else None)
                if each.value:
                    value = math.floor(work_out(each.value, values, evaluator))
                    effect = replace(effect, value=min(max(-_MAX_VALUE, value), _MAX_VALUE))
                inflicted.append(use.inflict(effect, self._party(each.on)))
        renewed = {one.effect.name for one in inflicted if one.target.id == use.target.id}
        for effect in use.target.effects if earned else ():
            if fold(effect.name) in action.lifts and effect.name not in renewed:
                yield Lift(effect=effect.name, **use.origin())
        if action.sustained and use.target is use.targets[0] and not use.ability.zone:
            yield from stop_sustaining(use)
        yield from inflicted
        if action.sustained and inflicted:
            yield start_sustaining(use, self.book)

    def _amendment(self) -> Iterator[Step]:
        use, response = self.use, self.action.response
        cause = use.trigger.draft if use.trigger else None
        if not (response and response.amends and isinstance(cause, AmendableDraft)):
            return
        values, alterations = self.values, []
        is_witness = response.on == "witness" and use.actor.hidden
        for name, step in response.amends:
            reads = step.formula.reads
            modifier = Modifier(name, frozenset(), "me", "set", step, {})
            bound = tuple((read, values[read]) for read in reads)
            owners = frozenset[Role](("me", "target") if reads else ())
            called = use.ability.cause(use).name
            title = called[:1].upper() + called[1:]
            is_unseen = bool(reads) and is_witness
            alterations.append(Alteration(modifier, title, bound, owners, is_unseen=is_unseen))
        yield Amend(cause, alterations)

    def _event(self, self_damage: int) -> Struck | Used:
        use, action, run = self.use, self.action, self.run
        result, trigger = result_of(run.values), use.trigger
        # A reaction reads the steps of its cause, which can be as secret as a third one's sheet.
        others = (trigger.cause.actor, trigger.cause.target) if trigger and trigger.cause else ()
        third = next(
            (c for c in others if c.hidden and c.id not in (use.actor.id, use.target.id)), None
        )
        unknown: Mapping[Role, Any] = {"me": use.actor.hidden, "target": use.target.hidden or third}
        hidden = [role for role, is_hidden in unknown.items() if is_hidden]
        abridged, entries = use.unread or self.totals.room < 0, {}
        if not abridged:
            unused = () if result.hit else action.only_for_damage
            entries = record_steps(
                action, run, hidden, unused, secret_mod=bool(self.secret_effects)
            )
            variants = (line for entry in entries.values() for _, line in entry.variants)
            written = (*action.card, *(entry.working for entry in entries.values()), *variants)
            self.totals.room -= sum(map(len, written)) + 100 * len(entries)
        price = use.price.items() if trigger else ()
        parts: dict[str, Any] = result._asdict() | {
            "attacker": who(use.actor),
            "target": who(use.target),
            "bystander": who(third) if third else None,
            "weapon": use.weapon.name if use.weapon else "",
            "self_damage": self_damage,
            "effects": self.effects,
            "steps": None if third else {name: stored(run.values[name]) for name in action.steps},
            "entries": entries,
            "card": () if abridged else action.card,
            "abridged": abridged,
            "reacts": bool(trigger and trigger.moment in (*ANSWERS, "damaged", "down", "left")),
            "price": {action.labels.get(name, spoken(name)): n for name, n in price if n},
        }
        name = use.ability.cause(use).name if use.ability.name != "attack" else ""
        if not (action.strikes and (result.hit or not result.healing)):
            return Used(action=name or "attack", **parts)
        return Struck(
            action=name,
            harmless=DAMAGE not in action.steps,
            secret_effects=self.secret_effects,
            has_secret_effects=bool(self.secret_effects),
            **parts,
        )
