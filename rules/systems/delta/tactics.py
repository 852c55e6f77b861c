"""D12 delta: the attacks that are open to a combatant, and which one it picks by itself."""

from functools import lru_cache

from rules.engine.effects import effect_warning
from rules.engine.system import pick_target
from rules.model.actions import ATTACK, Act, Choice
from rules.systems.delta.attack import inflicted
from rules.systems.delta.damage import differences, impact, rating_bonus
from rules.systems.delta.gear import Protection, Weapon
from rules.systems.delta.sheet import DeltaFight, Fighter, Sheet
from rules.text.errors import listed

TYPICAL = {"evasion": "4", "armor": "medium"}
_TYPICAL_SHEET = Sheet.parse(TYPICAL)
# Rough worths in HP, which only rank one combatant's weapons against each other.
_SHIELD_POINT_WORTH = 0.5
_EFFECT_WORTH = {"stunned": 10, "burning": 4, "prone": 3, "ionized": 1}


def choices(fight: DeltaFight, actor: Fighter) -> list[Choice]:
    foes, weapons = fight.foes_of(actor), _in_reach(fight, actor)
    offered = []
    for foe in foes:
        for weapon in weapons:
            caught = _caught(weapon, foe, foes)
            if len(caught) == len(foes) and foe is not foes[0]:
                continue  # An attack that catches everyone is offered once.
            label = listed((one.name for one in caught), "and")
            if len(actor.sheet.weapons) > 1:
                label += f" · {weapon.label}"
            offered.append(
                Choice("Attack", label + effect_warning(actor, foe), _attack(actor, weapon, caught))
            )
    return offered


def plan(fight: DeltaFight, actor: Fighter) -> Act | None:
    foes, weapons = fight.foes_of(actor), _in_reach(fight, actor)
    foe = pick_target(fight, actor, foes)
    if foe is None or not weapons:
        return None

    def worth(weapon: Weapon) -> float:
        return sum(_worth(fight, actor, weapon, one) for one in _caught(weapon, foe, foes))

    best = max(weapons, key=worth) if len(weapons) > 1 else weapons[0]
    return _attack(actor, best, _caught(best, foe, foes))


def _in_reach(fight: DeltaFight, actor: Fighter) -> list[Weapon]:
    distance = fight.board.standing_range
    return [weapon for weapon in actor.sheet.weapons if weapon.reaches(distance)]


def _caught(weapon: Weapon, foe: Fighter, foes: list[Fighter]) -> list[Fighter]:
    """A foe, and for an area weapon those who are listed after it."""
    if weapon.most_targets == 1:
        return [foe]
    start = [one.id for one in foes].index(foe.id)
    return (foes[start:] + foes[:start])[: weapon.most_targets]


def _attack(actor: Fighter, weapon: Weapon, targets: list[Fighter]) -> Act:
    named = weapon.label if len(actor.sheet.weapons) > 1 else ""
    return Act(actor.id, ATTACK, tuple([one.id for one in targets]), named)


def _worth(fight: DeltaFight, actor: Fighter, weapon: Weapon, foe: Fighter) -> float:
    options = fight.options
    sheet, shield = (_TYPICAL_SHEET, 0) if foe.hidden else (foe.sheet, foe.status.shield)
    bonus = rating_bonus(actor.sheet.rating(weapon) - sheet.evasion, options.bonus_cap)
    armor = sheet.armor.protection(options.armor_set)
    return _mean_worth(weapon, bonus, options.attack_die, armor, shield)


@lru_cache(maxsize=4096)  # A simulation meets the same few pairings thousands of times.
def _mean_worth(weapon: Weapon, bonus: int, die: int, armor: Protection, shield: int) -> float:
    total = 0.0
    for rolled, count in differences(die, armor.die):
        result = impact(weapon, rolled + bonus, armor.reduction, shield)
        effects = sum(_EFFECT_WORTH[e.name] for e in inflicted(weapon, rolled + bonus, result))
        total += count * (result.damage + result.drained * _SHIELD_POINT_WORTH + effects)
    return total / (die * armor.die)
