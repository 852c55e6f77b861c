"""Corleo: what a combatant does when nobody chooses for it.

Only what costs STM is ever preferred to closing in and striking, so every fight ends.
"""

from dataclasses import replace

from rules.engine.effects import effect_modifier
from rules.engine.system import HEALTH_WORDS, health_level, pick_target
from rules.engine.tactics import FUTILE
from rules.grid.cells import Cell
from rules.grid.paths import walking_distances
from rules.model.actions import ATTACK, MOVE, Act
from rules.systems.corleo import adrenaline, attack, necromancy, vertigo
from rules.systems.corleo.field import places
from rules.systems.corleo.field.moves import destinations, is_step, open_to
from rules.systems.corleo.healing import HEAL, wounded
from rules.systems.corleo.model.formulas import gap_between, healing, mean, melee, powers, stm_left
from rules.systems.corleo.model.ranges import MID_RANGE, cells_too_far, gap
from rules.systems.corleo.model.sheet import CorleoFight, Fighter, Style
from rules.systems.corleo.thralls import is_golem, thralls_of

_WORTH_A_HEAL = HEALTH_WORDS.index("Bloodied")
_WORTH_A_SHOT = 8
"""The mean damage below which closing in is better than spending STM."""


def plan(fight: CorleoFight, actor: Fighter) -> Act | None:
    if actor.status.acted:
        cell = _step_after_acting(fight, actor)
        return Act(actor.id, MOVE, to=str(cell)) if cell else None
    act = _choose(fight, actor)
    if act and act.verb != MOVE and _step_after_acting(fight, actor):
        return replace(act, hold=True)
    return act


def _choose(fight: CorleoFight, actor: Fighter) -> Act | None:
    if cells := adrenaline.committed_cells(fight, actor):
        if actor.status.cell not in cells:
            return Act(actor.id, MOVE, to=str(cells[0]))
        return _best_attack(fight, actor, rushing=True)[1]
    if power := _use_power(fight, actor):
        return power
    damage, blow = _best_attack(fight, actor)
    close = blow is not None and not gap_between(actor, fight.get(blow.targets[0]))
    at_full_power = stm_left(actor) or attack.has_free_shot(fight, actor)
    if close or (at_full_power and damage >= _WORTH_A_SHOT):
        return blow
    cell = _advance(fight, actor)
    return Act(actor.id, MOVE, to=str(cell)) if cell else blow


def _use_power(fight: CorleoFight, actor: Fighter) -> Act | None:
    if actor.sheet.is_psion:
        return None
    masters = {one.master for one in fight.combatants.values() if len(one.status.parts) > 1}
    for foe in fight.foes_of(actor) if masters else ():
        if foe.id in masters and not vertigo.objection(fight, actor, foe):
            return Act(actor.id, vertigo.VERTIGO, (foe.id,))
    if necromancy.can_control(actor):
        return _control_the_dead(fight, actor)
    return _heal(fight, actor) if actor.sheet.element == "sacred" and stm_left(actor) else None


def _control_the_dead(fight: CorleoFight, master: Fighter) -> Act | None:
    held = thralls_of(fight, master)
    if not (held or fight.board.corpses):
        return None
    # Left to themselves they take the nearest foe, even one whom they could not harm.
    living = [foe for foe in fight.foes_of(master) if foe.takes_turns]
    prey = [foe.id for foe in _prey(fight, master) if foe.takes_turns]
    targets = tuple(prey[:1]) if len(prey) < len(living) else ()
    if necromancy.golems_to_build(fight, master):
        return Act(master.id, necromancy.GOLEM, targets)
    if necromancy.corpses_to_raise(fight, master):
        return Act(master.id, necromancy.RAISE, targets)
    return Act(master.id, necromancy.COMMAND, targets) if held else None


def _heal(fight: CorleoFight, actor: Fighter) -> Act | None:
    rng = powers(fight, actor).rng
    near = [one for one in wounded(fight, actor) if cells_too_far(gap_between(actor, one), rng) < 3]
    patient = min(near, key=health_level, default=None)
    if patient is None or health_level(patient) > _WORTH_A_HEAL:
        return None
    # A split heal restores a sixth more in all, if both can use their shares.
    share = mean(healing(powers(fight, actor), 0, weak=False)) / 2
    partners = [
        one
        for one in (near if patient is actor else [actor])
        if one is not patient and _surely_missing(one, actor) >= share
        if not gap_between(one, patient)
    ]
    partner = min(partners, key=health_level, default=None)
    return Act(actor.id, HEAL, (patient.id, partner.id) if partner else (patient.id,))


