"""Reads a whole rulebook."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from rules.engine.acts.movement import USUAL_SPEED
from rules.engine.effects import SUSTAINING
from rules.engine.system import System
from rules.model.actions import COMMON_VERBS, MOVE
from rules.model.catalog import Catalog
from rules.model.sheets import MAX_HP, Sheet
from rules.model.supplies import REFILLS
from rules.rulebook.book import (
    CHECK_INPUTS,
    MAP_NAMES,
    VALUE,
    Action,
    Counter,
    Field,
    Rulebook,
    Step,
)
from rules.rulebook.formula.checking import NUMBER, Kind
from rules.rulebook.formula.dice import too_many_dice
from rules.rulebook.limits import (
    MAX_ABILITIES,
    MAX_ACTIONS,
    MAX_BUDGET_ENTRIES,
    MAX_BYTES,
    MAX_COUNTERS,
    MAX_GEAR_FIELDS,
    MAX_ID,
    MAX_INITIATIVE_DICE,
)
from rules.rulebook.models import SheetRules, gear_model, sheet_model
from rules.rulebook.reading.actions import read_actions, tags_of
from rules.rulebook.reading.catalogs import (
    named_entries,
    read_combatants,
    read_gear,
    read_stats,
    without_faults,
)
from rules.rulebook.reading.context import Context, read_formula
from rules.rulebook.reading.document import Fault, read_document
from rules.rulebook.reading.entries import DROP_QUOTES, Faults, RulebookError, TomlValue
from rules.rulebook.reading.extending import (
    Shipped,
    extended,
    native_actions,
    native_stats,
    native_weapon,
)
from rules.rulebook.reading.fields import Declared, kind_of, read_fields, read_tables
from rules.rulebook.reading.growth import read_advancement, read_recovery
from rules.rulebook.reading.labels import read_label, read_labels
from rules.rulebook.reading.procedures import read_check, written_names
from rules.rulebook.reading.qualities import (
    feature_entries,
    granted_names,
    read_effects,
    read_qualities,
)
from rules.rulebook.reading.work import check_work
from rules.rulebook.talents import Offer, split_pattern, verb_of
from rules.text.errors import RuleError, quoted
from rules.text.names import clean_name, fold
from rules.text.stats import ABILITY, WEAPON

FORMAT = 1
_KEYS = (
    *("format", "id", "title", "credit", "primer", "typical", "stats", "weapon", "weapons"),
    *("armor", "armors", "options", "circumstances", "counters", "effects", "tables", "turns"),
    *("actions", "check", "characters", "enemies", "advancement", "recovery"),
    *("extends", "states", "features", "abilities", "labels"),
)
_STATES = ("down", "dead")
_GEAR_KEYS = {WEAPON: "the word for a weapon, whose fields go under [weapon]"}


def read_rulebook(
    text: str, taken: Collection[str] = (), shipped: Shipped | None = None
) -> Rulebook:
    """Read the rulebook in a text, whose id must not be `taken`, or raise RulebookError."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if len(text.encode(errors="replace")) > MAX_BYTES:
        line = text.encode(errors="replace")[:MAX_BYTES].count(b"\n") + 1
        cause = f"A rulebook is at most {MAX_BYTES // 1024} KiB, and this one passes that here."
        raise RulebookError([Fault(line, cause)], stopped=True)
    document = read_document(text)
    if document.values is None:
        raise RulebookError(document.faults, stopped=True)
    faults = Faults(document)
    file, base = extended(TomlValue(document.values, (), faults), shipped or {})
    book = _read(file, text, taken, base)
    if faults.found:
        raise RulebookError(faults.found)
    return book


