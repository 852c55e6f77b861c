"""Several combatants from what was typed: names with commas between them, or a side."""

from collections.abc import Iterable

from rules.engine.roster import side_named
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError
from rules.text.names import look_up_all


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
