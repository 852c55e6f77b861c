"""Forgetting a member. Their seats are left empty, so every fight and every log stays whole."""

from dataclasses import replace

from bot.game.access import find, rise
from bot.game.call import Call
from bot.game.sitting import Sitting
from bot.store import personal, scrubbing
from rules.errors import listed

ROWS_AT_ONCE = 50
NO_GM = "The fight has no GM. A moderator can name one with /gm share"


async def erase(call: Call, *, everywhere: bool) -> int:
    """Erase the caller, and count the servers that had anything of theirs.

    It goes in short transactions, each of which leaves the data sound. Asking again finishes an
    erasure that was cut short. What it makes the bot owe is left to the timer.
    """
    async with call.read() as connection:
        elsewhere = await personal.servers_of(connection, call.user_id) if everywhere else set()
    # The log must not tie what follows to them, as their interaction or their seat would.
    anonymous = Call(database=call.database, now=call.now, guild_id=call.guild_id)
    erased = [
        await _erase_on(replace(anonymous, guild_id=guild_id), call.user_id)
        for guild_id in sorted({call.guild_id, *elsewhere})
    ]
    await scrubbing.scrub(call.database, only_if_quick=True)
    return sum(erased)


async def _erase_on(call: Call, user_id: int) -> bool:
    # Mentions go first: once all else has gone, nothing would lead back to this server.
    async with call.read() as connection:
        places = await personal.mentions(connection, call.guild_id, user_id)
        fight_ids = await personal.fight_ids(connection, call.guild_id, user_id)
    for start in range(0, len(places), ROWS_AT_ONCE):
        async with call.write() as connection:
            await personal.redact(connection, places[start : start + ROWS_AT_ONCE], user_id)
            await scrubbing.owe(connection)
    for fight_id in fight_ids:
        async with call.write() as connection:
            await _leave(Sitting(await find(call, connection, fight_id), call, connection), user_id)
            await scrubbing.owe(connection)
    async with call.write() as connection:
        if deleted := await personal.delete_belongings(connection, call.guild_id, user_id):
            await scrubbing.owe(connection)
    return bool(places or fight_ids or deleted)


async def _leave(table: Sitting, user_id: int) -> None:
    if (seat := table.seat_of(user_id)) is None:
        return  # A second press of the button got here first.
    desk, was_gm = table.desk, seat in table.desk.gms
    played = [one for one in table.fight.combatants.values() if one.controller == seat]
    desk.seats[seat] = None
    desk.gms = [other for other in desk.gms if other != seat]
    desk.away.pop(seat, None)
    desk.queued = {id_: one for id_, one in desk.queued.items() if one.seat != seat}
    desk.requests = {number: one for number, one in desk.requests.items() if one.seat != seat}
    for one in played:  # Without its turn token, one who is up is called up again, for the GM.
        for by_combatant in (desk.turns, desk.sheets):
            by_combatant.pop(one.id, None)

    news = [f"The GM now plays {listed((one.name for one in played), 'and')}"] if played else []
    if was_gm:
        news.append("A co-GM steps down" if table.gms else NO_GM)
    if news and not table.row.ended_at:
        table.note("erased", *news)
    for entry in await personal.entries_of(table.connection, table.row.id, seat):
        if entry.narrator == seat and entry.narration and entry.card_id:
            table.owe("recard", entry.number)
    table.owe("tracker")
    await personal.unseat(table.connection, table.row.id, seat, user_id)
    table.hands_off = True
    await rise(table)
