"""Corleo: a turn is a move or an action, or for a speedster a step and an action."""

from rules.engine.system import Then
from rules.engine.targets import attack_targets
from rules.model.actions import ATTACK, MOVE, Act
from rules.systems.corleo import adrenaline, attack, healing, necromancy, vertigo
from rules.systems.corleo.field import moves, places
from rules.systems.corleo.model.sheet import (
    CALLINGS,
    LONE_CIRCUMSTANCES,
    Circumstances,
    CorleoFight,
    CorleoScene,
    Fighter,
)
from rules.systems.corleo.thralls import keep_up
from rules.text.errors import RuleError, listed

_ACTIONS = {
    ATTACK: attack.attack,
    healing.HEAL: healing.heal,
    vertigo.VERTIGO: vertigo.cast,
    necromancy.RAISE: necromancy.control,
    necromancy.GOLEM: necromancy.control,
    necromancy.COMMAND: necromancy.control,
}
_CIRCUMSTANCES = {
    ATTACK: ("mod", "action", "free"),
    healing.HEAL: ("mod",),
    necromancy.RAISE: ("mod", "corpses"),
    necromancy.GOLEM: ("mod", "corpses"),
    necromancy.COMMAND: ("mod",),
}
_CALLINGS = {
    healing.HEAL: ("sacred",),
    vertigo.VERTIGO: ("sacred", "dark"),
    **dict.fromkeys(necromancy.VERBS, ("dark",)),
}


def play(scene: CorleoScene, actor: Fighter, act: Act) -> Then:
    check_circumstances(act)
    if act.verb == necromancy.RELEASE:
        necromancy.release(scene, actor)
        return Then.CONTINUE
    committed = adrenaline.committed_cells(scene.fight, actor)
    if act.verb == MOVE:
        stepped = moves.move(scene, actor, act)
        if committed and actor.status.cell not in committed:
            raise RuleError(adrenaline.COMMITTED)
        may_act = actor.sheet.is_speedster and stepped and not actor.status.acted
        return Then.CONTINUE if may_act else Then.END
    if actor.status.acted:
        raise RuleError(f"{actor.name} has used this round's action. Move 1 cell, or pass.")
    if committed and act.verb != ATTACK:
        raise RuleError(adrenaline.COMMITTED)
    _ACTIONS[act.verb](scene, actor, act)
    actor.status.acted = True
    return Then.MAY_HOLD if act.hold and _may_still_move(scene, actor) else Then.END


def check_ahead(fight: CorleoFight, actor: Fighter, act: Act) -> None:
    """Refuse what neither its place nor its STM could make legal by its turn."""
    check_circumstances(act)
    if act.verb == MOVE:
        moves.check_ahead(fight, actor, act.to)
    elif act.verb == ATTACK:
        attack_targets(fight, actor, act.targets)
        if attack.style_asked(act) == "psionic" and not actor.sheet.is_psion:
            raise RuleError(attack.NO_PSIONICS)
    elif actor.sheet.element not in (callings := _CALLINGS[act.verb]):
        able = listed(f"a {CALLINGS[element]} ({element})" for element in callings)
        raise RuleError(f"Only {able} can use {act.verb}. Choose another action.")


def start(scene: CorleoScene, one: Fighter) -> bool:
    """False if an answer with Vertigo has left nothing of the turn."""
    if not one.turns_taken:
        one.status.paid = False
        keep_up(scene, one)
    if one.status.acted and not _may_still_move(scene, one):
        vertigo.tell_turn_spent(scene, one)
        return False
    return True


def clear(one: Fighter) -> None:
    one.status.moved = one.status.acted = False


def settle_fates(scene: CorleoScene) -> None:
    """Consent counts as it stood at the fall. Whoever the GM brings back needs a free cell."""
    everyone = scene.fight.combatants.values()
    for one in everyone:
        if one.hp > 0 and not one.out:  # `standing`, spelled out for speed.
            if one.status.fate:
                one.status.fate = None
                cells = [other.status.cell for other in everyone if other.standing]
                if cells.count(one.status.cell) > 1:
                    places.step_aside(scene, one)
        elif one.hp > 0:
            one.status.fate = "left"
        elif one.status.fate in (None, "left") and one.takes_turns:
            one.status.fate = "dead" if one.orders.death else "defeated"
            if one.orders.death:
                scene.say(f"{one.name} dies, as was agreed", one)


def _may_still_move(scene: CorleoScene, one: Fighter) -> bool:
    return one.sheet.is_speedster and any(
        moves.open_to(scene.fight, one, one.status.cell.neighbors())
    )


def check_circumstances(act: Act) -> None:
    given = Circumstances.parse(act.extra).typed() if act.extra else {}
    for key in act.extra:
        if key in LONE_CIRCUMSTANCES:
            raise RuleError(f"In a fight, {key} comes from the fight itself. Leave it out.")
        if key in given and key not in _CIRCUMSTANCES.get(act.verb, ()):
            raise RuleError(f"{key} does not apply to {act.verb}. Leave it out.")
