"""Undo and redo. Both restore stored images, and never run a rule again."""

from collections.abc import Sequence
from random import Random

from bot.entries import Automatic, Played, Rewound
from bot.game.call import Call
from bot.game.fight.access import edit_fight, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Queued
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.fight.ways_out import refusal_text
from bot.game.log.story import headline, is_gm_only
from bot.store.formats import checking
from bot.store.log import Entry
from bot.store.unit import UnitOfWork
from bot.views import UndoProposal
from rules.codec import Parts, load_fight, restore
from rules.engine.dice import RandomDice
from rules.engine.step import step
from rules.model.actions import Act
from rules.model.events import Aside, Event, Said
from rules.text.errors import RuleError

MAX_UNDO = 100
_BY_ITSELF = ("npcs", "away", "lost")
UNDONE = "The GM undid it."


async def propose(call: Call, to: int | None, fight_id: int | None = None) -> UndoProposal:
    """What an undo would take back, newest first: the last entry, or all from number `to` on."""
    loaded = await read_fight(call, fight_id, needs=Right.RUN)
    async with call.read() as store:
        entries = await _undoable(store, loaded, to)
    return UndoProposal(
        fight_id=loaded.row.id,
        first=entries[-1].number,
        last_entry=loaded.row.last_entry,
        headlines=[headline(loaded, entry, call.user_id) for entry in entries],
    )


async def others_acted(call: Call, proposal: UndoProposal) -> bool:
    """Whether an undo would take back more than its first entry and what followed by itself."""
    async with call.read() as store:
        later = await store.log.undoable(proposal.fight_id, proposal.first + 1, MAX_UNDO)
    whys = (e.action.why if isinstance(e.action, Automatic | Played) else "" for e in later)
    return any(why not in _BY_ITSELF for why in whys)


async def undo(call: Call, fight_id: int, to: int, last_entry: int) -> FightTransaction:
    async with edit_fight(call, fight_id, needs=Right.RUN) as tx:
        if tx.row.last_entry != last_entry:
            raise RuleError("The fight has moved on since you asked. Use /gm undo again.")
        undone = await _undoable(tx.store, tx, to)
        lines = [_line(tx, "↩️ Undone", entry) for entry in reversed(undone)]
        numbers = tuple(entry.number for entry in undone)
        images = [entry.before for entry in undone]
        _rewind(tx, Rewound(kind="undo", entries=numbers), lines, images, numbers[-1])
        await tx.store.log.mark_undone(fight_id, numbers, tx.row.last_entry)
        tx.meta.redo.append(tx.row.last_entry)
        _queue_again(tx, numbers[-1])
        for entry in undone:
            _hand_back(tx, entry)
    return tx


async def redo(call: Call) -> FightTransaction:
    async with edit_fight(call, needs=Right.RUN) as tx:
        if not tx.meta.redo:
            raise RuleError("There is nothing to redo. Only an undo with no play since can be.")
        undoing = await tx.store.log.whole(tx.row.id, tx.meta.redo.pop())
        assert isinstance(undoing.action, Rewound)
        numbers = undoing.action.entries
        entries = await tx.store.log.numbered(tx.row.id, numbers)
        lines = [_line(tx, "↪️ Restored", entries[number]) for number in sorted(numbers)]
        _rewind(tx, Rewound(kind="redo", entries=numbers), lines, [undoing.before], undoing.number)
        await tx.store.log.mark_undone(tx.row.id, numbers, None)
        for actor in {actor for entry in entries.values() for actor in entry.action.actors}:
            if (queued := tx.meta.queued.get(actor)) and queued.refusal == UNDONE:
                del tx.meta.queued[actor]
        _refuse_again(tx)
    return tx


async def _undoable(store: UnitOfWork, loaded: LoadedFight, to: int | None) -> list[Entry]:
    entries = await store.log.undoable(loaded.row.id, to or 0, MAX_UNDO + 1 if to else 1)
    if not entries:
        since = f" from #{to} on" if to else ""
        raise RuleError(f"There is nothing to undo{since}. /fight log shows the entries.")
    if len(entries) > MAX_UNDO:
        raise RuleError(f"One undo takes back at most {MAX_UNDO} entries. Go back in steps.")
    return entries


def _line(tx: FightTransaction, what: str, entry: Entry) -> Event:
    if is_gm_only(entry):
        return Aside(text=f"{what}: {headline(tx, entry, tx.call.user_id)}")
    return Said(text=f"{what}: {headline(tx, entry)}")


def _hand_back(tx: FightTransaction, entry: Entry) -> None:
    """A player who queued an action was not there to see it undone."""
    match entry.action, entry.seat:
        case Played(action=Act() as act, why="queued" | "allowed" | "amended"), int(seat):
            queued = Queued(
                act=act, seat=seat, narration=entry.narration, key=entry.cause, refusal=UNDONE
            )
            tx.meta.queued.setdefault(act.actor, queued)


def _queue_again(tx: FightTransaction, since: int) -> None:
    """What was handed back for something that is now undone waits for its turn once more."""
    for queued in tx.meta.queued.values():
        if queued.refused_at >= since:
            queued.refusal, queued.refused_at = "", 0


def _refuse_again(tx: FightTransaction) -> None:
    """A redo brings back the reasons too, or the act would be played a round late."""
    for one in tx.up:
        if (queued := tx.meta.queued.get(one.id)) and queued.ready:
            try:
                step(tx.fight, queued.act, RandomDice(Random(0)))
            except RuleError as error:
                tx.hand_back(one.id, refusal_text(error))


def _rewind(
    tx: FightTransaction, logged: Rewound, lines: list[Event], images: Sequence[Parts], since: int
) -> None:
    """Whatever was asked of anyone from entry `since` on spoke of a fight that is no more."""
    parts, prompted = tx.row.state, _prompts(tx)
    with checking("image"):
        for image in images:
            parts = restore(parts, image)
        restored = load_fight(tx.fight.system, parts)
    void = {*logged.entries, *range(since, tx.row.last_entry + 1)[-2 * MAX_UNDO :]}
    tx.record(logged, lines, restored)
    # The GM is correcting something: nothing may play itself, and no old button may still work.
    tx.automatic_turns_off = True
    tx.renewed |= tx.meta.turns.keys()
    for number in sorted(void | (prompted - _prompts(tx))):
        tx.owe("retract", number)
    for number in logged.entries:
        tx.owe("recard", number)


def _prompts(loaded: LoadedFight) -> set[int]:
    """The entries whose prompts speak of a turn that is open."""
    return {entry for turn in loaded.meta.turns.values() for entry in (turn.opened, turn.token)}
