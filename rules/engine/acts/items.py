"""Using an item, or spending a counter."""

from rules.engine import supplies
from rules.engine.acts.outcomes import Outcome
from rules.engine.effects import read_effect
from rules.engine.scene import Scene
from rules.model.actions import Act
from rules.model.state import Combatant, Fight
from rules.model.supplies import Supply
from rules.text.errors import RuleError, quoted
from rules.text.names import look_up
from rules.text.stats import AMMO, COUNTER

MAX_USES = 10
"""Of an item that does something, in one act."""


def usable(one: Combatant) -> list[Supply]:
    """Its items and counters, with the counts that are left."""
    return [supply for supply in supplies.remaining(one) if supply.kind != AMMO]


def is_counter(actor: Combatant, act: Act) -> bool:
    return named(actor, act).kind == COUNTER


def is_harmful(fight: Fight, item: Supply) -> bool:
    if item.damage or not item.effect:
        return bool(item.damage)
    effect = read_effect(item.effect, None, fight.system.effects)
    return bool(effect.damage or effect.stun or effect.attack < 0 or effect.defense < 0)


def can_be_healed(fight: Fight, one: Combatant) -> bool:
    return not one.out and one.hp < one.sheet.max_hp and not fight.system.is_dead(one)


def check(fight: Fight, actor: Combatant, act: Act) -> list[Combatant]:
    """Refuse what could not be played, or else return whom it would affect."""
    item, count = named(actor, act), act.count or 1
    if count < 1 or (item.use and count > MAX_USES):
        raise RuleError(f"Use from 1 to {MAX_USES} at a time.")
    supplies.require(actor, item.kind, item.name, count)
    if not act.targets and not item.heal and is_harmful(fight, item):
        raise RuleError(f"{item.name} needs a target. Name one.")
    if item.heal and len(act.targets) > 1:
        raise RuleError(f"{item.name} heals one target. Name one.")
    return _outcome(item).check(fight, actor, act.targets)


def play(scene: Scene, actor: Combatant, act: Act) -> None:
    item, targets = named(actor, act), check(scene.fight, actor, act)
    only_heals = item.heal and not (item.damage or item.effect)
    if only_heals and not can_be_healed(scene.fight, targets[0]):
        raise RuleError(
            f"{targets[0].name} is unhurt. Choose another target, or keep it for later."
        )
    supplies.spend(scene, actor, item.kind, item.name, act.count or 1)
    for _ in range((act.count or 1) - 1 if item.use else 0):
        Outcome(item.damage, item.heal).apply(scene, actor, targets)
    _outcome(item).apply(scene, actor, targets)  # Effects do not stack, so it is given once.


def named(actor: Combatant, act: Act) -> Supply:
    carried = {supply.name: supply for supply in usable(actor)}
    if not carried:
        raise RuleError(
            f"{actor.name} has no {quoted(act.item)}, nor any other item or counter. "
            "A sheet takes them as in item.Medkit=2 heal 2d6."
        )
    return look_up(act.item, carried, f"item or counter of {actor.name}'s called")


def _outcome(item: Supply) -> Outcome:
    return Outcome(item.damage, item.heal, item.effect)