def _read(file: TomlValue, text: str, taken: Collection[str], base: System | None) -> Rulebook:
    _check_format(file["format"])
    file.allow(_KEYS)
    gear = {
        noun: read_fields(file[noun], _GEAR_KEYS, MAX_GEAR_FIELDS) for noun in (WEAPON, "armor")
    }
    stats = _stats(file["stats"], base, armored=bool(gear["armor"]))
    options, circumstances = _settings(file, base)
    tables, table_kinds = read_tables(file["tables"])
    native = native_actions(base) if base else {}
    entries = file["actions"].named(MAX_ACTIONS)
    if not (file["actions"].value or base):
        file["actions"].fault(
            'A game needs an action. Add [actions.attack], then steps = "damage = 1d6".'
        )
    usual = (base or System).effects
    is_sustaining = any(entry["sustained"].value for entry in entries.values())
    effects = read_effects(file["effects"], (*usual, SUSTAINING) if is_sustaining else usual)
    features = feature_entries(file["features"], effects)
    tabled = (one for one in file["effects"].entries() if isinstance(one.value, dict))
    qualities = {fold(entry.key): entry for entry in tabled} | features
    counters = file["counters"].named(MAX_COUNTERS)
    budget = file["turns"]["budget"].named(MAX_BUDGET_ENTRIES)
    patterns = {name: entry for name, entry in entries.items() if entry["fields"].given}
    abilities = dict(named_entries(file["abilities"], MAX_ABILITIES))
    filled = {verb_of(n): split_pattern(one.text(), patterns)[0] for n, one in abilities.items()}

    sheet = _kinds(stats) | (native_stats(base.sheet_model) if base else {})
    _check_free_names(counters, budget, (*sheet, *(base.sheet_model if base else Sheet).fields()))
    sheet |= dict.fromkeys(("hp", "max_hp", *counters, *budget), NUMBER)
    sheet |= _kinds(gear["armor"], "armor.")
    names = {f"{who}.{name}": kind for who in ("me", "target") for name, kind in sheet.items()}
    weapon = native_weapon(base) if base else _kinds(gear[WEAPON])
    names |= {f"weapon.{name}": kind for name, kind in weapon.items()}
    names |= _kinds(options | circumstances) | {"mod": NUMBER, "round": NUMBER}
    from_map = tuple(name for name in MAP_NAMES if name not in names)
    tags = (tag for entry in entries.values() for tag in tags_of(entry))
    context = Context(
        names=names | dict.fromkeys(from_map, NUMBER),
        tables=table_kinds,
        effects=effects,
        features=tuple(features),
        counters=tuple(counters),
        budget=tuple(budget),
        from_map=from_map,
        actions=tuple(entries),
        granted=frozenset(granted_names(qualities.values())),
        abilities=filled,
        labels=tuple(dict.fromkeys((*native, *entries, *tags, *filled))),
        words=_words(file, (*names, *MAP_NAMES, *tables)),
        faults=file.faults,
    )

    actions = read_actions(entries, context, native)
    offer = _offer(features, abilities, actions, base)
    models = {noun: read_gear(file[f"{noun}s"], noun, fields) for noun, fields in gear.items()}
    declared = (
        without_faults(stats) if base else {"hp": Field("number", 1), **without_faults(stats)}
    )
    model = sheet_model(declared, models, counters, offer, base.sheet_model if base else None)
    gauges = {name: _counter(name, entry, context) for name, entry in counters.items()}
    model.rules = SheetRules({} if file.faults.found else gauges, tables, offer)
    with file["counters"].refusals():
        model.parse({})
    faulty = {name for name, field in stats.items() if not field}
    faulty |= {noun for noun, fields in gear.items() if None in fields.values()}
    own_scope = context.own_scope("This is worked out from one combatant alone.")
    file["states"].allow(_STATES)
    down, dead = (
        read_formula(one, own_scope, f"the state {one.key}") if one.given else None
        for one in (file["states"][name] for name in _STATES)
    )
    inherited = base.catalog if base else Catalog()
    book = Rulebook(
        text=text,
        id=_id(file["id"], taken),
        title=_title(file["title"]),
        credit=file["credit"].one_line() or (base.credit if base else ""),
        primer=file["primer"].text(base.primer if base else "").strip(),
        typical=read_stats(file["typical"], model, faulty) or (base.typical if base else ""),
        stats=without_faults(stats),
        weapon=without_faults(gear[WEAPON]),
        armor=without_faults(gear["armor"]),
        options=without_faults(options),
        circumstances=without_faults(circumstances),
        counters=gauges,
        budget={n: read_formula(one, own_scope, f"the budget of {n}") for n, one in budget.items()},
        down=down,
        dead=dead,
        qualities=read_qualities(qualities, context, native | actions),
        abilities=offer.abilities,
        extends=fold(file["extends"].text()),
        base=base,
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
            weapons=getattr(models[WEAPON], "catalog", inherited.weapons),
            armor=getattr(models["armor"], "catalog", inherited.armor),
            characters={
                **inherited.characters,
                **read_combatants(file["characters"], model, faulty),
            },
            enemies={**inherited.enemies, **read_combatants(file["enemies"], model, faulty)},
        ),
    )
    check_work(book, native, file.faults)
    return book


def _settings(file: TomlValue, base: System | None) -> tuple[Declared, Declared]:
    """Read the options and the circumstances."""
    used: tuple[str, ...] = ("mod", "round", "action")
    if base:
        used += (*base.options_model.fields(), *base.circumstances_model.fields())
    settled = _GEAR_KEYS | dict.fromkeys(used, "a name that Fracas uses")
    options = read_fields(file["options"], settled)
    return options, read_fields(
        file["circumstances"], settled | dict.fromkeys(options, "an option")
    )


def _offer(
    features: Mapping[str, TomlValue],
    abilities: Mapping[str, TomlValue],
    actions: Mapping[str, Action],
    base: System | None,
) -> Offer:
    """Gather what sheets can have, and try each ability of the catalog."""
    whole = (name for name, one in actions.items() if not one.fields)
    offer = Offer(
        features={entry.key: entry[VALUE].whole(0) for entry in features.values()},
        abilities={},
        patterns={
            n: gear_model(ABILITY, one.fields, {}) for n, one in actions.items() if one.fields
        },
        verbs=frozenset((*COMMON_VERBS, MOVE, *(base.verbs if base else ()), *whole)),
    )
    catalog = {}
    for name, entry in abilities.items():
        with entry.refusals():
            if re.search("[,;=:]", name):
                raise RuleError("It could not be typed on a sheet. Leave out , ; = and :.")
            offer.talent(name, entry.one_line())
            catalog[name] = entry.one_line()
    return replace(offer, abilities=catalog)


