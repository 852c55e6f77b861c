"""Stored data that would take too long to make by commands. Each returns a part of a scenario."""

import asyncio
import json
import sqlite3
from contextlib import closing
from itertools import cycle, islice
from random import Random

from pydantic_core import to_json

from bot.game.log.narration import MAX_NARRATION
from bot.store import schema
from rules import RandomDice, codec, get_system, step
from rules.model.actions import Afflict
from tests.bot.process.scene import query


def unmeasured(*steps):
    return lambda stage: stage.play(*steps)


async def next_channel(stage):
    stage.channel = stage.discord.channel(stage.guild_id)


def afflict(effects, only=None):
    """Give these effects to everyone, or to the one combatant of this name."""

    def change(stage):
        fight = codec.load_fight(
            get_system(stage.fight("system")), json.loads(stage.fight("state"))
        )
        for one in [fight.named(only)] if only else list(fight.combatants.values()):
            for effect in effects:
                fight, _ = step(fight, Afflict(one.id, effect), RandomDice(Random(0)))
        state = json.dumps(codec.dump_fight(fight))
        query(stage.database, "UPDATE fights SET state = ? WHERE id = ?", state, stage.fight("id"))

    return lambda stage: asyncio.to_thread(change, stage)


def repeat_last_entry(times, *, narrated=True):
    """Lengthen the log with copies of its last entry, each with the longest narration or none."""

    def change(stage):
        fight_id, last, generator = stage.fight("id"), stage.fight("last_entry"), Random(0)
        names = [f'"{name}"' for name in schema.entries.c.keys()]  # noqa: SIM118
        new = {'"number"': ":number", '"cause"': ":number", '"narration"': ":narration"}
        copy = (
            f"INSERT INTO entries ({', '.join(names)}) "
            f"SELECT {', '.join(new.get(name, name) for name in names)} FROM entries "
            f"WHERE fight_id = {fight_id} AND number = {last}"
        )
        numbers = range(last + 1, last + 1 + times)
        with closing(sqlite3.connect(stage.database, timeout=30)) as connection:
            connection.executemany(
                copy,
                ({"number": n, "narration": prose(generator) if narrated else ""} for n in numbers),
            )
            connection.execute(
                "UPDATE fights SET last_entry = ? WHERE id = ?", (numbers[-1], fight_id)
            )
            connection.commit()
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    return lambda stage: asyncio.to_thread(change, stage)


def swell_last_entry(events):
    """So many ticks of effects, as release 1.0 could store in one entry and migration splits."""

    def change(stage):
        place, per_piece = (stage.fight("id"), stage.fight("last_entry")), 2000
        sql = "SELECT events FROM entries WHERE fight_id = ? ORDER BY length(events) DESC LIMIT 1"
        stored = json.loads(query(stage.database, sql, place[0])[0][0])
        piece = to_json(list(islice(cycle(stored), per_piece))).decode()
        sql = "UPDATE entries SET events = ? WHERE fight_id = ? AND number = ?"
        query(stage.database, sql, piece, *place)
        for number in range(1, events // per_piece):
            query(
                stage.database, "INSERT INTO more_events VALUES (?, ?, ?, ?)", *place, number, piece
            )
        query(stage.database, "PRAGMA wal_checkpoint(TRUNCATE)")

    return lambda stage: asyncio.to_thread(change, stage)


def fill_the_ladder(duels):
    """Results between 200 members, in place of so many fights."""

    def change(stage):
        rows = (
            (10**6 + duel, 1 + (duel + other) % 200, stage.guild_id, "x" * 60, outcome, duel)
            for duel in range(duels)
            for other, outcome in ((0, "win"), (1 + duel % 199, "loss"))
        )
        with closing(sqlite3.connect(stage.database, timeout=30)) as connection, connection:
            connection.executemany(
                "INSERT INTO duel_results (fight_id, user_id, guild_id, name, outcome, at, system) "
                "VALUES (?, ?, ?, ?, ?, ?, 'delta')",
                rows,
            )

    return lambda stage: asyncio.to_thread(change, stage)


def prose(generator):
    sentences = (
        f"On the count of {generator.randrange(20)} she ducks — just in time — and fires again. "
        + "*Click.* " * (place % 8 == 0)
        for place in range(MAX_NARRATION // 60)
    )
    return "".join(sentences)[:MAX_NARRATION]
