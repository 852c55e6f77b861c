"""A member's own data, as a document. It holds nothing of a fight's state, nor of anyone else."""

from datetime import UTC, datetime
from typing import Any

from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Role
from bot.game.library import collection
from bot.game.preferences import member_of
from bot.store.unit import UnitOfWork

Document = dict[str, Any]


async def export(call: Call, *, everywhere: bool) -> Document:
    """Ids are strings, as many readers of JSON would round such large numbers."""
    async with call.read() as store:
        known = await store.personal.servers_of(call.user_id)
    chosen = known if everywhere else known & {call.guild_id}
    return {
        "user_id": str(call.user_id),
        "exported_at": _moment(call.now),
        "servers": [await _server(call, guild_id) for guild_id in sorted(chosen)],
    }


async def _server(call: Call, guild_id: int) -> Document:
    user_id = call.user_id
    async with call.read() as store:
        member = await member_of(store, guild_id, user_id)
        labels = await store.records.labels(guild_id, user_id, collection.BOTH)
        own = [label.id for label in labels if label.owner_id == user_id]
        document = {
            "server_id": str(guild_id),
            "away_until": member.away_until and _moment(member.away_until),
            "saved_rolls": member.rolls,
            "records": [
                record.model_dump(mode="json", exclude_defaults=True)
                for record in await store.records.read(own)
            ],
            "records_shared_with_you": len(labels) - len(own),
            "drafts": [
                await store.drafts.read(guild_id, user_id, draft_id)
                for draft_id in await store.personal.draft_ids(guild_id, user_id)
            ],
        }
        fight_ids = await store.personal.fight_ids(guild_id, user_id)
    played = []
    for fight_id in fight_ids:  # One at a time, so that a long history holds up nobody.
        async with call.read() as store:
            row = await store.fights.by_id(guild_id, fight_id)
            if (
                row
                and (seat := (loaded := LoadedFight(row, call.now)).seat_of(user_id)) is not None
            ):
                played.append(await _fight(store, loaded, seat))
    return document | {"fights": played}


async def _fight(store: UnitOfWork, loaded: LoadedFight, seat: int) -> Document:
    meta, entries = loaded.meta, await store.personal.entries_of(loaded.row.id, seat)
    return {
        "id": loaded.row.id,
        "name": loaded.row.name,
        "gm": loaded.user_in(seat) in loaded.rights.users(Role.GM),
        "characters": [c.name for c in loaded.fight.combatants.values() if c.controller == seat],
        "acted_at": {entry.number: _moment(entry.at) for entry in entries if entry.seat == seat},
        "narration": {
            entry.number: entry.narration
            for entry in entries
            if entry.narrator == seat and entry.narration
        },
        "queued": [
            {"action": one.act.verb, "narration": one.narration}
            for one in meta.queued.values()
            if one.seat == seat
        ],
        "requests": [
            {"name": one.name, "stats": one.stats}
            for one in meta.requests.values()
            if one.seat == seat
        ],
    }


def _moment(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
