"""D12 delta: an attack, rolled or as exact odds."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from rules.engine.effects import BURNING, STUNNED, effect_modifier
from rules.engine.map.aiming import has_cover
from rules.engine.system import Chances
from rules.engine.targets import pick_weapon
from rules.model.actions import Act
from rules.model.events import who
from rules.model.state import Effect
from rules.systems.delta import ranges
from rules.systems.delta.cards import Attacked, Roll
from rules.systems.delta.damage import Impact, differences, impact, rating_bonus
from rules.systems.delta.gear import Range, Weapon
from rules.systems.delta.sheet import Circumstances, DeltaFight, DeltaScene, Fighter
from rules.text.errors import RuleError, listed

IONIZED = Effect("ionized", turns=1)
PRONE = Effect("prone", turns=1, attack=-2, defense=-2)
KNOCKDOWN_DELTA = 3
STUN_DELTA = 6
COVER = -2


class Aim(NamedTuple):
    """What is settled about an attack before any die is rolled."""

    weapon: Weapon
    mod: int
    moving: int
    range: Range | None
    """One that was given for this attack, in place of each pair's own."""


def weapon_for(fight: DeltaFight, attacker: Fighter, act: Act) -> Weapon:
    """The weapon that an act names, or else the first that reaches all of its targets."""
    weapons = attacker.sheet.weapons
    if act.weapon:
        return pick_weapon(attacker, weapons, act.weapon)
    distances = _distances(fight, attacker, act).values()
    return next((one for one in weapons if all(map(one.reaches, distances))), weapons[0])


def take_aim(fight: DeltaFight, attacker: Fighter, act: Act) -> Aim:
    given, weapon = Circumstances.parse(act.extra), weapon_for(fight, attacker, act)
    for id_, distance in _distances(fight, attacker, act).items():
        if not weapon.reaches(distance):
            move = f"/act {ranges.move_into_reach(weapon, distance)} with {fight.get(id_).name}"
            way_out = "give another range" if given.range else f"{move} as target"
            raise RuleError(
                f"{weapon.name or 'That weapon'} works at {listed(weapon.ranges, 'and')} range, "
                f"not at {distance}. Use another weapon, or {way_out}."
            )
    return Aim(weapon, given.mod, ranges.MOVING_PENALTY * attacker.status.moves, given.range)


def _distances(fight: DeltaFight, attacker: Fighter, act: Act) -> dict[int, Range]:
    """By target, for those that have one."""
    stated = Circumstances.parse(act.extra).range
    if fight.map and stated:
        raise RuleError("The map settles the range. Leave that out.")
    if fight.map:
        return {}  # The engine has checked the weapon's reach.
    found = {id_: stated or ranges.between(fight, attacker, fight.get(id_)) for id_ in act.targets}
    return {id_: distance for id_, distance in found.items() if distance}


def attack(scene: DeltaScene, attacker: Fighter, targets: list[Fighter], aim: Aim) -> None:
    """One attack die, which each target evades on its own."""
    attack_roll = scene.dice.roll(scene.fight.options.attack_die)
    for target in targets:
        _strike(scene, attacker, target, aim, attack_roll)


def odds(fight: DeltaFight, attacker: Fighter, target: Fighter, aim: Aim) -> Chances:
    options = fight.options
    armor = target.sheet.armor.protection(options.armor_set)
    difference = attacker.sheet.rating(aim.weapon) - target.sheet.evasion
    bonus = rating_bonus(difference, options.bonus_cap)
    edge = bonus + aim.mod + aim.moving + effect_modifier(attacker, target)
    edge += COVER * has_cover(fight, attacker, target)
    ways: Counter[tuple[bool, int]] = Counter()
    for rolled, count in differences(options.attack_die, armor.die):
        result = impact(aim.weapon, rolled + edge, armor.reduction, target.status.shield)
        ways[result.hits > 0, result.damage] += count
    return {key: Fraction(count, options.attack_die * armor.die) for key, count in ways.items()}


def _strike(
    scene: DeltaScene, attacker: Fighter, target: Fighter, aim: Aim, attack_roll: int
) -> None:
    options, weapon, shield = scene.fight.options, aim.weapon, target.status.shield
    armor = target.sheet.armor.protection(options.armor_set)
    rating, evasion = attacker.sheet.rating(weapon), target.sheet.evasion
    effects = effect_modifier(attacker, target)
    cover = COVER * has_cover(scene.fight, attacker, target)
    evasion_roll = scene.dice.roll(armor.die)

    bonus = rating_bonus(rating - evasion, options.bonus_cap)
    delta = attack_roll + bonus + aim.mod + aim.moving + effects + cover - evasion_roll
    result = impact(weapon, delta, armor.reduction, shield)

    target.status.shield -= result.drained
    bonus_on = _gm_roll(attacker, target)
    scene.tell(
        Attacked(
            attacker=who(attacker),
            target=who(target),
            hit=result.hits > 0,
            damage=result.damage,
            weapon=weapon.name,
            melee=weapon.skill == "melee",
            range=aim.range or ranges.between(scene.fight, attacker, target),
            attack_roll=attack_roll + (bonus if bonus_on == "attack" else 0),
            evasion_roll=evasion_roll - (bonus if bonus_on == "evasion" else 0),
            mod=aim.mod,
            moving=aim.moving,
            effects=effects,
            cover=cover,
            delta=delta,
            hits=result.hits,
            per_hit=result.per_hit,
            scaled=result.per_hit - weapon.damage,
            damage_type=weapon.damage_type,
            pierced="pierce" in weapon.traits,
            bypassed="bypass" in weapon.traits,
            armor=armor.reduction,
            reduction=result.reduction,
            absorbed=result.absorbed,
            attack_die=options.attack_die,
            bonus_on=bonus_on,
            bonus=bonus,
            ratings=(rating, evasion),
            shots=weapon.shots,
            evasion_die=armor.die,
            shield=(shield, target.status.shield),
        )
    )
    scene.hurt(target, result.damage)
    if weapon.traits and target.standing:
        for effect in inflicted(weapon, delta, result):
            _prolong(scene, target, effect)


def inflicted(weapon: Weapon, delta: int, result: Impact) -> list[Effect]:
    """The effects that a weapon's traits leave on its target."""
    earned = (
        ("ion", IONIZED, result.hits > 0),
        ("knockdown", PRONE, delta >= KNOCKDOWN_DELTA),
        ("burn", BURNING, result.damage > 0),
        ("stun", STUNNED, result.damage > 0 and delta >= STUN_DELTA),
    )
    return [effect for trait, effect, applies in earned if applies and trait in weapon.traits]


def _prolong(scene: DeltaScene, target: Fighter, effect: Effect) -> None:
    """Apply an effect, unless that would cut short a longer one that the GM gave."""
    borne = next((other for other in target.effects if other.name == effect.name), None)
    if borne is None or (borne.turns is not None and borne.turns <= (effect.turns or 0)):
        scene.afflict(target, effect)


def _gm_roll(attacker: Fighter, target: Fighter) -> Roll:
    """The roll that carries the bonus: a hidden combatant's, or else one that the GM plays."""
    if attacker.hidden != target.hidden:
        return "evasion" if target.hidden else "attack"
    return "evasion" if target.controller is None and attacker.controller is not None else "attack"
