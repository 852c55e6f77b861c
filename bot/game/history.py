"""Reading fights: the list of them, their logs, their exports and their dice."""

import re
from dataclasses import dataclass

from bot.game import audit
from bot.game.access import NO_FIGHT, look, may_see, revisit
from bot.game.call import Call
from bot.game.narration import STORY
from bot.game.sitting import Sitting
from bot.game.story import Told, tell
from bot.game.table import Table
from bot.store import fights, log
from bot.store.fights import FightHeader
from bot.store.log import Entry
from rules.errors import RuleError
from rules.names import fold, look_up

LISTED = 200
LOG_PAGE = 10
BATCH = 100


@dataclass(frozen=True)
class Overview:
    own: list[Table]
    """The member's open fights."""
    others: list[FightHeader]


async def overview(call: Call) -> Overview:
    async with call.read() as connection:
        rows = await fights.of_member(connection, call.guild_id, call.user_id, only_open=True)
    own = {row.id: Table(row, call.now) for row in rows if may_see(call, row, seated=True)}
    return Overview(list(own.values()), [one for one in await visible(call) if one.id not in own])


async def visible(call: Call) -> list[FightHeader]:
    """Of the server's latest fights, those that the caller may see."""
    async with call.read() as connection:
        latest = await fights.latest(connection, call.guild_id, LISTED)
        seats = await fights.ids_of_member(connection, call.user_id)
    return [fight for fight in latest if may_see(call, fight, seated=fight.id in seats)]


def label(fight: FightHeader) -> str:
    return f"{fight.name} #{fight.id}"


async def pick(call: Call, typed: str) -> Table:
    """A fight by its name or number. With neither, this channel's latest."""
    if typed.strip():
        seen = await visible(call)
        named = {label(fight): fight for fight in seen}
        same = [fight for fight in seen if fold(fight.name) == fold(typed)]
        if len(same) == 1:
            return await look(call, same[0].id)
        if number := re.search(r"(?:^|#)(\d{1,9})$", typed.strip()):
            return await look(call, int(number[1]))
        return await look(call, look_up(typed, named, "fight called", "See /fight list.").id)
    async with call.read() as connection:
        here = await fights.latest(connection, call.guild_id, LISTED, within=call.channel_id)
    for fight in here:
        if fight.channel_id == call.channel_id:
            return await look(call, fight.id)
    raise RuleError(f"{NO_FIGHT} To read another channel's, name it with the fight option.")


async def read(
    call: Call, table: Table, first: int = 1, last: int | None = None, *, public: bool = False
) -> list[Told]:
    """A run of entries as the caller, or else everyone, may know them. Silent ones are left out."""
    told: list[Told] = []
    reader, last = None if public else call.user_id, last or table.row.last_entry
    for start in range(first, last + 1, BATCH):  # In batches, so that a long log holds up nobody.
        async with call.read() as connection:
            entries = await log.between(
                connection, table.row.id, start, min(start + BATCH - 1, last)
            )
        told += (tell(table, entry, reader) for entry in entries if _shows(entry))
    return told


async def reveal(call: Call, fight_id: int) -> Sitting:
    async with revisit(call, fight_id) as table:
        require_revealable(call, table)
        table.desk.revealed = True
        table.note(
            "reveal",
            f"🔓 The dice of {table.row.name} can now be checked",
            f"Secret: {table.row.secret.hex()}",
            "Anyone can use /fight export with the audit format, and check it with fracas verify",
        )
    return table


def require_revealable(call: Call, table: Table) -> None:
    if table.gms or not call.moderator:  # A moderator stands in for a GM who has been erased.
        table.require_gm(call.user_id)
    if not table.row.ended_at:
        raise RuleError("The secret would give away rolls still to come. Use /gm end first.")
    if table.desk.revealed:
        raise RuleError("The secret is public already. /fight export has the audit format.")


async def dice_audit(call: Call, table: Table) -> audit.Audit:
    if not table.desk.revealed:
        raise RuleError(
            "An audit needs the fight's secret. After the end, its GM can /fight reveal."
        )
    async with call.read() as connection:
        entries = await log.between(connection, table.row.id, 1, table.row.last_entry)
    end = next(entry for entry in reversed(entries) if entry.action["kind"] == "end")
    return audit.Audit(
        fracas_audit=1,
        fight=table.row.name,
        secret=table.row.secret.hex(),
        fingerprint=audit.fingerprint(table.row.secret),
        count=end.number - 1,
        seal=end.action["seal"],
        entries=[
            audit.AuditEntry(
                number=entry.number,
                cause=entry.cause,
                dice=entry.dice,
                undone=bool(entry.undone_by),
                lines=tell(table, entry).lines(),
            )
            for entry in entries[: end.number - 1]
        ],
    )


def _shows(entry: Entry) -> bool:
    return bool(entry.narration if entry.action["kind"] == STORY else entry.events)
