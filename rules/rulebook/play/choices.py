"""What the buttons offer."""

from collections.abc import Iterator
from contextlib import suppress

from rules.engine import supplies
from rules.engine.effects import effect_warning
from rules.model.actions import DEFEND, Act, Choice
from rules.model.state import Combatant, Fight
from rules.rulebook.book import Action, Rulebook
from rules.rulebook.play.actions import allowed, price, reach, situation_of, weapons_for
from rules.rulebook.play.inputs import Situation
from rules.rulebook.steps import StepError
from rules.text.stats import COUNTER

MAX_CHOICES = 1_500
"""Past this, each further action is offered with one weapon, on a few targets."""
_FEW = 5


def usable(action: Action, situation: Situation) -> Iterator[Situation]:
    """The situation with each weapon that the action is allowed with, and can be paid for."""
    names = (name for name, _ in action.cost)
    left = {name: supplies.left(situation.me, COUNTER, name) for name in names}
    for weapon in weapons_for(action, situation):
        one = situation._replace(weapon=weapon)
        with suppress(StepError):  # Whoever types the act is told of the fault.
            if one.fight.map:
                reach(action, one)
            if allowed(action, one) and all(
                left[name] >= cost for name, cost in price(action, one)
            ):
                yield one


def candidates(action: Action, fight: Fight, actor: Combatant) -> list[Combatant]:
    """Whom the action can be used on, the likeliest first."""
    if action.aim in ("self", "foe"):
        return [actor] if action.aim == "self" else fight.foes_of(actor)
    ones = [
        one
        for one in fight.combatants.values()
        if (one.standing or (action.revives and not one.out))
        and (action.aim == "any" or one.side == actor.side)
    ]
    return sorted(ones, key=lambda one: (one.side == actor.side) == action.strikes)


def weapon_label(situation: Situation) -> str:
    """What an act names its weapon by: nothing, if there is no other."""
    weapon = situation.weapon
    return weapon.label if weapon and len(situation.me.sheet.weapons) > 1 else ""


def choices(book: Rulebook, fight: Fight, actor: Combatant) -> list[Choice]:
    offered: list[Choice] = []
    situation = situation_of(book, fight, actor, None)
    for action in book.attack_first:
        crowded = len(offered) > MAX_CHOICES
        targets = candidates(action, fight, actor)[: _FEW if crowded else None]
        for one in usable(action, situation):
            offered += _ways(action, one, targets)
            if crowded:
                break
    return offered


def _ways(action: Action, situation: Situation, targets: list[Combatant]) -> Iterator[Choice]:
    actor, weapon = situation.me, weapon_label(situation)
    cost = ", ".join(f"{amount} {name}" for name, amount in price(action, situation))
    groups = [[target] for target in targets]
    if len(several := targets[: action.targets]) > 1 and action.aim != "any":
        groups.insert(0, several)
    for group in groups:
        names = action.title if action.aim == "self" else ", ".join(one.name for one in group)
        warning = effect_warning(actor, group[0]) if action.aim == "foe" else ""
        label = " · ".join(filter(None, (names, weapon, cost))) + warning
        act = Act(actor.id, action.name, tuple(one.id for one in group), weapon)
        yield Choice(action.title, label, act, more=action.name == DEFEND)