def _surely_missing(one: Fighter, healer: Fighter) -> int:
    """The HP that it has lost. One who is hidden and badly hurt is judged by the healer's size."""
    if one is healer or not one.hidden:
        return one.sheet.max_hp - one.hp
    return healer.sheet.max_hp // 2 if health_level(one) <= _WORTH_A_HEAL else 0


def _best_attack(
    fight: CorleoFight, actor: Fighter, *, rushing: bool = False
) -> tuple[float, Act | None]:
    """The attack with the best mean, on whichever of its targets looks worst hurt."""
    free = attack.has_free_shot(fight, actor)
    prey, here = _prey(fight, actor), actor.status.cell
    gaps = [gap(here, foe.status.cell) for foe in prey]
    close = [foe for foe, distance in zip(prey, gaps, strict=True) if not distance]
    targets: dict[Style, list[Fighter]] = {} if rushing else {"melee": close}
    if adrenaline.is_desperate(actor):
        targets["adrenaline"] = list(filter(adrenaline.is_exposed, close))
    if prey and actor.sheet.is_psion and not rushing:
        # A shot is as good at any gap within its range, and past that at the nearest.
        reach = max(MID_RANGE, powers(fight, actor).rng, min(gaps))
        targets["psionic"] = [foe for foe, far in zip(prey, gaps, strict=True) if far <= reach]
    options = [
        (mean(attack.formula_for(fight, actor, foes[0], style, free)), style, foes)
        for style, foes in targets.items()
        if foes
    ]
    if not options:
        return 0, None
    best, style, foes = max(options, key=lambda option: (option[0], -option[2][0].id))
    target = pick_target(fight, actor, [foe for foe in foes if foe.master is None]) or foes[0]
    return best, Act(actor.id, ATTACK, (target.id,), style)


def _prey(fight: CorleoFight, actor: Fighter) -> list[Fighter]:
    """Its foes but golems, and if it can, but those whose effects would stop an average blow."""
    prey = [foe for foe in fight.foes_of(actor) if not is_golem(foe)]
    harmed = [
        foe
        for foe in prey
        if not foe.effects or mean(melee(actor.sheet)) + effect_modifier(actor, foe) >= FUTILE
    ]
    return harmed or prey


def _step_after_acting(fight: CorleoFight, actor: Fighter) -> Cell | None:
    """A speedster's step out of a slower foe's reach, or toward one that it cannot shoot well."""
    if not actor.sheet.is_speedster or actor.status.moved or not (prey := _prey(fight, actor)):
        return None
    here, columns = actor.status.cell, {foe.status.cell.column for foe in prey}

    def nearest(cell: Cell) -> int:
        return max(0, min([abs(cell.column - column) for column in columns]) - 1)

    now = nearest(here)
    shoots = actor.sheet.is_psion and stm_left(actor)
    if now > max(MID_RANGE, powers(fight, actor).rng if shoots else 0):
        wanted = now - 1
    elif not now and any(not (gap_between(actor, foe) or foe.sheet.is_speedster) for foe in prey):
        wanted = MID_RANGE
    else:
        return None
    steps = [cell for cell in (here.shifted(0, -1), here.shifted(0, 1)) if nearest(cell) == wanted]
    return next(open_to(fight, actor, steps), None) if steps else None


def _advance(fight: CorleoFight, actor: Fighter) -> Cell | None:
    """The move that most shortens the walk to close range, around bodies if there is a way."""
    here, cells = actor.status.cell, destinations(fight, actor)
    if not cells:
        return None
    ground = fight.board.ground()
    close = {foe.status.cell.column + by for foe in _prey(fight, actor) for by in (-1, 0, 1)}
    goals = [cell for cell in ground if cell.column in close]
    for taken in (places.bodies(fight).keys() - {here}, ()):
        walk = walking_distances(goals, ground, taken)
        if here in walk:
            closer = [cell for cell in cells if walk.get(cell, walk[here]) < walk[here]]
            return min(closer, key=lambda c: (walk[c], not is_step(here, c)), default=None)
    return None
