"""Who plays in a fight and who runs it: joining, leaving, consent and co-GMs."""

from dataclasses import dataclass

from bot.game import shelf
from bot.game.access import find, look, sit, sit_as_gm
from bot.game.call import Call
from bot.game.desk import Request
from bot.game.preferences import member_of
from bot.game.sitting import Sitting
from bot.game.table import Table
from bot.game.turns import fingerprint
from bot.store import shelves
from bot.store.database import Connection
from rules.actions import Add, Change, Remove
from rules.errors import RuleError
from rules.names import fold, look_up
from rules.roster import read_sheet
from rules.state import PLAYERS
from rules.stats import parse_stats

MAX_REQUESTS = 25


@dataclass(frozen=True)
class Candidate:
    """A character to join with: one of the member's sheets, or a ready-made one."""

    name: str
    sheet_id: int | None = None

    @property
    def key(self) -> str:
        return fingerprint(f"{self.sheet_id} {self.name}")


async def candidates(call: Call, fight_id: int | None = None) -> tuple[Table, list[Candidate]]:
    async with call.read() as connection:
        table = Table(await find(call, connection, fight_id), call.now)
        return table, await _candidates(connection, call, table)


async def join(call: Call, typed: str, side: str) -> Sitting | None:
    """Enter with a copy of a sheet, or renew that copy. None if it is not clear which sheet."""
    async with sit(call) as table:
        offered = await _candidates(table.connection, call, table)
        own = [one for one in offered if one.sheet_id]
        if typed.strip():
            hint = f"Make one with /sheet create, in the {table.row.system} system."
            chosen = look_up(typed, {one.name: one for one in offered}, "character called", hint)
        elif len(own) == 1:
            chosen = own[0]
        else:
            return None
        await _apply_for(table, chosen, side.strip())
    return table


async def join_as(call: Call, fight_id: int, key: str) -> Sitting:
    async with sit(call, fight_id) as table:
        offered = {one.key: one for one in await _candidates(table.connection, call, table)}
        if key not in offered:
            raise RuleError(
                "That character is not yours, or has changed. Use /join to choose anew."
            )
        await _apply_for(table, offered[key], "")
    return table


async def review(call: Call, fight_id: int, number: int) -> Table:
    table = await look(call, fight_id)
    table.require_gm(call.user_id)
    _pending(table, number)
    return table


async def consent(call: Call, fight_id: int, number: int, *, allowed: bool) -> Sitting:
    async with sit_as_gm(call, fight_id) as table:
        request = _pending(table, number)
        del table.desk.requests[number]
        if allowed:
            _admit(table, request)
        else:
            table.note("declined", f"The GM declines the request for {request.name}")
    return table


async def leave(call: Call, typed: str) -> Sitting:
    async with sit(call) as table:
        played = [one for one in table.own(call.user_id) if table.player_of(one)]
        if not played:
            raise RuleError("You have no character in this fight. A GM can use /gm remove.")
        if len(played) > 1 and not typed.strip():
            raise RuleError("You play several. Say which leaves with the character option.")
        by_name = {one.name: one for one in played}
        one = look_up(typed, by_name, "character of yours called") if typed.strip() else played[0]
        table.play(Remove(one.id))
    return table


async def share(call: Call, user_id: int, role: str) -> Sitting:
    """Make a member a co-GM, the only GM, or no GM. A moderator may too, to rescue a fight."""
    async with sit(call) as table:
        if not call.moderator:
            table.require_gm(call.user_id)
        seat, desk = table.seat(user_id), table.desk
        others = [other for other in desk.gms if other != seat and desk.seats[other]]
        if role == "remove" and not others:
            raise RuleError("A fight needs a GM. Hand it over to someone first.")
        desk.gms, news = {
            "co-gm": ([*others, seat], "The fight has a new co-GM"),
            "hand-over": ([seat], "The fight has a new GM"),
            "remove": (others, "A co-GM steps down"),
        }[role]
        table.note("share", news, member=seat)
        if role == "hand-over":  # The new GM has not been told of the NPCs who are up.
            table.hands_off = True
            for one in table.up:
                if not table.player_of(one):
                    desk.turns.pop(one.id, None)
    return table


async def seat_player(table: Sitting, user_id: int) -> int:
    """A seat for one who will take turns, which knows if they are away."""
    seat = table.seat(user_id)
    member = await member_of(table.connection, table.row.guild_id, user_id)
    if member.away_until and member.away_until > table.now:
        table.desk.away[seat] = member.away_until
    return seat


async def _candidates(connection: Connection, call: Call, table: Table) -> list[Candidate]:
    sheets = (await shelf.contents(connection, call, shelf.SHEETS, table.row.system)).values()
    others = (
        one for one in table.fight.combatants.values() if table.player_of(one) != call.user_id
    )
    taken = {fold(one.name) for one in sheets} | {fold(one.name) for one in others}
    ready_made = (name for name in table.fight.system.catalog.characters if fold(name) not in taken)
    return [Candidate(one.name, one.id) for one in sheets] + [Candidate(n) for n in ready_made]


async def _apply_for(table: Sitting, chosen: Candidate, side: str) -> None:
    if chosen.sheet_id:
        stats = (await shelves.read(table.connection, [chosen.sheet_id]))[0].stats
    else:
        stats = parse_stats(table.fight.system.catalog.characters[chosen.name])
    read_sheet(table.fight, stats)
    seat, desk = await seat_player(table, table.call.user_id), table.desk
    request = Request(
        seat=seat, name=chosen.name, stats=stats, side=side or PLAYERS, sheet_id=chosen.sheet_id
    )
    for one in table.fight.combatants.values():
        same = desk.sheets.get(one.id, one.name) == (chosen.sheet_id or chosen.name)
        if same and one.controller == seat:
            if one.stats == stats:
                raise RuleError(f"{one.name} is in the fight already, as the sheet now stands.")
            request.replaces = one.id
    if not table.fight.round or seat in desk.gms:
        _admit(table, request)
        return
    if request in desk.requests.values():
        raise RuleError(
            f"The GM has been asked about {request.name} already. They see it in /status."
        )
    desk.requests = {n: old for n, old in desk.requests.items() if old.seat != seat}
    if len(desk.requests) >= MAX_REQUESTS:
        raise RuleError("Many requests are waiting for the GM. Try again once they are answered.")
    asks = "asks to use a changed sheet" if request.replaces else "asks to join"
    desk.requests[table.note("request", f"{request.name} {asks}", announce=False).number] = request
    table.owe("request")


def _pending(table: Table, number: int) -> Request:
    if number not in table.desk.requests:
        raise RuleError("That request has been answered or replaced already.")
    return table.desk.requests[number]


def _admit(table: Sitting, request: Request) -> None:
    if request.replaces:
        if table.fight.get(request.replaces).controller != request.seat:
            raise RuleError(f"{request.name} has changed hands since. Decline this request.")
        table.play(Change(request.replaces, request.stats))
        return
    if request.sheet_id:
        table.desk.sheets[table.fight.next_id] = request.sheet_id
    table.play(Add(request.name, request.stats, side=request.side, controller=request.seat))
