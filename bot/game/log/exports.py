"""A fight as a file. The worker reads the log itself, in batches, so the bot never holds it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.game.job import Job
from bot.game.log import history, revealing
from bot.game.log.round_maps import RoundMaps
from bot.store.queries.fights import FightRow
from bot.views import EntryView, FightHeading
from bot.worker import Worker
from bot.worker.output import json_pieces, save

LONG_LOG = 1000
"""The number of entries from which an export is a long job."""
BATCH = 20

Writer = Callable[[FightHeading, Iterable[EntryView]], Iterable[str]]


async def transcript(
    call: Call,
    worker: Worker,
    loaded: LoadedFight,
    write: Writer,
    path: Path,
    *,
    public: bool,
    maps: bool = False,
) -> Path:
    """Write what the caller, or the `public`, may know. Return `path`, or a zip beside it."""
    job = partial(_write_transcript, write=write, path=path, public=public, maps=maps)
    return await _in_the_worker(call, worker, loaded, job)


async def audit(call: Call, worker: Worker, loaded: LoadedFight, path: Path) -> Path:
    revealing.require_revealed(loaded)
    return await _in_the_worker(call, worker, loaded, partial(_write_audit, path=path))


async def _in_the_worker(
    call: Call, worker: Worker, loaded: LoadedFight, job: Callable[[Job, FightRow], Path]
) -> Path:
    run = worker.run_long if loaded.log_length >= LONG_LOG else worker.run
    return await run(call.user_id, job, Job.of(call), loaded.row)


def batches(last: int, unused: Iterable[range] = ()) -> Iterator[tuple[int, int]]:
    """Yield the first and last entry number of each batch, for a log that ends at `last`."""
    start = 1
    for gap in (*unused, range(last + 1, last + 1)):
        for first in range(start, gap.start, BATCH):
            yield first, min(first + BATCH, gap.start) - 1
        start = gap.stop


def batches_of(loaded: LoadedFight) -> Iterator[tuple[int, int]]:
    """Return a fight's batches, less the numbers that a restore skipped. Those can be a million."""
    return batches(loaded.row.last_entry, (one.lost for one in loaded.meta.restores))


def _write_transcript(
    job: Job, row: FightRow, write: Writer, path: Path, public: bool, maps: bool
) -> Path:
    with job.opened() as (call, runner):
        loaded = LoadedFight(row, call.now)
        round_maps = RoundMaps(call, loaded, public=public) if maps else None

        async def read(first: int, last: int) -> list[EntryView]:
            views = await history.read(call, loaded, first, last, public=public)
            return await round_maps.add_to(views, first, last) if round_maps else views

        entries = (entry for batch in batches_of(loaded) for entry in runner.run(read(*batch)))
        return save(write(history.heading(loaded), entries), path)


def _write_audit(job: Job, row: FightRow, path: Path) -> Path:
    with job.opened() as (call, runner):
        loaded = LoadedFight(row, call.now)
        header = runner.run(revealing.dice_audit(call, loaded, last=0)).model_dump(mode="json")
        entries = (
            entry.model_dump(exclude={"lines"}) | {"lines": iter(entry.lines)}
            for batch in batches_of(loaded)
            for entry in runner.run(revealing.dice_audit(call, loaded, *batch)).entries
        )
        return save(json_pieces(header | {"entries": entries}), path)
