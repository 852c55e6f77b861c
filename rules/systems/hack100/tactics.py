"""Hack100: the attack that a combatant picks by itself."""

from functools import lru_cache

from rules.engine.effects import effect_modifier
from rules.engine.tactics import pick_attack
from rules.model.actions import ATTACK, Act
from rules.systems.hack100.attack import Exchange, armor_of, defending_ability, exchange_of, ways
from rules.systems.hack100.cards import ARMOR_SHOWN
from rules.systems.hack100.rolls import DIE
from rules.systems.hack100.sheet import Fight, Fighter, Sheet, Weapon
from rules.text.stats import parse_stats

TYPICAL = "melee=40 agility=40 toughness=40 weapon=one-handed armor=leather"
_TYPICAL_SHEET = Sheet.parse(parse_stats(TYPICAL))


def plan(fight: Fight, actor: Fighter) -> Act | None:
    def worth(foe: Fighter, weapon: Weapon) -> float:
        sheet = _TYPICAL_SHEET if foe.hidden else foe.sheet
        guess = foe.shown.get(ARMOR_SHOWN, sheet.armor.reduction + foe.status.warded)
        armor = guess if foe.hidden else armor_of(foe)
        _, defense = defending_ability(sheet, "best", fight.options)
        mod = effect_modifier(actor, foe)
        return _mean_damage(exchange_of(fight.options, actor, weapon, mod, defense, armor))

    pick = pick_attack(fight, actor, fight.foes_of(actor), actor.sheet.weapons, worth)
    return Act(actor.id, ATTACK, (pick.foe.id,), pick.weapon.label) if pick else None


@lru_cache(maxsize=4096)  # A simulation meets the same few pairings thousands of times.
def _mean_damage(exchange: Exchange) -> float:
    return sum(damage * count for (_, damage), count in ways(exchange).items()) / DIE**2
