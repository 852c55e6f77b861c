"""Sheets and library entries to and from files. An import is previewed, then applied whole."""

import asyncio
from dataclasses import dataclass

from bot.files import Format, read_records, write_records
from bot.game.call import Call
from bot.game.library import collection
from bot.game.preferences import system_for
from bot.records import Kind, Record
from bot.store.unit import UnitOfWork
from bot.worker import Worker
from rules.text.errors import RuleError


@dataclass(frozen=True)
class Preview:
    draft_id: int
    records: list[tuple[Record, bool]]
    """Each with whether it would replace one that the member has."""


async def upload(
    call: Call, worker: Worker, data: bytes, filename: str, kind: Kind, system: str
) -> Preview:
    async with call.read() as store:
        system = (await system_for(store, call, system)).id
        gear = await collection.gear_of(store, call)
    records = await worker.run(
        call.user_id,
        read_records,
        data,
        filename,
        default_kind=kind,
        default_system=system,
        gear=gear,
    )
    body = {"records": [record.model_dump(mode="json") for record in records]}
    async with call.write() as store:
        draft_id = await store.drafts.keep(call.guild_id, call.user_id, call.now, body)
        return await _preview(store, call, draft_id)


async def preview(call: Call, draft_id: int) -> Preview:
    async with call.read() as store:
        return await _preview(store, call, draft_id)


async def apply(call: Call, draft_id: int) -> Preview:
    async with call.write() as store:
        applied = await _preview(store, call, draft_id)
        own = await collection.owned(store, call)
        for record, replaces in applied.records:
            if replaces:
                await store.records.replace(own[collection.identity(record)].id, record)
        new = [record for record, replaces in applied.records if not replaces]
        await store.records.add(call.guild_id, call.user_id, new)
        await store.drafts.discard(draft_id)
    return applied


async def export(call: Call, on: collection.Kinds, which: str, file_format: Format) -> bytes:
    """One record that the caller may read, or else all that are their own."""
    async with call.read() as store:
        if which.strip():
            records = [(await collection.fetch(store, call, on, which))[1]]
        else:
            own = (await collection.owned(store, call)).values()
            records = await store.records.read([one.id for one in own if one.kind in on])
    if not records:
        raise RuleError("You have nothing here to export yet.")
    return await asyncio.to_thread(write_records, records, file_format)


async def _preview(store: UnitOfWork, call: Call, draft_id: int) -> Preview:
    draft = await store.drafts.read(call.guild_id, call.user_id, draft_id)
    if not draft or "records" not in draft:
        raise RuleError(
            "That import was applied already, or is out of date. Upload the file again."
        )
    records = [Record.model_validate(body) for body in draft["records"]]
    own = await collection.owned(store, call, records)
    return Preview(draft_id, [(record, collection.identity(record) in own) for record in records])
