"""Whose turn it is.

No position in a list is kept. Each round records who is done, and the best rank among the
rest is up next, so joining, falling, healing and leaving cannot make it skip or repeat anyone.
"""

from rules.engine.scene import Scene
from rules.engine.system import System
from rules.model.events import Decided, RoundStarted
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed


def rank(fight: Fight, one: Combatant) -> tuple[int, ...]:
    """Higher goes first; equals are up together."""
    if fight.turns == "initiative":
        system: System = fight.system
        return system.rank(fight, one)
    return (-fight.sides.index(one.side),) if fight.turns == "sides" else ()


def in_order(fight: Fight) -> list[Combatant]:
    """Everyone who takes turns, as this round runs."""
    takers = [one for one in fight.combatants.values() if one.master is None]
    if not fight.round:
        return takers
    return sorted(takers, key=lambda one: (rank(fight, one), one.initiative), reverse=True)


def begin(scene: Scene) -> None:
    fight = scene.fight
    if fight.round:
        raise RuleError("The fight has already begun. /status shows whose turn it is.")
    takers = [one for one in fight.combatants.values() if one.master is None]
    standing = [one for one in takers if one.standing]
    if len(standing) < 2:
        raise RuleError("A fight needs two combatants. Players use /join, and the GM /gm add.")
    if len(fight.standing_sides()) < 2 and all(one.controller is None for one in standing):
        raise RuleError(
            "Everyone here is on one side, and nobody is a player. Players press Join first, "
            "or the GM adds another side with /gm add."
        )
    scene.say("The fight begins")
    for one in takers:
        one.initiative = fight.system.roll_initiative(scene, one)
    takers.sort(key=lambda one: one.initiative, reverse=True)
    fight.sides = tuple(dict.fromkeys(one.side for one in takers))
    _start_round(scene)


def enter(scene: Scene, one: Combatant) -> None:
    """Give a latecomer its place. If that has gone by, it waits for the next round."""
    fight = scene.fight
    one.initiative = fight.system.roll_initiative(scene, one)
    current = [rank(fight, fight.combatants[id_]) for id_ in fight.up]
    if current and rank(fight, one) > max(current):
        fight.done += (one.id,)


def claim_turn(scene: Scene, actor: Combatant) -> bool:
    """Check that the actor may act. False if a turn taken out of order was lost as it began."""
    fight = scene.fight
    if actor.id in fight.up:
        return True
    if not fight.round:
        raise RuleError("The fight has not begun. The GM starts it with /gm begin.")
    if actor.master is not None:
        raise RuleError(f"{actor.name} has no turn of its own. It acts when its master does.")
    if not actor.standing:
        raise RuleError(f"{actor.name} is down, and cannot act until healed.")
    if fight.turns == "open":
        fight.begun = _without(fight.begun, actor.id)
        fight.done = _without(fight.done, actor.id)
        _start_turn(scene, actor)
        return actor.id in fight.up
    if fight.decided:
        raise RuleError("The fight is decided. The GM can add more foes, or use /gm end.")
    waiting = listed((fight.combatants[id_].name for id_ in fight.up), "and")
    raise RuleError(f"It is not {actor.name}'s turn. The fight is waiting on {waiting}.")


def end_turn(scene: Scene, one: Combatant) -> None:
    fight = scene.fight
    fight.up = _without(fight.up, one.id)
    fight.done += (one.id,)
    fight.system.end_turn(scene, one)
    scene.expire_effects(one)


def put_off(fight: Fight, one: Combatant) -> None:
    """Let the best rank go now. This turn resumes, without restarting, when its rank comes."""
    fight.up = _without(fight.up, one.id)


def move_on(scene: Scene) -> None:
    """After any action: see whether the fight is decided, and else that someone is up."""
    fight = scene.fight
    while True:
        fight.system.settle(scene)
        if not fight.round:
            return
        _drop_the_fallen(scene)
        if _decide(scene) or (fight.up and fight.turns == "initiative"):
            return
        if not _call_up(scene):
            if fight.up:
                return
            _start_round(scene)


def _drop_the_fallen(scene: Scene) -> None:
    fight = scene.fight
    if fight.system.simultaneous and fight.turns == "initiative":
        return  # One who is dropped by another of the same rank is still owed an action.
    for id_ in fight.up:
        one = fight.combatants[id_]
        if not one.standing:
            end_turn(scene, one)


def _decide(scene: Scene) -> bool:
    fight = scene.fight
    standing = fight.standing_sides()
    contested = len(fight.sides) > 1
    decided = len(standing) <= contested and all(fight.combatants[i].standing for i in fight.up)
    if decided and not fight.decided:
        scene.tell(Decided(winner=next(iter(standing), None)))
    fight.decided = decided
    return decided


def _call_up(scene: Scene) -> bool:
    """Start the turns of the next rank, or of newcomers to the rank that is up."""
    fight = scene.fight
    waiting = [
        (rank(fight, one), one)
        for one in fight.combatants.values()
        if one.master is None and one.id not in fight.done and one.id not in fight.up
    ]
    ranks = [rank(fight, fight.combatants[id_]) for id_ in fight.up] or [
        place for place, one in waiting if one.hp > 0
    ]
    if not ranks:
        return False
    best = max(ranks)
    fight.done += tuple(one.id for place, one in waiting if place > best and one.hp <= 0)
    called = [one for place, one in waiting if place == best and one.hp > 0]
    for one in called:
        _start_turn(scene, one)
    return bool(called)


def _start_turn(scene: Scene, one: Combatant) -> None:
    fight = scene.fight
    fight.up += (one.id,)
    if one.id in fight.begun:
        return
    fight.begun += (one.id,)
    scene.tick_effects(one)
    if not (one.standing and fight.system.start_turn(scene, one)):
        end_turn(scene, one)
    elif stun := next((effect for effect in one.effects if effect.stun), None):
        scene.say(f"{one.name} loses a turn: {stun.name}", one)
        end_turn(scene, one)


def _start_round(scene: Scene) -> None:
    fight = scene.fight
    fight.round += 1
    fight.begun = fight.done = ()
    scene.tell(RoundStarted(number=fight.round))
    fight.system.start_round(scene)


def forget(fight: Fight, id_: int) -> None:
    fight.up, fight.begun, fight.done = (
        _without(ids, id_) for ids in (fight.up, fight.begun, fight.done)
    )


def _without(ids: tuple[int, ...], id_: int) -> tuple[int, ...]:
    return tuple(other for other in ids if other != id_)
