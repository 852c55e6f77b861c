"""Hack100: places in the round, and delaying until a later one."""

from rules.engine.scene import Scene
from rules.engine.system import Then
from rules.engine.targets import attack_targets
from rules.model.actions import Act, Choice
from rules.systems.hack100.sheet import Fight, Fighter
from rules.text.errors import RuleError

DELAY = "delay"
_ROUNDS_END = (-(10**9), 0)


def place(one: Fighter) -> tuple[int, ...]:
    """The initiative, and then how many steps it waits behind those who rolled that."""
    return one.status.delayed_to or (*one.initiative, 0)


def delay(scene: Scene, actor: Fighter, targets: tuple[int, ...]) -> Then:
    if obstacle := _why_no_delay(scene.fight, actor):
        raise RuleError(f"{obstacle} Take the turn now, or pass.")
    if not targets:
        actor.status.delayed_to = _ROUNDS_END
        scene.say(f"{actor.name} delays until the round's end")
        return Then.LATER
    [other] = attack_targets(scene.fight, actor, targets)
    if other.id in scene.fight.done:
        raise RuleError(f"{other.name} has no turn left this round. Name one who is yet to act.")
    initiative, step = min(place(other), place(actor))
    actor.status.delayed_to = (initiative, step - 1)
    scene.say(f"{actor.name} delays until after {other.name}")
    return Then.LATER


def delay_choices(fight: Fight, actor: Fighter) -> list[Choice]:
    if _why_no_delay(fight, actor):
        return []
    return [
        Choice("Delay", "Until the round's end", Act(actor.id, DELAY)),
        *(
            Choice("Delay", f"After {other.name}", Act(actor.id, DELAY, (other.id,)))
            for other in sorted(_yet_to_act(fight, actor), key=place, reverse=True)
        ),
    ]


def _why_no_delay(fight: Fight, actor: Fighter) -> str | None:
    if fight.turns != "initiative":
        return "Delaying needs initiative turns, which this fight does not use."
    if not actor.standing:
        return f"{actor.name} is falling, and cannot wait."
    if actor.status.delayed_to:
        return f"{actor.name} has already delayed this round."
    if actor.status.moved or actor.status.attacked:
        return "Only a whole turn can be delayed, and this one has begun."
    if not _yet_to_act(fight, actor):
        return "Nobody else is left to act this round."
    return None


def _yet_to_act(fight: Fight, actor: Fighter) -> list[Fighter]:
    others = (one for one in fight.combatants.values() if one.id != actor.id)
    return [one for one in others if one.standing and one.id not in fight.done]
