"""The unit of work: all that a use case can ask of the database, on one connection."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.store import schema
from bot.store.campaigns import Campaigns
from bot.store.database import Connection, Database
from bot.store.documents import Documents
from bot.store.drafts import Drafts
from bot.store.fights import Fights
from bot.store.images import Images
from bot.store.ladder import Ladder
from bot.store.log import Log
from bot.store.outbox import Outbox
from bot.store.posted import Posted
from bot.store.privacy.retention import Retention
from bot.store.records import Records
from bot.store.rulebooks import Rulebooks
from bot.store.speeches import Speeches


class UnitOfWork:
    def __init__(self, connection: Connection, *, read_only: bool = False) -> None:
        self.fights = Fights(connection, patient=read_only)
        self.campaigns = Campaigns(connection)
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
        self.retention = Retention(connection)


@asynccontextmanager
async def reading(database: Database) -> AsyncIterator[UnitOfWork]:
    """Waits for no writer. Each query sees the latest commit."""
    async with database.read() as connection:
        yield UnitOfWork(connection, read_only=True)


@asynccontextmanager
async def writing(database: Database, guild_id: int = 0) -> AsyncIterator[UnitOfWork]:
    """One transaction, committed unless the block raises. Never await Discord in it."""
    async with database.write(guild_id) as connection:
        yield UnitOfWork(connection)
