"""What queries run on.

Through SQLAlchemy, a statement on SQLite is three or four trips to aiosqlite's thread, and those
cost more than the statement. So those that most commands run are prepared once, and `fetch` and
`change` send as many of them as they can in one trip.
"""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import CursorResult, Dialect, Executable, ScalarResult, exc
from sqlalchemy.ext.asyncio import AsyncConnection

Values = Mapping[str, Any]
Failure = type[Exception]


class Connection:
    def __init__(self, plain: AsyncConnection) -> None:
        self._plain = plain
        self.dialect = plain.dialect

    async def plain(self) -> AsyncConnection:
        """SQLAlchemy's own connection, once every change so far has been made on it."""
        return self._plain

    async def execute(
        self, statement: Executable, values: Values | Sequence[Values] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        return await (await self.plain()).execute(statement, values)

    async def scalar(self, query: Executable, values: Values | None = None) -> Any:
        return (await self.execute(query, values)).scalar()

    async def scalars(self, query: Executable, values: Values | None = None) -> ScalarResult[Any]:
        return (await self.execute(query, values)).scalars()

    async def run_sync(self, function: Callable[..., Any]) -> Any:
        return await (await self.plain()).run_sync(function)

    async def fetch(self, query: Executable, *values: Values) -> list[Any]:
        """The rows of a query that was built once, run with each set of values in turn."""
        return [row for one in values for row in await self.execute(query, one)]

    async def change(
        self, statement: Executable, *values: Values, if_duplicate: Failure | None = None
    ) -> None:
        """Run a statement that was built once, with each set of values.

        It may wait for the next statement or the commit, which then raises in its place.
        """
        try:
            if values:
                await self.execute(statement, values)
        except exc.IntegrityError as error:
            raise if_duplicate or error from error.orig

    async def commit(self) -> None:
        await self._plain.commit()


class _Step(NamedTuple):
    sql: str
    rows: Sequence[Sequence[Any]] = ((),)
    if_duplicate: Failure | None = None


class SqliteConnection(Connection):
    """One that `writes` takes the write lock with its first statement after each commit."""

    def __init__(self, plain: AsyncConnection, driver: Any, *, writes: bool) -> None:
        super().__init__(plain)
        self._driver = driver
        self._opening = [_Step("BEGIN IMMEDIATE")] if writes else []
        self._waiting = [*self._opening]

    @property
    def is_broken(self) -> bool:
        return self._plain.invalidated

    async def plain(self) -> AsyncConnection:
        if self._waiting:
            await self._trip()
        return self._plain

    async def fetch(self, query: Executable, *values: Values) -> list[Any]:
        if not values:
            return []
        prepared = _prepare(query, self.dialect, tuple(values[0]))
        return [prepared.read(row) for row in await self._trip(prepared.step(values))]

    async def change(
        self, statement: Executable, *values: Values, if_duplicate: Failure | None = None
    ) -> None:
        if values:
            prepared = _prepare(statement, self.dialect, tuple(values[0]))
            self._waiting.append(prepared.step(values, if_duplicate))

    async def commit(self) -> None:
        await self._trip(_Step("COMMIT"))
        self._waiting = [*self._opening]

    async def rollback(self) -> None:
        self._waiting = [*self._opening]
        if self._opening and not self.is_broken:
            await self._driver.rollback()

    async def pragma(self, setting: str) -> None:
        """Set it before the transaction begins, since SQLite would ignore it in one."""
        await self._driver.execute_fetchall(f"PRAGMA {setting}")

    async def close(self) -> None:
        await self._plain.close()

    async def _trip(self, *last: _Step) -> list[Any]:
        steps, self._waiting = [*self._waiting, *last], []
        # aiosqlite has no public way to run several statements in one call.
        rows: list[Any] = await self._driver._execute(run_steps, self._driver._conn, steps)
        return rows


def run_steps(connection: sqlite3.Connection, steps: Sequence[_Step]) -> list[Any]:
    """On aiosqlite's thread. It stops at the first failure, and returns all rows found."""
    found: list[Any] = []
    for step in steps:
        try:
            for row in step.rows:
                found += connection.execute(step.sql, row)
        except sqlite3.IntegrityError as error:
            raise step.if_duplicate or error from None
    return found


class _Prepared:
    """A statement's SQL, and how SQLAlchemy would convert its values and its rows."""

    def __init__(self, statement: Any, dialect: Dialect, names: tuple[str, ...]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=names)
        self._sql = str(compiled)
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        self._fixed = {name: bind.effective_value for name, bind in binds if not bind.required}
        self._binds: list[tuple[str, Callable[[Any], Any] | None]] = [
            (name, bind.type.dialect_impl(dialect).bind_processor(dialect)) for name, bind in binds
        ]
        columns = getattr(statement, "selected_columns", {})
        self._row: Any = namedtuple("Row", columns.keys())  # type: ignore[misc]
        self._readers = [
            one.type.dialect_impl(dialect).result_processor(dialect, None)
            for one in columns.values()
        ]

    def step(self, values: Sequence[Values], if_duplicate: Failure | None = None) -> _Step:
        rows = [
            [write(given[name]) if write else given[name] for name, write in self._binds]
            for given in ({**self._fixed, **one} for one in values)
        ]
        return _Step(self._sql, rows, if_duplicate)

    def read(self, row: Sequence[Any]) -> Any:
        pairs = zip(self._readers, row, strict=True)
        return self._row._make([read(value) if read else value for read, value in pairs])


_prepare = lru_cache(maxsize=128)(_Prepared)
