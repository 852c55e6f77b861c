"""Hack100: an attack, rolled or reckoned."""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from rules.engine.effects import effect_modifier
from rules.engine.map.aiming import has_cover
from rules.engine.scene import Scene
from rules.engine.system import Chances
from rules.engine.targets import pick_weapon
from rules.model.actions import Act
from rules.model.events import who
from rules.systems.hack100.cards import Attacked, Wound
from rules.systems.hack100.engagement import engage
from rules.systems.hack100.rolls import DIE, EASY, merit, succeeded, tier_of
from rules.systems.hack100.sheet import Circumstances, Fight, Fighter, Options, Sheet, Weapon, bonus
from rules.systems.hack100.tasks import beats, roll_task
from rules.text.sums import Term

UNARMED = Weapon.model_validate("unarmed")
COVER = -20
_FACES = range(1, DIE + 1)


class Exchange(NamedTuple):
    """All that the chances of an attack depend on."""

    chance: int
    defense_chance: int | None
    """None if it is unopposed."""
    failure_can_hit: bool
    wound: Wound
    critical_wound: Wound


def defending_ability(sheet: Sheet, wanted: str, options: Options) -> tuple[str, int]:
    """Melee for a parry, or agility for a dodge, with the chance that it gives."""
    agility = sheet.agility - sheet.hindrance("agility", options)
    parries = sheet.melee >= agility if wanted == "best" else wanted == "parry"
    return ("melee", sheet.melee) if parries and sheet.can_parry else ("agility", agility)


def armor_of(one: Fighter) -> int:
    return one.sheet.armor.reduction + one.sheet.shield + one.status.warded


def wound_of(attacker: Fighter, weapon: Weapon, armor: int, critical: str = "none") -> Wound:
    """`critical` is the option of that name, if the roll is one."""
    sheet, power = attacker.sheet, attacker.status.empowered
    match critical:
        case "bonus":
            ability = sheet.ranged if weapon.is_missile else sheet.strength
            return Wound(weapon.modifier, armor, critical_bonus=bonus(ability), power=power)
        case "ignore_armor":
            return Wound(weapon.modifier, 0, ignores_armor=True, power=power)
        case _:
            return Wound(weapon.modifier, armor, power=power)


def attack(scene: Scene, attacker: Fighter, target: Fighter, act: Act) -> None:
    weapon = pick_weapon(attacker, attacker.sheet.weapons, act.weapon)
    if not weapon.is_missile:
        engage(attacker, target)
    _strike(scene, attacker, target, weapon, Circumstances.parse(act.extra))


def free_attack(scene: Scene, attacker: Fighter, runner: Fighter) -> None:
    """An easy, unopposed blow with its best melee weapon, which costs no action."""
    weapons = (weapon for weapon in attacker.sheet.weapons if not weapon.is_missile)
    weapon = max(weapons, key=lambda weapon: weapon.modifier, default=UNARMED)
    _strike(scene, attacker, runner, weapon, Circumstances(), free=True)


def _strike(
    scene: Scene,
    attacker: Fighter,
    target: Fighter,
    weapon: Weapon,
    given: Circumstances,
    *,
    free: bool = False,
) -> None:
    options, rating = scene.fight.options, attacker.sheet.ability_with(weapon)
    ability = "ranged" if weapon.is_missile else "melee"
    more = [("free attack", EASY)] if free else []
    more += [("cover", COVER)] * has_cover(scene.fight, attacker, target)
    blow = roll_task(scene, ability, rating, given.mod, effect_modifier(attacker, target), *more)
    hit = succeeded(blow.tier)
    defense, defense_rating, hindrance = None, None, 0
    if not (weapon.is_missile or free):
        wanted = given.defense or target.orders.defense
        ability, chance = defending_ability(target.sheet, wanted, options)
        defense = roll_task(scene, ability, chance, given.defense_mod)
        hindrance = target.sheet.hindrance(ability, options)
        defense_rating = chance + hindrance
        hit = beats(blow, defense) and (hit or options.failed_attacks == "hit")
    critical = options.critical if blow.tier == "critical" else "none"
    wound = wound_of(attacker, weapon, armor_of(target), critical) if hit else None
    damage = max(0, wound.sum_for(blow.roll)) if wound else 0
    scene.tell(
        Attacked(
            attacker=who(attacker),
            target=who(target),
            hit=hit,
            damage=damage,
            weapon="" if weapon.name == UNARMED.name else weapon.name,
            attack=blow,
            attack_rating=rating,
            defense=defense,
            defense_rating=defense_rating,
            hindrance=hindrance,
            defense_asked=given.defense,
            defense_mod=given.defense_mod,
            wound=wound,
            armor_parts=_armor_parts(target) if wound and wound.armor else (),
        )
    )
    scene.hurt(target, damage)


def _armor_parts(one: Fighter) -> tuple[Term, ...]:
    armor = one.sheet.armor
    added = (("shield", int(one.sheet.shield)), ("Power", one.status.warded))
    parts = ((armor.name or "worn", armor.reduction), *added)
    return tuple(part for part in parts if part[1]) if any(n for _, n in added) else ()


def exchange_of(
    options: Options, attacker: Fighter, weapon: Weapon, mod: int, defense: int, armor: int
) -> Exchange:
    """An attack on one who has this chance to defend, and this much armor."""
    return Exchange(
        attacker.sheet.ability_with(weapon) + mod,
        None if weapon.is_missile else defense,
        not weapon.is_missile and options.failed_attacks == "hit",
        wound_of(attacker, weapon, armor),
        wound_of(attacker, weapon, armor, options.critical),
    )


def odds(fight: Fight, attacker: Fighter, target: Fighter, act: Act) -> Chances:
    weapon = pick_weapon(attacker, attacker.sheet.weapons, act.weapon)
    given, options = Circumstances.parse(act.extra), fight.options
    mod = given.mod + effect_modifier(attacker, target) + COVER * has_cover(fight, attacker, target)
    wanted = given.defense or target.orders.defense
    defense = defending_ability(target.sheet, wanted, options)[1] + given.defense_mod
    counted = ways(exchange_of(options, attacker, weapon, mod, defense, armor_of(target)))
    return {result: Fraction(count, DIE**2) for result, count in counted.items() if count}


def ways(exchange: Exchange) -> Counter[tuple[bool, int]]:
    """How many of the 10,000 pairs of rolls come to each (hit, damage)."""
    against = exchange.defense_chance
    defenses = None if against is None else _merits(against)
    counted: Counter[tuple[bool, int]] = Counter()
    for roll in _FACES:
        tier = tier_of(roll, exchange.chance)
        if succeeded(tier) or exchange.failure_can_hit:
            wound = exchange.critical_wound if tier == "critical" else exchange.wound
            beaten = DIE if defenses is None else bisect_left(defenses, merit(roll, tier))
            counted[True, max(0, wound.sum_for(roll))] += beaten
    counted[False, 0] = DIE**2 - counted.total()
    return counted


def _merits(chance: int) -> list[tuple[int, int]]:
    return sorted(merit(roll, tier_of(roll, chance)) for roll in _FACES)
