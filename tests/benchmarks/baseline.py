"""What Fracas is measured against: a bare bot that reads, updates, inserts and replies."""

import os
import random

import discord
from sqlalchemy import Column, Integer, MetaData, Table, bindparam, event, insert, select, update
from sqlalchemy.ext.asyncio import create_async_engine

ROWS = 10_000

metadata = MetaData()
fights = Table("fights", metadata, Column("id", Integer, primary_key=True), Column("hp", Integer))
log = Table("log", metadata, Column("id", Integer, primary_key=True), Column("damage", Integer))
READ = select(fights.c.hp).where(fights.c.id == bindparam("fight"))
UPDATE = update(fights).where(fights.c.id == bindparam("fight"))
INSERT = insert(log)

engine = create_async_engine("sqlite+aiosqlite:///baseline.db", pool_size=1, max_overflow=0)
client = discord.Client(intents=discord.Intents(guilds=True), max_messages=None)
tree = discord.app_commands.CommandTree(client)


@event.listens_for(engine.sync_engine, "connect")
def be_durable(connection, _record):
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL"):
        connection.cursor().execute(f"PRAGMA {pragma}")


@event.listens_for(engine.sync_engine, "begin")
def lose_no_update(connection):
    connection.exec_driver_sql("BEGIN IMMEDIATE")


@client.event
async def setup_hook():
    async with engine.begin() as connection:
        await connection.run_sync(metadata.create_all)
        for id_ in range(0, ROWS, 100):
            await connection.execute(insert(fights), [{"id": id_ + n, "hp": 0} for n in range(100)])


@tree.command()
async def attack(interaction: discord.Interaction, target: str):
    fight, damage = {"fight": interaction.channel_id % ROWS}, random.randint(1, 12)
    async with engine.begin() as connection:
        hp = await connection.scalar(READ, fight)
        await connection.execute(UPDATE, fight | {"hp": hp - damage})
        await connection.execute(INSERT, {"damage": damage})
    await interaction.response.send_message(f"{target} takes {damage} damage")


if __name__ == "__main__":
    client.run(os.environ["DISCORD_TOKEN"], log_handler=None)