def _kinds(fields: Declared, prefix: str = "") -> dict[str, Kind]:
    return {prefix + name: kind_of(field) for name, field in fields.items()}


def _check_format(entry: TomlValue) -> None:
    if not entry.given:
        entry.fault(f"The format is missing. Start the file with the line: format = {FORMAT}")
    elif entry.is_quoted_number:
        entry.fault(DROP_QUOTES)
    elif type(entry.value) is not int or entry.value != FORMAT:
        entry.fault(f"This version of Fracas reads only format = {FORMAT}.")


def _id(entry: TomlValue, taken: Collection[str]) -> str:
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


def _title(entry: TomlValue) -> str:
    if not entry.given:
        entry.fault('The title is missing. Above the first [heading], add title = "My game".')
    with entry.refusals():
        return clean_name(entry.text("Untitled"), "title")
    return ""


def _stats(section: TomlValue, base: System | None, *, armored: bool) -> Declared:
    if base:
        own = (*base.sheet_model.model_fields, *base.sheet_model.fields(), "max_hp")
        return read_fields(section, dict.fromkeys(own, f"a stat of {base.title}"))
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


def _check_free_names(
    counters: Mapping[str, TomlValue], budget: Mapping[str, TomlValue], stats: Collection[str]
) -> None:
    for name, entry in (*counters.items(), *budget.items()):
        # The stat `actions` is typed on a sheet, where an entry of the budget never is.
        is_typed_alike = name == "actions" and name in budget
        if name in (*stats, "max_hp", "armor", *_GEAR_KEYS) and not is_typed_alike:
            entry.fault(f"{quoted(name)} is already a stat. Choose another name.")
    for name in counters.keys() & budget.keys():
        budget[name].fault(f"{quoted(name)} is already a counter. Choose another name.")


def _words(file: TomlValue, names: tuple[str, ...]) -> dict[str, str]:
    """Read the labels that hold in every action: those under [labels], and the counters' own."""
    procedures = (*file["actions"].entries(), file["check"])
    steps = (name for one in procedures for name in written_names(one["steps"]))
    fields = (name for one in procedures for name in one["fields"].named())
    words = read_labels(file["labels"], (*names, *steps, *fields, *CHECK_INPUTS))
    own = {name: read_label(one["label"]) for name, one in file["counters"].named().items()}
    return words | {name: label for name, label in own.items() if label}


def _counter(name: str, entry: TomlValue, context: Context) -> Counter:
    changing = ("me has", *(f"me.{other}" for other in context.counters))
    scope = context.own_scope("A counter's size comes from the sheet's stats alone.", *changing)
    label = context.words.get(name, "")
    if not isinstance(entry.value, dict):
        return Counter(read_formula(entry, scope, f"the counter {name}"), None, "rest", label)
    entry.allow(("size", "start", "refill", "label"))
    if not entry["size"].given:
        entry.fault(f"The counter {name} needs a size, as in {{ size = 3, start = 0 }}.")
    start = entry["start"]
    return Counter(
        read_formula(entry["size"], scope, f"the counter {name}"),
        read_formula(start, scope, f"the start of {name}") if start.given else None,
        entry["refill"].choice(("rest", *(word for word in REFILLS if word != "rest"))),
        label,
    )


def _initiative(section: TomlValue, context: Context, circumstances: Declared) -> Step:
    section.allow(("initiative", "speed", "size", "budget"))
    entry = section["initiative"]
    scope = context.scope(("target", "mod", *circumstances), "Initiative belongs to no action.")
    entry = entry if entry.given else replace(entry, value="1d20")
    step = read_formula(entry, scope, "the initiative", dice=True)
    if step.formula.fewest_dice > MAX_INITIATIVE_DICE:
        entry.fault(f"In the initiative: {too_many_dice(MAX_INITIATIVE_DICE)}")
    return step


def _speed(entry: TomlValue, context: Context, stats: Declared, circumstances: Declared) -> Step:
    stat = stats.get("speed")
    usual = "me.speed" if stat and stat.kind == "number" and int(stat.default) > 0 else USUAL_SPEED
    scope = context.scope(("target", "weapon", "mod", *circumstances), "Speed is no action's.")
    return read_formula(entry if entry.given else replace(entry, value=usual), scope, "the speed")


def _size(entry: TomlValue, context: Context, circumstances: Declared) -> Step | None:
    scope = context.scope(("target", "weapon", "mod", *circumstances), "Size is no action's.")
    return read_formula(entry, scope, "the size") if entry.given else None
