"""Hack100: task rolls outside an attack, alone or opposed, and first aid."""

import re
from collections.abc import Iterator

from rules.engine.scene import Scene
from rules.engine.system import Trial
from rules.model.actions import Act, Choice
from rules.model.events import who
from rules.systems.hack100.cards import Task, TaskRolled, verdict
from rules.systems.hack100.rolls import DIE, merit, succeeded, tier_of
from rules.systems.hack100.sheet import Fight, Fighter, is_dead
from rules.text.errors import RuleError
from rules.text.sums import Term, total_of

FIRST_AID = "aid"
AID_SKILL = "First Aid"
AID_DIE = 5
AID_MISHAP = 2


def roll_task(
    scene: Scene, ability: str, rating: int, mod: int = 0, effects: int = 0, *more: Term
) -> Task:
    roll = scene.dice.roll(DIE)
    chance = rating + mod + effects + total_of(more)
    return Task(ability, roll, tier_of(roll, chance), mod, effects, more)


def attempt(
    scene: Scene, one: Fighter, ability: str, mod: int = 0, effects: int = 0, *more: Term
) -> TaskRolled:
    """A roll on an Ability or a Specialism, for the caller to tell after its result."""
    rating = one.sheet.rating(ability)
    hindrance = one.sheet.hindrance(ability, scene.fight.options)
    task = roll_task(scene, ability, rating - hindrance, mod, effects, *more)
    return TaskRolled(roller=who(one), task=task, rating=rating, hindrance=hindrance)


def check(scene: Scene, one: Fighter, trial: Trial) -> bool:
    """Opposed by a combatant, or by the percentage in `vs`, if there is either."""
    skill, *theirs = re.split(r"(?i) (?:vs\.?|against) ", trial.skill, maxsplit=1)
    if theirs and not (trial.against or trial.vs is not None):
        raise RuleError("An opposed check needs an opponent, or its percentage in vs. Give one.")
    rolled, other = attempt(scene, one, skill, trial.mod), trial.against
    task, opposing = rolled.task, theirs[0] if theirs else skill
    resisted = attempt(scene, other, opposing) if other else None
    defense = resisted.task if resisted else None
    if trial.vs is not None and not resisted:
        defense = roll_task(scene, opposing if theirs else "vs", trial.vs)
    won = beats(task, defense) if defense else succeeded(task.tier)
    against = f" against {other.name}" if other else ""
    scene.say(f"{one.name} checks {skill}{against}: {'success' if won else 'failure'}")
    scene.tell(rolled)
    if resisted:
        scene.tell(resisted)
    elif defense:
        for line in defense.lines("🎲 Opposed by", trial.vs):
            scene.say(line)
    if defense:
        scene.say(verdict(task, defense))
    return won


def beats(task: Task, defense: Task) -> bool:
    return merit(task.roll, task.tier) > merit(defense.roll, defense.tier)


def first_aid(scene: Scene, actor: Fighter, targets: tuple[int, ...], mod: int) -> None:
    patient = patient_of(scene.fight, targets or (actor.id,))
    if patient.status.aided:
        raise RuleError(f"{patient.name} has had first aid in this fight. It works only once.")
    patient.status.aided = True
    rolled = attempt(scene, actor, AID_SKILL, mod)
    tier, working = rolled.task.tier, ""
    if not succeeded(tier):
        change = -AID_MISHAP if tier == "fumble" else 0
        result = f"{AID_MISHAP} damage" if change else "no help"
    else:
        change = AID_DIE if tier == "critical" else scene.dice.roll(AID_DIE)
        working = "" if tier == "critical" else f" (d{AID_DIE})"
        result = f"up to {change} HP"
    whom = "" if patient is actor else f" to {patient.name}"
    scene.say(f"{actor.name} gives first aid{whom}: {result}{working}", patient)
    scene.tell(rolled)
    if change:
        scene.set_hp(patient, patient.hp + change)


def aid_choices(fight: Fight, actor: Fighter) -> Iterator[Choice]:
    for one in patients(fight, actor):
        if not one.status.aided:
            yield Choice(
                "First aid",
                f"First aid for {one.name}",
                Act(actor.id, FIRST_AID, (one.id,)),
                more=True,
            )


def patients(fight: Fight, actor: Fighter) -> list[Fighter]:
    """Those on its side whom healing could help, the unconscious too."""
    return [c for c in fight.combatants.values() if c.side == actor.side and not _past_help(c)]


def patient_of(fight: Fight, targets: tuple[int, ...]) -> Fighter:
    if len(targets) != 1:
        raise RuleError("That takes one target. Name one.")
    patient = fight.get(targets[0])
    if reason := _past_help(patient):
        raise RuleError(f"{patient.name} is {reason}. Name someone else, or take another action.")
    return patient


def _past_help(one: Fighter) -> str | None:
    if one.out:
        return "out of the fight"
    if is_dead(one):
        return "dead"
    return "unhurt" if one.hp >= one.sheet.max_hp else None
