"""A post in character whose sending was uncertain is there once, and can be traced and erased."""

import sqlite3
from contextlib import closing

import pytest

from tests.bot.delivery.test_webhooks import EXECUTE, say
from tests.bot.process.loopback import until
from tests.bot.process.payloads import Member

LONG = "First. " + "The rain goes on. " * 110 + "\n\nSecond. " + "And on. " * 100


def speak(discord, scene, words):
    return discord.slash(scene.up, scene.channel, "say", text=words)


async def erase(live, member, channel):
    question = await live.discord.slash(member, channel, "privacy delete")
    await live.done(pressed := live.discord.press(member, question, "Delete my data"))
    await live.wait()
    return pressed


async def killed_once_it_has_posted(live, route, begin, *, nth=1, meanwhile=None):
    """Leave the database as it was while Discord's answer to the nth request was on its way."""
    discord = live.discord
    discord.fault(route, times=nth - 1)
    held, sent = discord.hold(route, takes_effect=True, times=1), begin()
    await until(lambda: held.hits)
    if meanwhile:
        await meanwhile()
    with closing(sqlite3.connect(live.file)) as file, closing(sqlite3.connect(":memory:")) as then:
        file.backup(then)
        messages = dict(sent.channel.messages)
        held.lift()
        await live.done(sent)
        await live.stop()
        then.backup(file)
    sent.channel.messages = messages
    discord.rest.nonces.clear()  # Discord forgets them within minutes.
    await live.start()
    await live.wait()


async def is_there_once(live, scene, words):
    (post,) = scene.channel.holding(words)
    traced = await live.discord.on_message(scene.up, post, "Who wrote this?")
    assert "wrote that as" in traced.text
    return post


@pytest.mark.parametrize("in_thread", [False, True])
async def test_a_504_that_took_effect_leaves_one_post(live, discord, in_thread):
    scene = await live.fight(discord.channel(parent=discord.channel()) if in_thread else None)
    await say(live, scene, "Again and again.")
    (earlier,) = scene.channel.holding("Again and again.")
    discord.fault(EXECUTE, 504, takes_effect=True, times=1)
    await say(live, scene, "Again and again.")
    assert len(discord.rest.seen(EXECUTE)) == 3
    del scene.channel.messages[earlier.id]  # An earlier post of the same words is no twin.
    await is_there_once(live, scene, "Again and again.")
    await erase(live, scene.up, scene.channel)
    assert not scene.channel.holding("Again and again.")


async def test_a_send_that_failed_for_good_is_adopted_by_its_retry(live, discord):
    scene = await live.fight()
    discord.fault(EXECUTE, 408, takes_effect=True, times=1)  # discord.py does not repeat this one.
    await say(live, scene, "Only once.")
    await live.wait(40)
    post = await is_there_once(live, scene, "Only once.")
    assert len(discord.rest.seen(EXECUTE)) == 1
    assert live.query("SELECT message_id FROM entries WHERE narration = 'Only once.'") == [
        (post.id,)
    ]


@pytest.mark.parametrize("nth", [1, 2])
async def test_a_kill_after_either_part_leaves_each_part_once(live, discord, nth):
    scene = await live.fight()
    await killed_once_it_has_posted(live, EXECUTE, lambda: speak(discord, scene, LONG), nth=nth)
    first, second = [await is_there_once(live, scene, part) for part in ("First.", "Second.")]
    assert first.id < second.id


async def test_a_kill_after_a_post_that_went_as_a_card_leaves_one_card(live, discord):
    scene = await live.fight()
    for _ in range(15):
        discord.webhooks.add(scene.channel, Member(7, "Other"))
    route = rf"POST /channels/{scene.channel.id}/messages"
    await killed_once_it_has_posted(live, route, lambda: speak(discord, scene, "As a card."))
    assert not (await is_there_once(live, scene, "As a card.")).webhook


async def test_a_post_erased_while_it_was_unknown_is_found_and_deleted(live, discord):
    scene = await live.fight()

    async def erase_its_writer():
        question = await discord.slash(scene.up, scene.channel, "privacy delete")
        await discord.press(scene.up, question, "Delete my data")

    await killed_once_it_has_posted(
        live, EXECUTE, lambda: speak(discord, scene, "Forget me."), meanwhile=erase_its_writer
    )
    assert not scene.channel.holding("Forget me.")


async def test_posts_that_a_restored_backup_has_forgotten_are_left_alone(live, discord):
    scene = await live.fight()
    held, sent = discord.hold(EXECUTE), speak(discord, scene, "In the backup.")
    await until(lambda: held.hits)
    with closing(sqlite3.connect(live.file)) as file, closing(sqlite3.connect(":memory:")) as then:
        file.backup(then)
        held.lift()
        await live.done(sent)
        await say(live, scene, "After the backup.")
        await live.stop()
        then.backup(file)
    await live.start()
    await live.wait()
    await is_there_once(live, scene, "In the backup.")
    assert scene.channel.holding("After the backup.")


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("say", {"text": "Stranded."}),
        ("do", {"what": "waits", "say": "Stranded."}),
    ],
)
async def test_erasure_warns_of_a_campaigns_words_in_a_locked_thread(
    live, discord, command, options
):
    channel, gm, writer = discord.channel(), discord.member("gm"), discord.member("writer")
    thread = discord.channel(parent=channel)
    await live.done(discord.slash(gm, channel, "campaign start", name="The road"))
    await live.done(discord.slash(writer, channel, "campaign join", character="Vex"))
    await live.done(discord.slash(writer, thread, command, **options))
    (post,) = thread.messages.values()
    discord.update_thread(thread, archived=True, locked=True)
    await live.wait()

    (warning,) = (await erase(live, writer, channel)).followups
    assert f"/{thread.id}" in warning.text
    assert "Stranded." in str(post.body)
    discord.update_thread(thread, archived=False)
    await live.wait(40)
    assert "Stranded." not in str([one.body for one in thread.messages.values()])
