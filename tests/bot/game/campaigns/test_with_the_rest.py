"""Campaigns together with duels, portraits and backups, and in every system."""

import pytest

from rules.systems import SYSTEMS
from tests.bot.game.campaigns.test_campaigns import begin, party, story
from tests.bot.game.speech.test_portraits import picture
from tests.bot.game.test_restore import erase, fracas


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=lambda system: system.id)
async def test_a_ready_made_character_keeps_its_wounds_and_grows(club, system):
    gm, name = club.gm, next(iter(system.catalog.characters))
    await club.do(gm, "campaign start", name="Saga", system=system.id)
    await club.do(club.ana, "campaign join", character=name)
    await club.do(gm, "fight start")
    full = (await club.loaded()).fight.named(name).hp
    await club.do(gm, "gm hp", name=name, amount="-7")
    assert f"HP {full} → {full - 7}/{full}" in await club.do(gm, "gm end")
    await club.do(gm, "campaign award", xp=5000)
    stat, *_ = await club.suggest(club.ana, "campaign advance", "stat")
    assert "XP 5000 → " in await club.do(club.ana, "campaign advance", stat=stat)
    assert f"{name}: HP " in await club.do(gm, "campaign rest", days=1)


async def test_a_duel_is_no_part_of_the_campaign(club):
    await begin(club)
    before = await party(club)
    await club.do(club.ana, "duel", opponent=club.ben)
    await club.press(club.ben, club.last("Accept"), "Accept")
    await club.press(club.ana, club.last("Begin"), "Begin")
    await club.do(club.ana, "use", item="Luck")
    await club.do(club.ana, "act", action="yield")
    await club.wait()
    assert await party(club) == before
    assert "yields" not in await story(club)


async def test_a_restore_revives_no_lost_button_and_no_erased_member(club, tmp_path):
    await begin(club)
    await fracas(club, "backup", str(backup := tmp_path / "backup.db"))
    lost = await club.do(club.gm, "campaign award", xp=9)
    await erase(club, club.ben)
    await club.close()
    await fracas(club, "restore", str(backup))
    await club.restart()
    await club.do(club.gm, "campaign award", xp=2)
    await club.refused_press(club.gm, lost, "Take back")
    assert "200/200 HP · 2 XP" in await party(club)
    assert str(club.ben.id) not in repr(await club.dump())


async def test_a_portrait_needs_no_consent_and_enters_the_next_fight(club):
    await begin(club)
    await club.do(club.ana, "portrait", file=("a.png", picture()))
    await club.do(club.gm, "fight start")
    assert (await club.loaded()).fight.named("Vex").sheet.portrait
