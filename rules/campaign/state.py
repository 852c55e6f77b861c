"""What lasts of a character, and changes to that which can be made in any order and reversed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from rules.engine.roster import playable
from rules.engine.system import System
from rules.model.memo import model_cache
from rules.model.sheets import Sheet
from rules.model.state import Combatant, Fight
from rules.model.supplies import KINDS, MAX_COUNT, Supply, read_supply
from rules.text.errors import RuleError
from rules.text.names import fold
from rules.text.stats import COUNTER, SKILL, WEAPON, Stats

WOUNDS, DEAD = "wounds", "dead"
WHOLE = re.compile(r"([+-]?) ?([0-9]{1,6})%?")


@dataclass(frozen=True)
class State:
    stats: Mapping[str, str]
    """With its wounds, and with what is left of its items and ammunition."""
    spent: Mapping[str, int] = field(default_factory=dict)
    """Of each counter, by its key. The stats keep the counter's full size."""
    xp: int = 0


@dataclass(frozen=True)
class Edit:
    """Of one stat. Empty text stands for a stat that the sheet leaves out."""

    before: str
    after: str
    by: int | None = None
    """For a number or a count."""


@dataclass(frozen=True)
class Difference:
    stats: Mapping[str, Edit] = field(default_factory=dict)
    spent: Mapping[str, int] = field(default_factory=dict)
    xp: int = 0

    def __bool__(self) -> bool:
        return bool(self.stats or self.spent or self.xp)

    def reversed(self) -> "Difference":
        stats = {k: Edit(e.after, e.before, e.by and -e.by) for k, e in self.stats.items()}
        return Difference(stats, {key: -count for key, count in self.spent.items()}, -self.xp)


def sheet_of(system: System, stats: Stats) -> Sheet:
    """One change looks at a sheet many times, and reading it is most of the work."""
    return _read(system.sheet_model, tuple(stats.items()))


@model_cache(64)
def _read(model: type[Sheet], stats: tuple[tuple[str, str], ...]) -> Sheet:
    return model.parse(dict(stats))


def lasting(system: System, stats: Stats, spent: Mapping[str, int], hp: int, dead: bool) -> State:
    """What a combatant takes out of a fight. Whoever is down comes round with 1 HP."""
    sheet, kept = sheet_of(system, stats), dict(stats)
    for supply in sheet.supplies:
        if supply.kind != COUNTER and supply.key in spent:
            left = replace(supply, count=max(0, supply.count - spent[supply.key]))
            kept = with_stat(kept, supply.key, as_stat(left))
    kept = with_stat(kept, WOUNDS, str(sheet.max_hp - max(1, hp) or ""))
    counters = {key: count for key, count in spent.items() if key.startswith(f"{COUNTER}.")}
    return State(with_stat(kept, DEAD, "yes") if dead else kept, counters)


def state_of(fight: Fight, one: Combatant) -> State:
    return lasting(fight.system, one.stats, one.spent, one.hp, fight.system.is_dead(one))


def settled(rules: Fight, state: State) -> State:
    """With wounds and spent counters within what the sheet has. Refuses a sheet that is illegal.

    Here and elsewhere, `rules` is an empty fight: a system with the campaign's house rules.
    """
    sheet = playable(rules, sheet_of(rules.system, state.stats))
    full = {one.key: one.count for one in sheet.all_supplies() if one.kind == COUNTER}
    spent = {key: min(count, full.get(key, 0)) for key, count in state.spent.items()}
    stats = with_stat(state.stats, WOUNDS, str(min(sheet.wounds, sheet.max_hp - 1) or ""))
    return State(stats, {key: count for key, count in spent.items() if count > 0}, max(0, state.xp))


def difference(system: System, before: State, after: State) -> Difference:
    old, new = (sheet_of(system, one.stats) for one in (before, after))
    had, has = ({fold(key): text for key, text in one.stats.items()} for one in (before, after))
    counts = [{supply.key: supply.count for supply in one.all_supplies()} for one in (old, new)]
    edits = {}
    for key in {fold(key): key for key in (*before.stats, *after.stats)}.values():
        was, now = had.get(fold(key), ""), has.get(fold(key), "")
        if was == now:
            continue
        by = None
        if is_supply(key):
            by = counts[1].get(fold(key), 0) - counts[0].get(fold(key), 0)
        elif is_number(system, old, was, key) and is_number(system, new, now, key):
            by = number(system, new, key) - number(system, old, key)
        edits[key] = Edit(was, now, by)
    keys = {**before.spent, **after.spent}
    spent = {key: after.spent.get(key, 0) - before.spent.get(key, 0) for key in keys}
    return Difference(edits, {key: by for key, by in spent.items() if by}, after.xp - before.xp)


