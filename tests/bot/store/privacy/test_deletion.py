"""Erasing a member and purging a server work alike on each database."""

from dataclasses import replace

from bot.game.library import collection
from bot.game.members import erasure, privacy
from bot.game.play import rolls
from bot.store.maintenance.purging import purge_server
from bot.store.shards import Shards
from bot.store.unit import writing
from tests.bot.store.driver import ANA, GM, GUILD, NOW, dump


async def fill(driver):
    await driver.duel(f"<@{ANA}> returns")
    await driver.attack(say="Her own words")
    await collection.create(driver.call(ANA), "character", "Vex", "delta", "")
    await collection.create(driver.call(), "npc", f"Foe of <@{ANA}>", "delta", "")
    await collection.share(driver.call(), "Foe", ANA, shared=True)
    await rolls.save(driver.call(ANA), "swing", "d6")


async def test_an_erased_member_is_in_no_row_and_the_fight_stays(driver):
    await fill(driver)
    assert "Her own words" in str(await anext(privacy.export(driver.call(ANA), everywhere=True)))
    assert (await erasure.erase(driver.call(ANA), everywhere=True)).servers == 1

    left = str(await dump(driver.database))
    assert str(ANA) not in left
    assert "Her own words" not in left
    assert str(GM) in left
    assert (await driver.loaded()).fight.named("Ogre")


async def test_a_purge_takes_one_server_s_rows_and_no_other_s(driver):
    await fill(driver)
    kept, gone = await dump(driver.database), replace(driver.elsewhere(), guild_id=GUILD + 1)
    await fill(gone)
    async with writing(driver.database, gone.guild_id) as store:
        await store.retention.set_removed(gone.guild_id, NOW)
        known = await store.retention.known_servers(Shards())
    assert known == {GUILD: None, gone.guild_id: NOW}

    assert await purge_server(driver.database, gone.guild_id, NOW)
    assert await dump(driver.database) | {"notes": []} == kept
