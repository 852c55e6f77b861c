"""Sheets and library entries to and from files. An import is previewed, then applied whole."""

import asyncio
from dataclasses import dataclass

from bot.files import Format, write_records
from bot.game import shelf
from bot.game.call import Call
from bot.game.preferences import system_for
from bot.records import Kind, Record
from bot.store import drafts, shelves
from bot.store.database import Connection
from bot.worker import Worker
from bot.worker.jobs import FileJob
from rules.errors import RuleError


@dataclass(frozen=True)
class Preview:
    draft_id: int
    records: list[tuple[Record, bool]]
    """Each with whether it would replace one that the member has."""


async def upload(
    call: Call, worker: Worker, data: bytes, filename: str, kind: Kind, system: str
) -> Preview:
    async with call.read() as connection:
        system = await system_for(connection, call, system)
        gear = await shelf.gear_of(connection, call)
    records = await worker.read_file(FileJob(data, filename, kind, system, gear))
    body = {"records": [record.model_dump(mode="json") for record in records]}
    async with call.write() as connection:
        draft_id = await drafts.keep(connection, call.guild_id, call.user_id, call.now, body)
        return await _preview(connection, call, draft_id)


async def preview(call: Call, draft_id: int) -> Preview:
    async with call.read() as connection:
        return await _preview(connection, call, draft_id)


async def apply(call: Call, draft_id: int) -> Preview:
    async with call.write() as connection:
        applied = await _preview(connection, call, draft_id)
        own = await shelf.owned(connection, call)
        for record, replaces in applied.records:
            if replaces:
                await shelves.replace(connection, own[shelf.identity(record)].id, record)
        new = [record for record, replaces in applied.records if not replaces]
        await shelves.add(connection, call.guild_id, call.user_id, new)
        await drafts.discard(connection, draft_id)
    return applied


async def export(call: Call, on: shelf.Shelf, which: str, file_format: Format) -> bytes:
    """One record that the caller may read, or else all that are their own."""
    async with call.read() as connection:
        if which.strip():
            records = [(await shelf.fetch(connection, call, on, which))[1]]
        else:
            own = (await shelf.owned(connection, call)).values()
            records = await shelves.read(connection, [one.id for one in own if one.kind in on])
    if not records:
        raise RuleError("You have nothing here to export yet.")
    return await asyncio.to_thread(write_records, records, file_format)


async def _preview(connection: Connection, call: Call, draft_id: int) -> Preview:
    draft = await drafts.read(connection, call.guild_id, call.user_id, draft_id)
    if not draft or "records" not in draft:
        raise RuleError(
            "That import was applied already, or is out of date. Upload the file again."
        )
    records = [Record.model_validate(body) for body in draft["records"]]
    own = await shelf.owned(connection, call, records)
    return Preview(draft_id, [(record, shelf.identity(record) in own) for record in records])
