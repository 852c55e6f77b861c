"""Exports a game as a file. The worker reads the log in batches, so the bot never holds it."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bot.game import permissions
from bot.game.call import Call, Place
from bot.game.common.loaded import LoadedGame
from bot.game.common.rights import Right
from bot.game.fight.loaded import LoadedFight
from bot.game.job import Job
from bot.game.log import history, revealing
from bot.game.log.round_maps import RoundMaps
from bot.model.views import EntryView, FightHeading
from bot.store.queries.fights import GameRow
from bot.worker import Worker
from bot.worker.output import json_pieces, save

LONG_LOG = 1000
"""An export of this many entries or more is a long job."""
BATCH = 20

Writer = Callable[[FightHeading, Iterable[EntryView]], Iterable[str]]


class _Reading(NamedTuple):
    public: bool
    maps: bool
    threads: list[int]
    """The entries of these private threads are read too."""


async def transcript(
    call: Call,
    worker: Worker,
    loaded: LoadedGame,
    write: Writer,
    path: Path,
    *,
    public: bool,
    maps: bool = False,
) -> Path:
    """Write what the caller, or the `public`, may know. Return `path`, or a zip beside it."""
    threads = [] if public else await _private_threads(call, loaded)
    reading = _Reading(public, maps, threads)
    job = partial(_write_transcript, write=write, path=path, reading=reading)
    return await _in_the_worker(call, worker, loaded, job)


async def audit(call: Call, worker: Worker, loaded: LoadedGame, path: Path) -> Path:
    revealing.require_revealed(loaded)
    return await _in_the_worker(call, worker, loaded, partial(_write_audit, path=path))


async def _in_the_worker(
    call: Call, worker: Worker, loaded: LoadedGame, job: Callable[..., Path]
) -> Path:
    is_long = loaded.log_length >= LONG_LOG or loaded.row.kind == "campaign"
    run = worker.run_long if is_long else worker.run
    return await run(call.user_id, job, Job.of(call), type(loaded), loaded.row)


async def _private_threads(call: Call, loaded: LoadedGame) -> list[int]:
    """Return a campaign's private threads that its GM may read. Being a GM opens none of them."""
    if loaded.row.kind == "fight" or not loaded.rights.allows(call.user_id, Right.SEE_SECRETS):
        return []
    async with call.read() as store:
        ids = await store.log.private_threads(loaded.row.id)
    places = (Place(id_, loaded.row.channel_id, private=True) for id_ in ids)
    return [one.channel_id for one in places if await permissions.may_read(call, one, seated=True)]


def batches_of(loaded: LoadedGame) -> Iterator[tuple[int, int]]:
    """Yield each batch's first and last number, less the million that a restore may skip."""
    start, end = 1, loaded.row.last_entry + 1
    for gap in (*(one.lost for one in loaded.meta.restores), range(end, end)):
        for first in range(start, gap.start, BATCH):
            yield first, min(first + BATCH, gap.start) - 1
        start = gap.stop


def _write_transcript(
    job: Job, kind: type[LoadedGame], row: GameRow, write: Writer, path: Path, reading: _Reading
) -> Path:
    with job.opened() as (call, runner):
        loaded = kind(row, call.now)
        return save(write(history.heading(loaded), _entries(call, loaded, reading, runner)), path)


def _entries(
    call: Call, loaded: LoadedGame, reading: _Reading, runner: asyncio.Runner
) -> Iterator[EntryView]:
    """Yield a game's entries. In a campaign, each fight's come in the place where it started."""
    public, maps, threads = reading
    round_maps = None
    if maps and isinstance(loaded, LoadedFight):
        round_maps = RoundMaps(call, loaded, public=public)
    for batch in batches_of(loaded):
        views = runner.run(history.read(call, loaded, *batch, public=public, threads=threads))
        for view in runner.run(round_maps.add_to(views, *batch)) if round_maps else views:
            if view.starts_fight and (
                fight := runner.run(_readable_fight(call, view.starts_fight))
            ):
                yield from _entries(call, fight, reading._replace(maps=False), runner)
            else:
                yield view


async def _readable_fight(call: Call, fight_id: int) -> LoadedFight | None:
    async with call.read() as store:
        row = await store.fights.by_id(call.guild_id, fight_id)
    return LoadedFight(row, call.now) if row and not LoadedFight.fault_of(row) else None


def _write_audit(job: Job, kind: type[LoadedGame], row: GameRow, path: Path) -> Path:
    with job.opened() as (call, runner):
        loaded = kind(row, call.now)
        header = runner.run(revealing.dice_audit(call, loaded, last=0)).model_dump(mode="json")
        entries = (
            entry.model_dump(exclude={"lines"}) | {"lines": iter(entry.lines)}
            for batch in batches_of(loaded)
            for entry in runner.run(revealing.dice_audit(call, loaded, *batch)).entries
        )
        return save(json_pieces(header | {"entries": entries}), path)
