"""Reads a whole rulebook."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import accumulate

from rules.engine.acts.movement import USUAL_SPEED
from rules.engine.system import System
from rules.model.actions import COMMON_VERBS, DEFEND, MOVE
from rules.model.catalog import Catalog
from rules.model.sheets import MAX_HP, Sheet
from rules.rulebook.book import MAP_NAMES, Action, Field, Rulebook, Step
from rules.rulebook.formula.checking import NUMBER, Kind
from rules.rulebook.formula.dice import too_many_dice
from rules.rulebook.limits import (
    MAX_ACTIONS,
    MAX_BYTES,
    MAX_COUNTERS,
    MAX_GEAR_FIELDS,
    MAX_ID,
    MAX_INITIATIVE_DICE,
    MAX_SETTLED_TERMS,
)
from rules.rulebook.models import sheet_model
from rules.rulebook.reading.catalogs import read_combatants, read_gear, read_stats, without_faults
from rules.rulebook.reading.document import Fault, read_document
from rules.rulebook.reading.entries import DROP_QUOTES, Entry, Faults, RulebookError
from rules.rulebook.reading.fields import Declared, kind_of, read_effects, read_fields, read_tables
from rules.rulebook.reading.growth import read_advancement, read_recovery
from rules.rulebook.reading.procedures import Context, read_action, read_check, read_formula
from rules.text.errors import quoted
from rules.text.names import clean_name
from rules.text.stats import WEAPON

FORMAT = 1
_KEYS = (
    *("format", "id", "title", "credit", "primer", "typical", "stats", "weapon", "weapons"),
    *("armor", "armors", "options", "circumstances", "counters", "effects", "tables", "turns"),
    *("actions", "check", "characters", "enemies", "advancement", "recovery"),
)
_GEAR_KEYS = {WEAPON: "the word for a weapon, whose fields go under [weapon]"}
_TAKEN_VERBS = {*COMMON_VERBS, MOVE, "check"} - {DEFEND}


def read_rulebook(text: str, taken: Collection[str] = ()) -> Rulebook:
    """The rulebook in this text, whose id is not among the `taken`. Raises RulebookError."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if len(text.encode(errors="replace")) > MAX_BYTES:
        line = text.encode(errors="replace")[:MAX_BYTES].count(b"\n") + 1
        cause = f"A rulebook is at most {MAX_BYTES // 1024} KiB, and this one passes that here."
        raise RulebookError([Fault(line, cause)], stopped=True)
    document = read_document(text)
    if document.values is None:
        raise RulebookError(document.faults, stopped=True)
    faults = Faults(document)
    book = _read(Entry(document.values, (), faults), text, taken)
    if faults.found:
        raise RulebookError(faults.found)
    return book


def _read(file: Entry, text: str, taken: Collection[str]) -> Rulebook:
    _check_format(file["format"])
    file.allow(_KEYS)
    weapon, armor = (
        read_fields(file[noun], _GEAR_KEYS, MAX_GEAR_FIELDS) for noun in (WEAPON, "armor")
    )
    stats = _stats(file["stats"], armored=bool(armor))
    settled = _GEAR_KEYS | dict.fromkeys(("mod", "round", "action"), "a name that Fracas uses")
    options = read_fields(file["options"], settled)
    circumstances = read_fields(
        file["circumstances"], settled | dict.fromkeys(options, "an option")
    )
    tables, table_kinds = read_tables(file["tables"])
    effects = read_effects(file["effects"], System.effects)
    counters = file["counters"].named(MAX_COUNTERS)

    sheet = {name: kind_of(field) for name, field in stats.items()}
    sheet |= dict.fromkeys(("hp", "max_hp", *counters), NUMBER) | _kinds(armor, "armor.")
    names = {f"{who}.{name}": kind for who in ("me", "target") for name, kind in sheet.items()}
    names |= _kinds(weapon, "weapon.") | _kinds(options | circumstances)
    names |= {"mod": NUMBER, "round": NUMBER}
    from_map = tuple(name for name in MAP_NAMES if name not in names)
    names |= dict.fromkeys(from_map, NUMBER)
    context = Context(names, table_kinds, effects, tuple(counters), from_map, file.faults)

    weapon_model = read_gear(file["weapons"], WEAPON, weapon)
    armor_model = read_gear(file["armors"], "armor", armor)
    model = sheet_model(
        {"hp": Field("number", 1), **without_faults(stats)}, weapon_model, armor_model, counters
    )
    sizes = _counters(counters, context, stats, (*options, *circumstances))
    actions = _actions(file["actions"], context)
    _check_settled(file.faults, sizes, actions)
    if not file.faults.found:
        model.counters, model.tables = sizes, tables
        with file["counters"].refusals():
            model.parse({})
    faulty = {name for name, field in stats.items() if not field}
    faulty |= {noun for noun, gear in ((WEAPON, weapon), ("armor", armor)) if None in gear.values()}
    return Rulebook(
        text=text,
        id=_id(file["id"], taken),
        title=_title(file["title"]),
        credit=file["credit"].one_line(),
        primer=file["primer"].text().strip(),
        typical=read_stats(file["typical"], model, faulty),
        stats=without_faults(stats),
        weapon=without_faults(weapon),
        armor=without_faults(armor),
        options=without_faults(options),
        circumstances=without_faults(circumstances),
        counters=sizes,
        effects=tuple(effects.values()),
        tables=tables,
        initiative=_initiative(file["turns"], context, circumstances),
        speed=_speed(file["turns"]["speed"], context, stats, circumstances),
        size=_size(file["turns"]["size"], context, circumstances),
        actions=actions,
        check=read_check(file["check"], context),
        advancement=read_advancement(file["advancement"], context, stats),
        recovery=read_recovery(file["recovery"], context, stats),
        sheet_model=model,
        catalog=Catalog(
            weapons=weapon_model.catalog if weapon_model else {},
            armor=armor_model.catalog if armor_model else {},
            characters=read_combatants(file["characters"], model, faulty),
            enemies=read_combatants(file["enemies"], model, faulty),
        ),
    )


