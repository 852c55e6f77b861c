"""A post as a turn, and proxy bots' posts."""

from tests.bot.club import Seen
from tests.bot.game.speech.test_writing import export, on_post


async def test_a_post_is_a_turn_by_button_or_command_and_is_in_the_story_once(club):
    ana, ben = club.ana, club.ben
    await club.duel()
    post = Seen(await ana.send(club.channel, "She leans out."))
    early = Seen(await ben.send(club.channel, "Mara waits."))
    before = await club.dump()
    assert "someone else's" in await on_post(club, ben, "Use as my turn", post)
    assert "someone else's" in await on_post(club, club.gm, "Use as my turn", post)
    assert "not your turn" in await on_post(club, ben, "Use as my turn", early)
    assert "bot's own" in await on_post(club, club.gm, "Add to fight log", await club.tracker())
    assert (await club.dump())["entries"] == before["entries"]

    await on_post(club, ana, "Add to fight log", post)
    menu = await on_post(club, ana, "Use as my turn", post)
    await club.restart()
    await club.press(ana, menu, "Pass")
    card = club.last("Vex passes")
    assert post.raw.jump_url in card.markdown
    assert "leans" not in card
    assert (await club.do(ben, "fight log")).markdown.count(post.raw.jump_url) == 2

    assert "Use as my turn" not in (await club.do(ana, "say", text="Go on.")).buttons
    own = await club.do(ben, "say", text="Mara fires.")
    said = club.last("Mara fires.")
    assert "someone else's" in await on_post(club, ana, "Use as my turn", said)
    await club.press(ben, own, "Use as my turn")
    assert said.raw.jump_url in (await club.do(ben, "attack", target="Ogre")).markdown
    assert "discord.com" not in (await club.do(club.gm, "pass")).markdown
    story = await export(club)
    assert story.count("She leans out.") == story.count("Mara fires.") == 1
    assert "### Vex\n\nShe leans out.\n\n> <sub>**Vex passes" in story

    await club.press(ana, await club.do(ana, "privacy delete"), "Delete my data")
    await club.wait()
    assert str(post.raw.id) not in club.last("Vex passes").markdown


async def test_a_proxys_post_is_claimed_by_whoever_plays_its_name(club):
    ana, ben = club.ana, club.ben
    await club.duel()
    proxy = club.guild.create_webhook(club.channel, "Tupperhook")
    tagged, other, mara = [
        Seen(await proxy.send(f"Words of {name}.", username=name))
        for name in ("VEX | The crew", "Vex 2", "Mara")
    ]
    assert "you play Vex" in await on_post(club, ana, "Add to fight log", other)
    assert "you play Mara" in await on_post(club, ben, "Use as my turn", tagged)
    assert "someone else's" in await on_post(club, club.gm, "Use as my turn", tagged)
    assert "someone has claimed" in await on_post(club, ben, "Who wrote this?", tagged)
    await club.press(ana, await on_post(club, ana, "Use as my turn", tagged), "Pass")
    assert tagged.raw.jump_url in club.last("Vex passes").markdown
    await on_post(club, club.gm, "Add to fight log", mara)
    assert "ana claimed" in await on_post(club, ben, "Who wrote this?", tagged)
    log = await club.do(ben, "fight log")
    assert "claimed by ana" in log
    assert "claimed by gm" in log
    assert "### Mara\n\nWords of Mara." in await export(club)
    assert proxy.id not in (await club.loaded()).meta.seats
