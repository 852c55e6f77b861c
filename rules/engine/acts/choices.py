"""Everything that the buttons offer one who is up, passing aside."""

from rules.engine.acts.common import COMMON
from rules.engine.acts.map_choices import on_the_map
from rules.engine.map.walking import Walker
from rules.engine.resolve.abilities import Takes, begin_use
from rules.engine.resolve.pipeline import can_pay
from rules.model.actions import DEFEND, FLEE, USE, YIELD, Act, Choice
from rules.model.state import Combatant, Fight
from rules.text.stats import AMMO


def choices(fight: Fight, actor: Combatant, buttons: int | None = None) -> list[Choice]:
    """List the legal acts, the system's own first.

    For a caller that shows only the first few everyday `buttons`, others may be left out.
    """
    offered = fight.system.choices(fight, actor)
    if any(supply.kind == AMMO for supply in actor.sheet.supplies):
        offered = [choice for choice in offered if _is_loaded(fight, choice.act)]
    if actor.standing:
        offered += _common(fight, actor)
    if ground := fight.open_map:
        return on_the_map(Walker(fight, ground, actor), offered, buttons)
    return offered


def _common(fight: Fight, actor: Combatant) -> list[Choice]:
    system, offered = fight.system, list[Choice]()
    for verb in (USE, DEFEND, FLEE, YIELD):
        if verb in system.verbs or (verb == DEFEND and not system.defense_bonus):
            continue
        ability, has_action = COMMON[verb], not system.objection(fight, actor, verb)
        offered += (
            choice
            for choice in ability.choices(fight, actor)
            if has_action or ability.takes(fight, choice.act) is Takes.NO_TURN
        )
    return offered


def _is_loaded(fight: Fight, act: Act) -> bool:
    return can_pay(begin_use(fight, fight.system.ability(fight, act.verb), act))
