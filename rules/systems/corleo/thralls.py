"""Keeps the corpses and golems under a Corleo necromancer's control, and makes them fall."""

from dataclasses import dataclass
from typing import Any

from rules.engine import roster
from rules.engine.changes import set_status
from rules.engine.dice import Dice
from rules.engine.resolve.abilities import Reaction, Trigger
from rules.engine.scene import Applicable, Scene, Step
from rules.grid.cells import Cell, nearest
from rules.grid.masks import cells_in
from rules.model.events import who
from rules.model.state import Combatant
from rules.systems.corleo.cards import Controlled
from rules.systems.corleo.model.corpses import golem_level
from rules.systems.corleo.model.formulas import Powers, powers, stm_left
from rules.systems.corleo.model.ranges import cells_too_far, gap
from rules.systems.corleo.model.sheet import CorleoFight, CorleoScene, CorleoUse, Fighter, ground_of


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
    return not cells_too_far(gap(one.cell, cell), powers(fight, one).rng)


def mind_of(fight: CorleoFight, one: Combatant) -> Fighter:
    """Return whose Vertigo counts in its attack: a thrall's master's, or else its own."""
    return fight.get(one.master or one.id)


def spend_stm(one: Fighter) -> Step:
    return set_status(one, stm_spent=one.status.stm_spent + 1)


def pay(master: Fighter) -> list[Step]:
    """Pay the one STM that covers every thrall for a turn."""
    paid = Controlled(master=who(master), stm_left=stm_left(master) - 1)
    return [spend_stm(master), set_status(master, paid=True), paid]


class Upkeep(Reaction[CorleoUse]):
    """As a master's turn starts, it pays for its thralls or loses them."""

    name = "upkeep"
    on = "turn_start"

    def happens(self, one: Fighter, trigger: Trigger, fight: CorleoFight) -> bool:
        return not one.turns_taken and (one.status.paid or one.sheet.element == "dark")

    def procedure(self, use: CorleoUse, dice: Dice) -> list[Step]:
        master, thralls = use.actor, thralls_of(use.fight, use.actor)
        if thralls and stm_left(master):
            return pay(master)
        falls = (Fall(thrall, "corleo.unpaid", master.name) for thrall in thralls)
        return [set_status(master, paid=False), *falls]


@dataclass(frozen=True)
class Fall(Applicable):
    """Lays a thrall's corpses back where they lay, fit to be raised again."""

    thrall: Fighter
    why: str
    """This is the key of the phrase that says why it falls."""
    master: str = ""

    def apply(self, scene: Scene[Any]) -> None:
        fight: CorleoFight = scene.fight
        roster.dismiss(fight, self.thrall)
        floor = list(cells_in(ground_of(fight).floor))  # It may have changed since they rose.
        lying = [
            p._replace(cell=nearest(floor, p.cell) or p.cell) for p in self.thrall.status.parts
        ]
        fight.board = fight.board.model_copy(update={"corpses": (*fight.board.corpses, *lying)})
        scene.say(self.why, thrall=self.thrall.name, master=self.master)


def settle(scene: CorleoScene) -> None:
    """Clear away ruined thralls, drop those that nobody can hold, and let the rest follow."""
    fight = scene.fight
    for thrall in [one for one in fight.combatants.values() if one.master is not None]:
        master = fight.combatants.get(thrall.master or 0)
        if not thrall.standing:
            roster.dismiss(fight, thrall)
            scene.say("corleo.ruined", thrall=thrall.name)
        elif master is None or not master.standing:
            scene.apply(Fall(thrall, "corleo.masterless"))
        elif not _can_hold(fight, master, thrall):
            scene.apply(Fall(thrall, "corleo.uncontrolled", master.name))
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
        and within_reach(fight, master, thrall.cell)
    )
