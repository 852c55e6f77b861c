"""What effects do, and when they end, as turns start and end."""

from dataclasses import replace

from rules.engine.amounts import MAX_EFFECT_DICE, roll_amount
from rules.engine.scene import Scene
from rules.model.state import Combatant, Effect
from rules.text.errors import RuleError


def start_of_turn(scene: Scene, one: Combatant) -> None:
    """Effects tick at its first turn of a round. One that is due to end does so at any."""
    first = not one.turns_taken
    for effect in one.effects if first else ():
        _tick(scene, one, effect)
    for bearer, effect in _timed_by(scene, one):
        if effect.turns == 1 and effect.ends in ("start", "caster_start"):
            scene.lift(bearer, effect)
        elif first and effect.turns:
            shorter = replace(effect, turns=effect.turns - 1)
            bearer.effects = tuple(shorter if e is effect else e for e in bearer.effects)


def end_of_turn(scene: Scene, one: Combatant) -> None:
    """After its last turn of a round."""
    for bearer, effect in _timed_by(scene, one):
        if effect.turns == 0:
            scene.lift(bearer, effect)


def end_without_casters(scene: Scene) -> None:
    """An effect that counts its caster's turns ends once the caster has none."""
    everyone = scene.fight.combatants
    for bearer in everyone.values():
        for effect in bearer.effects:
            if effect.caster and not (
                effect.caster in everyone and everyone[effect.caster].standing
            ):
                scene.lift(bearer, effect)


def _timed_by(scene: Scene, one: Combatant) -> list[tuple[Combatant, Effect]]:
    return [
        (bearer, effect)
        for bearer in scene.fight.combatants.values()
        if bearer.effects
        for effect in bearer.effects
        if (effect.caster or bearer.id) == one.id
    ]


def _tick(scene: Scene, one: Combatant, effect: Effect) -> None:
    if effect.damage and one.standing:
        damage, working = _amount(scene, effect.damage)
        scene.say(f"{one.name} takes {damage} damage: {effect.name}{working}", one)
        scene.hurt(one, damage)
    if effect.heal and one.standing and one.hp < one.sheet.max_hp:
        amount, working = _amount(scene, effect.heal)
        scene.heal(one, amount, f"{effect.name}{working}")


def _amount(scene: Scene, typed: int | str) -> tuple[int, str]:
    if isinstance(typed, int):
        return typed, ""
    try:
        total = roll_amount(scene.dice, typed, most=MAX_EFFECT_DICE)
    except RuleError:  # Such as a division by zero, which must not refuse someone else's act.
        return 0, f", {typed} could not be rolled"
    scene.effort += 4 + total.dice // 2
    return max(0, total.value), f", 🎲 {total.working}"
