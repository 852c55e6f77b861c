"""Stores small JSON documents by key, such as servers' and members' settings.

A damaged one reads as if it had never been written. The next write keeps its text inside the new
document, where erasure and purging reach it.
"""

from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import Select, Table, bindparam, delete, insert, select, update

from bot.store.connection import Connection
from bot.store.database import Queries
from bot.store.errors import DamagedRowError
from bot.store.formats import FORMAT, checking, upgraded

ModelT = TypeVar("ModelT", bound=BaseModel)

KEPT = "damaged"
"""Under this key, a document keeps the damaged one that it replaced."""


class _Anything(BaseModel, extra="allow"):
    pass


class Documents(Queries):
    def __init__(self, connection: Connection, table: Table) -> None:
        super().__init__(connection)
        self._table = table

    async def load(self, model: type[ModelT], **key: int | str) -> ModelT:
        """Return the document, or the model's defaults if there is none that fits the model."""
        return await self.load_unless_damaged(model, **key) or model()

    async def load_unless_damaged(self, model: type[ModelT], **key: int | str) -> ModelT | None:
        """Return the document, or None if it is damaged.

        Use this where the defaults would allow more than the lost document may have.
        """
        return (await self._read(model, key))[0]

    async def save(self, document: BaseModel, **key: int | str) -> None:
        _, kept = await self._read(type(document), key)
        values = {"format": FORMAT, "body": document.model_dump(mode="json") | kept}
        updated = await self._connection.execute(update(self._table).filter_by(**key), values)
        if not updated.rowcount:
            await self._connection.execute(insert(self._table), values | key)

    async def get(self, **key: int | str) -> dict[str, Any]:
        """Return a document as a plain dict, for one that is only compared and needs no model."""
        return (await self.load(_Anything, **key)).model_dump()

    async def put(self, body: dict[str, Any], **key: int | str) -> None:
        await self.save(_Anything(**body), **key)

    async def remove(self, **key: int | str) -> None:
        await self._connection.execute(delete(self._table).filter_by(**key))

    async def _read(
        self, model: type[ModelT], key: dict[str, int | str]
    ) -> tuple[ModelT | None, dict[str, Any]]:
        """Return the document or None if it is damaged, and what a write must carry along."""
        if not (rows := await self._connection.fetch(_by_key(self._table), key)):
            return model(), {}
        (row,) = rows
        try:
            with checking("body"):
                body = {**upgraded(self._table, row)["body"]}
                kept = {KEPT: body.pop(KEPT)} if KEPT in body else {}
                return model.model_validate(body), kept
        except DamagedRowError:
            return None, {KEPT: to_json(row._asdict()).decode()}


@cache
def _by_key(table: Table) -> Select[*tuple[Any, ...]]:
    same_key = (column == bindparam(column.name) for column in table.primary_key)
    return select(table.c.format, table.c.body).where(*same_key)
