"""Writes today's stored format into a folder of its own: a database in use, and its exports."""

import asyncio
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import simcord

from bot.store.database import Database
from bot.store.formats import FORMAT
from bot.store.maintenance.migrations import REVISIONS, migrate
from tests.bot.club import Club
from tests.rules.play import WITH_ATTACKS

FOLDER = Path(__file__).parent / f"release-{REVISIONS[-1]}-{FORMAT}"
FILE_FORMATS = ("csv", "tsv", "xlsx", "json")


async def mid_fight(club, system):
    """Some rounds in, with an undo, narration, an effect, a queued action and a deadline."""
    gm, channel = club.gm, club.guild.create_text_channel(system.id)
    await club.do(gm, "fight start", channel, system=system.id, name=f"{system.id} fight")
    characters = system.catalog.characters.items()
    for member, (name, stats) in zip((club.ana, club.ben), characters, strict=False):
        await club.do(member, "sheet create", channel, name=name, stats=stats)
        await club.do(member, "join", channel)
        await club.do(gm, "gm set", channel, name=name, stats="hp=500")
    for name in system.catalog.enemies:
        await club.do(gm, "gm add", channel, name=name, stats="hp=500")
    await club.do(gm, "library encounter", channel, name=f"{system.id} ambush")
    await club.do(gm, "gm settings", channel, deadline="2 days", auto_npcs=True)
    await club.do(gm, "gm begin", channel)
    for _ in range(4):
        card = await club.do(gm, "gm next", channel, orders=True)
    await club.submit(gm, await club.press(gm, card, "Narrate"), words="*Steel* rings.")
    await club.do(gm, "gm effect", channel, name=name, effect="burning")
    await club.do(gm, "gm hp", channel, name=name, amount="1")
    await club.undo(channel=channel)
    await club.do(gm, "pass", channel, actor=name, queue=True)
    prompt, loaded = club.last("Pass", channel), await club.loaded(channel)
    return {
        "channel": channel.id,
        "player": loaded.player_of(loaded.up[0]),
        "buttons": prompt.buttons,
        "hp": {one.name: one.hp for one in loaded.fight.combatants.values()},
        "round": loaded.fight.round,
        "entries": loaded.row.last_entry,
    }


async def play(club):
    gm = club.gm
    await club.do(gm, "library gear", name="Old Betsy", stats="weapon=5x7+ion")
    await club.do(gm, "library npc", name="Lich", stats="hp=77 weapon=Old Betsy")
    await club.do(gm, "library share", name="Lich", member=club.ana)
    await club.do(club.ana, "rolls save", name="fireball", dice="8d6")
    await club.duel(name="Dock Nine")
    await club.do(club.ana, "attack", target="Ogre")
    await club.undo()
    await club.do(club.ana, "attack", target="Ogre", say="Again.")
    warning = await club.press(gm, await club.do(gm, "gm end"), "Reveal the dice")
    await club.press(gm, warning, "Reveal the secret")
    files = {"audit.json": await club.do(gm, "fight export", format="audit")}
    fights = {system.id: await mid_fight(club, system) for system in WITH_ATTACKS.values()}
    for ending in FILE_FORMATS:
        files[f"sheets.{ending}"] = await club.do(club.ana, "sheet export", format=ending)
        files[f"library.{ending}"] = await club.do(gm, "library export", format=ending)
    for name, reply in files.items():
        (FOLDER / name).write_bytes(await club.download(reply))
    facts = {"guild": club.guild.id, "gm": gm.id, "ana": club.ana.id, "now": club.now}
    (FOLDER / "facts.json").write_text(json.dumps(facts | {"fights": fights}, indent=1) + "\n")


async def freeze(path):
    database = Database(str(path))
    await migrate(database)
    await database.close()
    club = Club(str(path))
    # Less than the worker stays idle for, or SimCord would wait for it to exit.
    async with simcord.run(club.bot, settle_timeout=30) as env:
        await club.open(env)
        await play(club)
        await club.close()


if __name__ == "__main__":
    FOLDER.mkdir()  # A released format is never written again.
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(freeze(Path(scratch) / "fracas.db"))
        with closing(sqlite3.connect(Path(scratch) / "fracas.db")) as live:
            live.execute("VACUUM INTO ?", [str(FOLDER / "fracas.sqlite")])
