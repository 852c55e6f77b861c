"""Who plays in a fight: joining, leaving and changing sides."""

from bot.game.call import Call
from bot.game.fight.access import edit_fight, find
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Request
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.preferences import member_of
from bot.game.setup import campaign_fights, characters
from bot.game.setup.characters import Candidate
from bot.store.unit import UnitOfWork
from bot.views import JoinMenu
from rules.engine.roster import read_sheet
from rules.model.actions import Add, Change, Remove
from rules.model.state import PLAYERS, Combatant
from rules.text.errors import RuleError
from rules.text.names import fold, look_up

MAX_REQUESTS = 25


async def candidate_names(call: Call) -> list[str]:
    async with call.read() as store:
        loaded = LoadedFight(await find(call, store, None), call.now)
        return [one.name for one in await _candidates(store, call, loaded)]


async def join_menu(call: Call, fight_id: int | None = None, page: int = 0) -> JoinMenu:
    async with call.read() as store:
        loaded = LoadedFight(await find(call, store, fight_id), call.now)
        loaded.rights.require(call, Right.JOIN)
        offered = await _candidates(store, call, loaded)
        return await characters.menu(store, loaded.row.id, loaded.fight, offered, page)


async def join(call: Call, typed: str, side: str) -> FightTransaction | None:
    """Enter with a copy of a sheet, or renew that copy. None if it is not clear which sheet."""
    async with edit_fight(call, needs=Right.JOIN) as tx:
        offered = await _candidates(tx.store, call, tx)
        own = [one for one in offered if one.is_own]
        played = [one for one in tx.own(call.user_id) if tx.player_of(one)]
        if typed.strip():
            hint = f"Make one with /sheet create, in the {tx.row.system} system."
            chosen = look_up(typed, {one.name: one for one in offered}, "character called", hint)
        elif side.strip() and len(played) == 1:
            (one,) = played
            seat, stats = tx.seat(call.user_id), dict(one.stats)
            request = Request(
                seat=seat, name=one.name, stats=stats, side=side.strip(), sheet_id=None,
                replaces=one.id,
            )  # fmt: skip
            await _submit(tx, request)
            return tx
        elif len(own) == 1:
            chosen = own[0]
        else:
            return None
        await _apply_for(tx, chosen, side.strip())
    return tx


async def join_as(call: Call, fight_id: int, key: str) -> FightTransaction:
    async with edit_fight(call, fight_id, needs=Right.JOIN) as tx:
        offered = {one.key: one for one in await _candidates(tx.store, call, tx)}
        if key not in offered:
            raise RuleError(
                "That character is not yours, or has changed. Use /join to choose anew."
            )
        await _apply_for(tx, offered[key], "")
    return tx


async def leave(call: Call, typed: str) -> FightTransaction:
    async with edit_fight(call) as tx:
        played = [one for one in tx.own(call.user_id) if tx.player_of(one)]
        if not played:
            raise RuleError("You have no character in this fight. A GM can use /gm remove.")
        if len(played) > 1 and not typed.strip():
            raise RuleError("You play several. Say which leaves with the character option.")
        by_name, typed = {one.name: one for one in played}, tx.without_mentions(typed)
        one = look_up(typed, by_name, "character of yours called") if typed.strip() else played[0]
        tx.play(Remove(one.id))
    return tx


async def seat_player(tx: FightTransaction, user_id: int) -> int:
    """A seat for one who will take turns, which knows if they are away."""
    seat = tx.seat(user_id)
    member = await member_of(tx.store, tx.row.guild_id, user_id)
    if member.away_until and member.away_until > tx.now:
        tx.meta.away[seat] = member.away_until
    return seat


async def admit(
    tx: FightTransaction, request: Request, pings: dict[int, str] | None = None
) -> None:
    id_ = request.replaces or tx.fight.next_id
    if request.replaces:
        old = tx.fight.get(id_)
        if old.controller != request.seat:
            raise RuleError(f"{request.name} has changed hands since. Decline this request.")
        tx.play(_change(tx, old, request), pings=pings)
    else:
        name, seat, side = request.name, request.seat, request.side or PLAYERS
        entered = request.entered
        if tx.meta.campaign and not entered and fold(side) == fold(PLAYERS):
            entered = await campaign_fights.enrol(tx, tx.user_in(seat) or 0, name, request.stats)
        if entered:
            tx.play(campaign_fights.addition(name, entered, seat, side), pings=pings)
            tx.meta.party[id_] = entered
        else:
            tx.play(Add(name, request.stats, side=side, controller=seat), pings=pings)
    tx.meta.brought[id_] = tx.fight.get(id_).sheet.wounds
    if request.sheet_id:
        tx.meta.sheets[id_] = request.sheet_id


