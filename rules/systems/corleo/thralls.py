"""Corleo: the corpses and golems under a necromancer's control, and what makes them fall."""

from rules.engine import roster
from rules.grid.cells import Cell, nearest
from rules.grid.masks import cells_in
from rules.model.events import who
from rules.systems.corleo.cards import Controlled
from rules.systems.corleo.model.corpses import golem_level
from rules.systems.corleo.model.formulas import Powers, powers, stm_left
from rules.systems.corleo.model.ranges import cells_too_far, gap
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, Fighter


def thralls_of(fight: CorleoFight, master: Fighter) -> list[Fighter]:
    return [one for one in fight.combatants.values() if one.master == master.id]


def is_golem(one: Fighter) -> bool:
    return len(one.status.parts) > 1


def golems_of(fight: CorleoFight, master: Fighter) -> list[Fighter]:
    return [one for one in thralls_of(fight, master) if is_golem(one)]


def thrall_powers(fight: CorleoFight, thrall: Fighter) -> Powers:
    parts, level = thrall.status.parts, thrall.status.parts[0].level
    if is_golem(thrall) and thrall.master is not None:
        level = golem_level(parts, fight.get(thrall.master).sheet.level)
    return Powers(level, 0, sum(part.rng for part in parts))


def within_reach(fight: CorleoFight, one: Fighter, cell: Cell) -> bool:
    return not cells_too_far(gap(one.status.cell, cell), powers(fight, one).rng)


def pay(scene: CorleoScene, master: Fighter) -> None:
    """One STM covers every thrall for a turn."""
    if not master.status.paid:
        master.status.paid = True
        master.status.stm_spent += 1
        scene.tell(Controlled(master=who(master), stm_left=stm_left(master)))


def keep_up(scene: CorleoScene, master: Fighter) -> None:
    """As a master's turn starts, it pays for its thralls or loses them."""
    thralls = thralls_of(scene.fight, master)
    if thralls and stm_left(master):
        pay(scene, master)
    else:
        for thrall in thralls:
            fall(scene, thrall, f"{master.name} is out of STM")


def fall(scene: CorleoScene, thrall: Fighter, cause: str) -> None:
    """Lay a thrall's corpses back where they lay, fit to be raised again."""
    fight = scene.fight
    roster.dismiss(fight, thrall)
    ground = list(cells_in(fight.board.ground().floor))  # It may have changed since they rose.
    lying = [p._replace(cell=nearest(ground, p.cell) or p.cell) for p in thrall.status.parts]
    fight.board = fight.board.model_copy(update={"corpses": (*fight.board.corpses, *lying)})
    scene.say(f"{thrall.name} falls: {cause}")


def settle(scene: CorleoScene) -> None:
    """Clear away ruined thralls, drop those that nobody can hold, and let the rest follow."""
    fight = scene.fight
    for thrall in [one for one in fight.combatants.values() if one.master is not None]:
        master = fight.combatants.get(thrall.master or 0)
        if not thrall.standing:
            roster.dismiss(fight, thrall)
            scene.say(f"{thrall.name} is ruined, and cannot be raised again")
        elif master is None or not master.standing:
            fall(scene, thrall, "its master is out of the fight")
        elif not _can_hold(fight, master, thrall):
            fall(scene, thrall, f"{master.name} can no longer control it")
        else:
            follow(thrall, master)


def follow(thrall: Fighter, master: Fighter) -> None:
    thrall.side, thrall.controller = master.side, master.controller
    # A golem's level would give away its master's. A corpse's was public as it lay.
    thrall.hidden = master.hidden and is_golem(thrall)


def _can_hold(fight: CorleoFight, master: Fighter, thrall: Fighter) -> bool:
    held = sum(len(one.status.parts) for one in thralls_of(fight, master) if one.standing)
    return (
        master.sheet.element == "dark"
        and held <= powers(fight, master).pow
        and within_reach(fight, master, thrall.status.cell)
    )
