"""Exports a member's own data. It holds nothing of a fight's state, nor of anyone else."""

from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from bot.game import games
from bot.game.call import Call
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.common import unreadable_rows
from bot.game.common.loaded import DamagedGameError, LoadedGame
from bot.game.common.rights import Role
from bot.store.privacy.personal import PersonalData
from bot.store.privacy.signed import unsigned

Document = dict[str, Any]

PART_BYTES = 2**20
"""Past this size the next document begins. Sending one takes about eight times as much memory."""
_PLUMBING = ("id", "guild_id", "format")


async def export(call: Call, *, everywhere: bool) -> AsyncIterator[Document]:
    """Yield the caller's data as one document, or as several if it is large, to bound memory.

    Ids are strings, as many readers of JSON would round such large numbers.
    """
    guild_ids = {call.guild_id}
    if everywhere:
        guild_ids |= await PersonalData(call.database, call.guild_id, call.user_id).servers()
    head = {"user_id": str(call.user_id), "exported_at": _moment(call.now)}
    servers: dict[int, Document] = {}
    size = 0
    for guild_id in sorted(guild_ids):
        async for piece in _pieces(call, guild_id):
            if size > PART_BYTES:
                yield head | {"servers": list(servers.values())}
                servers, size = {}, 0
            _add(servers.setdefault(guild_id, _empty_server(guild_id)), piece)
            size += len(to_json(piece))
    yield head | {"servers": list(servers.values())}


def _empty_server(guild_id: int) -> Document:
    return {
        "server_id": str(guild_id),
        "away_until": None,
        "saved_rolls": {},
        "records": [],
        "records_shared_with_you": 0,
        "drafts": [],
        "fights": [],
        "posts": [],
        "words": [],
    }


def _add(server: Document, piece: Document) -> None:
    """Merge a piece into a server's document, joining its lists and adding up its counts."""
    for key, value in piece.items():
        if isinstance(value, list | int) and isinstance(server.get(key), type(value)):
            server[key] += value
        else:
            server[key] = value


async def _pieces(call: Call, guild_id: int) -> AsyncIterator[Document]:
    """Yield the caller's data on one server in pieces. Most tables' rows are given as stored."""
    theirs = PersonalData(call.database, guild_id, call.user_id)
    async for table, row in theirs.rows():
        match table, row:
            case "fight_members", _:
                async for piece in _game(call, theirs, guild_id, row["fight_id"]):
                    yield piece
            case "speeches", _:
                post = {"channel_id": str(row["channel_id"]), "at": _moment(row["at"])}
                yield {"posts": [post | {key: row[key] for key in ("name", "portrait", "words")}]}
            case "shares", _:
                yield {"records_shared_with_you": 1}
            case "members", {"body": {"away_until": int() | None as until, "rolls": rolls, **rest}}:
                yield {"away_until": until and _moment(until), "saved_rolls": rolls}
                yield {str(name): value for name, value in rest.items()}
            case "images", _:
                yield {table: [{"key": row["key"], "base64": b64encode(row["data"]).decode()}]}
            case (("records" | "drafts"), _):
                yield {table: [unsigned(row["body"])]}
            case _:
                shown = {name: value for name, value in row.items() if name not in _PLUMBING}
                ids = {name: str(value) for name, value in shown.items() if name.endswith("_id")}
                yield {table: [unsigned(shown) | ids]}
    async for text in theirs.signed_words():
        yield {"words": [text]}


async def _game(
    call: Call, theirs: PersonalData, guild_id: int, fight_id: int
) -> AsyncIterator[Document]:
    """Yield the caller's part in one game. A long one comes in several pieces with one id."""
    async with call.read() as store:
        row = await store.games.by_id(guild_id, fight_id)
    if not row:
        return
    head: Document = {"id": row.id, "name": row.name}
    key = "fights" if row.kind == "fight" else "campaigns"
    if (seat := unreadable_rows.seat_of(row, call.user_id)) is None:
        yield {key: [head | {"damaged": True}]}
        return
    place: Document = {"damaged": True}
    with suppress(DamagedGameError):
        place = _place_in(games.load(row, call.now), seat)
    piece: Document = head | place | {"acted_at": {}, "narration": {}}
    size = 0
    async for page in theirs.entries_of(fight_id, seat):
        if size > PART_BYTES // 2:
            yield {key: [piece]}
            piece, size = head | {"acted_at": {}, "narration": {}}, 0
        acts = {one.number: _moment(one.at) for one in page if one.seat == seat}
        words = {
            one.number: one.narration for one in page if one.narrator == seat and one.narration
        }
        piece["acted_at"] |= acts
        piece["narration"] |= words
        size += len(to_json([acts, words]))
    yield {key: [piece]}


def _place_in(loaded: LoadedGame, seat: int) -> Document:
    meta = loaded.meta
    place: Document = {
        "gm": loaded.user_in(seat) in loaded.rights.users(Role.GM),
        "requests": [
            {"name": one.name, "stats": one.stats}
            for one in meta.requests.values()
            if one.seat == seat
        ],
    }
    if isinstance(loaded, LoadedCampaign):
        theirs = (one for one in loaded.everyone if one.controller == seat)
        kept = [one.model_dump(mode="json", include={"name", "state", "left"}) for one in theirs]
        return place | {"characters": kept}
    return place | {
        "characters": [c.name for c in loaded.cast if c.controller == seat],
        "queued": [
            {"action": one.act.verb, "narration": one.narration}
            for queued in meta.queued.values()
            for one in queued.parts
            if one.seat == seat
        ],
    }


def _moment(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
