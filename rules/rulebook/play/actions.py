"""One of a rulebook's actions: who may use it on whom, and playing it."""

import math
from fractions import Fraction
from typing import Any

from rules.engine import supplies
from rules.engine.dice import GivenDice
from rules.engine.effects import effect_modifier
from rules.engine.map.aiming import struck
from rules.engine.scene import Scene
from rules.engine.system import USUAL_SPEED
from rules.engine.targets import attack_targets, pick_weapon, require_present, require_standing
from rules.grid.sight import IN_SIGHT, Reach
from rules.model.actions import Act
from rules.model.events import who
from rules.model.state import Combatant, Fight
from rules.rulebook.book import DAMAGE, HEALING, HIT, SELF_DAMAGE, Action, Role, Rulebook, Step
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.working import shown, spoken
from rules.rulebook.models import Gear
from rules.rulebook.play.cards import Card
from rules.rulebook.play.events import Lines, Struck, Used
from rules.rulebook.play.inputs import Situation
from rules.rulebook.steps import Result, Run, StepError, amount_of, result_of, run_steps, work_out
from rules.text.errors import RuleError
from rules.text.stats import COUNTER, format_stats

_TERMS_AN_EVENT = 100
"""About as much work as one event."""


def prepare(book: Rulebook, fight: Fight, act: Act) -> tuple[Situation, list[Combatant]]:
    """The act's situation and targets. Refuses an act that the rules do not allow now."""
    action, actor = book.actions[act.verb], fight.get(act.actor)
    if act.to:
        raise RuleError(f"{action.title} takes no place. Leave that out.")
    situation = armed(action, situation_of(book, fight, actor, act), act.weapon)
    if not allowed(action, situation):
        using = f" with {situation.weapon.label}" if act.weapon and situation.weapon else ""
        about = f" ({action.help})" * bool(action.help)
        raise RuleError(f"{actor.name} cannot use {spoken(action.name)}{using}{about}.")
    for counter, amount in price(action, situation):
        supplies.require(actor, COUNTER, counter, amount)
    if fight.map and action.area:
        targets_of(action, fight, actor, act.targets[:1])
        return situation, struck(fight, actor, act.targets, reach(action, situation))
    return situation, targets_of(action, fight, actor, act.targets)


def situation_of(book: Rulebook, fight: Fight, actor: Combatant, act: Act | None) -> Situation:
    given = fight.system.circumstances_model.parse(act.extra if act else {})
    return Situation(book, fight, actor, given)


def armed(action: Action, situation: Situation, typed: str) -> Situation:
    """With the weapon that was named, or else the first that the action can be used with."""
    weapons = weapons_for(action, situation)
    if typed and not weapons[0]:
        raise RuleError(f"{action.title} uses no weapon. Leave that out.")
    if typed:
        return situation._replace(weapon=pick_weapon(situation.me, weapons, typed))
    each = [situation._replace(weapon=weapon) for weapon in weapons]
    return next((one for one in each if allowed(action, one)), each[0])


def weapons_for(action: Action, situation: Situation) -> Any:
    """The actor's weapons, or just None for an action that uses none."""
    book = situation.book
    uses_one = book.weapon and (action.uses_weapon or action is book.attack)
    return situation.me.sheet.weapons if uses_one else (None,)


def allowed(action: Action, situation: Situation) -> bool:
    return not action.requires or bool(_settled(action.requires, situation))


def price(action: Action, situation: Situation) -> list[tuple[str, int]]:
    amounts = ((name, math.floor(_settled(step, situation))) for name, step in action.cost)
    return [(name, amount) for name, amount in amounts if amount > 0]


def reach(action: Action, situation: Situation) -> Reach:
    cells = math.floor(_settled(action.range, situation)) if action.range else 1
    return Reach(min(max(1, cells), IN_SIGHT.most), area=action.area)


def speed(situation: Situation) -> int:
    """A fault in the formula must not stop the buttons, so it leaves the usual speed."""
    try:
        return max(0, math.floor(_settled(situation.book.speed, situation)))
    except StepError:
        return USUAL_SPEED


def _settled(step: Step, situation: Situation) -> Any:
    """The value of a formula that has no dice."""
    if step.formula.kind.fixed is not None:
        return step.formula.kind.fixed
    evaluator = Evaluator(situation.book.tables, GivenDice(()))
    return work_out(step, situation.values(step.formula.reads), evaluator)


def targets_of(
    action: Action, fight: Fight, actor: Combatant, ids: tuple[int, ...]
) -> list[Combatant]:
    if action.aim == "foe":
        targets = attack_targets(fight, actor, ids, action.targets)
    elif ids or action.aim != "any":
        targets = [fight.get(id_) for id_ in dict.fromkeys(ids)] or [actor]
    else:
        raise RuleError("That needs a target. Name one.")
    if len(targets) > action.targets:
        raise RuleError(f"{action.title} takes at most {action.targets}. Name fewer targets.")
    for target in targets:
        _check_target(action, fight, actor, target)
    return targets


