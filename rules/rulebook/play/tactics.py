"""Automatic turns: the act with the most expected damage or healing, by what is public."""

from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from rules.engine import supplies
from rules.engine.map.walking import Walker
from rules.engine.tactics import FUTILE, pick_on_map
from rules.engine.targets import pick_target
from rules.model.actions import Act
from rules.model.memo import model_cache
from rules.model.state import Combatant, Fight, health_level
from rules.rulebook.book import DAMAGE, HEALING, Action, Rulebook
from rules.rulebook.formula.syntax import Value
from rules.rulebook.formula.working import spoken
from rules.rulebook.odds.actions import action_odds
from rules.rulebook.play.actions import against, price, reach, situation_of
from rules.rulebook.play.choices import candidates, usable, weapon_label
from rules.rulebook.play.events import shown_as
from rules.rulebook.play.inputs import Situation
from rules.rulebook.steps import StepError
from rules.text.stats import parse_stats

BUDGET = 30_000
"""The work of one plan. What is left to weigh after that is passed over."""
_ONE_ESTIMATE = 6_000
_FOES_WEIGHED = 4
_BLOODIED = 2
_TRUST_IN_GUESS = 0.25
"""What a guess at a hidden foe counts for, beside each hit on it that was seen."""


class _Outlook(NamedTuple):
    chances: tuple[tuple[bool, int, int, float], ...]
    """Each hit, damage and healing, with its chance. Empty if the steps can fail."""
    work: int


class _Option(NamedTuple):
    worth: float
    act: Act


class Tactics:
    def __init__(self, book: Rulebook) -> None:
        self.book = book
        self.typical: Any = book.sheet_model.parse(parse_stats(book.typical))

    def plan(self, fight: Fight, actor: Combatant) -> Act | None:
        return _Plan(self, fight, actor).best()

    @model_cache(256)  # One cache for all rulebooks, so that it does not grow with their number.
    def outlook(self, name: str, inputs: tuple[Value, ...]) -> _Outlook:
        action = self.book.actions[name]
        values = dict(zip(action.inputs, inputs, strict=True))
        try:
            odds = action_odds(action, values, self.book.tables, _ONE_ESTIMATE)
        except StepError:
            return _Outlook((), _ONE_ESTIMATE)
        total = sum(odds.weights.values())
        chances = [(*result, weight / total) for result, weight in odds.weights.items()]
        return _Outlook(_coarse(sorted(chances)), odds.work)


