"""From entries to checked records: defaults, references within the file, and the rules."""

from collections.abc import Iterable

from pydantic import Field

from bot.files.columns import FIXED, OF_ENCOUNTER, OF_MEMBER
from bot.files.entries import DEFAULT, Entry
from bot.files.headers import check_headers
from bot.records import Kind, Member, Record, blaming, checked, on_ready_made
from rules.engine.system import System
from rules.model.sheets import Typed
from rules.model.state import ENEMIES, MAX_COMBATANTS, TurnMode
from rules.systems import get_system
from rules.text.errors import RuleError, quoted, unknown
from rules.text.names import clean_name, fold, plain
from rules.text.stats import merge_stats, parse_stats

_TOTALS = ("total", "totals", "sum", "grand total")

_Key = tuple[Kind, str, str]
"""What tells records apart, here as in the store: kind, system and folded name."""


class _Columns(Typed):
    """The fixed columns that hold more than free text, read as stats are."""

    noun = "column"

    kind: Kind | None = None
    turns: TurnMode | None = None
    count: int = Field(1, ge=1, le=MAX_COMBATANTS)
    hidden: bool = True

    @classmethod
    def of(cls, entry: Entry) -> "_Columns":
        return cls.parse({k: plain(v) for k, v in entry.fixed.items() if k in cls.model_fields})


def resolve(
    entries: list[Entry], default_kind: Kind, default_system: str, gear: Iterable[Record]
) -> list[Record]:
    """The records in the file's order. A row may refer to one further down."""
    check_headers(entries, default_system)
    drafts: dict[_Key, tuple[Entry, Record]] = {}
    for entry in entries:
        with blaming(entry.place):
            draft = _draft(entry, default_kind, default_system)
            key = draft.kind, draft.system, fold(draft.name)
            if earlier := drafts.get(key):
                raise RuleError(f"{quoted(draft.name)} is taken ({earlier[0].place}). Rename one.")
        drafts[key] = entry, draft
    npcs = {key: draft for key, (_, draft) in drafts.items() if draft.kind == "npc"}
    shelf, records = list(gear), {}
    for key, (entry, draft) in sorted(drafts.items(), key=lambda item: item[1][1].kind != "gear"):
        if draft.kind == "encounter":
            records[key] = _encounter(entry, draft, npcs, shelf)
            continue
        with blaming(entry.place):
            records[key] = checked(draft, () if draft.kind == "gear" else shelf)
        if draft.kind == "gear":
            shelf.append(records[key])
    return [records[key] for key in drafts]


def _draft(entry: Entry, default_kind: Kind, default_system: str) -> Record:
    columns = _Columns.of(entry)
    kind = columns.kind or default_kind
    if kind == "encounter" and not entry.members:
        raise RuleError("An encounter needs members. Give each a row, with an encounter column.")
    if kind != "encounter" and entry.members:
        raise RuleError("Only an encounter has members. Change its kind, or leave them out.")
    allowed = OF_ENCOUNTER if kind == "encounter" else ()
    _refuse_others(entry, ("kind", "system", *allowed))
    system = get_system(entry.fixed.get("system", default_system))
    _refuse_unknown_stats(entry, system)
    name = _name(entry)
    # Headings, footers and totals stand in the name column too.
    if set(entry.fixed) == {"name"} and not entry.complete:
        if fold(name) in _TOTALS:
            raise RuleError("This looks like a row of totals. Delete it, or give it a kind.")
        if not entry.stats and not (kind == "npc" and system.catalog.ready_made(name)):
            raise RuleError(
                f"{quoted(name)} has no stats. Give it some, write {DEFAULT} in a stats column, "
                "or delete the row."
            )
    record = Record(
        kind=kind,
        name=name,
        system=system.id,
        stats=entry.stats,
        options=parse_stats(entry.fixed.get("options", "")),
        field=parse_stats(entry.fixed.get("field", "")),
        turns=columns.turns,
    )
    return record if entry.complete else on_ready_made(record)


def _encounter(entry: Entry, draft: Record, npcs: dict[_Key, Record], gear: list[Record]) -> Record:
    with blaming(entry.place):
        get_system(draft.system).options_model.parse(draft.options)
    members = []
    for row in entry.members:
        with blaming(row.place):
            members.append(_member(row, draft.system, npcs))
    try:
        with blaming(entry.place):
            return checked(draft.model_copy(update={"members": tuple(members)}), gear)
    except RuleError:
        # A member that fails alone has a row of its own to blame.
        for row, member in zip(entry.members, members, strict=True):
            alone: dict[str, object] = {"members": (member,), "field": {}, "turns": None}
            with blaming(row.place):
                checked(draft.model_copy(update=alone), gear)
        raise


def _member(entry: Entry, system: str, npcs: dict[_Key, Record]) -> Member:
    _refuse_others(entry, OF_MEMBER)
    _refuse_unknown_stats(entry, get_system(system))
    name, stats, columns = _name(entry), entry.stats, _Columns.of(entry)
    if fold(name) in _TOTALS and "side" not in entry.fixed and not entry.complete:
        raise RuleError("This looks like a row of totals. Delete it, or give it a side.")
    ready_made = parse_stats(get_system(system).catalog.ready_made(name) or "")
    npc = None if entry.complete else npcs.get(("npc", system, fold(name)))
    if npc:
        stats = merge_stats(npc.stats or ready_made, stats)
    elif ready_made and not entry.complete:
        stats = merge_stats(ready_made, stats)
    elif not (stats or entry.complete):
        raise RuleError(
            f"{quoted(name)} has no stats, and is no {system} NPC in this file nor a ready-made "
            f"one. Check the name, give it stats, or write {DEFAULT} in a stats column."
        )
    side = entry.fixed.get("side", ENEMIES)
    return Member(name=name, stats=stats, count=columns.count, side=side, hidden=columns.hidden)


def _name(entry: Entry) -> str:
    return clean_name(entry.fixed.get("name", ""))


def _refuse_others(entry: Entry, allowed: tuple[str, ...]) -> None:
    for key in entry.fixed:
        if key != "name" and key not in allowed:
            owner = "a member of an encounter" if key in OF_MEMBER else "an encounter"
            raise RuleError(f"{quoted(key)} is for {owner}. Name the encounter, or leave it out.")


def _refuse_unknown_stats(entry: Entry, system: System) -> None:
    """Those of a `stats` cell or a JSON object. A table's columns are checked at its header."""
    known = system.sheet_model.attributes()
    for key in entry.stats:
        if key.partition(".")[0] not in known:
            if entry.header:
                raise unknown(f"{system.id} stat", key, known)
            hint = "To have it skipped, add notes to its name."
            raise unknown(f"{system.id} stat or column", key, [*known, *FIXED[:-1]], hint)
