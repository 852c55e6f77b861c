"""How fast a fight goes: its settings, pauses, and members who are away."""

from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from typing import Any

from bot.game.call import Call
from bot.game.fight import clocks, damage
from bot.game.fight.access import edit_fight, finish_edit
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.preferences import member_of, save_member
from bot.game.times import is_date, parse_return
from bot.worker import Worker
from rules.model.actions import SetRules
from rules.model.state import TurnMode
from rules.text.errors import RuleError
from rules.text.names import clean_name
from rules.text.stats import parse_stats
from rules.text.ways_out import NoChangeError


async def configure(
    call: Call, changes: dict[str, Any], name: str, turns: TurnMode | None, options: str
) -> FightTransaction:
    """Apply the changes that are not None."""
    async with edit_fight(call, needs=Right.RUN) as tx:
        old, new = tx.meta.settings, tx.meta.settings.changed(changes)
        tx.meta.settings, news = new, []
        if name.strip() and clean_name(name) != tx.row.name:
            tx.row.name = clean_name(name)
            news.append(f"The fight is now called {tx.row.name}")
        if new != old:
            news += ["The pace is set", *new.lines()]
        if news:
            tx.note("settings", *news)
        if turns or options.strip():
            with suppress(NoChangeError) if news else nullcontext():
                tx.play(SetRules(parse_stats(options), turns))
        for turn in tx.meta.turns.values():
            if new.missed != old.missed and turn.due:
                turn.late = False  # So that the timer deals with it in the new way.
        for one in tx.up:
            if new.auto_npcs and not old.auto_npcs and not tx.player_of(one):
                tx.meta.turns.pop(one.id, None)
            elif new.deadline != old.deadline and one.id in tx.meta.turns:
                clocks.start_clock(tx, one.id)
                tx.renewed.add(one.id)
    return tx


async def pause(call: Call) -> FightTransaction:
    async with edit_fight(call, needs=Right.RUN) as tx:
        if tx.meta.paused:
            raise RuleError("The fight is paused already. Go on with /gm resume.")
        clocks.halt(tx, "Deadlines and turns wait for /gm resume")
    return tx


async def resume(call: Call) -> FightTransaction:
    async with edit_fight(call, needs=Right.RUN) as tx:
        if not tx.meta.paused:
            raise RuleError("The fight is not paused. /status shows whose turn it is.")
        clocks.resume(tx)
    return tx


async def set_away(call: Call, worker: Worker, typed: str) -> tuple[int | None, dict[int, int]]:
    """Until then, standing orders play the member's turns in each of the server's fights.

    Returns until when, and the channel of each of those fights by its id.
    """
    if is_date(typed):
        async with call.read() as store:
            zone = (await member_of(store, call.guild_id, call.user_id)).timezone
        until = await worker.run(call.user_id, parse_return, typed, call.now, zone)
    else:
        until = parse_return(typed, call.now)
    edited = {}
    async with call.write() as store:
        member = await member_of(store, call.guild_id, call.user_id)
        await save_member(store, call, member.model_copy(update={"away_until": until}))
    async with call.read() as store:
        fight_ids = await store.fights.open_ids_of(call.guild_id, call.user_id)
    for fight_id in fight_ids:  # A transaction each, so that many large fights hold up no other.
        async with call.read() as store:
            await store.fights.by_id(call.guild_id, fight_id)  # Its rulebook is read meanwhile.
        async with damage.passed_over(call), call.write() as store:
            row = await store.fights.by_id(call.guild_id, fight_id)
            if row and not row.ended_at:
                if (tx := FightTransaction(row, call, store)).log_is_full:
                    continue
                _mark_away(tx, tx.seat(call.user_id), until)
                await finish_edit(tx)
                edited[row.id] = row.channel_id
    return until, edited


def _mark_away(tx: FightTransaction, seat: int, until: int | None) -> None:
    was_until = tx.meta.away.pop(seat, 0)
    played = [one for one in tx.fight.combatants.values() if one.controller == seat]
    if until:
        tx.meta.away[seat] = until
    if played and until and until != was_until:
        back = f"{datetime.fromtimestamp(until, UTC):%d %b %Y, %H:%M} UTC"
        tx.note("away", f"{played[0].name}'s player is away", f"Standing orders play until {back}")
        for one in played:
            tx.meta.turns.pop(one.id, None)
    elif played and not until and was_until > tx.now:
        tx.note("away", f"{played[0].name}'s player is back")