class _Plan:
    """One turn's weighing. Work is counted even when it was cached, so a seed plays the same."""

    def __init__(self, tactics: Tactics, fight: Fight, actor: Combatant) -> None:
        self._tactics = tactics
        self._fight = fight
        self._actor = actor
        self._work = 0
        book = tactics.book
        situation = situation_of(book, fight, actor, None)
        self._ways = [
            (action, one)
            for action in book.attack_first
            if action.steps.keys() & {DAMAGE, HEALING}
            for one in islice(usable(action, situation), None if action.size < 1000 else 2)
            if supplies.may_spend(actor) or not price(action, one)
        ]

    def best(self) -> Act | None:
        if self._fight.map:
            return self._best_on_map(Walker(self._fight, self._fight.map, self._actor))
        attacks: list[_Option] = []
        foes = self._fight.foes_of(self._actor)
        for _ in range(_FOES_WEIGHED):
            if not (foe := pick_target(self._fight, self._actor, foes)):
                break
            foes = [other for other in foes if other is not foe]
            attacks += self._options(DAMAGE, ("foe", "any"), [foe, *foes])
            if any(option.worth >= FUTILE for option in attacks):
                break
        heals = [one for one in self._options(HEALING, ("ally", "self", "any")) if one.worth > 0]
        best = max([*attacks, *heals], key=lambda option: option.worth, default=None)
        return best.act if best else None

    def _best_on_map(self, walker: Walker) -> Act | None:
        """On one target, or on the area round one."""
        ways = [(way, reach(*way)) for way in self._ways]
        options = [
            _Option(self._worth(*way, ally), self._act(*way, ally))
            for way, far in ways
            if HEALING in way[0].steps and way[0].aim != "foe"
            for ally in [one for one in self._in_need(way[0]) if walker.can_reach(one, far)][:1]
        ]
        options = [option for option in options if option.worth > 0]
        harmful = [
            (w, far) for w, far in ways if DAMAGE in w[0].steps and w[0].aim in ("foe", "any")
        ]
        pick = pick_on_map(
            walker, harmful, lambda foe, way: self._worth(*way, foe) * _thrift(way[0])
        )
        if pick:
            options.append(_Option(pick.worth, self._act(*pick.weapon, pick.foe)))
        return max(options, key=lambda option: option.worth).act if options else None

    def _act(self, action: Action, situation: Situation, target: Combatant) -> Act:
        return Act(self._actor.id, action.name, (target.id,), weapon_label(situation))

    def _options(
        self, step: str, aims: tuple[str, ...], foes: list[Combatant] | None = None
    ) -> list[_Option]:
        options = []
        for action, situation in self._ways:
            if step not in action.steps or action.aim not in aims or self._work > BUDGET:
                continue
            if targets := (foes or self._in_need(action))[: action.targets]:
                worth = sum(self._worth(action, situation, target) for target in targets)
                ids = tuple(target.id for target in targets)
                act = Act(self._actor.id, action.name, ids, weapon_label(situation))
                options.append(_Option(worth * _thrift(action), act))
        return options

    def _in_need(self, action: Action) -> list[Combatant]:
        """Healing waits until someone on its side is at half HP, or down."""
        ones = candidates(action, self._fight, self._actor)
        allies = (one for one in ones if one.side == self._actor.side)
        return sorted((one for one in allies if health_level(one) <= _BLOODIED), key=health_level)

    def _worth(self, action: Action, situation: Situation, real: Combatant) -> float:
        friendly = real.side == self._actor.side
        known = not real.hidden or (friendly and self._actor.hidden)
        target = real if known else self._guessed(real)
        if self._work > BUDGET:
            return 0
        inputs = against(action, situation, target).values(action.inputs)
        chances, work = self._tactics.outlook(action.name, tuple(inputs.values()))
        self._work += work + 3 * len(inputs)
        if not chances:
            return -1
        missing = target.sheet.max_hp - target.hp
        # A guess at its HP is too rough to call any damage wasted.
        most = target.hp + target.temp_hp if known else 10**9
        harm = sum(min(damage, most) * chance for _, damage, _, chance in chances)
        help_ = sum(min(healing, missing) * chance for _, _, healing, chance in chances)
        if friendly:
            return float(help_ - harm)
        if not known:
            weapon = situation.weapon.name if situation.weapon else ""
            name = "" if action.name == "attack" else spoken(action.name)
            hits, dealt = (real.shown.get(key, 0) for key in shown_as(name, weapon, self._actor.id))
            hitting = sum(chance for hit, _, _, chance in chances if hit)
            harm = (harm * _TRUST_IN_GUESS + dealt * hitting) / (_TRUST_IN_GUESS + hits)
        return float(harm - help_)

    def _guessed(self, one: Combatant) -> Combatant:
        sheet = self._tactics.typical
        level = health_level(one)
        return replace(one, sheet=sheet, spent={}, hp=level and max(1, sheet.max_hp * level // 4))


def _thrift(action: Action) -> float:
    """Of two actions that do as well, the free one is better."""
    return 0.99 if action.cost else 1


def _coarse(
    chances: list[tuple[bool, int, int, float]], most: int = 100
) -> tuple[tuple[bool, int, int, float], ...]:
    """At most about `most` outcomes with the same means, so that the cache stays small."""
    if len(chances) <= most:
        return tuple(chances)
    merged = []
    for hit in (False, True):
        alike = [outcome for outcome in chances if outcome[0] == hit]
        size = len(alike) // most + 1
        for start in range(0, len(alike), size):
            run = alike[start : start + size]
            if chance := sum(outcome[3] for outcome in run):
                means = (round(sum(one[at] * one[3] for one in run) / chance) for at in (1, 2))
                merged.append((hit, next(means), next(means), chance))
    return tuple(merged)
