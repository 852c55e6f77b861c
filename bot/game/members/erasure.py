"""Forgetting a member. Their seats are left empty, so every fight and every log stays whole."""

from dataclasses import replace

from bot.game.call import Call
from bot.game.fight.access import find, finish_edit
from bot.game.fight.rights import Role
from bot.game.fight.transaction import FightTransaction
from bot.store.maintenance import scrubbing
from rules.text.errors import listed

ROWS_AT_ONCE = 50
NO_GM = "The fight has no GM. A moderator can name one with /gm share"


async def erase(call: Call, *, everywhere: bool) -> int:
    """Erase the caller, and count the servers that had anything of theirs.

    It goes in short transactions, each of which leaves the data sound. Asking again finishes an
    erasure that was cut short. What it makes the bot owe is left to the timer.
    """
    async with call.read() as store:
        elsewhere = await store.personal.servers_of(call.user_id) if everywhere else set()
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
    async with call.read() as store:
        places = await store.personal.mentions(call.guild_id, user_id)
        fight_ids = await store.personal.fight_ids(call.guild_id, user_id)
    for start in range(0, len(places), ROWS_AT_ONCE):
        async with call.write() as store:
            await store.personal.redact(places[start : start + ROWS_AT_ONCE], user_id)
            await store.retention.owe_scrub()
    for fight_id in fight_ids:
        async with call.write() as store:
            await _leave(FightTransaction(await find(call, store, fight_id), call, store), user_id)
            await store.retention.owe_scrub()
    async with call.write() as store:
        if deleted := await store.personal.delete_belongings(call.guild_id, user_id):
            await store.retention.owe_scrub()
    return bool(places or fight_ids or deleted)


async def _leave(tx: FightTransaction, user_id: int) -> None:
    if (seat := tx.seat_of(user_id)) is None:
        return  # A second press of the button got here first.
    meta, was_gm = tx.meta, user_id in tx.rights.users(Role.GM)
    played = [one for one in tx.fight.combatants.values() if one.controller == seat]
    meta.seats[seat] = None
    tx.rights.dismiss(seat)
    meta.away.pop(seat, None)
    meta.queued = {id_: one for id_, one in meta.queued.items() if one.seat != seat}
    meta.requests = {number: one for number, one in meta.requests.items() if one.seat != seat}
    meta.departed = {id_: one for id_, one in meta.departed.items() if one.seat != seat}
    for one in played:  # Without its turn token, one who is up is called up again, for the GM.
        for by_combatant in (meta.turns, meta.sheets):
            by_combatant.pop(one.id, None)

    news = [f"The GM now plays {listed((one.name for one in played), 'and')}"] if played else []
    if was_gm:
        news.append("A co-GM steps down" if tx.rights.users(Role.GM) else NO_GM)
    if news and not tx.row.ended_at:
        tx.note("erased", *news)
    for entry in await tx.store.personal.entries_of(tx.row.id, seat):
        if entry.narrator == seat and entry.narration and entry.card_id:
            tx.owe("recard", entry.number)
    tx.owe("tracker")
    await tx.store.personal.unseat(tx.row.id, seat, user_id)
    tx.automatic_turns_off = True
    await finish_edit(tx)
