"""Corleo: raising corpses, building golems and sending them to attack."""

from collections.abc import Sequence
from typing import NamedTuple

from rules.engine import roster
from rules.engine.targets import attack_targets
from rules.grid.cells import Cell, nearest
from rules.model.actions import Act
from rules.model.events import who
from rules.model.state import MAX_COMBATANTS
from rules.systems.corleo import thralls, vertigo
from rules.systems.corleo.attack import Aim, strike
from rules.systems.corleo.cards import Raised
from rules.systems.corleo.field import places
from rules.systems.corleo.model import formulas
from rules.systems.corleo.model.corpses import Corpse
from rules.systems.corleo.model.formulas import gap_between, powers, stm_left
from rules.systems.corleo.model.ranges import gap
from rules.systems.corleo.model.sheet import Circumstances, CorleoFight, CorleoScene, Fighter, Sheet
from rules.systems.corleo.model.terrain import ELEMENTS
from rules.systems.corleo.thralls import is_golem, thralls_of, within_reach
from rules.text.errors import RuleError
from rules.text.ways_out import BlockedError, WayOut

VERBS = RAISE, GOLEM, COMMAND, RELEASE = "raise", "golem", "command", "release"
_CORPSE_SHEET, _GOLEM_SHEET = Sheet.parse({"hp": "2"}), Sheet.parse({"hp": "1"})


class Rising(NamedTuple):
    """A thrall to be: what it is made of, and where it will stand."""

    parts: tuple[Corpse, ...]
    cell: Cell


def can_control(master: Fighter) -> bool:
    return master.sheet.element == "dark" and (master.status.paid or stm_left(master) > 0)


def corpses_to_raise(fight: CorleoFight, master: Fighter, at: Sequence[Cell] = ()) -> list[Rising]:
    """The strongest corpses that its POW, its RNG and the room around it allow."""
    room = _standing_room(fight, master)
    most = min(_spare_pow(fight, master), MAX_COMBATANTS - len(fight.combatants))
    risings = []
    for corpse in _strongest(_lying_in_reach(fight, master), at)[:most]:
        if cell := nearest(room, corpse.cell):
            room.remove(cell)
            risings.append(Rising((corpse,), cell))
    return risings


def golems_to_build(fight: CorleoFight, master: Fighter, at: Sequence[Cell] = ()) -> list[Rising]:
    """The strongest golem of each element, from corpses lying or risen. The best comes first."""
    risen = [one for one in thralls_of(fight, master) if not is_golem(one)]
    held = [one.status.parts[0] for one in risen]
    material = _strongest(held + _lying_in_reach(fight, master), at)
    foes = [foe.status.cell for foe in fight.foes_of(master)]
    risings = []
    for element in ELEMENTS if len(fight.combatants) < MAX_COMBATANTS else ():
        alike = [corpse for corpse in material if corpse.element == element]
        freed = [one for one in risen if one.status.parts[0] in alike]
        lying = [corpse for corpse in alike if corpse not in held][: _spare_pow(fight, master)]
        parts = (*(one.status.parts[0] for one in freed), *lying)
        if len(parts) < 2:
            continue
        front = min(parts, key=lambda part: min((gap(part.cell, f) for f in foes), default=0))
        room = _standing_room(fight, master) + [one.status.cell for one in freed]
        if cell := nearest(room, front.cell):
            risings.append(Rising(parts, cell))
    return sorted(risings, key=lambda rising: -sum(part.level for part in rising.parts))


def control(scene: CorleoScene, master: Fighter, act: Act) -> None:
    """Raise, build or only command. Whichever it is, each thrall then attacks once."""
    fight, given = scene.fight, Circumstances.parse(act.extra)
    if master.sheet.element != "dark":
        raise RuleError("Only a necromancer, whose element is dark, controls corpses.")
    if not can_control(master):
        raise RuleError("Controlling corpses takes 1 STM a round, and cannot be done without it.")
    risings = _risings(fight, master, act.verb, given.corpses)
    if not (risings or thralls_of(fight, master)):
        raise RuleError(f"{master.name} controls no corpse or golem. Use /act raise first.")
    targets = (
        attack_targets(scene.fight, master, act.targets, MAX_COMBATANTS) if act.targets else []
    )
    for rising in risings:
        _summon(scene, master, rising, drawn=rising is risings[-1])
    count = len(thralls_of(fight, master))
    if len(targets) > count or any(target.master == master.id for target in targets):
        raise RuleError("Each corpse or golem attacks one target, never its fellow. Name fewer.")
    thralls.pay(scene, master)
    _send(scene, master, targets, given.mod)


