"""A campaign's whole story as a file. The worker reads it in batches, each fight in its place."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bot.game import permissions
from bot.game.call import Call, Place
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.stored import Entry
from bot.game.campaigns.views import lines_of
from bot.game.fight.loaded import DamagedFightError, LoadedFight
from bot.game.fight.rights import Right, Role
from bot.game.job import Job
from bot.game.log import history
from bot.game.log.exports import Writer, batches, batches_of
from bot.views import EntryView, FightHeading
from bot.worker import Worker
from bot.worker.output import save
from rules.model.events import Said


@dataclass(frozen=True)
class _Story:
    campaign_id: int
    last_entry: int
    public: bool
    secrets: bool
    """Whether it holds what only the campaign's GMs may know."""
    private_threads: frozenset[int] = frozenset()
    """Those whose entries it holds."""


async def transcript(
    call: Call, worker: Worker, campaign: LoadedCampaign, write: Writer, path: Path, *, public: bool
) -> Path:
    """Write what the caller, or else everyone, may know. Return `path`, or a zip beside it."""
    members = (*campaign.rights.users(Role.GM), *(one.row.user_id for one in campaign.everyone))
    permissions.require_history(call, seated=call.user_id in members)
    row, system = campaign.row, campaign.system
    heading = FightHeading(
        name=row.name, system_id=row.system, system_title=system.title, credit=system.credit,
        started_at=row.started_at, ended_at=row.ended_at,
    )  # fmt: skip
    is_gm = campaign.rights.allows(call.user_id, Right.SEE_SECRETS)
    story = _Story(row.id, row.last_entry, public, secrets=is_gm and not public)
    if story.secrets:  # A GM is not in every private thread for being a GM.
        threads = await worker.run_long(call.user_id, _private_threads, Job.of(call), story)
        places = (Place(id_, row.channel_id, private=True) for id_ in threads)
        readable = [one for one in places if await permissions.may_read(call, one, seated=True)]
        story = replace(story, private_threads=frozenset(one.channel_id for one in readable))
    return await worker.run_long(call.user_id, _write, Job.of(call), heading, story, write, path)


def _private_threads(job: Job, story: _Story) -> set[int]:
    """Find the private threads in which any part of the story was played."""

    async def among(call: Call, first: int, last: int) -> list[int]:
        async with call.read() as store:
            rows = await store.campaigns.story(story.campaign_id, first, last)
        return [row.channel_id for row in rows if Entry.of(row).body.private]

    with job.opened() as (call, runner):
        return {id_ for run in batches(story.last_entry) for id_ in runner.run(among(call, *run))}


def _write(job: Job, heading: FightHeading, story: _Story, write: Writer, path: Path) -> Path:
    with job.opened() as (call, runner):
        return save(write(heading, _entries(call, story, runner)), path)


def _entries(call: Call, story: _Story, runner: asyncio.Runner) -> Iterator[EntryView]:
    for batch in batches(story.last_entry):
        for part in runner.run(_read(call, story, *batch)):
            if isinstance(part, EntryView):
                yield part
                continue
            for first, last in batches_of(part):
                yield from runner.run(history.read(call, part, first, last, public=story.public))


async def _read(call: Call, story: _Story, first: int, last: int) -> list[EntryView | LoadedFight]:
    parts: list[EntryView | LoadedFight] = []
    async with call.read() as store:
        for entry in map(Entry.of, await store.campaigns.story(story.campaign_id, first, last)):
            body, view = entry.body, _view(entry, secrets=story.secrets)
            if body.private and entry.row.channel_id not in story.private_threads:
                continue
            if body.fight and (row := await store.fights.by_id(call.guild_id, body.fight)):
                with suppress(DamagedFightError):
                    loaded = LoadedFight(row, call.now)
                    parts.append(loaded if loaded.fight else view)
                    continue
            if not body.speech:
                parts.append(view)
            elif speech := await store.speeches.get(call.guild_id, body.speech):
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
