"""Hack100: who is engaged with whom."""

from rules.engine.map.aiming import adjacent_foes
from rules.systems.hack100.sheet import Fight, Fighter


def engaged_with(fight: Fight, one: Fighter) -> list[Fighter]:
    """The standing foes that it has attacked in melee, or that have attacked it.

    On a map, they are the adjacent ones.
    """
    if fight.map:
        return adjacent_foes(fight, fight.map, one)
    own = one.status.engaged
    return [foe for foe in fight.foes_of(one) if foe.id in own or one.id in foe.status.engaged]


def engage(attacker: Fighter, target: Fighter) -> None:
    if target.id not in attacker.status.engaged:
        attacker.status.engaged += (target.id,)


def disengage(fight: Fight, one: Fighter) -> None:
    one.status.engaged = ()
    for other in fight.combatants.values():
        if one.id in other.status.engaged:
            other.status.engaged = tuple(id_ for id_ in other.status.engaged if id_ != one.id)


def release_the_fallen(fight: Fight) -> None:
    """So that one who is brought round does not wake up engaged."""
    fallen = {one.id for one in fight.combatants.values() if not one.standing}
    for one in fight.combatants.values() if fallen else ():
        if engaged := one.status.engaged:
            one.status.engaged = (
                () if one.id in fallen else tuple(i for i in engaged if i not in fallen)
            )
