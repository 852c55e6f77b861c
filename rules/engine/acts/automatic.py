"""What a combatant does when nobody chooses for it: its orders, or else its system's plan."""

from rules.engine import supplies
from rules.engine.acts import items, reaching
from rules.engine.acts.choices import choices, is_loaded
from rules.engine.acts.play import ammo_of
from rules.engine.effects import read_effect
from rules.engine.map.walking import Walker
from rules.engine.system import System
from rules.engine.targets import pick_target
from rules.model.actions import DEFEND, FLEE, PASS, USE, Act
from rules.model.state import Combatant, Fight

USUAL_HEALING = "50%"


def plan(fight: Fight, actor: int) -> Act:
    """What a combatant who is up does when nobody chooses for it."""
    system: System = fight.system
    one = fight.combatants[actor]
    if one.acted:
        return Act(actor, PASS)
    orders, walker = one.orders, fight.map and Walker(fight, fight.map, one)
    has_options = one.sheet.supplies or orders.flee != "never" or orders.defend != "never"
    if has_options and one.standing and system.has_action(fight, one):
        if _is_below(one, orders.flee):
            return Act(actor, FLEE)
        for option in (_healing, _defense, _other_item):
            act = option(fight, one)
            if act := reaching.with_move_first(walker, act) if act and walker else act:
                return act
    act = system.plan(fight, one)
    if act and not _may_fire(fight, one, act):
        act = _with_another_weapon(fight, one, act)
    return reaching.planned(walker, act) if walker else act or Act(actor, PASS)


def _is_below(one: Combatant, order: str) -> bool:
    if order in ("never", "always"):
        return order == "always"
    return bool(one.hp * 100 < one.sheet.max_hp * int(order.rstrip("%")))


def _healing(fight: Fight, one: Combatant) -> Act | None:
    order = one.orders.heal
    if order == "auto":
        order = USUAL_HEALING if supplies.may_spend(one) else "never"
    kit = next((i for i in items.usable(one) if i.count and i.heal and not i.damage), None)
    hurt = [
        ally
        for ally in (fight.turn_takers() if kit else ())
        # What a player's character does must not tell of a hidden ally's exact HP.
        if ally.side == one.side and (ally is one or not ally.hidden or one.controller is None)
        if items.can_be_healed(fight, ally) and _is_below(ally, order)
    ]
    if not (kit and hurt):
        return None
    worst = min(hurt, key=lambda ally: ally.hp / ally.sheet.max_hp)
    return Act(one.id, USE, (worst.id,), item=kit.name)


def _defense(fight: Fight, one: Combatant) -> Act | None:
    if not _is_below(one, one.orders.defend):
        return None
    acts = (choice.act for choice in choices(fight, one) if choice.act.verb == DEFEND)
    return next((act for act in acts if act.targets in ((), (one.id,))), None)


def _other_item(fight: Fight, one: Combatant) -> Act | None:
    """A harmful item goes to a foe and a helpful one to itself, unless its effect is there."""
    for item in items.usable(one) if supplies.may_spend(one) else ():
        if not item.count or item.heal or not item.use:
            continue
        targets = fight.foes_of(one) if items.is_harmful(fight, item) else [one]
        if not item.damage:
            name = read_effect(item.effect, None, fight.system.effects).name
            targets = [t for t in targets if all(effect.name != name for effect in t.effects)]
        if target := pick_target(fight, one, targets):
            return Act(one.id, USE, (target.id,), item=item.name)
    return None


def _may_fire(fight: Fight, one: Combatant, act: Act) -> bool:
    return not ammo_of(fight, one, act) or (supplies.may_spend(one) and is_loaded(fight, one, act))


def _with_another_weapon(fight: Fight, one: Combatant, planned: Act) -> Act | None:
    acts = [
        choice.act
        for choice in fight.system.choices(fight, one)
        if choice.act.verb == planned.verb and _may_fire(fight, one, choice.act)
    ]
    return min(acts, key=lambda act: (act.targets != planned.targets, act.hold), default=None)
