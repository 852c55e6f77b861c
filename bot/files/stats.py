"""From an entry's values to the stats of its system."""

import re
from collections.abc import Iterator

from bot.files.cells import restored
from bot.files.columns import CURRENT_HP, MAX_HP, NOTE, meant_by, stat_key
from bot.files.entries import RawRecord, Value
from bot.files.findings import CellError, Findings
from bot.model.records import ARMOR
from rules.engine.system import System
from rules.text.errors import RuleError, quoted
from rules.text.names import plain
from rules.text.stats import WEAPON, gather_stats

_HP = (CURRENT_HP, "hp", MAX_HP)


def stats_of(entry: RawRecord, system: System, findings: Findings) -> dict[str, str]:
    """Return a record's stats by the system's own keys, and report columns that it lacks."""
    columns = []
    for value in entry.values:
        if key := stat_key(value.key, system, is_stat=value.is_stat):
            columns.append((key, value))
        else:
            findings.add_unknown(entry.header or entry.place, system, value.heading)
    pairs = [(key, _text(entry, key, value, system)) for key, value in columns]
    pairs += _typed(entry, system)
    hp = sorted((pair for pair in pairs if pair[0] in _HP), key=lambda pair: _HP.index(pair[0]))
    return _with_hp(gather_stats(pair for pair in pairs if pair[0] not in _HP), hp)


def _text(entry: RawRecord, key: str, value: Value, system: System) -> str:
    text = value.text()
    if not entry.header or key == NOTE:
        return text
    gear = {WEAPON: system.catalog.weapons, ARMOR: system.catalog.armor}
    try:
        return restored(text, gear.get(key, ()))
    except RuleError as error:
        raise CellError(quoted(value.heading), str(error)) from None


def _typed(entry: RawRecord, system: System) -> Iterator[tuple[str, str]]:
    for typed, text in entry.typed.items():
        if not (key := stat_key(typed, system, is_stat=True)):
            meant = meant_by(typed, system)
            way_out = f"Should it be {quoted(meant)}?" if meant else "Leave it out."
            raise RuleError(f"There is no {system.id} stat {quoted(typed)}. {way_out}")
        yield key, text


def _with_hp(rest: dict[str, str], given: list[tuple[str, str]]) -> dict[str, str]:
    """Turn current and maximum HP, given apart or as `22/40`, into `hp` and `wounds`."""
    if len(dict(given)) < len(given):
        raise RuleError("“hp” is given twice. Keep one, or call one current hp.")
    figures = [part.strip() for _, text in given for part in plain(text).split("/")]
    if len(figures) < 2:
        return {"hp": figures[0]} | rest if figures else rest
    shown = " and ".join(quoted(text) for _, text in given)
    if not all(re.fullmatch(r"[+-]?[0-9]{1,9}", one) for one in figures):
        raise RuleError(f"hp must be a whole number, or current/maximum as in 22/40, not {shown}.")
    current, *others, most = map(int, figures)
    if current > most or not {current, most}.issuperset(others):
        raise RuleError(f"Its hp are {shown}. Give a current figure and a maximum that is no less.")
    wounds = str(most - current)
    if rest.get("wounds", wounds) != wounds:
        raise RuleError(f"Its hp make {wounds} wounds, and its wounds say otherwise. Keep one.")
    return rest | {"hp": str(most)} | ({"wounds": wounds} if most > current else {})
