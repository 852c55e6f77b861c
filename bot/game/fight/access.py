"""The ways to a fight: reading it, editing it, and annotating it even after its end."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.game.call import NOBODY, Call
from bot.game.fight import automatic, clocks
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.transaction import FightTransaction
from bot.store.fights import FightHeader, FightRow
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError

NO_FIGHT = "There is no fight in this channel. Start one with /fight start."
UNKNOWN_FIGHT = "There is no such fight that you can see. /fight list shows the ones that you can."


async def read_fight(call: Call, fight_id: int | None = None) -> LoadedFight:
    """The fight with this id, ended or not, or else the one that is open in the channel."""
    async with call.read() as store:
        return LoadedFight(await find(call, store, fight_id), call.now)


@asynccontextmanager
async def edit_fight(call: Call, fight_id: int | None = None) -> AsyncIterator[FightTransaction]:
    """Open a fight that has not ended. Unless the block raises, all that it did is committed."""
    call.require_can_post()
    async with call.write() as store:
        tx = FightTransaction(await find(call, store, fight_id), call, store)
        if tx.row.ended_at:
            raise RuleError("That fight has ended. /fight log and /fight export still show it.")
        yield tx
        await finish_edit(tx)


@asynccontextmanager
async def edit_fight_as_gm(
    call: Call, fight_id: int | None = None
) -> AsyncIterator[FightTransaction]:
    async with edit_fight(call, fight_id) as tx:
        tx.require_gm(call.user_id)
        yield tx


@asynccontextmanager
async def annotate_fight(call: Call, fight_id: int) -> AsyncIterator[FightTransaction]:
    """Open a fight, ended or not, for a change from which no turn follows."""
    async with call.write() as store:
        tx = FightTransaction(await find(call, store, fight_id), call, store)
        yield tx
        await tx.save()


async def finish_edit(tx: FightTransaction) -> None:
    """Play what follows by itself, tell whoever is then up, and save."""
    automatic.follow_up(tx)
    await clocks.call_up(tx)
    if any(entry.undoable for entry in tx.entries) and tx.call.user_id != NOBODY:
        tx.meta.active_round = tx.fight.round
    if tx.fight.decided and any(_decides(entry.before) for entry in tx.entries):
        tx.owe("decided")
    if tx.owed:
        tx.owe("tracker")
    tx.row.wake_at = clocks.next_wake(tx)
    await tx.save()


async def find(call: Call, store: UnitOfWork, fight_id: int | None) -> FightRow:
    if fight_id is None:
        if row := await store.fights.open_in(call.guild_id, call.channel_id):
            return row
        raise RuleError(NO_FIGHT)
    row = await store.fights.by_id(call.guild_id, fight_id)
    if not row or not may_see(call, row, seated=_takes_part(call, row)):
        raise RuleError(UNKNOWN_FIGHT)
    return row


def may_see(call: Call, fight: FightHeader, *, seated: bool) -> bool:
    """Whoever sees a fight's channel sees the fight. If that cannot be told, its members do."""
    if call.user_id == NOBODY or fight.channel_id == call.channel_id:
        return True
    sees = call.sees(fight.parent_id or fight.channel_id)
    return seated if sees is None else sees and (seated or not fight.private)


def _takes_part(call: Call, row: FightRow) -> bool:
    """In a private thread, having once had a seat is not enough: one may have been put out."""
    seated = call.user_id in row.desk["seats"]
    if not (seated and row.private):
        return seated
    viewer = LoadedFight(row, call.now).viewer(call.user_id)
    return viewer.is_gm or bool(viewer.controls)


def _decides(before: dict[str, dict[str, object]]) -> bool:
    return "turn" in before and not before["turn"]["decided"]
