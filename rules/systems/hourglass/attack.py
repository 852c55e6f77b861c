"""Hourglass: an attack, rolled or reckoned."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from rules.engine.effects import effect_modifier
from rules.engine.map.aiming import adjacent_foes, has_cover
from rules.engine.scene import Scene
from rules.engine.system import Chances
from rules.engine.targets import pick_weapon
from rules.model.actions import Act
from rules.model.events import who
from rules.systems.hourglass.cards import ATTACK_DIE, DEFENSE_DIE, UNAWARE, Attacked
from rules.systems.hourglass.gear import Weapon
from rules.systems.hourglass.sheet import Circumstances, Fight, Fighter, Sheet, in_hand
from rules.text.sums import Terms, total_of

UNAWARE_ROLL = -100
DODGEABLE_BULK = 15
COVER = 20


@dataclass(frozen=True)
class Exchange:
    """All of an attack that is settled before the dice."""

    weapon: Weapon
    attack_terms: Terms
    modifiers: Terms
    defense: str
    defense_terms: Terms
    threats: int | None
    resistance: int


def scaled(weapon: Weapon, hit_factor: int) -> int:
    return weapon.damage * max(0, hit_factor) // 100


def outcome(exchange: Exchange, hit_factor: int) -> tuple[bool, int]:
    return hit_factor > 0, max(0, scaled(exchange.weapon, hit_factor) - exchange.resistance)


def tactics_of(fight: Fight, one: Fighter) -> int:
    """The best on its side."""
    return max(ally.sheet.tactics for ally in (one, *fight.allies_of(one)))


def tactician(fight: Fight, one: Fighter) -> Fighter:
    """Whom a viewer must know to see the working of a roll, which shows the side's tactics.

    It is picked without regard to which of several hidden allies has them.
    """
    allies = [ally for ally in fight.allies_of(one) if ally is not one]
    hidden = [ally for ally in allies if ally.hidden]
    if not hidden:
        return one
    known = (ally.sheet.tactics for ally in (one, *allies) if not ally.hidden)
    return hidden[0] if one.hidden or max(known) < tactics_of(fight, one) else one


def threats_to(fight: Fight, target: Fighter) -> set[int]:
    """The foes who are attacking it in melee, and the one that it last attacked in melee.

    On a map, they are the adjacent ones.
    """
    if fight.map:
        return {foe.id for foe in adjacent_foes(fight, fight.map, target)}
    foes = fight.foes_of(target)
    return {foe.id for foe in foes if foe.status.engaging == target.id or foe.id == _struck(target)}


def _struck(one: Fighter) -> int | None:
    return one.status.struck or one.status.engaging  # Release 1.0 stored only the second.


def count_threats(fight: Fight, attacker: Fighter, target: Fighter, weapon: Weapon) -> int:
    threats = threats_to(fight, target)
    if weapon.is_melee and attacker.side != target.side:
        threats.add(attacker.id)
    elif not fight.map and attacker.id != _struck(target):
        threats.discard(attacker.id)
    return max(1, len(threats))


def best_defense(sheet: Sheet, held: Weapon, weapon: Weapon, threats: int) -> tuple[str, Terms]:
    bulk = weapon.bulk if weapon.is_melee else 0

    def defense(name: str, skill: int, excess_bulk: int = 0) -> tuple[str, Terms]:
        facing = max(0, skill * (threats - 1) // threats - sheet.facing)
        return name, ((name, skill), ("facing", -facing), ("bulk", -max(0, excess_bulk)))

    allowed = []
    if held.is_melee:
        allowed.append(defense("parry", sheet.parry, bulk - held.bulk))
    if sheet.shield.worn:
        allowed.append(defense("deflect", sheet.deflect))
    allowed.append(defense("dodge", sheet.dodge, bulk - DODGEABLE_BULK))
    return max(allowed, key=lambda candidate: total_of(candidate[1]))


def prepare(fight: Fight, attacker: Fighter, target: Fighter, act: Act) -> Exchange:
    weapon = pick_weapon(attacker, attacker.sheet.weapons, act.weapon)
    given = Circumstances.parse(act.extra)
    threats = given.threats or count_threats(fight, attacker, target, weapon)
    tactics: Terms = (("tactics", tactics_of(fight, target)),)
    unaware = given.unaware if "unaware" in act.extra else target.id in fight.surprised
    cover = max(given.cover, COVER * has_cover(fight, attacker, target))
    if unaware:
        defense, terms = UNAWARE, tactics
    else:
        defense, terms = best_defense(target.sheet, in_hand(target), weapon, threats)
        terms += (*tactics, ("encumbrance", -target.sheet.encumbrance))
    return Exchange(
        weapon=weapon,
        attack_terms=(
            ("precision", attacker.sheet.precision_with(weapon)),
            ("tactics", tactics_of(fight, attacker)),
        ),
        modifiers=(
            ("mod", given.mod),
            ("effects", effect_modifier(attacker, target)),
            ("cover", -cover),
        ),
        defense=defense,
        defense_terms=terms,
        threats=threats if threats > 1 and not unaware else given.threats,
        resistance=target.sheet.resistance_to(weapon),
    )


def attack(scene: Scene, attacker: Fighter, target: Fighter, act: Act) -> None:
    exchange = prepare(scene.fight, attacker, target, act)
    weapon = exchange.weapon
    resistances = target.sheet.resistances_to(weapon)
    attack_die = scene.dice.roll(ATTACK_DIE)
    defense_die = UNAWARE_ROLL if exchange.defense == UNAWARE else scene.dice.roll(DEFENSE_DIE)
    attack_total = attack_die + total_of(exchange.attack_terms + exchange.modifiers)
    defense_total = defense_die + total_of(exchange.defense_terms)
    hit, damage = outcome(exchange, attack_total - defense_total)
    leader = tactician(scene.fight, target)
    # With no die in it, an unaware defender's total is its side's tactics in plain sight.
    total_is_secret = exchange.defense == UNAWARE and (target.hidden or leader.hidden)
    scene.tell(
        Attacked(
            attacker=who(attacker),
            target=who(target),
            hit=hit,
            damage=damage,
            weapon=weapon.name,
            attack_total=attack_total,
            modifiers=exchange.modifiers,
            attack_tactician=who(tactician(scene.fight, attacker)),
            attack_die=attack_die,
            attack_terms=exchange.attack_terms,
            defense=exchange.defense,
            defense_total=None if total_is_secret else defense_total,
            threats=exchange.threats,
            defense_tactician=who(leader),
            defense_die=defense_die,
            defense_terms=exchange.defense_terms,
            # A miss shows no damage sum, so it has no cause to disclose these.
            weapon_damage=weapon.damage if hit else 0,
            scaled_damage=scaled(weapon, attack_total - defense_total),
            element=weapon.element if hit else None,
            resistance=exchange.resistance if hit else 0,
            resistance_parts=resistances if hit and len(resistances) > 1 else (),
        )
    )
    attacker.status.struck = target.id if weapon.is_melee else _struck(attacker)
    attacker.status.engaging = target.id if weapon.is_melee else None
    if not weapon.is_spell:
        attacker.status.holding = weapon.label
    scene.hurt(target, damage)


def chances(exchange: Exchange) -> Chances:
    lead = total_of(exchange.attack_terms + exchange.modifiers) - total_of(exchange.defense_terms)
    low, high = (UNAWARE_ROLL, UNAWARE_ROLL) if exchange.defense == UNAWARE else (1, DEFENSE_DIE)
    ways: Counter[tuple[bool, int]] = Counter()
    for gap, count in leads(low, high).items():
        ways[outcome(exchange, lead + gap)] += count
    rolls = ways.total()
    return {result: Fraction(count, rolls) for result, count in ways.items()}


def leads(low: int, high: int) -> dict[int, int]:
    """Each lead of the attack die over a defense die from `low` to `high`, with its ways."""
    # One way for each defense die that leaves the attack die, `gap` above it, on a face.
    gaps = range(1 - high, ATTACK_DIE - low + 1)
    return {gap: min(high, ATTACK_DIE - gap) - max(low, 1 - gap) + 1 for gap in gaps}