def applied(rules: Fight, state: State, change: Difference, *, owner: str = "") -> State:
    """The change on top of whatever else has happened: numbers add up, and so do weapons.

    Nothing goes below none. Given its `owner`, that is refused instead.
    """
    system: System = rules.system
    sheet, stats = sheet_of(system, state.stats), state.stats
    if owner and state.xp + change.xp < 0:
        raise RuleError(f"{owner} has only {state.xp} of that XP left. Take back what it bought.")
    for key, edit in change.stats.items():
        now = stat(stats, key)
        if now == edit.before:
            text = edit.after
        elif key == WEAPON:
            gone = set(weapons_in(edit.before)) - set(weapons_in(edit.after))
            new = [one for one in weapons_in(edit.after) if one not in weapons_in(edit.before)]
            text = ", ".join(one for one in dict.fromkeys(weapons_in(now) + new) if one not in gone)
        elif edit.by is None or not is_number(system, sheet, now, key):
            text = edit.after
        elif is_supply(key):
            count = number(system, sheet, key) + edit.by
            if owner and count < 0:
                raise RuleError(f"{owner} no longer has that many of {key.partition('.')[2]}.")
            supply = read_supply(key, now or edit.after or "0")
            text = as_stat(replace(supply, count=min(max(0, count), MAX_COUNT)))
        else:
            total = number(system, sheet, key) + edit.by
            text = str(max(0, total) if key == WOUNDS else total)
        stats = with_stat(stats, key, text)
    spent = {key: state.spent.get(key, 0) + by for key, by in change.spent.items()}
    return settled(rules, State(stats, {**state.spent, **spent}, state.xp + change.xp))


def describe(system: System, before: State, after: State) -> str:
    """`HP 30 → 22/30 · Medkit 2 → 1`"""
    return " · ".join(_changes(system, before, after)) or "no change"


def _changes(system: System, before: State, after: State) -> Iterator[str]:
    old, new = (sheet_of(system, one.stats) for one in (before, after))
    if before.xp != after.xp:
        yield f"XP {before.xp} → {after.xp}"
    if (old.max_hp, old.wounds) != (new.max_hp, new.wounds) and not new.dead:
        most = f"/{old.max_hp}" * (old.max_hp != new.max_hp)
        yield f"HP {old.max_hp - old.wounds}{most} → {new.max_hp - new.wounds}/{new.max_hp}"
    for key, edit in difference(system, before, after).stats.items():
        if key == DEAD:
            yield "dead" if new.dead else "alive again"
        elif key.startswith(WEAPON):
            name = key.partition(".")[2]
            was, now = (
                [name] * bool(t) if name else weapons_in(t) for t in (edit.before, edit.after)
            )
            # The first award writes out the weapon that the sheet had by default.
            usual = [] if was or name else [one.label for one in system.weapons(old)]
            yield from (f"gains {one}" for one in now if one not in (*was, *usual))
            yield from (f"loses {one}" for one in was if one not in now)
            yield from [f"{name} is now {edit.after}"] * bool(name and was and now)
        elif key in (WOUNDS, "hp") or is_supply(key):
            continue
        elif edit.by is None:
            yield f"{key} is now {edit.after or 'as usual'}"
        else:
            name = key.partition(".")[2] or key
            yield f"{name} {number(system, old, key)} → {number(system, new, key)}"
    had, has = _left(old, before), _left(new, after)
    for key, supply in (had | has).items():
        counts = [held[key].count if key in held else 0 for held in (had, has)]
        new_use = key in has and supply.use and (key not in had or had[key].use != supply.use)
        if counts[0] != counts[1] or new_use:
            name = supply.name + " ammo" * (supply.kind == "ammo")
            yield f"{name} {counts[0]} → {counts[1]}" + f" ({supply.use})" * bool(new_use)


def _left(sheet: Sheet, state: State) -> dict[str, Supply]:
    return {
        one.key: replace(one, count=one.count - state.spent.get(one.key, 0))
        for one in sheet.all_supplies()
    }


def stat(stats: Stats, key: str) -> str:
    return stats.get(_spelled(stats, key), "")


def _spelled(stats: Stats, key: str) -> str:
    if key in stats:
        return key
    folded = fold(key)
    return next((other for other in stats if fold(other) == folded), key)


def with_stat(stats: Stats, key: str, text: str) -> dict[str, str]:
    """In its old place, since the first weapon is the usual one. Empty text takes it away."""
    key = _spelled(stats, key)
    return {**stats, key: text} if text else {k: v for k, v in stats.items() if k != key}


def is_supply(key: str) -> bool:
    return "." in key and key.partition(".")[0] in KINDS


def is_number(system: System, sheet: Sheet, text: str, key: str) -> bool:
    """Whether a stat with this text, which may be empty, is one that can be added to."""
    if is_supply(key) or key.startswith(f"{SKILL}."):
        return True
    if key.startswith(WEAPON) or key == DEAD or (text and not WHOLE.fullmatch(text)):
        return False
    own = sheet.attributes().get(key)
    return not own or key in sheet.numbers() or key in system.growth.stand_ins


def number(system: System, sheet: Sheet, key: str) -> int:
    if is_supply(key):
        kind, _, name = key.partition(".")
        exact = (one for one in sheet.supplies if one.name == name and one.kind == kind)
        folded = fold(key)
        found = next(exact, None) or next(
            (c for c in sheet.all_supplies() if c.key == folded), None
        )
        return found.count if found else 0
    return system.growth.value(sheet, key)


def as_stat(supply: Supply) -> str:
    return f"{supply.count} {supply.use}".strip()


def weapons_in(text: str) -> list[str]:
    return [one.strip() for one in re.split("[,;]", text) if one.strip()]