def release(scene: CorleoScene, master: Fighter) -> None:
    held = thralls_of(scene.fight, master)
    if not held:
        raise RuleError(f"{master.name} controls no corpse or golem, so has none to release.")
    for thrall in held:
        thralls.fall(scene, thrall, f"{master.name} lets go")


def _risings(fight: CorleoFight, master: Fighter, verb: str, at: Sequence[Cell]) -> list[Rising]:
    if verb == COMMAND:
        return []
    if verb == RAISE:
        risings, needs = corpses_to_raise(fight, master, at), "Raising takes a corpse"
    else:
        risings = golems_to_build(fight, master, at)[:1]
        needs = "A golem takes two or more corpses of one element"
    if not risings or set(at) - {part.cell for rising in risings for part in rising.parts}:
        raise BlockedError(
            f"{needs} within the necromancer's RNG, 1 POW for each corpse under control, and a "
            "free cell in range.",
            WayOut.PLACE_CORPSES,
        )
    return risings


def _summon(scene: CorleoScene, master: Fighter, rising: Rising, *, drawn: bool) -> None:
    fight, lying = scene.fight, list(scene.fight.board.corpses)
    for part in rising.parts:
        if part in lying:
            lying.remove(part)
        else:
            held = thralls_of(fight, master)
            roster.dismiss(fight, next(one for one in held if one.status.parts == (part,)))
    fight.board = fight.board.model_copy(update={"corpses": tuple(lying)})

    golem = len(rising.parts) > 1
    name, letter, sheet = ("Golem", "G", _GOLEM_SHEET) if golem else ("Corpse", "Z", _CORPSE_SHEET)
    thrall: Fighter = roster.enlist(
        fight, roster.free_names(fight, name)[0], master.side, {}, sheet
    )
    thrall.master, thrall.status.parts, thrall.status.cell = master.id, rising.parts, rising.cell
    thralls.follow(thrall, master)
    places.give_mark(fight, thrall, letter)
    stats = thralls.thrall_powers(fight, thrall)
    scene.tell(
        Raised(
            master=who(master),
            thrall=who(thrall),
            mark=thrall.status.mark,
            cell=str(rising.cell),
            levels=tuple(part.level for part in rising.parts),
            rng=stats.rng,
            level=stats.level,
            master_level=master.sheet.level,
            rows=tuple(places.draw(fight)) if drawn else (),
        )
    )


def _send(scene: CorleoScene, master: Fighter, targets: list[Fighter], mod: int) -> None:
    """Thralls take the named targets in turn. One left without turns on its nearest foe."""
    fight = scene.fight
    for index, thrall in enumerate(thralls_of(fight, master)):
        target = targets[index % len(targets)] if targets else None
        if target is None or not target.standing:
            target = _nearest_living_foe(fight, thrall)
        if target is None or thrall.id not in fight.combatants:
            continue
        vertigo.answer(scene, master, target)
        if thrall.id in fight.combatants:  # The answer fells a golem before it can strike.
            stats = thralls.thrall_powers(fight, thrall)
            aim = Aim(formulas.thrall_attack(stats, gap_between(thrall, target)), mod)
            strike(scene, thrall, target, aim, master)


def _nearest_living_foe(fight: CorleoFight, one: Fighter) -> Fighter | None:
    foes = (foe for foe in fight.foes_of(one) if foe.master is None)
    return min(foes, key=lambda foe: gap_between(one, foe), default=None)


def _spare_pow(fight: CorleoFight, master: Fighter) -> int:
    held = sum(len(one.status.parts) for one in thralls_of(fight, master))
    return max(0, powers(fight, master).pow - held)


def _lying_in_reach(fight: CorleoFight, master: Fighter) -> list[Corpse]:
    return [corpse for corpse in fight.board.corpses if within_reach(fight, master, corpse.cell)]


def _standing_room(fight: CorleoFight, master: Fighter) -> list[Cell]:
    return [cell for cell in places.free_cells(fight) if within_reach(fight, master, cell)]


def _strongest(corpses: list[Corpse], at: Sequence[Cell]) -> list[Corpse]:
    chosen = (corpse for corpse in corpses if not at or corpse.cell in at)
    return sorted(chosen, key=lambda corpse: -corpse.level)
