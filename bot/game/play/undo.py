"""Undo and redo. Both restore stored images, and never run a rule again."""

from collections.abc import Sequence

from bot.game.call import Call
from bot.game.fight.access import edit_fight_as_gm, find
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Queued
from bot.game.fight.transaction import FightTransaction
from bot.game.log.story import headline
from bot.store.log import Entry
from bot.store.unit import UnitOfWork
from rules.codec import Parts, load_action, load_fight, restore
from rules.model.actions import Act
from rules.model.events import Said
from rules.text.errors import RuleError

MAX_UNDO = 100
UNDONE = "The GM undid it."


async def propose(call: Call, to: int | None) -> tuple[LoadedFight, list[Entry]]:
    """What an undo would take back, newest first: the last entry, or all from number `to` on."""
    async with call.read() as store:
        loaded = LoadedFight(await find(call, store, None), call.now)
        loaded.require_gm(call.user_id)
        return loaded, await _undoable(store, loaded, to)


async def undo(call: Call, fight_id: int, to: int, last_entry: int) -> FightTransaction:
    async with edit_fight_as_gm(call, fight_id) as tx:
        if tx.row.last_entry != last_entry:
            raise RuleError("The fight has moved on since you asked. Use /gm undo again.")
        undone = await _undoable(tx.store, tx, to)
        lines = [f"↩️ Undone: {headline(tx, entry)}" for entry in reversed(undone)]
        numbers = [entry.number for entry in undone]
        _rewind(tx, "undo", numbers, lines, [entry.before for entry in undone])
        await tx.store.log.mark_undone(fight_id, numbers, tx.row.last_entry)
        tx.meta.redo.append(tx.row.last_entry)
        for entry in undone:
            _hand_back(tx, entry)
    return tx


async def redo(call: Call) -> FightTransaction:
    async with edit_fight_as_gm(call) as tx:
        if not tx.meta.redo:
            raise RuleError("There is nothing to redo. Only an undo with no play since can be.")
        undoing = await tx.store.log.whole(tx.row.id, tx.meta.redo.pop())
        numbers = undoing.action["entries"]
        entries = await tx.store.log.numbered(tx.row.id, numbers)
        lines = [f"↪️ Restored: {headline(tx, entries[number])}" for number in sorted(numbers)]
        _rewind(tx, "redo", numbers, lines, [undoing.before])
        await tx.store.log.mark_undone(tx.row.id, numbers, None)
        for entry in entries.values():
            actor = entry.action.get("actor", 0)
            if (queued := tx.meta.queued.get(actor)) and queued.refusal == UNDONE:
                del tx.meta.queued[actor]
    return tx


async def _undoable(store: UnitOfWork, loaded: LoadedFight, to: int | None) -> list[Entry]:
    entries = await store.log.undoable(loaded.row.id, to or 0, MAX_UNDO + 1 if to else 1)
    if not entries:
        since = f" from #{to} on" if to else ""
        raise RuleError(f"There is nothing to undo{since}. /fight log shows the entries.")
    if len(entries) > MAX_UNDO:
        raise RuleError(f"One undo takes back at most {MAX_UNDO} entries. Go back in steps.")
    return entries


def _hand_back(tx: FightTransaction, entry: Entry) -> None:
    """A player who queued an action was not there to see it undone."""
    if entry.action.get("why") == "queued" and entry.seat is not None:
        act = load_action(entry.action)
        assert isinstance(act, Act)
        queued = Queued(act=act, seat=entry.seat, narration=entry.narration, refusal=UNDONE)
        tx.meta.queued.setdefault(act.actor, queued)


def _rewind(
    tx: FightTransaction, kind: str, numbers: list[int], lines: list[str], images: Sequence[Parts]
) -> None:
    parts, prompted = tx.row.state, _prompts(tx)
    for image in images:
        parts = restore(parts, image)
    restored = load_fight(tx.fight.system, parts)
    tx.record({"kind": kind, "entries": numbers}, [Said(text=line) for line in lines], restored)
    # The GM is correcting something: nothing may play itself, and no old button may still work.
    tx.automatic_turns_off = True
    tx.renewed |= tx.meta.turns.keys()
    for token in sorted(prompted - _prompts(tx)):
        tx.owe("retract", token)
    for number in numbers:
        tx.owe("recard", number)


def _prompts(loaded: LoadedFight) -> set[int]:
    """The entries whose prompts speak of a turn that is open."""
    return {entry for turn in loaded.meta.turns.values() for entry in (turn.opened, turn.token)}
