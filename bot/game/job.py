"""Lets a job in the worker read the database itself, so that the bot never holds the rows."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bot.game.call import Call
from bot.store.database import Database


@dataclass(frozen=True)
class Job:
    """Holds the parts of a call that can be sent to another process."""

    database: Database
    now: int
    guild_id: int
    user_id: int

    @staticmethod
    def of(call: Call) -> "Job":
        return Job(call.database, call.now, call.guild_id, call.user_id)

    @contextmanager
    def opened(self) -> Iterator[tuple[Call, asyncio.Runner]]:
        with asyncio.Runner() as runner:
            try:
                yield Call(**vars(self)), runner
            finally:
                runner.run(self.database.close())
