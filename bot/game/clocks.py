"""Turn tokens and deadlines: issuing them, and knowing when a fight next needs attention."""

from bot.game.automatic import why_automatic
from bot.game.desk import Turn
from bot.game.sitting import Sitting
from bot.game.table import Table
from bot.game.times import HOUR
from bot.store import outbox


async def call_up(table: Sitting) -> None:
    """Give each open turn a token, and owe its player a prompt."""
    if table.desk.paused:
        return
    turns, token = table.desk.turns, table.row.last_entry
    renewed = table.renewed & turns.keys()
    for id_ in renewed:
        turns[id_].token = token
    fresh = [one for one in table.up if one.id not in turns]
    away = [one.id for one in fresh if table.away_until(one)]
    for one in fresh:
        turn = turns[one.id] = Turn(
            token=token, opened=token, round=table.fight.round, seat=one.controller, since=0
        )
        start_clock(table, one.id)
        turn.held = one.id in away if table.hands_off else bool(why_automatic(table, one))
        turn.late = table.hands_off and one.id in away
    if fresh or renewed:
        unpinged = await _unpinged(table, renewed) if renewed else []
        table.owe("prompt", about=[*(one.id for one in fresh if one.id not in away), *unpinged])
    if away and table.hands_off:
        table.owe("late", about=away)


async def _unpinged(table: Sitting, renewed: set[int]) -> list[int]:
    """A prompt with a spent token is never sent, so the one that replaces it takes on its pings."""
    unsent = await outbox.owed(table.connection, table.row.id, "send")
    return sorted(renewed & {id_ for one in unsent if one.kind == "prompt" for id_ in one.about})


def start_clock(table: Table, id_: int) -> None:
    turn, allowed = table.desk.turns[id_], table.desk.settings.deadline
    excused = table.away_until(table.fight.combatants[id_])
    turn.since, turn.reminded, turn.late = table.now, False, False
    turn.due = table.now + allowed if allowed and not excused else None


def reminder_at(table: Table, due: int) -> int:
    """With a quarter of the time left, but no more than 12 hours."""
    return due - min(table.desk.settings.deadline // 4, 12 * HOUR)


def next_wake(table: Table) -> int | None:
    turns = table.desk.turns.values()
    running = ((turn.due, turn.reminded) for turn in turns if turn.due and not turn.late)
    moments = [due if reminded else reminder_at(table, due) for due, reminded in running]
    if any(turn.held for turn in turns):
        moments += (until for until in table.desk.away.values() if until > table.now)
    return min(moments, default=None)
