"""Forgets a member. Their seats are left empty, so every fight and every log stays whole."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from bot.game import games
from bot.game.call import Call
from bot.game.common import unreadable_rows
from bot.game.common.rights import Role
from bot.game.fight.access import finish_edit
from bot.game.fight.transaction import FightTransaction
from bot.store.database import Database
from bot.store.maintenance import marks, scrubbing
from bot.store.maintenance.marks import ErasureNote
from bot.store.privacy.personal import PersonalData, possible_user_ids
from bot.store.unit import writing
from rules.model.events import told

EVERYWHERE = 0


class Erased(NamedTuple):
    servers: int
    """This many servers had anything of the member's."""
    channels: set[int]
    """Their words may show in these until the bot has edited or deleted its messages."""


async def erase(call: Call, *, everywhere: bool) -> Erased:
    """Erase the caller from this server, or from all.

    It goes in short transactions, each of which leaves the data sound. Asking again finishes an
    erasure that was cut short. What it makes the bot owe is left to the timer.
    """
    database, user_id, scopes = call.database, call.user_id, {call.guild_id}
    if everywhere:
        scopes |= {EVERYWHERE, *await PersonalData(database, EVERYWHERE, user_id).servers()}
    counts = {}
    for key in (marks.erasure_key(guild_id, user_id) for guild_id in scopes):
        async with call.read() as store:
            known = (await store.notes.load(ErasureNote, key=key)).count
        counts[key] = known + 1
        if database.file:
            counts[key] = await asyncio.to_thread(marks.count_erasure, database.file, key, known)
    erased = await _erase_from(database, call.now, scopes, user_id)
    await _note_done(database, counts)
    return erased


async def remember_reply(call: Call, message_id: int) -> None:
    """Note the id of a public reply that shows the caller's words and is in no log."""
    async with call.write() as store:
        await store.speeches.note_reply(call.guild_id, call.channel_id, call.user_id, message_id)


async def apply_again(database: Database, now: int, counts: Mapping[str, int]) -> int:
    """Repeat the erasures that a backup is too old to know of. Return how many members that is."""
    if not counts:
        return 0
    scopes_by_hash: dict[str, set[int]] = {}
    for _, guild_id, hashed in (key.split(":") for key in counts):
        scopes_by_hash.setdefault(hashed, set()).add(int(guild_id))
    found = {
        user_id: scopes
        async for user_id in possible_user_ids(database)
        if (scopes := scopes_by_hash.get(marks.erasure_key(0, user_id).split(":")[-1]))
    }
    erased = 0
    for user_id, scopes in found.items():
        if EVERYWHERE in scopes:
            scopes.update(await PersonalData(database, EVERYWHERE, user_id).servers())
        if (await _erase_from(database, now, scopes, user_id)).servers:
            erased += 1
    await _note_done(database, counts)
    return erased


async def _note_done(database: Database, counts: Mapping[str, int]) -> None:
    """Record these erasures as finished, and scrub the file if that is quick.

    It comes last, so that a backup taken in the middle of an erasure has it applied again.
    """
    for key, count in counts.items():
        async with writing(database) as store:
            await store.notes.save(ErasureNote(count=count), key=key)
    await scrubbing.scrub(database, only_if_quick=True)


async def _erase_from(database: Database, now: int, scopes: set[int], user_id: int) -> Erased:
    servers, channels = 0, set()
    for guild_id in sorted(scopes - {EVERYWHERE}):
        # The log must not tie what follows to them, as their interaction or their seat would.
        call = Call(database=database, now=now, guild_id=guild_id)
        theirs = PersonalData(database, guild_id, user_id)
        if known_here := guild_id in await theirs.servers():
            await _owe_scrub(call)
        for fight_id in await theirs.fight_ids():
            await _leave(call, theirs, fight_id, user_id)
        await theirs.remove_speeches(now)
        await theirs.remove_replies(now)
        mentioned = await theirs.redact(now)
        await theirs.delete_rows()  # Last: without them, nothing would lead back to this server.
        if known_here or mentioned:
            await _owe_scrub(call)
            servers += 1
        channels |= theirs.channels
    return Erased(servers, channels)


async def _owe_scrub(call: Call) -> None:
    async with call.write() as store:
        await store.retention.owe_scrub()


async def _leave(call: Call, theirs: PersonalData, fight_id: int, user_id: int) -> None:
    """Take a member's words out of one game, and then empty their seat."""
    async with call.read() as store:
        row = await store.games.by_id(call.guild_id, fight_id)
    if not row or (seat := unreadable_rows.seat_of(row, user_id)) is None:
        return
    await theirs.remove_requests(row, seat, call.now)
    await theirs.remove_narration(row, seat, call.now)  # While the seat says whose it is.
    async with call.write() as store:
        row = await store.games.by_id(call.guild_id, fight_id)
        if not row or unreadable_rows.seat_of(row, user_id) != seat:
            return  # A second press of the button got here first.
        if games.fault_of(row):
            await unreadable_rows.empty_seat(store, row, seat)
        elif isinstance(tx := games.transaction(row, call, store), FightTransaction):
            await _empty_seat(tx, seat)
        else:
            tx.empty_seat(seat)
            await tx.save()
    await theirs.remove_narration(row, seat, call.now)  # A queued act may have added some.


async def _empty_seat(tx: FightTransaction, seat: int) -> None:
    """Drop all that waits for a seat's member, and pass their characters to the GM."""
    meta, was_gm = tx.meta, tx.user_in(seat) in tx.rights.users(Role.GM)
    played = [one for one in tx.fight.combatants.values() if one.controller == seat]
    tx.empty_seat(seat)
    news = [told("seats.gm_plays", names=tuple(one.name for one in played))] if played else []
    if was_gm:
        news.append(told("seats.steps_down" if tx.rights.users(Role.GM) else "hint.no_gm"))
    if news and not (tx.row.ended_at or meta.duel):
        tx.note("erased", *news)
    tx.owe("tracker")
    tx.automatic_turns_off = True
    await finish_edit(tx)
