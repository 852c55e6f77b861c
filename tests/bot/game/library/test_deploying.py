"""A saved encounter is built once, outside the write lock, for the fight as it then is."""

import asyncio

import pytest

from bot.game.call import Call
from bot.game.fight.access import edit_fight
from bot.game.library import encounters
from rules.engine import roster
from rules.model.actions import Add


@pytest.fixture
async def saved(club):
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm map", size="8x8", walls="d1-d6")
    for name in ("Boss", "Archer", "Scout"):
        await club.do(club.gm, "gm add", name=name, stats="hp=77")
    await club.do(club.gm, "gm cue", when="Boss down", say="They waver.")
    await club.do(club.gm, "library encounter", name="Den")
    await club.do(club.gm, "gm end")


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize("at_the_start", [True, False])
async def test_each_sheet_is_read_once_and_with_no_lock_held(club, monkeypatch, at_the_start):
    database, locks, read = club.bot.services.database, [], roster.read_sheet

    def read_sheet(fight, stats):
        if stats:
            locks.append(database.writes_under_way)
        return read(fight, stats)

    monkeypatch.setattr(roster, "read_sheet", read_sheet)
    await club.do(club.gm, "fight start", encounter="Den" if at_the_start else "")
    if not at_the_start:
        await club.do(club.gm, "gm encounter", name="Den")
    assert locks == [0, 0, 0]
    fight = (await club.loaded()).fight
    assert (len(fight.combatants), len(fight.cues), bool(fight.map)) == (3, 1, True)


@pytest.mark.usefixtures("saved")
async def test_what_happens_while_it_is_built_is_not_lost(club, monkeypatch):
    await club.do(club.gm, "fight start")
    place = {"guild_id": club.guild.id, "channel_id": club.channel.id}
    call = Call(database=club.bot.services.database, now=club.now, **place)

    async def after_a_newcomer(work):
        monkeypatch.undo()
        async with edit_fight(call) as tx:
            tx.play(Add("Boss", {}))
        return await asyncio.to_thread(work)

    monkeypatch.setattr(encounters, "_in_turn", after_a_newcomer)
    await club.do(club.gm, "gm encounter", name="Den")
    fight = (await club.loaded()).fight
    assert [one.name for one in fight.combatants.values()] == ["Boss", "Boss 2", "Archer", "Scout"]
    assert fight.cues[0].trigger.watched == fight.named("Boss 2").id
