"""A campaign's whole story as a file. The worker reads it in batches, each fight in its place."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bot.game.call import Call
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.stored import Entry
from bot.game.campaigns.views import lines_of
from bot.game.fight.loaded import DamagedFightError, LoadedFight
from bot.game.fight.rights import Right
from bot.game.log import history
from bot.game.log.exports import BATCH, Writer
from bot.store.database import Database
from bot.views import EntryView, FightHeading
from bot.worker import Worker
from bot.worker.output import save
from rules.model.events import Said


@dataclass(frozen=True)
class _Job:
    database: Database
    now: int
    guild_id: int
    user_id: int
    campaign_id: int
    last_entry: int
    heading: FightHeading
    public: bool
    is_gm: bool


async def transcript(
    call: Call, worker: Worker, campaign: LoadedCampaign, write: Writer, path: Path, *, public: bool
) -> Path:
    """What the caller, or else everyone, may know. Returns `path`, or that of a zip beside it."""
    row, system = campaign.row, campaign.system
    heading = FightHeading(
        name=row.name, system_id=row.system, system_title=system.title, credit=system.credit,
        started_at=row.started_at, ended_at=row.ended_at,
    )  # fmt: skip
    is_gm = campaign.rights.allows(call.user_id, Right.SEE_SECRETS)
    job = _Job(
        call.database, call.now, call.guild_id, call.user_id, row.id, row.last_entry, heading,
        public, is_gm and not public,
    )  # fmt: skip
    return await worker.run_long(call.user_id, _write, job, write, path)


def _write(job: _Job, write: Writer, path: Path) -> Path:
    with asyncio.Runner() as runner:
        try:
            return save(write(job.heading, _story(job, runner)), path)
        finally:
            runner.run(job.database.close())


def _story(job: _Job, runner: asyncio.Runner) -> Iterator[EntryView]:
    call = Call(database=job.database, now=job.now, guild_id=job.guild_id, user_id=job.user_id)
    for first in range(1, job.last_entry + 1, BATCH):
        for part in runner.run(_read(job, call, first)):
            if isinstance(part, EntryView):
                yield part
                continue
            for start in range(1, part.row.last_entry + 1, BATCH):
                last = min(start + BATCH - 1, part.row.last_entry)
                yield from runner.run(history.read(call, part, start, last, public=job.public))


async def _read(job: _Job, call: Call, first: int) -> list[EntryView | LoadedFight]:
    parts: list[EntryView | LoadedFight] = []
    async with call.read() as store:
        rows = await store.campaigns.story(job.campaign_id, first, first + BATCH - 1)
        for entry in map(Entry.of, rows):
            body, view = entry.body, _view(entry, secrets=job.is_gm)
            if body.private and not job.is_gm:
                continue
            if body.fight and (row := await store.fights.by_id(job.guild_id, body.fight)):
                with suppress(DamagedFightError):
                    loaded = LoadedFight(row, job.now)
                    parts.append(loaded if loaded.fight else view)
                    continue
            if not body.speech:
                parts.append(view)
            elif speech := await store.speeches.get(job.guild_id, body.speech):
                parts.append(replace(view, narration=speech.words, speaker=speech.name))
    return parts


def _view(entry: Entry, *, secrets: bool) -> EntryView:
    return EntryView(
        fight_id=0,
        number=entry.row.number,
        at=entry.row.at,
        kind=entry.body.kind,
        why="campaign",
        events=[Said(text=line) for line in lines_of(entry, secrets=secrets)],
        cut_short=False,
        circumstances="",
        narration=entry.row.narration,
        undone_by=entry.body.undone_by,
        actors=[],
        portrait="",
        member=None,
        pings={},
    )
