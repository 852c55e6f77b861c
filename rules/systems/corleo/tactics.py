"""Corleo: what a combatant does when nobody chooses for it.

Only what costs STM is ever preferred to closing in and striking, so every fight ends.
"""

from dataclasses import replace

from rules.engine.effects import effect_modifier
from rules.engine.tactics import FUTILE
from rules.engine.targets import pick_target
from rules.grid.cells import Cell
from rules.grid.masks import Mask, bit, mask_of, rectangle
from rules.grid.walks import one_straight_step, rings
from rules.model.actions import ATTACK, MOVE, Act
from rules.model.state import HEALTH_WORDS, health_level
from rules.systems.corleo import adrenaline, attack, necromancy, vertigo
from rules.systems.corleo.field import places
from rules.systems.corleo.field.moves import a_move_away, open_to
from rules.systems.corleo.healing import HEAL, wounded
from rules.systems.corleo.model import formulas
from rules.systems.corleo.model.formulas import gap_between, healing, mean, melee, powers, stm_left
from rules.systems.corleo.model.ranges import MID_RANGE, cells_too_far
from rules.systems.corleo.model.sheet import CorleoFight, Fighter, Style
from rules.systems.corleo.thralls import is_golem, thralls_of

_WORTH_A_HEAL = HEALTH_WORDS.index("Bloodied")
_WORTH_A_SHOT = 8
"""The mean damage below which closing in is better than spending STM."""


def plan(fight: CorleoFight, actor: Fighter) -> Act | None:
    targets = _foes_to_attack(fight, actor)
    if actor.status.acted:
        cell = _step_after_acting(fight, actor, targets)
        return Act(actor.id, MOVE, to=str(cell)) if cell else None
    act = _choose(fight, actor, targets)
    if act and act.verb != MOVE and _step_after_acting(fight, actor, targets):
        return replace(act, hold=True)
    return act


def _choose(fight: CorleoFight, actor: Fighter, targets: list[Fighter]) -> Act | None:
    if cells := adrenaline.committed_cells(fight, actor):
        if actor.status.cell not in cells:
            return Act(actor.id, MOVE, to=str(cells[0]))
        return _best_attack(fight, actor, targets, rushing=True)[1]
    if power := _use_power(fight, actor, targets):
        return power
    damage, blow = _best_attack(fight, actor, targets)
    if blow and not gap_between(actor, fight.get(blow.targets[0])):
        return blow
    if damage >= _WORTH_A_SHOT and (stm_left(actor) or attack.has_free_shot(fight, actor)):
        return blow
    cell = _advance(fight, actor, targets)
    return Act(actor.id, MOVE, to=str(cell)) if cell else blow


def _use_power(fight: CorleoFight, actor: Fighter, targets: list[Fighter]) -> Act | None:
    if actor.sheet.is_psion:
        return None
    masters = {one.master for one in fight.combatants.values() if len(one.status.parts) > 1}
    for foe in fight.foes_of(actor) if masters else ():
        if foe.id in masters and not vertigo.objection(fight, actor, foe):
            return Act(actor.id, vertigo.VERTIGO, (foe.id,))
    if necromancy.can_control(actor):
        return _control_the_dead(fight, actor, targets)
    return _heal(fight, actor) if actor.sheet.element == "sacred" and stm_left(actor) else None


