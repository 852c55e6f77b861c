"""A bucket that is slow to reset refuses nothing while it has requests left."""


async def test_a_second_duel_gets_its_thread_before_the_bucket_resets(discord, live):
    scene = await live.fight()
    discord.rest.bucket_seconds = 300
    for number in range(2):
        challenger, opponent = discord.member(f"Ana {number}"), discord.member(f"Ben {number}")
        asked = discord.slash(challenger, scene.channel, "duel", opponent=opponent, character="Vex")
        assert "Your challenge is posted" in (await live.done(asked)).text
    assert len(discord.rest.seen("POST /channels/.*/threads")) == 2
