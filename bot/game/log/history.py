"""Reading fights: the list of them, their logs and their dice."""

import re
from dataclasses import replace

from bot.entries import Ended, Story
from bot.game.call import Call
from bot.game.fight import damage
from bot.game.fight.access import NO_FIGHT, annotate_fight, may_see, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.log import audit
from bot.game.log.narration import NO_ENTRY
from bot.game.log.story import MOST_SHOWN, is_gm_only, view_entry, view_whole_entry
from bot.store.queries.fights import FightHeader
from bot.store.queries.log import Entry
from bot.views import EntryView, FightHeading, FightLink, LogPage
from rules.text.errors import RuleError
from rules.text.names import look_up, whole_name

LISTED = 200
BATCH = 100


async def overview(call: Call) -> list[FightLink]:
    """The member's open fights, and then the others that they may see."""
    async with call.read() as store:
        fight_ids = await store.fights.open_ids_of(call.guild_id, call.user_id)
    own = {}
    for fight_id in fight_ids:  # One at a time, so that many large fights hold up nobody.
        async with call.read() as store:
            row = await store.fights.by_id(call.guild_id, fight_id)
        if not (row and may_see(call, row, seated=True)):
            continue
        async with damage.passed_over(call):
            loaded = LoadedFight(row, call.now)
            waiting = loaded.waiting_on(call.user_id)
            names, due = [one.name for one in waiting], loaded.due(waiting)
            own[row.id] = replace(_link(row), yours=True, waiting_on=names, due=due)
    return [*own.values(), *(_link(one) for one in await visible(call) if one.id not in own)]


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
        name = whole_name(typed, {fight.name for fight in seen})
        same = [fight for fight in seen if fight.name == name]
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
    most: int | None = None,
) -> list[EntryView]:
    """A run of entries as the caller, or else everyone, may know them. Silent ones are left out."""
    shown: list[EntryView] = []
    reader, last = None if public else call.user_id, last or loaded.row.last_entry
    for start in range(first, last + 1, BATCH):  # In batches, so that a long log holds up nobody.
        async with call.read() as store:
            entries = await store.log.between(loaded.row.id, start, min(start + BATCH - 1, last))
            shown += [
                view_entry(loaded, entry, reader, most)
                if most
                else await view_whole_entry(store, loaded, entry, reader)
                for entry in entries
                if is_shown(loaded, entry, reader)
            ]
    return shown


async def page(call: Call, loaded: LoadedFight, last: int | None = None) -> LogPage:
    """The entries up to number `last`, or else the latest."""
    row = loaded.row
    last = max(1, min(last or row.last_entry, row.last_entry))
    gaps = [restore.lost for restore in loaded.meta.restores]
    for gap in gaps:  # A page reaches across the numbers that a restore skipped.
        last = min(last + len(gap), row.last_entry) if last in gap else last
    first = last - LogPage.LENGTH + 1
    for gap in reversed(gaps):
        first -= len(gap) if first <= gap.stop <= last else 0
    first = max(1, first)
    entries = await read(call, loaded, first, last, most=20)
    return LogPage(
        fight_id=row.id, name=row.name, first=first, last=last, last_entry=row.last_entry,
        entries=entries,
    )  # fmt: skip


async def details(call: Call, fight_id: int, number: int) -> EntryView:
    found = await read(call, await read_fight(call, fight_id), number, number, most=MOST_SHOWN)
    if not found:
        raise RuleError(NO_ENTRY)
    return found[0]


async def reveal(call: Call, fight_id: int) -> FightTransaction:
    async with annotate_fight(call, fight_id) as tx:
        require_revealable(call, tx)
        publish_secret(tx)
    return tx


def publish_secret(tx: FightTransaction) -> None:
    tx.meta.revealed = True
    tx.note(
        "reveal",
        f"🔓 The dice of {tx.row.name} can now be checked",
        f"Secret: {tx.row.secret.hex()}",
        "Anyone can use /fight export with the audit format, and check it with fracas verify",
    )


def require_revealable(call: Call, loaded: LoadedFight) -> None:
    loaded.rights.require(call, Right.REVEAL_DICE)
    if not loaded.row.ended_at:
        raise RuleError("The secret would give away rolls still to come. Use /gm end first.")
    if loaded.meta.revealed:
        raise RuleError("The secret is public already. /fight export has the audit format.")


def require_revealed(loaded: LoadedFight) -> None:
    if not loaded.meta.revealed:
        raise RuleError(
            "An audit needs the fight's secret. After the end, its GM can /fight reveal."
        )


async def dice_audit(
    call: Call, loaded: LoadedFight, first: int = 1, last: int | None = None
) -> audit.Audit:
    """With all the sealed entries, or with those from number `first` to `last`."""
    require_revealed(loaded)
    async with call.read() as store:
        if not (end := await store.log.ending(loaded.row.id)):
            raise RuleError("This fight's seal is damaged or was never made, so it has no audit.")
        last = end.number - 1 if last is None else min(last, end.number - 1)
        entries = [
            audit.AuditEntry(
                number=entry.number,
                cause=entry.cause,
                dice=entry.dice,
                undone=bool(entry.undone_by),
                lines=(await view_whole_entry(store, loaded, entry)).lines(),
            )
            for entry in await store.log.between(loaded.row.id, first, last)
        ]
    assert isinstance(end.action, Ended)
    return audit.Audit(
        fight=loaded.row.name,
        **audit.header(loaded.row.secret, loaded.meta.restores, end.number - 1),
        seal=end.action.seal,
        entries=entries,
        rulebook=loaded.row.rulebook,
    )


def heading(loaded: LoadedFight) -> FightHeading:
    row, system = loaded.row, loaded.fight.system
    return FightHeading(
        name=row.name,
        system_id=row.system,
        system_title=system.title,
        credit=system.credit,
        started_at=row.started_at,
        ended_at=row.ended_at,
    )


def _link(fight: FightHeader) -> FightLink:
    ended = bool(fight.ended_at)
    return FightLink(id=fight.id, name=fight.name, channel_id=fight.channel_id, ended=ended)


def is_shown(loaded: LoadedFight, entry: Entry, reader: int | None) -> bool:
    secret = is_gm_only(entry) and not loaded.rights.allows(reader, Right.SEE_SECRETS)
    return _shows(entry) and not secret


def _shows(entry: Entry) -> bool:
    return bool(entry.narration if isinstance(entry.action, Story) else entry.events)