def _control_the_dead(fight: CorleoFight, master: Fighter, targets: list[Fighter]) -> Act | None:
    held = thralls_of(fight, master)
    if not (held or fight.board.corpses):
        return None
    # Left to themselves they take the nearest foe, even one whom they could not harm.
    living = [foe for foe in fight.foes_of(master) if foe.takes_turns]
    harmed = [foe.id for foe in targets if foe.takes_turns]
    named = tuple(harmed[:1]) if len(harmed) < len(living) else ()
    if necromancy.golems_to_build(fight, master):
        return Act(master.id, necromancy.GOLEM, named)
    if necromancy.corpses_to_raise(fight, master):
        return Act(master.id, necromancy.RAISE, named)
    return Act(master.id, necromancy.COMMAND, named) if held else None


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
    fight: CorleoFight, actor: Fighter, targets: list[Fighter], *, rushing: bool = False
) -> tuple[float, Act | None]:
    """The attack with the best mean, on whichever of its targets looks worst hurt."""
    sheet, column = actor.sheet, actor.status.cell.column

    def within(cells: int) -> list[Fighter]:
        return [foe for foe in targets if abs(foe.status.cell.column - column) <= cells + 1]

    close = within(0)
    if not (close or sheet.is_psion):
        return 0, None
    options: list[tuple[float, Style, list[Fighter]]] = []
    if close and not rushing:
        options.append((mean(melee(sheet)), "melee", close))
    if adrenaline.is_desperate(actor) and (exposed := list(filter(adrenaline.is_exposed, close))):
        options.append((mean(formulas.adrenaline(sheet)), "adrenaline", exposed))
    if targets and sheet.is_psion and not rushing:
        # A shot is as good at any gap within its range, and past that at the nearest.
        foes = within(max(MID_RANGE, powers(fight, actor).rng))
        foes = foes or within(min(gap_between(actor, foe) for foe in targets))
        free = attack.has_free_shot(fight, actor)
        shot = attack.formula_for(fight, actor, foes[0], "psionic", free)
        options.append((mean(shot), "psionic", foes))
    if not options:
        return 0, None
    best, style, foes = max(options, key=lambda option: (option[0], -option[2][0].id))
    target = pick_target(fight, actor, [foe for foe in foes if foe.master is None]) or foes[0]
    return best, Act(actor.id, ATTACK, (target.id,), style)


def _foes_to_attack(fight: CorleoFight, actor: Fighter) -> list[Fighter]:
    """Its foes but golems, and if it can, but those whose effects would stop an average blow."""
    targets = [foe for foe in fight.foes_of(actor) if foe.master is None or not is_golem(foe)]
    harmed = [
        foe
        for foe in targets
        if not foe.effects or mean(melee(actor.sheet)) + effect_modifier(actor, foe) >= FUTILE
    ]
    return harmed or targets


def _step_after_acting(fight: CorleoFight, actor: Fighter, targets: list[Fighter]) -> Cell | None:
    """A speedster's step out of a slower foe's reach, or toward one that it cannot shoot well."""
    if not actor.sheet.is_speedster or actor.status.moved or not targets:
        return None
    here, columns = actor.status.cell, {foe.status.cell.column for foe in targets}

    def nearest(cell: Cell) -> int:
        return max(0, min([abs(cell.column - column) for column in columns]) - 1)

    now = nearest(here)
    shoots = actor.sheet.is_psion and stm_left(actor)
    if now > max(MID_RANGE, powers(fight, actor).rng if shoots else 0):
        wanted = now - 1
    elif not now and any(
        not (gap_between(actor, foe) or foe.sheet.is_speedster) for foe in targets
    ):
        wanted = MID_RANGE
    else:
        return None
    steps = [cell for cell in (here.shifted(0, -1), here.shifted(0, 1)) if nearest(cell) == wanted]
    return next(open_to(fight, actor, steps), None) if steps else None


def _advance(fight: CorleoFight, actor: Fighter, targets: list[Fighter]) -> Cell | None:
    """The move that most shortens the walk to close range, around bodies if there is a way."""
    here, ground = actor.status.cell, fight.board.ground()
    columns = sum({1 << foe.status.cell.column for foe in targets})
    goals = (columns | columns << 1 | columns >> 1) * rectangle(ground.rows, 1) & ground.floor
    for taken in (mask_of(places.occupants(fight)) & ~bit(here), 0):
        nearer: list[Mask] = []
        for ring in rings(ground, goals & ~taken, taken, one_straight_step):
            if ring & bit(here):
                best_first = (to for one in nearer for to in a_move_away(here) if one & bit(to))
                return next(open_to(fight, actor, best_first), None)
            nearer.append(ring)
    return None
