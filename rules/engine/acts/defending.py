"""Defending oneself, or guarding an ally, until one's next turn starts."""

from rules.engine.scene import MAX_EFFECTS, Scene
from rules.engine.targets import require_standing
from rules.model.actions import Act
from rules.model.state import Combatant, Effect, Fight
from rules.text.errors import RuleError


def check(fight: Fight, actor: Combatant, act: Act) -> Combatant:
    """Refuse what could not be played, or else return whom it protects."""
    if len(act.targets) > 1:
        raise RuleError("Only one ally can be guarded. Name one, or nobody to defend yourself.")
    one = fight.get(act.targets[0]) if act.targets else actor
    require_standing(one)
    if one.side != actor.side:
        raise RuleError(f"{one.name} is not an ally. Name one, or nobody to defend yourself.")
    if len(one.effects) >= MAX_EFFECTS:
        raise RuleError(f"{one.name} already bears {MAX_EFFECTS} effects. Do something else.")
    return one


def play(scene: Scene, actor: Combatant, act: Act) -> None:
    one, bonus = check(scene.fight, actor, act), scene.fight.system.defense_bonus
    name, does = ("defending", "defends") if one is actor else ("guarded", f"guards {one.name}")
    effect = Effect(name, turns=1, defense=bonus, ends="caster_start", caster=actor.id)
    one.effects = (*(other for other in one.effects if other.name != name), effect)
    scene.say(f"{actor.name} {does}: attacks on them take −{bonus}", one)
    scene.say(f"That lasts until {actor.name}'s next turn")
