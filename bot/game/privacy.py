"""A member's own data, as a document. It holds nothing of a fight's state, nor of anyone else."""

from datetime import UTC, datetime
from typing import Any

from bot.game import shelf
from bot.game.call import Call
from bot.game.preferences import member_of
from bot.game.table import Table
from bot.store import drafts, fights, personal, shelves
from bot.store.database import Connection

Document = dict[str, Any]


async def export(call: Call, *, everywhere: bool) -> Document:
    """Ids are strings, as many readers of JSON would round such large numbers."""
    async with call.read() as connection:
        known = await personal.servers_of(connection, call.user_id)
    chosen = known if everywhere else known & {call.guild_id}
    return {
        "user_id": str(call.user_id),
        "exported_at": _moment(call.now),
        "servers": [await _server(call, guild_id) for guild_id in sorted(chosen)],
    }


async def _server(call: Call, guild_id: int) -> Document:
    user_id = call.user_id
    async with call.read() as connection:
        member = await member_of(connection, guild_id, user_id)
        labels = await shelves.labels(connection, guild_id, user_id, shelf.BOTH)
        own = [label.id for label in labels if label.owner_id == user_id]
        document = {
            "server_id": str(guild_id),
            "away_until": member.away_until and _moment(member.away_until),
            "saved_rolls": member.rolls,
            "records": [
                record.model_dump(mode="json", exclude_defaults=True)
                for record in await shelves.read(connection, own)
            ],
            "records_shared_with_you": len(labels) - len(own),
            "drafts": [
                await drafts.read(connection, guild_id, user_id, draft_id)
                for draft_id in await personal.draft_ids(connection, guild_id, user_id)
            ],
        }
        fight_ids = await personal.fight_ids(connection, guild_id, user_id)
    played = []
    for fight_id in fight_ids:  # One at a time, so that a long history holds up nobody.
        async with call.read() as connection:
            row = await fights.by_id(connection, guild_id, fight_id)
            if row and (seat := (table := Table(row, call.now)).seat_of(user_id)) is not None:
                played.append(await _fight(connection, table, seat))
    return document | {"fights": played}


async def _fight(connection: Connection, table: Table, seat: int) -> Document:
    desk, entries = table.desk, await personal.entries_of(connection, table.row.id, seat)
    return {
        "id": table.row.id,
        "name": table.row.name,
        "gm": seat in desk.gms,
        "characters": [c.name for c in table.fight.combatants.values() if c.controller == seat],
        "acted_at": {entry.number: _moment(entry.at) for entry in entries if entry.seat == seat},
        "narration": {
            entry.number: entry.narration
            for entry in entries
            if entry.narrator == seat and entry.narration
        },
        "queued": [
            {"action": one.act.verb, "narration": one.narration}
            for one in desk.queued.values()
            if one.seat == seat
        ],
        "requests": [
            {"name": one.name, "stats": one.stats}
            for one in desk.requests.values()
            if one.seat == seat
        ],
    }


def _moment(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
