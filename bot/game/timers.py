"""What happens when a fight's clock comes due: a reminder, a missed deadline, a return."""

from collections.abc import Sequence

from bot.game import automatic, clocks, pace
from bot.game.access import sit
from bot.game.call import Call
from bot.game.sitting import Sitting
from bot.store import outbox
from rules.actions import Skip

Outage = tuple[int, int]
"""From when until when the bot could not be reached."""


async def wake(call: Call, fight_id: int, outages: Sequence[Outage]) -> None:
    async with sit(call, fight_id) as table:
        if table.row.wake_at is None or table.row.wake_at > call.now:
            return  # Someone has acted since this fight was found due.
        slept_through = any(began < table.row.wake_at <= ended for began, ended in outages)
        _give_back_lost_time(table, outages)
        running = {id_: t for id_, t in table.desk.turns.items() if t.due and not t.late}
        dues = {id_: turn.due for id_, turn in running.items() if turn.due}
        if slept_through and running:
            for turn in running.values():
                turn.reminded = True
            table.owe("catch_up", about=running)
            return
        late = [id_ for id_, due in dues.items() if due <= call.now]
        near = [
            id_
            for id_, due in dues.items()
            if clocks.reminder_at(table, due) <= call.now < due and not running[id_].reminded
        ]
        for id_ in near:
            running[id_].reminded = True
        if near:
            table.owe("reminder", about=near)
        if late:
            await _enforce(table, late)
        if running and not table.owed:
            table.owe("tracker")  # Only the deadline moved.


def _give_back_lost_time(table: Sitting, outages: Sequence[Outage]) -> None:
    """Nobody's clock runs while the bot is away."""
    for turn in table.desk.turns.values():
        for began, ended in outages:
            if turn.due and not turn.late and began < turn.due and ended > turn.since:
                turn.due += ended - max(began, turn.since)
                turn.since = ended


async def _enforce(table: Sitting, late: list[int]) -> None:
    desk = table.desk
    if any(owed.attempts for owed in await outbox.owed(table.connection, table.row.id, "send")):
        for id_ in late:  # The bot cannot post, so they may never have been told.
            clocks.start_clock(table, id_)
            desk.turns[id_].reminded = True
    elif desk.settings.missed == "tell":
        for id_ in late:
            desk.turns[id_].late = True
        table.owe("late", about=late)
    elif table.fight.round > desk.active_round + 1:
        pace.halt(table, "Nobody has acted for a whole round")
        table.owe("stalled")
    elif desk.settings.missed == "skip":
        table.play(Skip(tuple(late))).action["why"] = "late"
    else:
        automatic.play_for(table, "late", lambda one: one.id in late)
