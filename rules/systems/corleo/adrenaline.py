"""Decides who may attack with Corleo's Adrenaline, and how declaring it reorders a round."""

from rules.engine.changes import set_status
from rules.engine.turns import PutOff
from rules.grid.cells import Cell
from rules.systems.corleo.field.moves import destinations, is_step
from rules.systems.corleo.model.ranges import gap
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter

MAX_HP = 9
COMMITTED = (
    "Going first was for an Adrenaline attack on a powerhouse or a speedster. "
    "Make it, after a 1-cell move if need be, or pass."
)


def is_desperate(one: Fighter) -> bool:
    return one.sheet.is_speedster and 0 < one.hp <= MAX_HP


def is_exposed(target: Fighter) -> bool:
    return target.sheet.class_ in ("powerhouse", "speedster")


def launch_cells(fight: CorleoFight, one: Fighter) -> list[Cell]:
    """Return the cells, its own or a step away, from which it could attack with Adrenaline."""
    if not is_desperate(one) or one.acted:
        return []
    here = one.cell
    targets = [foe.cell for foe in fight.foes_of(one) if is_exposed(foe)]
    cells = [here, *(cell for cell in destinations(fight, one) if is_step(here, cell))]
    return [cell for cell in cells if any(gap(cell, there) == 0 for there in targets)]


def committed_cells(fight: CorleoFight, one: Fighter) -> list[Cell]:
    """Return those cells if it went first for such an attack, and else none."""
    return launch_cells(fight, one) if one.status.rush_hp else []


def priority(one: Fighter) -> int:
    """Rank one who goes first ahead of everyone else, and the less HP the sooner."""
    return MAX_HP + 1 - one.status.rush_hp if one.status.rush_hp else 0


def settle(scene: CorleoScene) -> None:
    """Let declarations of Adrenaline decide who goes first, until the round's first action."""
    fight = scene.fight
    if fight.turns != "initiative" or not fight.round or _round_is_under_way(fight):
        return
    concerned = [c for c in fight.combatants.values() if c.orders.adrenaline or c.status.rush_hp]
    changed = False
    for one in concerned:
        declared = one.orders.adrenaline and one.id not in fight.done
        rush_hp = one.hp if declared and launch_cells(fight, one) else 0
        if rush_hp and not one.status.rush_hp:
            scene.say("corleo.rushes", one)
        changed |= rush_hp != one.status.rush_hp
        scene.apply(set_status(one, rush_hp=rush_hp))
    for id_ in fight.up if changed else ():
        scene.apply(PutOff(fight.get(id_)))


def _round_is_under_way(fight: CorleoFight) -> bool:
    return not set(fight.begun).isdisjoint(fight.done) or any(
        one.moved or one.acted for one in fight.combatants.values()
    )
