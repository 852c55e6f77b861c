"""A fight as a file. The worker reads the log itself, in batches, so the bot never holds it."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.game.log import history
from bot.game.log.round_maps import RoundMaps
from bot.store.database import Database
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
    """What the caller, or else everyone, may know. Returns `path`, or that of a zip beside it."""
    run = worker.run_long if loaded.row.last_entry >= LONG_LOG else worker.run
    return await run(
        call.user_id, _write_transcript, _Job.of(call, loaded), write, path, public, maps
    )


async def audit(call: Call, worker: Worker, loaded: LoadedFight, path: Path) -> Path:
    history.require_revealed(loaded)
    run = worker.run_long if loaded.row.last_entry >= LONG_LOG else worker.run
    return await run(call.user_id, _write_audit, _Job.of(call, loaded), path)


@dataclass(frozen=True)
class _Job:
    """The parts of a call and of a fight that can be sent to another process."""

    database: Database
    now: int
    user_id: int
    row: FightRow

    @staticmethod
    def of(call: Call, loaded: LoadedFight) -> "_Job":
        return _Job(call.database, call.now, call.user_id, loaded.row)

    @contextmanager
    def opened(self) -> Iterator[tuple[Call, LoadedFight, asyncio.Runner]]:
        call = Call(
            database=self.database, now=self.now, guild_id=self.row.guild_id, user_id=self.user_id
        )
        with asyncio.Runner() as runner:
            try:
                yield call, LoadedFight(self.row, self.now), runner
            finally:
                runner.run(self.database.close())

    def batches(self) -> Iterator[tuple[int, int]]:
        """The first and last number of each."""
        last = self.row.last_entry
        return ((start, min(start + BATCH - 1, last)) for start in range(1, last + 1, BATCH))


def _write_transcript(job: _Job, write: Writer, path: Path, public: bool, maps: bool) -> Path:
    with job.opened() as (call, loaded, runner):
        round_maps = RoundMaps(call, loaded, public=public) if maps else None

        async def read(first: int, last: int) -> list[EntryView]:
            views = await history.read(call, loaded, first, last, public=public)
            return await round_maps.add_to(views, first, last) if round_maps else views

        entries = (entry for batch in job.batches() for entry in runner.run(read(*batch)))
        return save(write(history.heading(loaded), entries), path)


def _write_audit(job: _Job, path: Path) -> Path:
    with job.opened() as (call, loaded, runner):
        header = runner.run(history.dice_audit(call, loaded, last=0)).model_dump(mode="json")
        entries = (
            entry.model_dump(exclude={"lines"}) | {"lines": iter(entry.lines)}
            for batch in job.batches()
            for entry in runner.run(history.dice_audit(call, loaded, *batch)).entries
        )
        return save(json_pieces(header | {"entries": entries}), path)
