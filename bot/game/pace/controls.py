"""How fast a fight goes: its settings, pauses, and members who are away."""

from datetime import UTC, datetime
from typing import Any

from bot.game.call import Call
from bot.game.fight import clocks
from bot.game.fight.access import edit_fight_as_gm, finish_edit
from bot.game.fight.meta import Settings
from bot.game.fight.transaction import FightTransaction
from bot.game.preferences import member_of, save_member
from bot.game.times import parse_return, spell
from rules.model.actions import SetRules
from rules.model.state import TurnMode
from rules.text.errors import RuleError
from rules.text.names import clean_name
from rules.text.stats import parse_stats

_ON_MISS = {"tell": "the GM is told", "skip": "it is skipped", "orders": "standing orders apply"}


def describe_settings(settings: Settings) -> list[str]:
    deadline = f"{spell(settings.deadline)} a turn, then {_ON_MISS[settings.missed]}"
    return [
        f"Deadline: {deadline if settings.deadline else 'none'}",
        f"NPCs: {'play by themselves' if settings.auto_npcs else 'wait for the GM'}",
        f"Damage: {'carries over to sheets' if settings.carry_over else 'ends with the fight'}",
    ]


async def configure(
    call: Call, changes: dict[str, Any], name: str, turns: TurnMode | None, options: str
) -> FightTransaction:
    """Apply the changes that are not None."""
    async with edit_fight_as_gm(call) as tx:
        old, new = tx.meta.settings, tx.meta.settings.changed(changes)
        tx.meta.settings, news = new, []
        if name.strip():
            tx.row.name = clean_name(name)
            news.append(f"The fight is now called {tx.row.name}")
        if new != old:
            news += ["The pace is set", *describe_settings(new)]
        if news:
            tx.note("settings", *news)
        if turns or options.strip():
            tx.play(SetRules(parse_stats(options), turns))
        for one in tx.up:
            if new.auto_npcs and not old.auto_npcs and not tx.player_of(one):
                tx.meta.turns.pop(one.id, None)
            elif new.deadline != old.deadline and one.id in tx.meta.turns:
                clocks.start_clock(tx, one.id)
                tx.renewed.add(one.id)
    return tx


async def pause(call: Call) -> FightTransaction:
    async with edit_fight_as_gm(call) as tx:
        if tx.meta.paused:
            raise RuleError("The fight is paused already. Go on with /gm resume.")
        halt(tx, "Deadlines and turns wait for /gm resume")
    return tx


def halt(tx: FightTransaction, reason: str) -> None:
    tx.meta.paused, tx.meta.turns = True, {}
    tx.note("pause", "⏸️ The fight is paused", reason)


async def resume(call: Call) -> FightTransaction:
    """Whoever is up is pinged again, and gets their whole time."""
    async with edit_fight_as_gm(call) as tx:
        if not tx.meta.paused:
            raise RuleError("The fight is not paused. /status shows whose turn it is.")
        tx.meta.paused, tx.meta.active_round = False, tx.fight.round
        tx.note("resume", "▶️ The fight goes on")
    return tx


async def set_away(call: Call, typed: str) -> tuple[int | None, list[FightTransaction]]:
    """Until then, standing orders play the member's turns in each of the server's fights."""
    until, edited = parse_return(typed, call.now), []
    async with call.write() as store:
        member = await member_of(store, call.guild_id, call.user_id)
        await save_member(store, call, member.model_copy(update={"away_until": until}))
        for row in await store.fights.of_member(call.guild_id, call.user_id, only_open=True):
            tx = FightTransaction(row, call, store)
            _mark_away(tx, tx.seat(call.user_id), until)
            await finish_edit(tx)
            edited.append(tx)
    return until, edited


def _mark_away(tx: FightTransaction, seat: int, until: int | None) -> None:
    was_away = tx.meta.away.pop(seat, 0) > tx.now
    played = [one for one in tx.fight.combatants.values() if one.controller == seat]
    if until:
        tx.meta.away[seat] = until
    if played and until:
        back = f"{datetime.fromtimestamp(until, UTC):%d %b %Y, %H:%M} UTC"
        tx.note("away", f"{played[0].name}'s player is away", f"Standing orders play until {back}")
        for one in played:
            tx.meta.turns.pop(one.id, None)
    elif played and was_away:
        tx.note("away", f"{played[0].name}'s player is back")
