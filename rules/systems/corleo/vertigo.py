"""Corleo: Vertigo, cast ahead of an attack or in answer to one."""

from rules.engine import turns
from rules.engine.targets import attack_targets
from rules.model.actions import Act
from rules.model.events import who
from rules.systems.corleo.cards import VertigoCast
from rules.systems.corleo.model.formulas import stm_left
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter
from rules.systems.corleo.thralls import fall, golems_of, within_reach
from rules.text.errors import RuleError

VERTIGO = "vertigo"
VERTIGO_DIE = 12


def objection(fight: CorleoFight, caster: Fighter, target: Fighter) -> str | None:
    """Why Vertigo cannot be cast, if it cannot."""
    if caster.sheet.is_psion:
        return "Only healers (sacred) and necromancers (dark) cast Vertigo."
    if not stm_left(caster):
        return "Vertigo takes 1 STM, and cannot be cast without it."
    if target.master is not None:
        return f"{target.name} has no balance to lose. Cast Vertigo on its master."
    if not within_reach(fight, caster, target.status.cell):
        return f"Vertigo needs a target in range, and {target.name} is not. Move closer."
    if golems_of(fight, target):
        return None
    if target.status.dizzy:
        return f"{target.name} is already under Vertigo, which does not stack."
    if target.id in fight.done and fight.turns != "open":
        return (
            f"Vertigo lasts for this round, in which {target.name} has had their turn. "
            "To answer attacks with it, use /orders set:vertigo=self."
        )
    return None


def cast(scene: CorleoScene, caster: Fighter, act: Act) -> None:
    (target,) = attack_targets(scene.fight, caster, act.targets)
    if reason := objection(scene.fight, caster, target):
        raise RuleError(reason)
    _afflict(scene, caster, target, answer=False)


def guardian(fight: CorleoFight, attacker: Fighter, target: Fighter) -> Fighter | None:
    """Whose standing order answers this attack: the target's own before an ally's."""
    if attacker.side == target.side:
        return None
    ordered = [one for one in fight.allies_of(target) if one.orders.vertigo == "allies"]
    for one in [target] * (target.orders.vertigo != "no") + ordered:
        if _has_action(fight, one) and not objection(fight, one, attacker):
            return one
    return None


def answer(scene: CorleoScene, attacker: Fighter, target: Fighter) -> None:
    """Let a standing order meet an attack that is about to be rolled."""
    if caster := guardian(scene.fight, attacker, target):
        caster.status.acted = True
        _afflict(scene, caster, attacker, answer=True)
        may_move = caster.sheet.is_speedster and not caster.status.moved
        if caster.id in scene.fight.begun and not may_move:
            tell_turn_spent(scene, caster)
            turns.end_turn(scene, caster)


def tell_turn_spent(scene: CorleoScene, caster: Fighter) -> None:
    scene.say(f"{caster.name}'s turn was spent on Vertigo", caster)


def _has_action(fight: CorleoFight, one: Fighter) -> bool:
    stunned = any(effect.stun for effect in one.effects)
    return not (one.id in fight.done or one.status.acted or one.status.rush_hp or stunned)


def _afflict(scene: CorleoScene, caster: Fighter, target: Fighter, *, answer: bool) -> None:
    caster.status.stm_spent += 1
    target.status.dizzy = True
    scene.tell(
        VertigoCast(
            caster=who(caster), target=who(target), answer=answer, stm_left=stm_left(caster)
        )
    )
    for golem in golems_of(scene.fight, target):
        fall(scene, golem, f"Vertigo broke {target.name}'s hold")
