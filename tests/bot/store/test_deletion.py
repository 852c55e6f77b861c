"""Erasing a member and purging a server work alike on each database."""

from dataclasses import replace

from bot.game import erasure, privacy, rolls, shelf
from bot.store import retention
from bot.store.shards import Shards
from tests.bot.store.hall import ANA, GM, GUILD, NOW, dump


async def fill(hall):
    await hall.duel(f"<@{ANA}> returns")
    await hall.attack(say="Her own words")
    await shelf.create(hall.call(ANA), "character", "Vex", "delta", "")
    await shelf.create(hall.call(), "npc", f"Foe of <@{ANA}>", "delta", "")
    await shelf.share(hall.call(), "Foe", ANA, shared=True)
    await rolls.save(hall.call(ANA), "swing", "d6")


async def test_an_erased_member_is_in_no_row_and_the_fight_stays(hall):
    await fill(hall)
    assert "Her own words" in str(await privacy.export(hall.call(ANA), everywhere=True))
    assert await erasure.erase(hall.call(ANA), everywhere=True) == 1

    left = str(await dump(hall.database))
    assert str(ANA) not in left
    assert "Her own words" not in left
    assert str(GM) in left
    assert (await hall.table()).fight.named("Ogre")


async def test_a_purge_takes_one_server_s_rows_and_no_other_s(hall):
    await fill(hall)
    kept, gone = await dump(hall.database), replace(hall.elsewhere(), guild_id=GUILD + 1)
    await fill(gone)
    async with hall.database.write(gone.guild_id) as connection:
        await retention.set_removed(connection, gone.guild_id, NOW)
        known = await retention.known_servers(connection, Shards())
    assert known == {GUILD: None, gone.guild_id: NOW}

    assert await retention.purge_server(hall.database, gone.guild_id, NOW)
    assert await dump(hall.database) | {"notes": []} == kept