def _check_target(action: Action, fight: Fight, actor: Combatant, target: Combatant) -> None:
    (require_present if action.revives else require_standing)(target)
    if action.aim == "self" and target is not actor:
        raise RuleError(f"{action.title} is only for its user. Leave the target out.")
    if action.aim == "ally" and target.side != actor.side:
        raise RuleError(f"{target.name} is not an ally. Name one, or nobody for yourself.")
    # With no foe left, those on one side may still spar.
    if action.aim == "foe" and target.side == actor.side and fight.foes_of(actor):
        raise RuleError(f"{target.name} is on {actor.name}'s side. Name a foe.")


def against(action: Action, situation: Situation, target: Combatant) -> Situation:
    """Effects count in the `mod` of an attack, and not in that of help."""
    hostile = action.aim == "foe" or (action.strikes and target.side != situation.me.side)
    effects = effect_modifier(situation.me, target) if hostile else 0
    return situation._replace(target=target, effects=effects)


def play(book: Rulebook, scene: Scene, act: Act) -> None:
    action = book.actions[act.verb]
    situation, targets = prepare(book, scene.fight, act)
    costs, evaluator = price(action, situation), Evaluator(book.tables, scene.dice)
    # Every target's names are read before anything changes.
    aimed = [against(action, situation, target) for target in targets]
    inputs = [one.values(action.inputs) for one in aimed]
    first: Run | None = None
    suffered = []
    for one, target, values in zip(aimed, targets, inputs, strict=True):
        shared = {name: first.values[name] for name in action.shared} if first else {}
        run = run_steps(action, values | shared, evaluator)
        if first:
            run.trace.update({**first.trace, **run.trace})
            run.rolled.update(first.rolled & action.shared)
        first = first or run
        result = result_of(run.values)
        scene.tell(_event(action, one, target, run, result))
        _apply(scene, action, one.me, target, run, evaluator)
        suffered.append(_self_damage(run))
    for counter, amount in costs:
        supplies.spend(scene, situation.me, COUNTER, counter, amount)
    if damage := suffered[0] if SELF_DAMAGE in action.shared else sum(suffered):
        scene.say(f"{situation.me.name} takes {damage} damage", situation.me)
        scene.hurt(situation.me, damage)
    scene.effort += (action.size * len(targets) + 5 * evaluator.dice.rolled) // _TERMS_AN_EVENT


def _self_damage(run: Run) -> int:
    value: Any = run.values.get(SELF_DAMAGE, 0)
    return amount_of(value)


def _apply(
    scene: Scene, action: Action, actor: Combatant, target: Combatant, run: Run, dice: Evaluator
) -> None:
    hit, damage, healing = result_of(run.values)
    scene.hurt(target, damage)
    if healing:
        scene.heal(target, healing)
    for each in action.inflicts:
        bearer = actor if each.on == "me" else target
        earned = work_out(each.when, run.values, dice) if each.when else hit or not action.strikes
        if earned and bearer.standing:
            scene.afflict(bearer, each.effect, by=actor)


def _event(
    action: Action, situation: Situation, target: Combatant, run: Run, result: Result
) -> Struck | Used:
    actor, weapon = situation.me, _name_of(situation.weapon)
    named = {"me": actor.name, "target": target.name, "weapon": weapon or "a weapon"}
    told = {name: text for name, text in named.items() if name not in action.steps}
    told |= {HIT: shown(result.hit), DAMAGE: str(result.damage), HEALING: str(result.healing)}
    told[SELF_DAMAGE] = str(_self_damage(run))
    card = Card(action, run, told, () if result.hit else action.only_for_damage)
    hidden = {"me": actor.hidden, "target": target.hidden}

    def lines(*unknown: Role) -> Lines:
        """None for a kind of viewer that there cannot be."""
        return card.lines(*unknown) if all(hidden[role] for role in unknown) else {}

    given = [
        format_stats(situation.given.typed()),
        situation.effects and f"{situation.effects:+} from effects",
    ]
    values = ((name, run.values[name]) for name in action.steps)
    parts: dict[str, Any] = {
        "attacker": who(actor),
        "target": who(target),
        "weapon": weapon,
        "healing": result.healing,
        "given": ", ".join(str(part) for part in given if part),
        "steps": {name: str(v) if isinstance(v, Fraction) else v for name, v in values},
        "working": lines(),
        "attacker_working": lines("target"),
        "target_working": lines("me"),
        "public_working": lines("me", "target"),
    }
    if action.strikes and (result.hit or not result.healing):
        plain = action.name == "attack"
        name = "" if plain else spoken(action.name)
        harmless = DAMAGE not in action.steps
        return Struck(action=name, hit=result.hit, damage=result.damage, harmless=harmless, **parts)
    return Used(action=spoken(action.name), **parts)


def _name_of(weapon: Gear | None) -> str:
    return weapon.name if weapon else ""
