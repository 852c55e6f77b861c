"""Finding who is meant: the combatants and sides that were typed, an act's targets, its weapon."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rules.engine.scene import UNHARMED
from rules.model.catalog import find
from rules.model.sheets import Gear
from rules.model.state import ENEMIES, PLAYERS, Combatant, Fight, health_level
from rules.text.errors import RuleError
from rules.text.names import clean_name, fold, look_up, look_up_all, whole_name

GearT = TypeVar("GearT", bound=Gear)

GIVE_UP_AFTER = 6
"""How many attacks in a row may do nothing before automatic turns try another foe."""
_USUAL_SIDES = {"player": PLAYERS, "players": PLAYERS, "enemy": ENEMIES, "enemies": ENEMIES}


def several(fight: Fight, typed: str, among: Iterable[Combatant]) -> list[Combatant]:
    """Each of `among` who is named, once. A side stands for those of it who are in the fight."""
    names = {one.name: one for one in among}
    marks = fight.by_mark()
    try:
        found = look_up_all(typed, names, "combatant", marks)
    except RuleError:
        parts = [part for part in typed.split(",") if part.strip()]
        sides = {part: side_named(fight, part) for part in parts}
        present = {one.side for one in fight.turn_takers()}
        rest = ",".join(part for part in parts if sides[part] not in present)
        found = [one for one in fight.turn_takers() if one.side in sides.values()]
        found += look_up_all(rest, names, "combatant or side", marks)
    if not found:
        raise RuleError("That names nobody. Give a name, several with commas, or a side.")
    return list({one.id: one for one in found}.values())


def side_named(fight: Fight, typed: str) -> str:
    """The side that is meant, which may be a new one."""
    name = clean_name(typed, "side")
    name = _USUAL_SIDES.get(fold(name), name)
    known = dict.fromkeys((*fight.sides, *(one.side for one in fight.reserves.values())))
    return whole_name(name, known) or name


def attack_targets(
    fight: Fight, actor: Combatant, ids: tuple[int, ...], most: int = 1
) -> list[Combatant]:
    """The targets of an attack: standing, each named once, and not the attacker."""
    if not ids:
        raise RuleError("That needs a target. Name one.")
    if len(ids) > most:
        allowed = "one target" if most == 1 else f"at most {most} targets"
        raise RuleError(f"That takes {allowed}. Name fewer.")
    if len(set(ids)) < len(ids):
        raise RuleError("A target is named twice. Name each once.")
    targets = [fight.get(id_) for id_ in ids]
    for target in targets:
        if target is actor:
            raise RuleError(f"{actor.name} cannot be their own target. Choose another.")
        require_standing(target)
    return targets


def require_present(target: Combatant) -> None:
    if target.out:
        raise RuleError(f"{target.name} has {target.out}. Choose another target.")


def require_standing(target: Combatant) -> None:
    require_present(target)
    if target.down:
        raise RuleError(f"{target.name} is already down. Choose another target.")


def pick_target(fight: Fight, actor: Combatant, foes: Sequence[Combatant]) -> Combatant | None:
    """The foe who looks worst hurt, of those whom attacks have harmed. Among equals, spread out."""
    if len(foes) < 2:
        return foes[0] if foes else None
    levels = [(foe.shown.get(UNHARMED, 0) // GIVE_UP_AFTER, health_level(foe)) for foe in foes]
    lowest = min(levels)
    worst = [foe for foe, level in zip(foes, levels, strict=True) if level == lowest]
    return worst[(actor.id + fight.round) % len(worst)]


def pick_weapon(actor: Combatant, weapons: Sequence[GearT], typed: str) -> GearT:
    """The weapon that an act names, or the first."""
    if not typed:
        return weapons[0]
    by_label = {weapon.label: weapon for weapon in weapons}
    if typed in by_label:
        return by_label[typed]
    same = find(dict.fromkeys(by_label, ""), typed)
    return look_up(same[0] if same else typed, by_label, f"weapon of {actor.name}'s called")
