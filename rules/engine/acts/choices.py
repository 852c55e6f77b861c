"""Everything that the buttons offer one who is up, passing aside."""

from rules.engine import supplies
from rules.engine.acts import items
from rules.engine.acts.map_choices import on_the_map
from rules.engine.acts.play import ammo_of
from rules.engine.map.walking import Walker
from rules.engine.scene import MAX_EFFECTS
from rules.engine.system import System
from rules.model.actions import DEFEND, FLEE, USE, YIELD, Act, Choice
from rules.model.state import Combatant, Fight
from rules.model.supplies import Supply
from rules.text.stats import AMMO, COUNTER


def choices(fight: Fight, actor: Combatant, buttons: int | None = None) -> list[Choice]:
    """The system's own first. All of it is legal.

    For a caller that shows only the first few everyday `buttons`, others may be left out.
    """
    offered = [] if actor.acted else _anywhere(fight, actor)
    return on_the_map(Walker(fight, fight.map, actor), offered, buttons) if fight.map else offered


def _anywhere(fight: Fight, actor: Combatant) -> list[Choice]:
    system: System = fight.system
    offered = [one for one in system.choices(fight, actor) if is_loaded(fight, actor, one.act)]
    if not actor.standing:
        return offered
    has_action = system.has_action(fight, actor)
    for item in items.usable(actor):
        if item.count and (has_action or item.kind == COUNTER):
            offered += _uses(fight, actor, item)
    if has_action:
        offered += _defenses(fight, actor)
        offered.append(Choice("Flee", "Flee the fight", Act(actor.id, FLEE), more=True))
    return [*offered, Choice("Yield", "Yield", Act(actor.id, YIELD), more=True)]


def is_loaded(fight: Fight, actor: Combatant, act: Act) -> bool:
    ammo = ammo_of(fight, actor, act)
    return not ammo or supplies.left(actor, AMMO, ammo) > 0


def _defenses(fight: Fight, actor: Combatant) -> list[Choice]:
    if DEFEND in fight.system.verbs or not fight.system.defense_bonus:
        return []
    allies = sorted(fight.allies_of(actor), key=lambda one: one is not actor)
    return [
        Choice(
            "Defend",
            "Defend yourself" if one is actor else f"Guard {one.name}",
            Act(actor.id, DEFEND, () if one is actor else (one.id,)),
            more=True,
        )
        for one in allies
        if len(one.effects) < MAX_EFFECTS
    ]


def _uses(fight: Fight, actor: Combatant, item: Supply) -> list[Choice]:
    if not item.use:
        label = f"{item.name} ({item.count})"
        spend = Choice("Use", label, Act(actor.id, USE, item=item.name), more=True)
        return [spend] if item.kind == COUNTER else []
    if item.heal:
        side = (one for one in fight.combatants.values() if one.side == actor.side)
        targets = [one for one in side if items.can_be_healed(fight, one)]
    else:
        targets = fight.foes_of(actor) if items.is_harmful(fight, item) else fight.allies_of(actor)
    return [
        Choice(
            "Use",
            f"{item.name} ({item.count}) on {one.name}",
            Act(actor.id, USE, (one.id,), item=item.name),
            more=True,
        )
        for one in targets
    ]
