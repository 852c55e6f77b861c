"""Small JSON documents, each under a key: a server's settings, a member's, the bot's own notes."""

from typing import Any

from sqlalchemy import Table, insert, select, update

from bot.store.database import Connection, Queries
from bot.store.formats import FORMAT, upgraded


class Documents(Queries):
    def __init__(self, connection: Connection, table: Table) -> None:
        super().__init__(connection)
        self._table = table

    async def get(self, **key: int | str) -> dict[str, Any]:
        """The document, which is empty if none was ever put."""
        query = select(self._table.c.format, self._table.c.body).filter_by(**key)
        row = (await self._connection.execute(query)).first()
        return upgraded(self._table, row)["body"] if row else {}

    async def put(self, body: dict[str, Any], **key: int | str) -> None:
        values = {"format": FORMAT, "body": body}
        if not (
            await self._connection.execute(update(self._table).filter_by(**key), values)
        ).rowcount:
            await self._connection.execute(insert(self._table), values | key)
