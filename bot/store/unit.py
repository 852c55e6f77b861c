"""Defines the unit of work: all that a use case can ask of the database, on one connection."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.store import schema
from bot.store.connection import Connection
from bot.store.database import Database
from bot.store.metering import Quota
from bot.store.privacy.retention import Retention
from bot.store.queries.documents import Documents
from bot.store.queries.drafts import Drafts
from bot.store.queries.fights import Fights, Games, GamesOfKind
from bot.store.queries.images import Images
from bot.store.queries.ladder import Ladder
from bot.store.queries.log import Log
from bot.store.queries.outbox import Outbox
from bot.store.queries.posted import Posted
from bot.store.queries.records import Records
from bot.store.queries.rulebooks import Rulebooks
from bot.store.queries.space import Space
from bot.store.queries.speeches import Speeches


class UnitOfWork:
    def __init__(self, connection: Connection, *, read_only: bool = False) -> None:
        self.games = Games(connection, patient=read_only)
        self.fights = Fights(connection, "fight", patient=read_only)
        self.campaigns = GamesOfKind(connection, "campaign", patient=read_only)
        self.ladder = Ladder(connection)
        self.log = Log(connection)
        self.outbox = Outbox(connection)
        self.posted = Posted(connection)
        self.speeches = Speeches(connection)
        self.records = Records(connection)
        self.rulebooks = Rulebooks(connection)
        self.images = Images(connection)
        self.drafts = Drafts(connection)
        self.servers = Documents(connection, schema.servers)
        self.members = Documents(connection, schema.members)
        self.notes = Documents(connection, schema.notes)
        self.space = Space(connection)
        self.retention = Retention(connection)


@asynccontextmanager
async def reading(database: Database) -> AsyncIterator[UnitOfWork]:
    """Give a unit of work that waits for no writer. Each query sees the latest commit."""
    async with database.read() as connection:
        yield UnitOfWork(connection, read_only=True)


@asynccontextmanager
async def writing(
    database: Database, guild_id: int = 0, quota: Quota | None = None
) -> AsyncIterator[UnitOfWork]:
    """Open a transaction, which commits unless the block raises. Never await Discord in it."""
    async with database.write(guild_id, quota) as connection:
        yield UnitOfWork(connection)