async def _candidates(store: UnitOfWork, call: Call, loaded: LoadedFight) -> list[Candidate]:
    campaign = await campaign_fights.campaign_of(store, loaded)
    if campaign and (own := campaign.own(call.user_id)):
        if not (alive := [one for one in own if not campaign.is_dead(one)]):
            raise RuleError(
                f"{own[0].name} is dead. Ask for another character with /campaign join, or the "
                "GM can /campaign sheet with dead=no."
            )
        return [
            Candidate(one.name, entered=campaign_fights.entering_late(campaign, loaded, one))
            for one in alive
        ]
    everyone = loaded.fight.combatants.values()
    others = [one.name for one in everyone if loaded.player_of(one) != call.user_id]
    others += (one.name for one in (campaign.party if campaign else ()))
    return await characters.candidates(store, call, loaded.fight.system, others)


async def _apply_for(tx: FightTransaction, chosen: Candidate, side: str) -> None:
    stats = await characters.stats_of(tx.store, tx.fight.system, chosen)
    read_sheet(tx.fight, stats)
    seat = await seat_player(tx, tx.call.user_id)
    played, sheets = tx.own(tx.call.user_id), tx.meta.sheets
    played = [one for one in played if one.controller == seat]
    # A sheet may have been renamed since, or deleted and made again under the same name.
    same = [one for one in played if chosen.sheet_id and sheets.get(one.id) == chosen.sheet_id]
    same += (one for one in played if fold(one.name) == fold(chosen.name))
    character = chosen.entered.character if chosen.entered else None
    for id_, entered in tx.meta.party.items():
        one = tx.fight.combatants.get(id_)
        if one and (entered.character == character or one in same):
            raise RuleError(
                f"{one.name} is in the fight already. The GM can /gm set its stats here, and "
                "/campaign sheet changes them for later fights."
            )
    request = Request(
        seat=seat,
        name=chosen.name,
        stats=stats,
        side=side or ("" if same else PLAYERS),
        sheet_id=chosen.sheet_id,
        replaces=same[0].id if same and not chosen.entered else None,
        entered=chosen.entered,
    )
    await _submit(tx, request)


async def _submit(tx: FightTransaction, request: Request) -> None:
    """Admit it at once, or once the fight has begun, ask the GM."""
    meta = tx.meta
    if request.replaces:
        one = tx.fight.get(request.replaces)
        if _change(tx, one, request) == Change(one.id):
            raise RuleError(f"{one.name} is in the fight already, as the sheet now stands.")
    if not tx.fight.round or tx.rights.allows(tx.call.user_id, Right.SKIP_ASKING):
        await admit(tx, request)
        return
    if request in meta.requests.values():
        raise RuleError(
            f"The GM has been asked about {request.name} already. They see it in /status."
        )
    meta.requests = {n: old for n, old in meta.requests.items() if old.seat != request.seat}
    if len(meta.requests) >= MAX_REQUESTS:
        raise RuleError("Many requests are waiting for the GM. Try again once they are answered.")
    asks = "asks for a change" if request.replaces else "asks to join"
    meta.requests[tx.note("request", f"{request.name} {asks}", announce=False).number] = request
    tx.owe("request")


def _change(tx: FightTransaction, one: Combatant, request: Request) -> Change:
    """What differs. A name that someone else has stays as it was numbered."""
    taken = {fold(other.name) for other in tx.fight.combatants.values() if other is not one}
    renamed = request.name != one.name and fold(request.name) not in taken
    return Change(
        one.id,
        stats=request.stats if request.stats != one.stats else None,
        name=request.name if renamed else None,
        side=request.side if request.side and fold(request.side) != fold(one.side) else None,
    )
