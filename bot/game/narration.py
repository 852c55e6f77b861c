"""The story that people tell around the dice."""

import re
from dataclasses import replace

from bot.game.access import find, sit
from bot.game.call import Call
from bot.game.sitting import Sitting
from bot.game.table import Table
from bot.store import log
from bot.store.database import Connection
from bot.store.errors import RepeatedCauseError
from bot.store.log import Entry
from rules.errors import RuleError, listed
from rules.names import visible

MAX_NARRATION = 4000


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
    async with call.write() as connection:
        table = Sitting(await find(call, connection, fight_id), call, connection)
        entry = await _narratable(call, connection, table, number)
        entry.narration, entry.narrator = clean_narration(typed), table.seat(call.user_id)
        notes = {"narration": entry.narration, "narrator": entry.narrator}
        await log.annotate(connection, fight_id, number, **notes)
        table.owe("recard", number)
        await table.save()
    return table, entry


async def add_story(call: Call, message_id: int, author_id: int, text: str) -> Entry:
    """Copy an ordinary post into the log. Its author may, if in the fight, and so may the GM."""
    try:
        async with sit(replace(call, cause=f"message-{message_id}")) as table:
            if author_id != call.user_id or table.seat_of(author_id) is None:
                table.require_gm(call.user_id)
            if not (words := clean_narration(text)):
                raise RuleError("That message has no text to add. Choose one that has.")
            played = (c.name for c in table.own(author_id) if table.player_of(c))
            teller = "The GM" if author_id in table.gms else listed(played, "and", 3) or "A guest"
            entry = table.note("story", f"{teller} writes", announce=False)
            entry.narration, entry.narrator = words, table.seat(author_id)
    except RepeatedCauseError:
        raise RuleError("That message is in the log already. /fight log shows it.") from None
    return entry


async def _narratable(call: Call, connection: Connection, table: Table, number: int) -> Entry:
    entry = (await log.numbered(connection, table.row.id, [number])).get(number)
    if not entry or not actors_of(entry):
        raise RuleError("That card has nothing to narrate.")
    viewer = table.viewer(call.user_id)
    if not (viewer.is_gm or viewer.controls.intersection(actors_of(entry))):
        raise RuleError(
            "Only the player who acted, or the GM, can narrate a card. "
            "Post your own words, then choose Apps → Add to fight log."
        )
    return entry
