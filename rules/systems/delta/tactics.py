"""D12 delta: the attacks that are open to a combatant, and which one it picks by itself."""

from functools import lru_cache, partial
from statistics import fmean

from rules.engine.effects import effect_modifier, effect_warning
from rules.engine.tactics import FUTILE, pick_attack, usable_weapons
from rules.model.actions import ATTACK, Act, Choice
from rules.systems.delta import ranges
from rules.systems.delta.attack import inflicted
from rules.systems.delta.cards import ARMOR_SHOWN, SHIELD_SHOWN
from rules.systems.delta.damage import differences, impact, rating_bonus
from rules.systems.delta.gear import ARMOR_SETS, CATALOG, Protection, Weapon
from rules.systems.delta.sheet import DeltaFight, Fighter, Sheet
from rules.text.errors import listed
from rules.text.stats import parse_stats

TYPICAL = {"evasion": "4", "armor": "medium"}
_TYPICAL_SHEET = Sheet.parse(TYPICAL)
_USUAL_SHIELD = round(
    fmean(Sheet.parse(parse_stats(stats)).shield for stats in CATALOG.enemies.values())
)
"""Assumed until a hit shows otherwise. Missing a shield costs more than expecting one in vain."""
# Rough worths in HP, which only rank one combatant's weapons against each other.
_SHIELD_POINT_WORTH = 0.5
_EFFECT_WORTH = {"stunned": 10, "burning": 4, "prone": 3, "ionized": 1}


def choices(fight: DeltaFight, actor: Fighter) -> list[Choice]:
    foes = fight.foes_of(actor)
    reached = [(weapon, _Reach(fight, actor, weapon, foes)) for weapon in actor.sheet.weapons]
    moving = f" · −{-ranges.MOVING_PENALTY} moving" if actor.status.moves else ""
    offered = []
    for foe in foes:
        warnings = moving + effect_warning(actor, foe)
        for weapon, near in reached:
            caught = near.caught_with(foe)
            if not caught or (len(caught) == len(near.foes) and foe is not near.foes[0]):
                continue  # An attack that catches everyone is offered once.
            label = listed((one.name for one in caught), "and")
            if len(actor.sheet.weapons) > 1:
                label += f" · {weapon.label}"
            offered.append(Choice("Attack", label + warnings, _attack(actor, weapon, caught)))
    return [*offered, *ranges.move_choices(fight, actor)]


def plan(fight: DeltaFight, actor: Fighter) -> Act | None:
    """The best attack that is in reach. If none is worth making, a move toward one that is."""
    foes, weapons = fight.foes_of(actor), usable_weapons(actor, actor.sheet.weapons)
    if fight.map:
        best = pick_attack(fight, actor, foes, weapons, partial(_worth, fight, actor))
        return best and _attack(actor, best.weapon, [best.foe])
    near = {id(weapon): _Reach(fight, actor, weapon, foes) for weapon in weapons}

    def worth(foe: Fighter, weapon: Weapon) -> float:
        caught = near[id(weapon)].caught_with(foe)
        return sum(_worth(fight, actor, one, weapon) for one in caught) if caught else -1

    reached = {foe.id for group in near.values() for foe in group.foes}
    pick = pick_attack(fight, actor, [foe for foe in foes if foe.id in reached], weapons, worth)
    if pick is None or pick.worth < FUTILE:
        wanted = pick_attack(fight, actor, foes, weapons, partial(_worth, fight, actor))
        distance = wanted and ranges.between(fight, actor, wanted.foe)
        better = wanted and (pick is None or wanted.worth > pick.worth)
        if wanted and better and distance and not wanted.weapon.reaches(distance):
            return Act(actor.id, ranges.move_into_reach(wanted.weapon, distance), (wanted.foe.id,))
    if pick is None:
        return None
    return _attack(actor, pick.weapon, near[id(pick.weapon)].caught_with(pick.foe))


class _Reach:
    """The foes that one weapon can strike."""

    def __init__(
        self, fight: DeltaFight, actor: Fighter, weapon: Weapon, foes: list[Fighter]
    ) -> None:
        self.foes = [foe for foe in foes if weapon.reaches(ranges.between(fight, actor, foe))]
        self._places = {foe.id: place for place, foe in enumerate(self.foes)}
        self._most = min(weapon.most_targets, len(self.foes))

    def caught_with(self, foe: Fighter) -> list[Fighter]:
        """A foe, and for an area weapon those listed after it. Nobody, if it is out of reach."""
        if (start := self._places.get(foe.id)) is None:
            return []
        return [self.foes[place % len(self.foes)] for place in range(start, start + self._most)]


def _attack(actor: Fighter, weapon: Weapon, targets: list[Fighter]) -> Act:
    named = weapon.label if len(actor.sheet.weapons) > 1 else ""
    return Act(actor.id, ATTACK, tuple([one.id for one in targets]), named)


def _worth(fight: DeltaFight, actor: Fighter, foe: Fighter, weapon: Weapon) -> float:
    options = fight.options
    if foe.hidden:
        sheet, shield = _TYPICAL_SHEET, foe.shown.get(SHIELD_SHOWN, _USUAL_SHIELD)
        armor = _guess_armor(options.armor_set, foe.shown.get(ARMOR_SHOWN))
    else:
        sheet, shield = foe.sheet, foe.status.shield
        armor = sheet.armor.protection(options.armor_set)
    edge = rating_bonus(actor.sheet.rating(weapon) - sheet.evasion, options.bonus_cap)
    edge += effect_modifier(actor, foe)
    return _mean_worth(weapon, edge, options.attack_die, armor, shield)


def _guess_armor(armor_set: int, reduction: int | None) -> Protection:
    """The typical armor, or the evasion die that usually goes with a reduction that was shown."""
    if reduction is None:
        return _TYPICAL_SHEET.armor.protection(armor_set)
    like = min(ARMOR_SETS[armor_set].values(), key=lambda armor: abs(armor.reduction - reduction))
    return Protection(like.die, reduction)


@lru_cache(maxsize=4096)  # A simulation meets the same few pairings thousands of times.
def _mean_worth(weapon: Weapon, bonus: int, die: int, armor: Protection, shield: int) -> float:
    total = 0.0
    for rolled, count in differences(die, armor.die):
        result = impact(weapon, rolled + bonus, armor.reduction, shield)
        effects = sum(_EFFECT_WORTH[e.name] for e in inflicted(weapon, rolled + bonus, result))
        total += count * (result.damage + result.drained * _SHIELD_POINT_WORTH + effects)
    return total / (die * armor.die)
