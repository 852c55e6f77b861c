"""The ways to a fight: `look` to read it, `sit` to play it, and `revisit` to annotate it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.game import automatic, clocks
from bot.game.call import NOBODY, Call
from bot.game.sitting import Sitting
from bot.game.table import Table
from bot.store import fights
from bot.store.database import Connection
from bot.store.fights import FightHeader, FightRow
from rules.errors import RuleError

NO_FIGHT = "There is no fight in this channel. Start one with /fight start."
UNKNOWN_FIGHT = "There is no such fight that you can see. /fight list shows the ones that you can."


async def look(call: Call, fight_id: int | None = None) -> Table:
    """The fight with this id, ended or not, or else the one that is open in the channel."""
    async with call.read() as connection:
        return Table(await find(call, connection, fight_id), call.now)


@asynccontextmanager
async def sit(call: Call, fight_id: int | None = None) -> AsyncIterator[Sitting]:
    """Open a fight that has not ended. Unless the block raises, all that it did is committed."""
    call.require_voice()
    async with call.write() as connection:
        table = Sitting(await find(call, connection, fight_id), call, connection)
        if table.row.ended_at:
            raise RuleError("That fight has ended. /fight log and /fight export still show it.")
        yield table
        await rise(table)


@asynccontextmanager
async def sit_as_gm(call: Call, fight_id: int | None = None) -> AsyncIterator[Sitting]:
    async with sit(call, fight_id) as table:
        table.require_gm(call.user_id)
        yield table


@asynccontextmanager
async def revisit(call: Call, fight_id: int) -> AsyncIterator[Sitting]:
    """Open a fight, ended or not, for a change from which no turn follows."""
    async with call.write() as connection:
        table = Sitting(await find(call, connection, fight_id), call, connection)
        yield table
        await table.save()


async def rise(table: Sitting) -> None:
    """Play what follows by itself, tell whoever is then up, and save."""
    automatic.follow_up(table)
    await clocks.call_up(table)
    if any(entry.undoable for entry in table.entries) and table.call.user_id != NOBODY:
        table.desk.active_round = table.fight.round
    if table.fight.decided and any(_decides(entry.before) for entry in table.entries):
        table.owe("decided")
    if table.owed:
        table.owe("tracker")
    table.row.wake_at = clocks.next_wake(table)
    await table.save()


async def find(call: Call, connection: Connection, fight_id: int | None) -> FightRow:
    if fight_id is None:
        if row := await fights.open_in(connection, call.guild_id, call.channel_id):
            return row
        raise RuleError(NO_FIGHT)
    row = await fights.by_id(connection, call.guild_id, fight_id)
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
    viewer = Table(row, call.now).viewer(call.user_id)
    return viewer.is_gm or bool(viewer.controls)


def _decides(before: dict[str, dict[str, object]]) -> bool:
    return "turn" in before and not before["turn"]["decided"]
