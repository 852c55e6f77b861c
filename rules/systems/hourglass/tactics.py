"""Hourglass: the attack that a combatant picks by itself."""

from functools import lru_cache

from rules.engine.effects import effect_modifier
from rules.engine.tactics import pick_attack
from rules.model.actions import ATTACK, Act
from rules.systems.hourglass.attack import best_defense, leads, scaled
from rules.systems.hourglass.cards import DEFENSE_DIE, DEFENSE_SHOWN, resistance_shown
from rules.systems.hourglass.gear import CATALOG, Weapon
from rules.systems.hourglass.sheet import Fight, Fighter, Sheet, in_hand
from rules.text.stats import parse_stats
from rules.text.sums import total_of

TYPICAL = "parry=20 dodge=20 weapon=longsword armor=leather armor"
_TYPICAL_SHEET = Sheet.parse(parse_stats(TYPICAL))


def plan(fight: Fight, actor: Fighter) -> Act | None:
    own = actor.sheet

    def worth(foe: Fighter, weapon: Weapon) -> float:
        defense, resistances = _guessed(foe, weapon) if foe.hidden else _known(foe, weapon)
        attack = own.precision_with(weapon) + own.tactics + effect_modifier(actor, foe)
        return _mean_damage(weapon, attack - defense, resistances)

    pick = pick_attack(fight, actor, fight.foes_of(actor), own.weapons, worth)
    return Act(actor.id, ATTACK, (pick.foe.id,), pick.weapon.label) if pick else None


def _known(foe: Fighter, weapon: Weapon) -> tuple[int, tuple[int, ...]]:
    """What it adds to its defense die, and its resistance."""
    sheet = foe.sheet
    skill = total_of(best_defense(sheet, in_hand(foe), weapon, 1)[1])
    return skill + sheet.tactics - sheet.encumbrance, (sheet.resistance_to(weapon),)


def _guessed(foe: Fighter, weapon: Weapon) -> tuple[int, tuple[int, ...]]:
    """A typical defense, and the resistances that it might have, unless cards say otherwise."""
    sheet = _TYPICAL_SHEET
    defense = total_of(best_defense(sheet, sheet.weapons[0], weapon, 1)[1])
    if (rolled := foe.shown.get(DEFENSE_SHOWN)) is not None:
        defense = min(max(defense, rolled - DEFENSE_DIE), rolled - 1)
    shown = foe.shown.get(resistance_shown(weapon.element))
    return defense, _usual_resistances(weapon) if shown is None else (shown,)


@lru_cache(maxsize=256)
def _usual_resistances(weapon: Weapon) -> tuple[int, ...]:
    """Those of the ready-made enemies, which stand for what a fight is likely to hold."""
    sheets = (Sheet.parse(parse_stats(stats)) for stats in CATALOG.enemies.values())
    return tuple(sheet.resistance_to(weapon) for sheet in sheets)


@lru_cache(maxsize=4096)  # A simulation meets the same few pairings thousands of times.
def _mean_damage(weapon: Weapon, lead: int, resistances: tuple[int, ...]) -> float:
    rolls = leads(1, DEFENSE_DIE)
    dealt = sum(
        ways * max(0, scaled(weapon, lead + gap) - resistance)
        for gap, ways in rolls.items()
        for resistance in resistances
    )
    return dealt / sum(rolls.values()) / len(resistances)
