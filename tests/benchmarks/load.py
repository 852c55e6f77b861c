"""The real mix of play as a load: many groups of every kind, spread over the servers."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import closing

from bot.store import schema
from tests.benchmarks.rig import settled
from tests.bot.process.scene import query
from tests.bot.stress.mix import KINDS, groups, refused

LARGE, MOST_LARGE = "hundred", 3
AT_ONCE = 5


async def begin_mix(launcher, servers, kinds=KINDS):
    """A group of each kind on so many servers, all in mid-fight. A few have a fight of 100."""
    discord, begun = launcher.discord, []
    places = list(enumerate(discord.guilds))[:servers]

    async def begin(own):
        for seed, guild_id in own:
            wanted = [kind for kind in kinds if kind != LARGE or seed < MOST_LARGE]
            for group in groups(discord, launcher.database, seed, guild_id, wanted).values():
                await group.begin()
                begun.append(group)

    await asyncio.gather(*(begin(places[one::AT_ONCE]) for one in range(AT_ONCE)))
    await settled(launcher)
    return begun


def name_of(interaction):
    """A command's name, or a button's handler in brackets."""
    level = interaction.payload["data"]
    if "custom_id" in level:
        return f"[{level['custom_id'].split(':')[1]}]"
    words = [
        level["name"],
        *(one["name"] for one in level.get("options", ()) if "value" not in one),
    ]
    return f"/{' '.join(words)}"


def makeup(sent):
    """What a load was made of. It fails if the bot broke, or did little but refuse."""
    refusals = [one.reply.text for one in sent if refused(one)]
    assert not any("Something went wrong" in text for text in refusals)
    assert len(refusals) < len(sent) / 10, Counter(refusals).most_common(3)
    shares = [*Counter(map(name_of, sent)).most_common(6), ("refused", len(refusals))]
    return ", ".join(f"{count / len(sent):.0%} {name}" for name, count in shares)


def attacks_logged(launcher):
    """By players and by automatic turns, in all fights."""
    sql = "SELECT sum(length(action) - length(replace(action, ?1, ''))) / length(?1) FROM entries"
    return query(launcher.database, sql, '"verb":"attack"')[0][0]


def lengthen(database, channel_ids, entries, past_fights):
    """Repeat the last entry of each fight and campaign there, and each campaign's last fight."""

    def copy(table, where, **new):
        names = [name for name in table.c.keys() if name != "id"]  # noqa: SIM118
        columns = ", ".join(f'"{name}"' for name in names)
        sources = ", ".join(str(new.get(name, f'"{name}"')) for name in names)
        select = f"SELECT {sources} FROM {table.name} WHERE {where}"
        return connection.execute(f"INSERT INTO {table.name} ({columns}) {select}").lastrowid

    here = f"open_in IN ({', '.join(map(str, channel_ids))})"
    with closing(sqlite3.connect(database)) as connection:
        log, found = schema.entries, f"SELECT id, last_entry FROM fights WHERE {here}"
        for id_, last in connection.execute(found).fetchall():
            for number in range(last + 1, entries + 1):
                copy(log, f"fight_id = {id_} AND number = {last}", number=number, cause=number)
            connection.execute(f"UPDATE fights SET last_entry = {entries} WHERE id = {id_}")
        played = f"""SELECT max(id) FROM fights GROUP BY campaign_id
            HAVING campaign_id IN (SELECT id FROM fights WHERE {here})"""
        for (id_,) in connection.execute(played).fetchall() * past_fights:
            new_id = copy(schema.fights, f"id = {id_}")
            for table in (schema.entries, schema.fight_members):
                copy(table, f"fight_id = {id_}", fight_id=new_id)
        connection.commit()
