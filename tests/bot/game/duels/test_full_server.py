"""A duel can be ended on a full server, and its result cannot be deleted to make room."""

from sqlalchemy import update

from bot.store import schema


async def test_a_duel_ends_past_the_quotas_and_stays_on_the_ladder(club, duelists):
    await duelists.begin()
    async with club.bot.services.database.write() as connection:
        await connection.execute(update(schema.usage).values(size=2**40))
    assert "MIB_PER_SERVER" in await club.refusal(club.ana, "attack", target="Mara")
    await club.do(club.ana, "act", action="yield")
    await club.wait()
    assert await duelists.has_ended()
    listing = await club.do(duelists.moderator, "fight list")
    assert not (await club.press(duelists.moderator, listing, "Storage")).buttons
