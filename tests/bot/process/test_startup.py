"""Starting and stopping."""

from tests.bot.process.loopback import until


async def test_a_first_start_serves_a_fight_and_stops_cleanly(discord, launcher):
    gm, channel = discord.member("gm"), discord.channel()
    bot = await launcher.start()
    card = await discord.slash(gm, channel, "fight start", name="Dock Nine")
    assert "Dock Nine" in card.text
    await discord.slash(gm, channel, "gm add", name="Vex", player=discord.member("ana"))
    await until(lambda: any("Vex" in tracker.text for tracker in channel.holding("as of #")))
    assert await bot.stop() == 0
    assert "Invite the bot" in bot.output
    assert "Traceback" not in bot.output