def _kinds(fields: Declared, prefix: str = "") -> dict[str, Kind]:
    return {prefix + name: kind_of(field) for name, field in fields.items()}


def _check_format(entry: Entry) -> None:
    if not entry.given:
        entry.fault(f"The format is missing. Start the file with the line: format = {FORMAT}")
    elif entry.is_quoted_number:
        entry.fault(DROP_QUOTES)
    elif type(entry.value) is not int or entry.value != FORMAT:
        entry.fault(f"This version of Fracas reads only format = {FORMAT}.")


def _id(entry: Entry, taken: Collection[str]) -> str:
    id_ = entry.text("-").strip().lower()
    if not entry.given:
        entry.fault('The id is missing. Above the first [heading], add one such as id = "mygame".')
    elif id_ in taken:
        entry.fault(f"The id {quoted(id_)} belongs to a system that Fracas ships. Choose another.")
    elif isinstance(entry.value, str) and not re.fullmatch(
        rf"[a-z0-9][a-z0-9_-]{{,{MAX_ID - 1}}}", id_
    ):
        entry.wrong(f"one word of at most {MAX_ID} plain letters, digits, - and _")
    return id_


def _title(entry: Entry) -> str:
    if not entry.given:
        entry.fault('The title is missing. Above the first [heading], add title = "My game".')
    with entry.refusals():
        return clean_name(entry.text("Untitled"), "title")
    return ""


def _stats(section: Entry, *, armored: bool) -> Declared:
    taken = dict.fromkeys((*Sheet.model_fields, "max_hp"), "a stat of every sheet") | _GEAR_KEYS
    stats = read_fields(section, taken | ({"armor": "the gear in [armor]"} if armored else {}))
    if "hp" not in stats:
        section.fault("Every game needs hit points. Under [stats], add a line such as hp = 10.")
    elif hp := stats["hp"]:
        if hp.kind == "number" and 1 <= int(hp.default) <= MAX_HP:
            limited = replace(hp, low=max(1, hp.low), high=min(MAX_HP, hp.high))
            return {"hp": None} | stats | {"hp": replace(limited, help=hp.help or "hit points")}
        if hp.quoted_on:
            section["hp"].fault(DROP_QUOTES)
        else:
            section["hp"].wrong(f"a whole number from 1 to {MAX_HP:,}")
    return stats | {"hp": None}


def _counters(
    entries: Mapping[str, Entry], context: Context, stats: Declared, settings: Collection[str]
) -> dict[str, Step]:
    changing = ("target", "weapon", "me has", "mod", "round", *settings)
    changing += tuple(f"me.{name}" for name in entries if name not in stats)
    scope = context.scope(changing, "A counter's size comes from the sheet's stats alone.")
    for name, entry in entries.items():
        if name in (*stats, "max_hp", "armor", *_GEAR_KEYS, *Sheet.fields()):
            entry.fault(f"{quoted(name)} is already a stat. Choose another name.")
    return {name: read_formula(one, scope, f"the counter {name}") for name, one in entries.items()}


def _initiative(section: Entry, context: Context, circumstances: Declared) -> Step:
    section.allow(("initiative", "speed", "size"))
    entry = section["initiative"]
    scope = context.scope(("target", "mod", *circumstances), "Initiative belongs to no action.")
    entry = entry if entry.given else replace(entry, value="1d20")
    step = read_formula(entry, scope, "the initiative", dice=True)
    if step.formula.fewest_dice > MAX_INITIATIVE_DICE:
        entry.fault(f"In the initiative: {too_many_dice(MAX_INITIATIVE_DICE)}")
    return step


def _speed(entry: Entry, context: Context, stats: Declared, circumstances: Declared) -> Step:
    stat = stats.get("speed")
    usual = "me.speed" if stat and stat.kind == "number" and int(stat.default) > 0 else USUAL_SPEED
    scope = context.scope(("target", "weapon", "mod", *circumstances), "Speed is no action's.")
    return read_formula(entry if entry.given else replace(entry, value=usual), scope, "the speed")


def _size(entry: Entry, context: Context, circumstances: Declared) -> Step | None:
    scope = context.scope(("target", "weapon", "mod", *circumstances), "Size is no action's.")
    return read_formula(entry, scope, "the size") if entry.given else None


def _check_settled(
    faults: Faults, counters: Mapping[str, Step], actions: Mapping[str, Action]
) -> None:
    steps = list(counters.values())
    for action in actions.values():
        steps += [
            *filter(None, [action.requires, action.range]),
            *(step for _, step in action.cost),
        ]
    totals = accumulate(step.formula.size for step in steps)
    if past := [s for s, total in zip(steps, totals, strict=True) if total > MAX_SETTLED_TERMS]:
        cause = f"Counters, costs and requirements hold at most {MAX_SETTLED_TERMS:,} terms in all."
        faults.add(past[0].line, f"{cause} Shorten them, as with tables.")


def _actions(section: Entry, context: Context) -> dict[str, Action]:
    entries = section.named(MAX_ACTIONS)
    if not section.value:
        section.fault('A game needs an action. Add [actions.attack], then steps = "damage = 1d6".')
    for name, entry in entries.items():
        if name in _TAKEN_VERBS:
            entry.fault(f"{quoted(name)} is already an action in every game. Choose another name.")
    return {name: read_action(name, entry, context) for name, entry in entries.items()}
