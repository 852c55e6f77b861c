"""Awards, gifts, edits, advances and rests. Each gives a character's new state."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from rules.campaign.state import (
    WHOLE,
    WOUNDS,
    State,
    as_stat,
    is_number,
    is_supply,
    number,
    settled,
    sheet_of,
    stat,
    weapons_in,
    with_stat,
)
from rules.engine.amounts import check_amount, roll_amount
from rules.engine.dice import Dice
from rules.engine.system import System
from rules.model.edits import edit_stats
from rules.model.sheets import Sheet
from rules.model.state import Fight
from rules.model.supplies import MAX_COUNT, read_supply
from rules.text.errors import RuleError, quoted
from rules.text.names import fold, look_up, whole_name
from rules.text.stats import AMMO, COUNTER, SKILL, WEAPON, Stats, canonical_key, respelled


def awarded(rules: Fight, state: State, xp: int, given: Stats) -> State:
    """Numbers and counts are added, and so are weapons. Anything else is set."""
    system: System = rules.system
    sheet, stats = sheet_of(system, state.stats), state.stats
    for key, typed in respelled(given, stats).items():
        whole = WHOLE.fullmatch(typed)
        if fold(typed) == "default":
            stats = with_stat(stats, key, "")
        elif key.partition(".")[0] == WEAPON:
            stats = _armed(system, stats, key, typed)
        elif is_supply(key):
            more = read_supply(key, typed.removeprefix("-").strip())
            had = number(system, sheet, key)
            count = had + more.count * (-1 if typed.startswith("-") else 1)
            kind = more if more.use else read_supply(key, stat(stats, key) or "0")
            if count > 0 or had:
                counted = replace(kind, count=min(max(0, count), MAX_COUNT))
                stats = with_stat(stats, key, as_stat(counted))
        elif whole and is_number(system, sheet, stat(stats, key), key):
            total = number(system, sheet, key) + int(whole[1] + whole[2])
            stats = with_stat(stats, key, str(max(0, total) if key == WOUNDS else total))
        else:
            stats = with_stat(stats, key, typed)
    return settled(rules, State(stats, state.spent, state.xp + xp))


def _armed(system: System, stats: Stats, key: str, typed: str) -> Stats:
    """`weapon=-Sword` takes one away. One that is carried already is not added again."""
    usual = [one.label for one in system.weapons(sheet_of(system, stats))]
    if not any(other.startswith(WEAPON) for other in stats):
        stats = with_stat(stats, WEAPON, ", ".join(usual))
    if key != WEAPON:
        return with_stat(stats, key, typed)
    for text in weapons_in(typed):
        carried = _weapons(system, stats)
        if re.match(r"-\s*[^\d\s]", text):
            if name := whole_name(text[1:].strip(), carried):
                stats = _without(stats, *carried[name])
        elif not _weapons(system, {WEAPON: text}).keys() & carried.keys():
            stats = with_stat(stats, WEAPON, ", ".join([*weapons_in(stat(stats, WEAPON)), text]))
    return stats


def _weapons(system: System, stats: Stats) -> dict[str, tuple[str, str]]:
    """The key and the text of each that the stats name, by its label."""
    found = {}
    for key, value in stats.items():
        for text in weapons_in(value) if key == WEAPON else [value] * key.startswith(WEAPON):
            gear = system.weapons(sheet_of(system, {key: text}))
            found[gear[0].label if gear else key.partition(".")[2] or text] = key, text
    return found


def _without(stats: Stats, key: str, text: str) -> Stats:
    rest = [one for one in weapons_in(stats[key]) if one != text] if key == WEAPON else []
    return with_stat(stats, key, ", ".join(rest))


def belongings(system: System, state: State) -> dict[str, tuple[str, str]]:
    """What can be given away, by name: the key and the text of each."""
    found = _weapons(system, state.stats)
    for one in sheet_of(system, state.stats).supplies:
        if one.kind != COUNTER and one.count:
            name = one.name + " ammo" * (one.kind == "ammo")
            found[name] = f"{one.kind}.{one.name}", as_stat(one)
    return found


def given(rules: Fight, giver: State, taker: State, typed: str, count: int) -> tuple[State, State]:
    system: System = rules.system
    owned = belongings(system, giver)
    name = look_up(typed, {name: name for name in owned}, "item to give called")
    key, text = owned[name]
    if not is_supply(key):
        if name in _weapons(system, taker.stats):
            raise RuleError(f"They carry {quoted(name)} already. Give it to someone else.")
        if len(_weapons(system, giver.stats)) == 1:
            raise RuleError("A sheet keeps at least one weapon. Get another first.")
        left = settled(rules, replace(giver, stats=_without(giver.stats, key, text)))
        armed, ammo = awarded(rules, taker, 0, {key: text}), f"{AMMO}.{name}"
        if not (shots := stat(giver.stats, ammo)):
            return left, armed
        # Its ammunition goes with it, or its new bearer would never run out.
        counts = (read_supply(ammo, one or "0").count for one in (shots, stat(taker.stats, ammo)))
        total = min(MAX_COUNT, sum(counts))
        return (
            replace(left, stats=with_stat(left.stats, ammo, "")),
            settled(rules, replace(armed, stats=with_stat(armed.stats, ammo, str(total)))),
        )
    supply, theirs = read_supply(key, text), read_supply(key, stat(taker.stats, key) or "0")
    if count > min(supply.count, MAX_COUNT - theirs.count):
        raise RuleError(f"At most {min(supply.count, MAX_COUNT - theirs.count)} can be given.")
    carried = [fold(one.label) for one in system.weapons(sheet_of(system, taker.stats))]
    if supply.kind == AMMO and not stat(taker.stats, key) and fold(supply.name) in carried:
        raise RuleError(f"Their {supply.name} never runs out, so it needs none. Keep it.")
    if theirs.count and theirs.use != supply.use:
        raise RuleError(f"They carry another kind of {supply.name}. Ask the GM to rename one.")
    received = as_stat(replace(supply, count=theirs.count + count))
    return (
        awarded(rules, giver, 0, {key: f"-{count}"}),
        settled(rules, replace(taker, stats=with_stat(taker.stats, key, received))),
    )


def edited(rules: Fight, state: State, edits: Stats) -> State:
    """As on any sheet: a value is set, unless it has a sign. A counter that is set is full."""
    stats = edit_stats(rules.system.sheet_model, state.stats, edits)
    in_order = {key: stats[key] for key in state.stats if key in stats} | stats
    spent = {key: count for key, count in state.spent.items() if key not in map(fold, edits)}
    return settled(rules, State(in_order, spent, state.xp))


def prices(system: System, state: State) -> dict[str, int]:
    """The XP for the next step of each stat that the rules can put a price on."""
    sheet, found = sheet_of(system, state.stats), {}
    for key in system.growth.stats(sheet):
        with suppress(RuleError):
            found[key] = system.growth.price(sheet, key)
    return found


def advanced(rules: Fight, state: State, name: str, typed: str, dice: Dice) -> tuple[State, str]:
    """One step of a stat, paid for. Also gives the working of any dice."""
    system: System = rules.system
    growth, sheet = system.growth, sheet_of(system, state.stats)
    key = _stat_to_raise(system, sheet, typed)
    now, label = growth.value(sheet, key), key.partition(".")[2] or key
    try:  # Before any dice, so that a refusal never spares a bad roll.
        awarded(rules, state, 0, {key: "1"})
    except RuleError as error:
        raise RuleError(f"{name}'s {label} cannot go past {now}: {error}") from None
    if (price := growth.price(sheet, key)) > state.xp:
        raise RuleError(
            f"Raising {label} from {now} costs {price} XP, and {name} has {state.xp}. "
            f"{growth.advancement}"
        )
    gains, state = growth.gains(sheet, key, dice), replace(state, xp=state.xp - price)
    for raised, gain in gains.added.items():
        state = _raised(rules, state, raised, gain)
    return state, gains.working


def _raised(rules: Fight, state: State, key: str, gain: int) -> State:
    """By as much of the gain as the stat has room for."""
    fits, low, high = state, 1, abs(gain)
    while low <= high:
        tried = high if fits is state and high == abs(gain) else (low + high) // 2
        try:
            fits = awarded(rules, state, 0, {key: str(tried if gain > 0 else -tried)})
            low = tried + 1
        except RuleError:
            high = tried - 1
    return fits


def _stat_to_raise(system: System, sheet: Sheet, typed: str) -> str:
    growth, key = system.growth, canonical_key(typed)
    keys = growth.stats(sheet)
    if key.startswith(f"{SKILL}.") and growth.has_skills:
        return whole_name(key, keys) or key
    if (key := system.aliases.get(key, key)) in keys:
        return key
    if not keys:
        raise RuleError(f"{system.title} has nothing to buy. {growth.advancement}")
    hint = "A new skill is typed as skill.Name." if growth.has_skills else growth.advancement
    return look_up(typed, {k.partition(".")[2] or k: k for k in keys}, "stat to raise called", hint)


@dataclass(frozen=True)
class Rest:
    """With neither `heal` nor `days`, it heals fully."""

    heal: str = ""
    """A number, dice, or a share of full HP."""
    days: int = 0
    active: bool = False
    counters: bool | None = None
    """Whether they refill. They do unless it heals only a part."""


def rested(rules: Fight, state: State, rest: Rest, dice: Dice) -> tuple[State, str]:
    """Also gives the working of any dice that were typed."""
    system: System = rules.system
    sheet, working = sheet_of(system, state.stats), ""
    if (rest.heal and rest.days) or (rest.active and not rest.days):
        raise RuleError("Give either heal, or days. active goes with days.")
    if share := re.fullmatch(r"([0-9]{1,3}) ?%", fold(rest.heal).replace("half", "50%")):
        healed = -(-sheet.max_hp * int(share[1]) // 100)
    elif rest.heal:
        check_amount("heal", rest.heal, sheet.numbers())
        healed, working, _ = roll_amount(dice, rest.heal, sheet.numbers())
    elif rest.days:
        healed = system.growth.healing(sheet, rest.days, dice, active=rest.active)
    else:
        healed = sheet.wounds
    stats = with_stat(state.stats, WOUNDS, str(max(0, sheet.wounds - max(0, healed)) or ""))
    refills = not rest.heal if rest.counters is None else rest.counters
    return State(stats, {} if refills else state.spent, state.xp), working
