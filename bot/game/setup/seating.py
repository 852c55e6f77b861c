"""Who plays in a fight and who runs it: joining, leaving, consent and co-GMs."""

from dataclasses import dataclass

from bot.game.call import Call
from bot.game.fight.access import edit_fight, edit_fight_as_gm, find, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Request
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection
from bot.game.play.turns import fingerprint
from bot.game.preferences import member_of
from bot.store.unit import UnitOfWork
from rules.engine.roster import read_sheet
from rules.model.actions import Add, Change, Remove
from rules.model.state import PLAYERS
from rules.text.errors import RuleError
from rules.text.names import fold, look_up
from rules.text.stats import parse_stats

MAX_REQUESTS = 25


@dataclass(frozen=True)
class Candidate:
    """A character to join with: one of the member's sheets, or a ready-made one."""

    name: str
    sheet_id: int | None = None

    @property
    def key(self) -> str:
        return fingerprint(f"{self.sheet_id} {self.name}")


async def candidates(
    call: Call, fight_id: int | None = None
) -> tuple[LoadedFight, list[Candidate]]:
    async with call.read() as store:
        loaded = LoadedFight(await find(call, store, fight_id), call.now)
        return loaded, await _candidates(store, call, loaded)


async def join(call: Call, typed: str, side: str) -> FightTransaction | None:
    """Enter with a copy of a sheet, or renew that copy. None if it is not clear which sheet."""
    async with edit_fight(call) as tx:
        offered = await _candidates(tx.store, call, tx)
        own = [one for one in offered if one.sheet_id]
        if typed.strip():
            hint = f"Make one with /sheet create, in the {tx.row.system} system."
            chosen = look_up(typed, {one.name: one for one in offered}, "character called", hint)
        elif len(own) == 1:
            chosen = own[0]
        else:
            return None
        await _apply_for(tx, chosen, side.strip())
    return tx


async def join_as(call: Call, fight_id: int, key: str) -> FightTransaction:
    async with edit_fight(call, fight_id) as tx:
        offered = {one.key: one for one in await _candidates(tx.store, call, tx)}
        if key not in offered:
            raise RuleError(
                "That character is not yours, or has changed. Use /join to choose anew."
            )
        await _apply_for(tx, offered[key], "")
    return tx


async def review(call: Call, fight_id: int, number: int) -> LoadedFight:
    loaded = await read_fight(call, fight_id)
    loaded.require_gm(call.user_id)
    _pending(loaded, number)
    return loaded


async def consent(call: Call, fight_id: int, number: int, *, allowed: bool) -> FightTransaction:
    async with edit_fight_as_gm(call, fight_id) as tx:
        request = _pending(tx, number)
        del tx.meta.requests[number]
        if allowed:
            _admit(tx, request)
        else:
            tx.note("declined", f"The GM declines the request for {request.name}")
    return tx


async def leave(call: Call, typed: str) -> FightTransaction:
    async with edit_fight(call) as tx:
        played = [one for one in tx.own(call.user_id) if tx.player_of(one)]
        if not played:
            raise RuleError("You have no character in this fight. A GM can use /gm remove.")
        if len(played) > 1 and not typed.strip():
            raise RuleError("You play several. Say which leaves with the character option.")
        by_name = {one.name: one for one in played}
        one = look_up(typed, by_name, "character of yours called") if typed.strip() else played[0]
        tx.play(Remove(one.id))
    return tx


async def share(call: Call, user_id: int, role: str) -> FightTransaction:
    """Make a member a co-GM, the only GM, or no GM. A moderator may too, to rescue a fight."""
    async with edit_fight(call) as tx:
        if not call.moderator:
            tx.require_gm(call.user_id)
        seat, meta = tx.seat(user_id), tx.meta
        others = [other for other in meta.gms if other != seat and meta.seats[other]]
        if role == "remove" and not others:
            raise RuleError("A fight needs a GM. Hand it over to someone first.")
        meta.gms, news = {
            "co-gm": ([*others, seat], "The fight has a new co-GM"),
            "hand-over": ([seat], "The fight has a new GM"),
            "remove": (others, "A co-GM steps down"),
        }[role]
        tx.note("share", news, member=seat)
        if role == "hand-over":  # The new GM has not been told of the NPCs who are up.
            tx.automatic_turns_off = True
            for one in tx.up:
                if not tx.player_of(one):
                    meta.turns.pop(one.id, None)
    return tx


async def seat_player(tx: FightTransaction, user_id: int) -> int:
    """A seat for one who will take turns, which knows if they are away."""
    seat = tx.seat(user_id)
    member = await member_of(tx.store, tx.row.guild_id, user_id)
    if member.away_until and member.away_until > tx.now:
        tx.meta.away[seat] = member.away_until
    return seat


async def _candidates(store: UnitOfWork, call: Call, loaded: LoadedFight) -> list[Candidate]:
    sheets = (await collection.contents(store, call, collection.SHEETS, loaded.row.system)).values()
    others = (
        one for one in loaded.fight.combatants.values() if loaded.player_of(one) != call.user_id
    )
    taken = {fold(one.name) for one in sheets} | {fold(one.name) for one in others}
    ready_made = (
        name for name in loaded.fight.system.catalog.characters if fold(name) not in taken
    )
    return [Candidate(one.name, one.id) for one in sheets] + [Candidate(n) for n in ready_made]


async def _apply_for(tx: FightTransaction, chosen: Candidate, side: str) -> None:
    if chosen.sheet_id:
        stats = (await tx.store.records.read([chosen.sheet_id]))[0].stats
    else:
        stats = parse_stats(tx.fight.system.catalog.characters[chosen.name])
    read_sheet(tx.fight, stats)
    seat, meta = await seat_player(tx, tx.call.user_id), tx.meta
    request = Request(
        seat=seat, name=chosen.name, stats=stats, side=side or PLAYERS, sheet_id=chosen.sheet_id
    )
    for one in tx.fight.combatants.values():
        same = meta.sheets.get(one.id, one.name) == (chosen.sheet_id or chosen.name)
        if same and one.controller == seat:
            if one.stats == stats:
                raise RuleError(f"{one.name} is in the fight already, as the sheet now stands.")
            request.replaces = one.id
    if not tx.fight.round or seat in meta.gms:
        _admit(tx, request)
        return
    if request in meta.requests.values():
        raise RuleError(
            f"The GM has been asked about {request.name} already. They see it in /status."
        )
    meta.requests = {n: old for n, old in meta.requests.items() if old.seat != seat}
    if len(meta.requests) >= MAX_REQUESTS:
        raise RuleError("Many requests are waiting for the GM. Try again once they are answered.")
    asks = "asks to use a changed sheet" if request.replaces else "asks to join"
    meta.requests[tx.note("request", f"{request.name} {asks}", announce=False).number] = request
    tx.owe("request")


def _pending(loaded: LoadedFight, number: int) -> Request:
    if number not in loaded.meta.requests:
        raise RuleError("That request has been answered or replaced already.")
    return loaded.meta.requests[number]


def _admit(tx: FightTransaction, request: Request) -> None:
    if request.replaces:
        if tx.fight.get(request.replaces).controller != request.seat:
            raise RuleError(f"{request.name} has changed hands since. Decline this request.")
        tx.play(Change(request.replaces, request.stats))
        return
    if request.sheet_id:
        tx.meta.sheets[tx.fight.next_id] = request.sheet_id
    tx.play(Add(request.name, request.stats, side=request.side, controller=request.seat))
