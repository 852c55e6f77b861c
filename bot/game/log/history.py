"""Reading fights: the list of them, their logs, their exports and their dice."""

import re
from dataclasses import dataclass

from bot.game.call import Call
from bot.game.fight.access import NO_FIGHT, annotate_fight, may_see, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.transaction import FightTransaction
from bot.game.log import audit
from bot.game.log.narration import STORY
from bot.game.log.story import EntryView, tell
from bot.store.fights import FightHeader
from bot.store.log import Entry
from rules.text.errors import RuleError
from rules.text.names import fold, look_up

LISTED = 200
LOG_PAGE = 10
BATCH = 100


@dataclass(frozen=True)
class Overview:
    own: list[LoadedFight]
    """The member's open fights."""
    others: list[FightHeader]


async def overview(call: Call) -> Overview:
    async with call.read() as store:
        rows = await store.fights.of_member(call.guild_id, call.user_id, only_open=True)
    own = {row.id: LoadedFight(row, call.now) for row in rows if may_see(call, row, seated=True)}
    return Overview(list(own.values()), [one for one in await visible(call) if one.id not in own])


async def visible(call: Call) -> list[FightHeader]:
    """Of the server's latest fights, those that the caller may see."""
    async with call.read() as store:
        latest = await store.fights.latest(call.guild_id, LISTED)
        seats = await store.fights.ids_of_member(call.user_id)
    return [fight for fight in latest if may_see(call, fight, seated=fight.id in seats)]


def label(fight: FightHeader) -> str:
    return f"{fight.name} #{fight.id}"


async def pick(call: Call, typed: str) -> LoadedFight:
    """A fight by its name or number. With neither, this channel's latest."""
    if typed.strip():
        seen = await visible(call)
        named = {label(fight): fight for fight in seen}
        same = [fight for fight in seen if fold(fight.name) == fold(typed)]
        if len(same) == 1:
            return await read_fight(call, same[0].id)
        if number := re.search(r"(?:^|#)(\d{1,9})$", typed.strip()):
            return await read_fight(call, int(number[1]))
        return await read_fight(call, look_up(typed, named, "fight called", "See /fight list.").id)
    async with call.read() as store:
        here = await store.fights.latest(call.guild_id, LISTED, within=call.channel_id)
    for fight in here:
        if fight.channel_id == call.channel_id:
            return await read_fight(call, fight.id)
    raise RuleError(f"{NO_FIGHT} To read another channel's, name it with the fight option.")


async def read(
    call: Call,
    loaded: LoadedFight,
    first: int = 1,
    last: int | None = None,
    *,
    public: bool = False,
) -> list[EntryView]:
    """A run of entries as the caller, or else everyone, may know them. Silent ones are left out."""
    shown: list[EntryView] = []
    reader, last = None if public else call.user_id, last or loaded.row.last_entry
    for start in range(first, last + 1, BATCH):  # In batches, so that a long log holds up nobody.
        async with call.read() as store:
            entries = await store.log.between(loaded.row.id, start, min(start + BATCH - 1, last))
        shown += (tell(loaded, entry, reader) for entry in entries if _shows(entry))
    return shown


async def reveal(call: Call, fight_id: int) -> FightTransaction:
    async with annotate_fight(call, fight_id) as tx:
        require_revealable(call, tx)
        tx.meta.revealed = True
        tx.note(
            "reveal",
            f"🔓 The dice of {tx.row.name} can now be checked",
            f"Secret: {tx.row.secret.hex()}",
            "Anyone can use /fight export with the audit format, and check it with fracas verify",
        )
    return tx


def require_revealable(call: Call, loaded: LoadedFight) -> None:
    if loaded.gms or not call.moderator:  # A moderator stands in for a GM who has been erased.
        loaded.require_gm(call.user_id)
    if not loaded.row.ended_at:
        raise RuleError("The secret would give away rolls still to come. Use /gm end first.")
    if loaded.meta.revealed:
        raise RuleError("The secret is public already. /fight export has the audit format.")


async def dice_audit(call: Call, loaded: LoadedFight) -> audit.Audit:
    if not loaded.meta.revealed:
        raise RuleError(
            "An audit needs the fight's secret. After the end, its GM can /fight reveal."
        )
    async with call.read() as store:
        entries = await store.log.between(loaded.row.id, 1, loaded.row.last_entry)
    end = next(entry for entry in reversed(entries) if entry.action["kind"] == "end")
    return audit.Audit(
        fracas_audit=1,
        fight=loaded.row.name,
        secret=loaded.row.secret.hex(),
        fingerprint=audit.fingerprint(loaded.row.secret),
        count=end.number - 1,
        seal=end.action["seal"],
        entries=[
            audit.AuditEntry(
                number=entry.number,
                cause=entry.cause,
                dice=entry.dice,
                undone=bool(entry.undone_by),
                lines=tell(loaded, entry).lines(),
            )
            for entry in entries[: end.number - 1]
        ],
    )


def _shows(entry: Entry) -> bool:
    return bool(entry.narration if entry.action["kind"] == STORY else entry.events)
