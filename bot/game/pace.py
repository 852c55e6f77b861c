"""How fast a fight goes: its settings, pauses, and members who are away."""

from datetime import UTC, datetime
from typing import Any

from bot.game import clocks
from bot.game.access import rise, sit_as_gm
from bot.game.call import Call
from bot.game.desk import Settings
from bot.game.preferences import member_of, save_member
from bot.game.sitting import Sitting
from bot.game.times import parse_return, spell
from bot.store import fights
from rules.actions import SetRules
from rules.errors import RuleError
from rules.names import clean_name
from rules.state import TurnMode
from rules.stats import parse_stats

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
) -> Sitting:
    """Apply the changes that are not None."""
    async with sit_as_gm(call) as table:
        old, new = table.desk.settings, table.desk.settings.changed(changes)
        table.desk.settings, news = new, []
        if name.strip():
            table.row.name = clean_name(name)
            news.append(f"The fight is now called {table.row.name}")
        if new != old:
            news += ["The pace is set", *describe_settings(new)]
        if news:
            table.note("settings", *news)
        if turns or options.strip():
            table.play(SetRules(parse_stats(options), turns))
        for one in table.up:
            if new.auto_npcs and not old.auto_npcs and not table.player_of(one):
                table.desk.turns.pop(one.id, None)
            elif new.deadline != old.deadline and one.id in table.desk.turns:
                clocks.start_clock(table, one.id)
                table.renewed.add(one.id)
    return table


async def pause(call: Call) -> Sitting:
    async with sit_as_gm(call) as table:
        if table.desk.paused:
            raise RuleError("The fight is paused already. Go on with /gm resume.")
        halt(table, "Deadlines and turns wait for /gm resume")
    return table


def halt(table: Sitting, reason: str) -> None:
    table.desk.paused, table.desk.turns = True, {}
    table.note("pause", "⏸️ The fight is paused", reason)


async def resume(call: Call) -> Sitting:
    """Whoever is up is pinged again, and gets their whole time."""
    async with sit_as_gm(call) as table:
        if not table.desk.paused:
            raise RuleError("The fight is not paused. /status shows whose turn it is.")
        table.desk.paused, table.desk.active_round = False, table.fight.round
        table.note("resume", "▶️ The fight goes on")
    return table


async def set_away(call: Call, typed: str) -> tuple[int | None, list[Sitting]]:
    """Until then, standing orders play the member's turns in each of the server's fights."""
    until, tables = parse_return(typed, call.now), []
    async with call.write() as connection:
        member = await member_of(connection, call.guild_id, call.user_id)
        await save_member(connection, call, member.model_copy(update={"away_until": until}))
        for row in await fights.of_member(connection, call.guild_id, call.user_id, only_open=True):
            table = Sitting(row, call, connection)
            _mark_away(table, table.seat(call.user_id), until)
            await rise(table)
            tables.append(table)
    return until, tables


def _mark_away(table: Sitting, seat: int, until: int | None) -> None:
    was_away = table.desk.away.pop(seat, 0) > table.now
    played = [one for one in table.fight.combatants.values() if one.controller == seat]
    if until:
        table.desk.away[seat] = until
    if played and until:
        back = f"{datetime.fromtimestamp(until, UTC):%d %b %Y, %H:%M} UTC"
        table.note(
            "away", f"{played[0].name}'s player is away", f"Standing orders play until {back}"
        )
        for one in played:
            table.desk.turns.pop(one.id, None)
    elif played and was_away:
        table.note("away", f"{played[0].name}'s player is back")
