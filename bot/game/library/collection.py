"""Sheets and library entries. An entry is its author's, and others read it only if it is shared."""

from collections import Counter
from collections.abc import Sequence

from bot.game.call import Call
from bot.game.preferences import system_for
from bot.records import Kind, Record, checked, on_ready_made
from bot.store.records import Label
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError, quoted
from rules.text.names import fold, look_up
from rules.text.stats import Stats, merge_stats, parse_stats

Kinds = tuple[Kind, ...]

SHEETS: Kinds = ("character",)
LIBRARY: Kinds = ("npc", "gear", "encounter")
BOTH = SHEETS + LIBRARY
MAX_RECORDS = 2000
"""For one member, on each of the two shelves of one server."""


async def contents(
    store: UnitOfWork, call: Call, kinds: Kinds, system: str = ""
) -> dict[str, Label]:
    """What the caller may read, by name.

    What is shared says so, or sharing a “Raider” would swap the one that its recipient means.
    """
    labels = await store.records.labels(call.guild_id, call.user_id, kinds)
    labels = [label for label in labels if system in ("", label.system)]
    counts = Counter((fold(label.name), label.owner_id == call.user_id) for label in labels)
    named = {}
    for label in labels:
        own = label.owner_id == call.user_id
        repeated = counts[fold(label.name), own] > 1
        notes = [label.kind, label.system] * repeated
        notes += [] if own else [f"shared {label.id}" if repeated else "shared"]
        named[f"{label.name} ({', '.join(notes)})" if notes else label.name] = label
    return named


def exactly(named: dict[str, Label], typed: str) -> Label | None:
    """For text that need not name a record at all, where a near match would be a wrong guess."""
    return next((label for shown, label in named.items() if fold(shown) == fold(typed)), None)


async def browse(call: Call, kinds: Kinds, system: str = "") -> dict[str, Label]:
    async with call.read() as store:
        return await contents(store, call, kinds, system)


async def fetch(
    store: UnitOfWork, call: Call, kinds: Kinds, which: str | int, *, own: bool = False
) -> tuple[Label, Record]:
    """One record, by its typed name or by its id."""
    named = await contents(store, call, kinds)
    what, command = ("sheet", "/sheet list") if kinds == SHEETS else ("entry", "/library list")
    if isinstance(which, str):
        label = look_up(which, named, f"{what} of yours called", f"See {command}.")
    elif not (label := next((one for one in named.values() if one.id == which), None)):  # type: ignore[assignment]
        raise RuleError(f"That {what} is not yours, or has been deleted. See {command}.")
    if own and label.owner_id != call.user_id:
        raise RuleError(f"{quoted(label.name)} is only shared with you. Its author can do that.")
    return label, (await store.records.read([label.id]))[0]


async def gear_of(store: UnitOfWork, call: Call, system: str = "") -> list[Record]:
    """The homebrew gear that the caller may use. Their own comes last, so it wins a clash."""
    labels = (await contents(store, call, ("gear",), system)).values()
    return await store.records.read([label.id for label in reversed(labels)])


async def show(
    call: Call, kinds: Kinds, which: str | int, *, own: bool = False
) -> tuple[Label, Record, list[int]]:
    """A record and, for its author, whom it is shared with."""
    async with call.read() as store:
        label, record = await fetch(store, call, kinds, which, own=own)
        is_author = label.owner_id == call.user_id
        return label, record, await store.records.readers(label.id) if is_author else []


async def create(
    call: Call, kind: Kind, name: str, system: str, stats: str
) -> tuple[Label, Record]:
    async with call.write() as store:
        system = (await system_for(store, call, system)).id
        record = Record(kind=kind, name=name, system=system, stats=parse_stats(stats))
        return await add(store, call, on_ready_made(record))


async def add(store: UnitOfWork, call: Call, record: Record) -> tuple[Label, Record]:
    record = checked(record, await gear_of(store, call, record.system))
    _require_free(await owned(store, call, [record]), record)
    await store.records.add(call.guild_id, call.user_id, [record])
    return (await owned(store, call, [record]))[identity(record)], record


async def edit(
    call: Call, kinds: Kinds, which: str | int, changes: Stats, name: str = ""
) -> tuple[Label, Record]:
    async with call.write() as store:
        label, old = await fetch(store, call, kinds, which, own=True)
        update = {"name": name.strip() or old.name, "stats": merge_stats(old.stats, changes)}
        record = checked(old.model_copy(update=update), await gear_of(store, call, old.system))
        if identity(record) != identity(old):
            _require_free(await owned(store, call), record)
        await store.records.replace(label.id, record)
    return label, record


async def delete(call: Call, kinds: Kinds, which: str) -> Record:
    """Delete one's own record, or give up one that is shared."""
    async with call.write() as store:
        label, record = await fetch(store, call, kinds, which)
        if label.owner_id == call.user_id:
            await store.records.remove(label.id)
        else:
            await store.records.set_shared(label.id, call.user_id, shared=False)
    return record


async def share(call: Call, which: str, user_id: int, *, shared: bool) -> Label:
    if user_id == call.user_id:
        raise RuleError("Your own entries are always open to you. Name another member.")
    async with call.write() as store:
        label, _ = await fetch(store, call, LIBRARY, which, own=True)
        await store.records.set_shared(label.id, user_id, shared)
    return label


def identity(one: Record | Label) -> tuple[str, str, str]:
    """No member has two records that are alike in this."""
    return one.kind, one.system, fold(one.name)


async def owned(
    store: UnitOfWork, call: Call, adding: Sequence[Record] = ()
) -> dict[tuple[str, str, str], Label]:
    """The caller's own records. Refuses if there is no room for those being added."""
    labels = await store.records.labels(call.guild_id, call.user_id, BOTH)
    own = {identity(label): label for label in labels if label.owner_id == call.user_id}
    held = [kind for kind, _, _ in own.keys() | map(identity, adding)]
    if any(sum(kind in kinds for kind in held) > MAX_RECORDS for kinds in (SHEETS, LIBRARY)):
        raise RuleError(
            f"A member keeps at most {MAX_RECORDS:,} sheets and {MAX_RECORDS:,} library entries "
            "on a server. Delete some first."
        )
    return own


def _require_free(own: dict[tuple[str, str, str], Label], record: Record) -> None:
    if identity(record) in own:
        command = "/sheet" if record.kind in SHEETS else "/library"
        raise RuleError(
            f"You already have {quoted(record.name)} in {record.system}. "
            f"Choose another name, or use {command} edit or {command} delete."
        )
