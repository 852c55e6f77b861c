"""Pools connections that stay open, each used by one task at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from sqlalchemy.ext.asyncio import AsyncEngine

from bot.store.connection import Connection, SqliteConnection

LONGEST_WAIT = 30


class PostgresPool:
    def __init__(self, engine: AsyncEngine) -> None:
        self.engine = engine

    @asynccontextmanager
    async def take(self) -> AsyncIterator[Connection]:
        async with self.engine.connect() as plain:
            yield Connection(plain)

    async def close(self) -> None:
        await self.engine.dispose()


class SqlitePool:
    """Lends connections in the order asked. SQLAlchemy's pool costs as much per use as a query."""

    def __init__(self, engine: AsyncEngine, size: int, *, writes: bool) -> None:
        self.engine = engine
        self._writes = writes
        self._free = asyncio.Semaphore(size)
        self._idle: list[SqliteConnection] = []
        self._closings = 0

    @asynccontextmanager
    async def take(self) -> AsyncIterator[SqliteConnection]:
        """Lend a connection. If the block raises, what it has not committed is rolled back."""
        async with asyncio.timeout(LONGEST_WAIT) if self._free.locked() else nullcontext():
            await self._free.acquire()
        closings = self._closings
        try:
            connection = self._idle.pop() if self._idle else await self._open()
            try:
                yield connection
            except BaseException:
                await connection.rollback()
                raise
            finally:
                if connection.is_broken or self._closings != closings:
                    await connection.close()
                else:
                    self._idle.append(connection)
        finally:
            self._free.release()

    async def close(self) -> None:
        """Close the idle connections now, and those in use when they come back."""
        self._closings += 1
        while self._idle:
            await self._idle.pop().close()

    async def _open(self) -> SqliteConnection:
        plain = await self.engine.connect()
        driver = (await plain.get_raw_connection()).driver_connection
        return SqliteConnection(plain, driver, writes=self._writes)
