"""Hack100: an attack, rolled or reckoned."""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction

from rules.engine.effects import effect_modifier
from rules.engine.scene import Scene
from rules.engine.system import Chances, pick_weapon
from rules.model.actions import Act
from rules.model.events import Term, who
from rules.systems.hack100.card import Attacked, Task, Wound
from rules.systems.hack100.rolls import DIE, Tier, merit, succeeded, tier_of
from rules.systems.hack100.sheet import Circumstances, Fight, Fighter, Options, Sheet, Weapon, bonus

_FACES = range(1, DIE + 1)


def defending_ability(target: Fighter, given: Circumstances) -> tuple[str, int]:
    """Melee for a parry, or agility for a dodge."""
    sheet, wanted = target.sheet, given.defense or target.orders.defense
    parries = sheet.melee >= sheet.agility if wanted == "best" else wanted == "parry"
    return ("melee", sheet.melee) if parries and sheet.can_parry else ("agility", sheet.agility)


def can_hit(tier: Tier, weapon: Weapon, options: Options) -> bool:
    return succeeded(tier) or (not weapon.is_missile and options.failed_attacks == "hit")


def wound_of(attacker: Sheet, target: Sheet, weapon: Weapon, tier: Tier, options: Options) -> Wound:
    armor = target.armor.reduction + target.shield
    match options.critical if tier == "critical" else "none":
        case "bonus":
            ability = attacker.ranged if weapon.is_missile else attacker.strength
            return Wound(weapon.modifier, armor, critical_bonus=bonus(ability))
        case "ignore_armor":
            return Wound(weapon.modifier, 0, ignores_armor=True)
        case _:
            return Wound(weapon.modifier, armor)


def attack(scene: Scene, attacker: Fighter, target: Fighter, act: Act) -> None:
    weapon = pick_weapon(attacker, attacker.sheet.weapons, act.weapon)
    given, options = Circumstances.parse(act.extra), scene.fight.options
    rating = attacker.sheet.ability_with(weapon)
    ability = "ranged" if weapon.is_missile else "melee"
    blow = _roll_task(scene, ability, rating, given.mod, effect_modifier(attacker, target))
    hit = can_hit(blow.tier, weapon, options)
    defense = defense_rating = None
    if not weapon.is_missile:
        ability, defense_rating = defending_ability(target, given)
        defense = _roll_task(scene, ability, defense_rating, given.defense_mod)
        hit = hit and merit(blow.roll, blow.tier) > merit(defense.roll, defense.tier)
    wound = wound_of(attacker.sheet, target.sheet, weapon, blow.tier, options) if hit else None
    damage = max(0, wound.sum_for(blow.roll)) if wound else 0
    scene.tell(
        Attacked(
            attacker=who(attacker),
            target=who(target),
            hit=hit,
            damage=damage,
            weapon="" if weapon.name == "unarmed" else weapon.name,
            attack=blow,
            attack_rating=rating,
            defense=defense,
            defense_rating=defense_rating,
            defense_asked=given.defense,
            defense_mod=given.defense_mod,
            wound=wound,
            armor_parts=_armor_parts(target.sheet) if wound and wound.armor else (),
        )
    )
    scene.hurt(target, damage)


def _armor_parts(sheet: Sheet) -> tuple[Term, ...]:
    parts = ((sheet.armor.name or "worn", sheet.armor.reduction), ("shield", 1))
    return tuple(part for part in parts if part[1]) if sheet.shield else ()


def _roll_task(scene: Scene, ability: str, rating: int, mod: int, effects: int = 0) -> Task:
    roll = scene.dice.roll(DIE)
    return Task(ability, roll, tier_of(roll, rating + mod + effects), mod, effects)


def chances(fight: Fight, attacker: Fighter, target: Fighter, act: Act) -> Chances:
    weapon = pick_weapon(attacker, attacker.sheet.weapons, act.weapon)
    given = Circumstances.parse(act.extra)
    chance = attacker.sheet.ability_with(weapon) + given.mod + effect_modifier(attacker, target)
    defense_chance = defending_ability(target, given)[1] + given.defense_mod
    defenses = sorted(merit(roll, tier_of(roll, defense_chance)) for roll in _FACES)
    ways: Counter[tuple[bool, int]] = Counter()
    for roll in _FACES:
        tier = tier_of(roll, chance)
        if can_hit(tier, weapon, fight.options):
            wound = wound_of(attacker.sheet, target.sheet, weapon, tier, fight.options)
            beaten = DIE if weapon.is_missile else bisect_left(defenses, merit(roll, tier))
            ways[True, max(0, wound.sum_for(roll))] += beaten
    ways[False, 0] = DIE**2 - ways.total()
    return {result: Fraction(count, DIE**2) for result, count in ways.items() if count}
