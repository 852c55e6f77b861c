"""Describes a Corleo combatant for the tracker and for its sheet."""

from rules.systems.corleo import adrenaline
from rules.systems.corleo.attack import has_free_shot
from rules.systems.corleo.model import formulas
from rules.systems.corleo.model.sheet import CALLINGS, CorleoFight, Fighter, Sheet
from rules.systems.corleo.thralls import thrall_powers
from rules.text.sums import total_of


def badges(fight: CorleoFight, one: Fighter, known: bool) -> list[str]:
    status = one.status
    place = f"{status.mark if one.standing else status.mark.lower()} at {one.cell}"
    if one.master is not None:
        stats = thrall_powers(fight, one)
        owner = f"held by {fight.get(one.master).name}"
        return [place, owner, *([f"level {stats.level}"] if known else []), f"RNG {stats.rng}"]
    if not one.standing:
        return [place]
    notes = {
        f"STM {formulas.stm_left(one)}/{one.sheet.stm}": known,
        "free shot": known and has_free_shot(fight, one),
        "Adrenaline": status.rush_hp or (known and adrenaline.is_desperate(one)),
        "Vertigo": status.dizzy,
        "action used": one.acted,
    }
    return [place, one.sheet.class_, *(note for note, applies in notes.items() if applies)]


def describe_sheet(sheet: Sheet) -> list[str]:
    calling = f" ({CALLINGS[sheet.element]})" if sheet.element in CALLINGS else ""
    wounds = f" · wounds {sheet.wounds}" if sheet.wounds else ""
    melee = formulas.melee(sheet)
    bonus = f" + {total_of(melee.terms)}" if melee.terms else ""
    return [
        f"level {sheet.level} {sheet.class_} · {sheet.element}{calling}",
        f"hp {sheet.max_hp} · pow {sheet.pow} · stm {sheet.stm} · rng {sheet.rng}{wounds}",
        f"melee: {melee.dice}d{melee.sides}{bonus}",
    ]
