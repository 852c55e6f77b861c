"""Hack100: Powers, which are rolled like any Specialism and paid for in Health."""

from collections.abc import Callable, Iterator

from rules.engine.effects import effect_modifier
from rules.engine.scene import Scene
from rules.engine.targets import attack_targets
from rules.model.actions import Act, Choice
from rules.model.events import who
from rules.model.state import Effect
from rules.systems.hack100.cards import Blasted, TaskRolled, verdict
from rules.systems.hack100.rolls import EASY, succeeded
from rules.systems.hack100.sheet import Circumstances, Fight, Fighter
from rules.systems.hack100.tasks import attempt, beats, patient_of, patients
from rules.text.errors import RuleError

BLAST, HEAL, EMPOWER, WARD, INFLUENCE, CAST = (
    "blast",
    "heal",
    "empower",
    "ward",
    "influence",
    "cast",
)
HEALED_FOR_EACH = 2
COST_OF_A_POINT = 2
"""Of weapon damage or armor, of influence, and of each step that strengthens influence."""
INFLUENCE_STEP = 10
INFLUENCED = Effect("influenced")
_OFFERED_COSTS = (2, 4, 6)

_Spell = Callable[[Scene, Fighter, Act, Circumstances], None]


def require_power(caster: Fighter) -> None:
    if not caster.sheet.power:
        raise RuleError(f"{caster.name} has no Power. A sheet gets one with power=50.")


def use_power(scene: Scene, caster: Fighter, act: Act) -> None:
    """The Health is paid whether or not the roll succeeds."""
    given = Circumstances.parse(act.extra)
    require_power(caster)
    if given.health >= caster.hp:
        raise RuleError(
            f"That costs {given.health} Health, and {caster.name} must keep 1 of {caster.hp}. "
            "Give a lower health= in extra, or take another action."
        )
    if act.verb in (EMPOWER, WARD, INFLUENCE) and given.health % COST_OF_A_POINT:
        raise RuleError(f"To {act.verb} costs Health in twos. Give an even health=.")
    SPELLS[act.verb](scene, caster, act, given)
    scene.say(f"{caster.name} pays {given.health} Health", caster)
    scene.set_hp(caster, caster.hp - given.health)


def power_choices(fight: Fight, caster: Fighter) -> Iterator[Choice]:
    for cost in _OFFERED_COSTS if caster.sheet.power else ():
        if cost >= caster.hp:
            return
        points, allies = cost // COST_OF_A_POINT, fight.allies_of(caster)
        hurt = [one for one in patients(fight, caster) if one is not caster]
        for verb, targets, gain in (
            (BLAST, fight.foes_of(caster), f"{cost} damage"),
            (HEAL, hurt, f"{cost * HEALED_FOR_EACH} HP"),
            (
                EMPOWER,
                [one for one in allies if one.status.empowered < points],
                f"+{points} damage",
            ),
            (WARD, [one for one in allies if one.status.warded < points], f"+{points} armor"),
            (INFLUENCE, fight.foes_of(caster), f"+{_influence_bonus(cost)} to the roll"),
        ):
            for one in targets:
                label = f"{verb.capitalize()} {one.name} · {gain} · costs {cost}"
                act = Act(caster.id, verb, (one.id,), extra={"health": str(cost)})
                yield Choice("Power", label, act)


def _blast(scene: Scene, caster: Fighter, act: Act, given: Circumstances) -> None:
    [target] = attack_targets(scene.fight, caster, act.targets)
    rolled = attempt(scene, caster, "power", given.mod, effect_modifier(caster, target))
    hit = succeeded(rolled.task.tier)
    damage = given.health * hit
    scene.tell(Blasted(attacker=who(caster), target=who(target), hit=hit, damage=damage))
    scene.tell(rolled)
    scene.hurt(target, damage)


def _heal(scene: Scene, caster: Fighter, act: Act, given: Circumstances) -> None:
    if act.targets in ((), (caster.id,)):
        raise RuleError("A Power heals others, never its user. Name someone else.")
    patient, amount = patient_of(scene.fight, act.targets), given.health * HEALED_FOR_EACH
    rolled = attempt(scene, caster, "power", given.mod)
    if _tell(scene, caster, rolled, f"heals {patient.name}: up to {amount} HP", patient):
        scene.set_hp(patient, patient.hp + amount)


def _strengthen(scene: Scene, caster: Fighter, act: Act, given: Circumstances) -> None:
    one = (
        caster
        if act.targets in ((), (caster.id,))
        else attack_targets(scene.fight, caster, act.targets)[0]
    )
    points, status = given.health // COST_OF_A_POINT, one.status
    held, what = (status.warded, "armor") if act.verb == WARD else (status.empowered, "damage")
    if held >= points:
        raise RuleError(
            f"{one.name} already has +{held} {what} from a Power, and they do not add up. "
            f"Give health={(held + 1) * COST_OF_A_POINT} in extra, or name someone else."
        )
    rolled = attempt(scene, caster, "power", given.mod)
    if _tell(scene, caster, rolled, f"gives {one.name} +{points} {what} for this fight", one):
        if act.verb == WARD:
            status.warded = points
        else:
            status.empowered = points


def _influence(scene: Scene, caster: Fighter, act: Act, given: Circumstances) -> None:
    [target] = attack_targets(scene.fight, caster, act.targets)
    rolled = attempt(
        scene, caster, "power", given.mod, 0, ("Health", _influence_bonus(given.health))
    )
    resisted = attempt(scene, target, "willpower", given.defense_mod)
    task, defense = rolled.task, resisted.task
    won = succeeded(task.tier) and beats(task, defense)
    scene.say(
        f"{caster.name} {'influences' if won else 'fails to influence'} {target.name}", target
    )
    scene.tell(rolled)
    scene.tell(resisted)
    if succeeded(task.tier):
        scene.say(verdict(task, defense))
    if won:
        scene.afflict(target, INFLUENCED)


def _cast(scene: Scene, caster: Fighter, act: Act, given: Circumstances) -> None:
    rolled = attempt(scene, caster, "power", given.mod, 0, ("easy", EASY))
    _tell(scene, caster, rolled, "works a Power")


def _tell(
    scene: Scene, caster: Fighter, rolled: TaskRolled, success: str, target: Fighter | None = None
) -> bool:
    worked = succeeded(rolled.task.tier)
    scene.say(f"{caster.name} {success}" if worked else f"{caster.name}'s Power fails", target)
    scene.tell(rolled)
    return worked


def _influence_bonus(health: int) -> int:
    return (health // COST_OF_A_POINT - 1) * INFLUENCE_STEP


SPELLS: dict[str, _Spell] = {
    BLAST: _blast,
    HEAL: _heal,
    EMPOWER: _strengthen,
    WARD: _strengthen,
    INFLUENCE: _influence,
    CAST: _cast,
}
