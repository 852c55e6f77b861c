"""Posts in character on the loopback Discord, which has threads, refusals and faults."""

import asyncio
import logging

import aiohttp
import discord as library

from tests.bot.process.loopback import until
from tests.bot.process.payloads import Member, Message

EXECUTE = r"POST /webhooks/\d+/[\w-]{64}$"


def say(live, scene, words, **options):
    return live.done(live.discord.slash(scene.up, scene.channel, "say", text=words, **options))


async def edit(live, scene, own, words):
    opened = live.discord.press(scene.up, own, "Edit")
    await opened
    await live.done(live.discord.submit(scene.up, opened, words=words))


def advice(scene):
    return [(one.pings, one.text) for one in scene.channel.holding("went as a card")]


async def test_one_webhook_serves_a_forums_posts_even_when_they_are_archived(live, discord):
    forum = discord.channel(forum=True)
    theirs = discord.webhooks.add(forum, Member(7, "Tupperbox"))
    scenes = [await live.fight(discord.channel(parent=forum)) for _ in range(2)]
    own, _ = await asyncio.gather(*(say(live, scene, "Hello.") for scene in scenes))
    (webhook,) = (one for one in discord.webhooks.by_id.values() if one is not theirs)
    assert [scene.channel.holding("Hello.")[0].webhook for scene in scenes] == [webhook] * 2
    scene, thread = scenes[0], scenes[0].channel
    (post,) = thread.holding("Hello.")

    discord.update_thread(thread, archived=True)
    await edit(live, scene, own, "Goodbye.")
    assert post.text == "Goodbye."
    discord.update_thread(thread, archived=True, locked=True)
    await live.done(discord.press(scene.up, own, "Delete"))
    assert post.id in thread.messages
    discord.update_thread(thread, archived=False)
    await live.wait(40)
    assert post.id not in thread.messages

    body = {"content": "Through a proxy.", "username": "Hero 0"}
    proxied = Message(discord.new_id(), thread.id, body, theirs)
    assert "Pass" in (await discord.on_message(scene.up, proxied, "Use as my turn")).buttons
    forgotten = await discord.on_message(scene.up, post, "Use as my turn")
    assert "bot's own" in forgotten.text


async def test_the_words_go_as_a_card_when_discord_says_no(live, discord):
    scene = await live.fight()
    others = [discord.webhooks.add(scene.channel, Member(7, "Other")) for _ in range(15)]
    for _ in range(2):
        await say(live, scene, "No room.")
    del discord.webhooks.by_id[others[0].id]
    own = await say(live, scene, "Room.")

    held = discord.hold(EXECUTE)
    sent = discord.slash(scene.up, scene.channel, "say", text="Deleted meanwhile.")
    await until(lambda: held.hits)
    del discord.webhooks.by_id[max(discord.webhooks.by_id)]
    held.lift()
    await live.done(sent)
    await say(live, scene, "A new one.")
    await live.done(discord.press(scene.up, own, "Delete"))
    (stranded,) = scene.channel.holding("A moderator can delete these")
    assert str(scene.channel.holding("Room.")[0].id) in stranded.text

    await scene.as_gm("gm set", name="Hero 0", rename="Discordia")
    for _ in range(2):
        await say(live, scene, "Misnamed.")
    forms = [
        [bool(one.webhook) for one in scene.channel.holding(words)]
        for words in ("No room.", "Room.", "Deleted meanwhile.", "A new one.", "Misnamed.")
    ]
    assert forms == [[False, False], [True], [False], [True], [False, False]]
    causes = ("all the webhooks", "was deleted", "refuses that name")
    for (pings, words), cause in zip(advice(scene), causes, strict=True):
        assert pings == [scene.gm.id]
        assert cause in words


async def test_a_post_outlasts_a_fault_and_its_token_is_in_no_log(
    live, discord, caplog, monkeypatch
):
    caplog.set_level(logging.DEBUG, "bot")
    scene = await live.fight()

    async def time_out(webhook, *_, **__):
        raise aiohttp.ConnectionTimeoutError(f"Connection timeout to host {webhook.url}")

    with monkeypatch.context() as patch:
        patch.setattr(library.Webhook, "send", time_out)
        await say(live, scene, "Late.")
    assert not scene.channel.holding("Late.")
    await live.restart()
    await live.wait(10)
    (post,) = scene.channel.holding("Late.")
    assert "did not go" in caplog.text
    assert post.webhook.token not in caplog.text

    held = discord.hold(EXECUTE)
    own = await discord.slash(scene.up, scene.channel, "say", text="Taken back.")
    await until(lambda: held.hits)
    await discord.press(scene.up, own, "Delete")
    held.lift()
    await live.wait()
    assert not scene.channel.holding("Taken back.")
    assert not live.query("SELECT * FROM outbox")
