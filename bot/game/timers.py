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
        for seat, until in list(table.desk.away.items()):
            if until <= call.now:
                pace.mark_away(table, seat, None)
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
        if not table.owed:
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
    if desk.settings.on_miss == "tell":
        for id_ in late:
            desk.turns[id_].late = True
        table.owe("late", about=late)
    elif (table.row.id, "send") in await outbox.forbidden(table.connection, table.row.guild_id):
        pace.halt(table, "The bot could not post here, so nobody is skipped")
    elif desk.missed >= 2 * len(table.fight.combatants):
        pace.halt(table, "Nobody has acted for two rounds")
        table.owe("stalled")
    else:
        desk.missed += len(late)
        if desk.settings.on_miss == "skip":
            table.play(Skip(tuple(late))).action["why"] = "late"
        else:
            automatic.play_for(table, "late", lambda one: one.id in late)
