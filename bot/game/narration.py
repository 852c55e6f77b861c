"""The story that people tell around the dice."""

import re
from dataclasses import replace

from bot.game.access import find, revisit, sit
from bot.game.call import Call
from bot.game.sitting import Sitting
from bot.game.table import Table
from bot.store import log
from bot.store.database import Connection
from bot.store.log import Entry
from rules.errors import RuleError, listed
from rules.names import visible

MAX_NARRATION = 4000
STORY = "story"
NO_ENTRY = "That entry is not in the log. /fight log shows those that are."
_INSTEAD = "Post your own words, then choose Apps → Add to fight log."


class NarratedError(RuleError):
    def __init__(self, *, removable: bool) -> None:
        super().__init__(f"Someone else has narrated this card. {_INSTEAD}")
        self.removable = removable


def clean_narration(typed: str) -> str:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, visible(typed).splitlines())))
    if len(text) > MAX_NARRATION:
        raise RuleError(f"That is over {MAX_NARRATION:,} characters of narration. Shorten it.")
    return text.strip()


def actors_of(entry: Entry) -> list[int]:
    """The combatants whose acts an entry holds. Only such an entry can be narrated."""
    acts = entry.action.get("acts", [entry.action])
    return [act["actor"] for act in acts if act["kind"] == "act"]


async def narration_so_far(call: Call, fight_id: int, number: int) -> str:
    async with call.read() as connection:
        table = Table(await find(call, connection, fight_id), call.now)
        return (await _narratable(call, connection, table, number)).narration


async def narrate(call: Call, fight_id: int, number: int, typed: str) -> tuple[Sitting, Entry]:
    """Set the words on a card, even after its fight has ended."""
    async with revisit(call, fight_id) as table:
        entry = await _narratable(call, table.connection, table, number)
        await _rewrite(table, entry, clean_narration(typed), table.seat(call.user_id))
    return table, entry


async def remove(call: Call, fight_id: int, number: int) -> None:
    """Take words out of the log. Their author may, and so may the GM."""
    async with revisit(call, fight_id) as table:
        entry = await _entry(table.connection, table, number)
        if table.user_in(entry.narrator) != call.user_id:
            table.require_gm(call.user_id)
        await _rewrite(table, entry, "", None)


async def add_story(call: Call, message_id: int, author_id: int, text: str) -> Entry:
    """Copy an ordinary post into the log, or renew the copy. Its author may, and so may the GM."""
    cause = f"message-{message_id}"
    async with sit(replace(call, cause=cause)) as table:
        if author_id != call.user_id or not table.own(author_id):
            table.require_gm(call.user_id)
        if not (words := clean_narration(text)):
            raise RuleError("That message has no text to add. Choose one that has.")
        seat = table.seat(author_id)
        if entry := await log.caused_by(table.connection, table.row.id, cause):
            notes = {"narration": words, "narrator": seat}
            await log.annotate(table.connection, table.row.id, entry.number, **notes)
            return entry
        played = (one.name for one in table.own(author_id) if table.player_of(one))
        teller = "The GM" if author_id in table.gms else listed(played, "and", 3) or "A guest"
        entry = table.note(STORY, f"{teller} writes", announce=False)
        entry.narration, entry.narrator = words, seat
    return entry


async def _rewrite(table: Sitting, entry: Entry, words: str, seat: int | None) -> None:
    entry.narration, entry.narrator = words, seat
    await log.annotate(table.connection, table.row.id, entry.number, narration=words, narrator=seat)
    table.owe("recard", entry.number)


async def _entry(connection: Connection, table: Table, number: int) -> Entry:
    if not (entry := (await log.numbered(connection, table.row.id, [number])).get(number)):
        raise RuleError(NO_ENTRY)
    return entry


async def _narratable(call: Call, connection: Connection, table: Table, number: int) -> Entry:
    """A card's words have one author, so that nobody's are overwritten or outlive their erasure."""
    call.require_voice()
    entry, viewer = await _entry(connection, table, number), table.viewer(call.user_id)
    if not actors_of(entry) or not (viewer.is_gm or viewer.controls.intersection(actors_of(entry))):
        raise RuleError(f"Only the player who acted, or the GM, can narrate a card. {_INSTEAD}")
    if entry.narration and table.user_in(entry.narrator) != call.user_id:
        raise NarratedError(removable=viewer.is_gm)
    return entry
