"""Undo and redo. Both restore stored images, and never run a rule again."""

from collections.abc import Sequence

from bot.game.access import find, sit_as_gm
from bot.game.call import Call
from bot.game.desk import Queued
from bot.game.sitting import Sitting
from bot.game.story import headline
from bot.game.table import Table
from bot.store import log
from bot.store.database import Connection
from bot.store.log import Entry
from rules.actions import Act
from rules.codec import Parts, load_action, load_fight, restore
from rules.errors import RuleError
from rules.events import Said

MAX_UNDO = 100
UNDONE = "The GM undid it."


async def propose(call: Call, to: int | None) -> tuple[Table, list[Entry]]:
    """What an undo would take back, newest first: the last entry, or all from number `to` on."""
    async with call.read() as connection:
        table = Table(await find(call, connection, None), call.now)
        table.require_gm(call.user_id)
        return table, await _undoable(connection, table, to)


async def undo(call: Call, fight_id: int, to: int, last_entry: int) -> Sitting:
    async with sit_as_gm(call, fight_id) as table:
        if table.row.last_entry != last_entry:
            raise RuleError("The fight has moved on since you asked. Use /gm undo again.")
        undone = await _undoable(table.connection, table, to)
        lines = [f"↩️ Undone: {headline(table, entry)}" for entry in reversed(undone)]
        numbers = [entry.number for entry in undone]
        _rewind(table, "undo", numbers, lines, [entry.before for entry in undone])
        await log.mark_undone(table.connection, fight_id, numbers, table.row.last_entry)
        table.desk.redo.append(table.row.last_entry)
        for entry in undone:
            _hand_back(table, entry)
    return table


async def redo(call: Call) -> Sitting:
    async with sit_as_gm(call) as table:
        if not table.desk.redo:
            raise RuleError("There is nothing to redo. Only an undo with no play since can be.")
        undoing = await log.whole(table.connection, table.row.id, table.desk.redo.pop())
        numbers = undoing.action["entries"]
        entries = await log.numbered(table.connection, table.row.id, numbers)
        lines = [f"↪️ Restored: {headline(table, entries[number])}" for number in sorted(numbers)]
        _rewind(table, "redo", numbers, lines, [undoing.before])
        await log.mark_undone(table.connection, table.row.id, numbers, None)
        for entry in entries.values():
            actor = entry.action.get("actor", 0)
            if (queued := table.desk.queued.get(actor)) and queued.refusal == UNDONE:
                del table.desk.queued[actor]
    return table


async def _undoable(connection: Connection, table: Table, to: int | None) -> list[Entry]:
    entries = await log.undoable(connection, table.row.id, to or 0, MAX_UNDO + 1 if to else 1)
    if not entries:
        since = f" from #{to} on" if to else ""
        raise RuleError(f"There is nothing to undo{since}. /fight log shows the entries.")
    if len(entries) > MAX_UNDO:
        raise RuleError(f"One undo takes back at most {MAX_UNDO} entries. Go back in steps.")
    return entries


def _hand_back(table: Sitting, entry: Entry) -> None:
    """A player who queued an action was not there to see it undone."""
    if entry.action.get("why") == "queued" and entry.seat is not None:
        act = load_action(entry.action)
        assert isinstance(act, Act)
        queued = Queued(act=act, seat=entry.seat, narration=entry.narration, refusal=UNDONE)
        table.desk.queued.setdefault(act.actor, queued)


def _rewind(
    table: Sitting, kind: str, numbers: list[int], lines: list[str], images: Sequence[Parts]
) -> None:
    parts, prompted = table.row.state, _prompts(table)
    for image in images:
        parts = restore(parts, image)
    restored = load_fight(table.fight.system, parts)
    table.record({"kind": kind, "entries": numbers}, [Said(text=line) for line in lines], restored)
    # The GM is correcting something: nothing may play itself, and no old button may still work.
    table.hands_off = True
    table.renewed |= table.desk.turns.keys()
    for token in sorted(prompted - _prompts(table)):
        table.owe("retract", token)
    for number in numbers:
        table.owe("recard", number)


def _prompts(table: Table) -> set[int]:
    """The entries whose prompts speak of a turn that is open."""
    return {entry for turn in table.desk.turns.values() for entry in (turn.opened, turn.token)}
