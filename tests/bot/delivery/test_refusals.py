"""Discord refuses or limits the bot: nothing is lost, and nothing is repeated in a flood."""

import pytest

from bot.delivery.dispatcher import COOLDOWN, PER_TICK
from tests.bot.process.loopback import until
from tests.bot.process.scene import Scene

SENDS = r"POST /channels/\d+/messages"


def skipped(scene):
    return scene.channel.holding("your turn")[-1].pings == [scene.players[1].id]


async def block(live, scenes):
    """Each fight's next ping is refused, as for a missing permission."""
    refusal = live.discord.fault(SENDS, 403, code=50013)
    for scene in scenes:
        await live.done(scene.attack())
    await live.wait()
    assert refusal.hits == len(scenes)
    return refusal


async def test_status_retries_only_its_own_channel_and_not_too_often(discord, live):
    parent = discord.channel()
    above, *threads = [
        await live.fight(place)
        for place in (parent, *(discord.channel(parent=parent) for _ in "ab"))
    ]
    refusal = await block(live, threads)
    await above.as_gm("status")
    await live.wait(600)
    assert refusal.hits == 2

    asking, other = threads
    for _ in range(5):
        await asking.as_gm("status")
        await live.idle()  # Its retry comes after its reply.
        await live.done(asking.attack())
    await live.wait(COOLDOWN - 1)
    assert refusal.hits == 3
    refusal.lift()
    await live.wait(1)  # What was asked for during the cooldown is not forgotten.
    assert asking.channel.holding("your turn")[-1].pings == [asking.up.id]
    assert not other.prompted()

    discord.change_overwrites(parent)
    await live.idle()
    assert other.prompted()


async def test_a_role_or_a_restart_releases_what_was_refused_at_a_safe_pace(discord, live):
    scene = await live.fight()
    refusal = await block(live, [scene])
    refusal.lift()
    discord.give_bot_a_role(scene.channel.guild_id)
    await live.idle()
    assert scene.prompted()

    refusal = await block(live, [scene])
    others = [discord.channel() for _ in range(3 * PER_TICK["retry"])]
    for channel in others:
        await live.owe_notice(channel, "Hear ye")
    await live.wait()
    await live.restart()
    refusal.hits = 0
    await live.client.timer.tick()
    await live.idle()
    assert refusal.hits == PER_TICK["retry"]
    await live.wait(600)
    assert refusal.hits == 1 + len(others)

    refusal.lift()
    await live.restart()
    await live.wait(120)
    assert scene.prompted()
    assert all(len(channel.holding("Hear ye")) == 1 for channel in others)


async def test_a_change_during_a_refused_request_is_not_missed(discord, live):
    scene = await live.fight()
    refusal = discord.hold(SENDS, 403, code=50013, times=1)
    await scene.attack()
    await until(lambda: refusal.hits)
    discord.give_bot_a_role(scene.channel.guild_id)
    await until(lambda: len(live.client.guilds[0].me.roles) == 2)
    await scene.as_gm("help")
    refusal.lift()
    await live.wait(0)
    assert scene.prompted()


@pytest.mark.parametrize("scope", ["global", "cloudflare"])
async def test_a_limit_on_everything_pauses_all_delivery_and_costs_no_turn(discord, live, scope):
    first, second = await live.fight(), await live.fight()
    await second.as_gm("gm settings", deadline="5m", missed="skip")
    await live.wait()
    limit = discord.fault("/channels/", 429, retry_after=600, scope=scope)
    await live.done(first.attack())
    await live.done(second.attack())
    await live.wait(599)
    assert limit.hits == 1
    limit.lift()
    await live.wait(2)
    assert first.prompted()
    assert second.prompted()


async def test_a_limit_on_one_channel_pauses_no_other(discord, live):
    limited, other = await live.fight(), await live.fight()
    limit = discord.fault(f"POST /channels/{limited.channel.id}/", 429, retry_after=600)
    await live.done(limited.attack())
    await live.done(other.attack())
    assert other.prompted()
    await live.wait(599)
    assert limit.hits == 1
    limit.lift()
    await live.wait(2)
    assert limited.prompted()


async def test_a_servers_outage_holds_its_deadlines_and_no_others(discord, live):
    down, up = [await live.fight(discord.channel(discord.guild())) for _ in range(2)]
    for scene in (down, up):
        await scene.as_gm("gm settings", deadline="10m", missed="skip")
    await live.wait(120)
    discord.set_available(down.channel.guild_id, False)
    await live.wait(0)
    asked = len(discord.rest.seen(f"/channels/{down.channel.id}"))
    await live.wait(900)
    assert len(discord.rest.seen(f"/channels/{down.channel.id}")) == asked
    assert skipped(up)

    discord.set_available(down.channel.guild_id, True)
    await live.wait(0)
    await live.wait(470)
    assert not skipped(down)
    await live.wait(20)
    assert skipped(down)


async def test_a_private_thread_says_how_to_add_the_bot_and_is_served_when_it_joins(discord, live):
    thread = discord.channel(parent=discord.channel(), private=True)
    scene = await Scene.begin(discord, thread)
    await scene.as_gm("gm settings", deadline="5m", missed="skip")
    await live.wait(900)
    for interaction in discord.interactions.values():
        (warning,) = interaction.followups
        assert warning.private
        assert "not in this private thread. Mention @Fracas" in warning.text.replace("\u200b", "")
    assert not thread.holding("your turn")

    discord.add_bot_to(thread)
    await live.idle()
    # The new deadline gave the turn new buttons, which follow its one ping.
    calls = [(one.pings, bool(one.buttons)) for one in thread.holding("your turn")]
    assert calls == [([scene.up.id], False), ([], True)]
    assert scene.tracker()
    attack = scene.attack()
    assert "Narrate" in (await live.done(attack)).buttons
    assert not attack.followups


async def test_erased_words_leave_an_archived_thread_or_the_member_is_told(discord, live):
    parent, writer = discord.channel(), discord.member("writer")
    scenes = [await live.fight(discord.channel(parent=parent)) for _ in range(2)]
    for scene in scenes:
        await scene.as_gm("gm set", name="Hero 0", player=writer)
        await discord.slash(writer, scene.channel, "attack", target="Hero 1", say="My own words.")
        await live.idle()
        await scene.as_gm("gm end")
    archived, locked = (scene.channel for scene in scenes)
    await live.idle()
    discord.update_thread(archived, archived=True)
    discord.update_thread(locked, archived=True, locked=True)
    await live.wait()
    assert archived.archived  # Its tracker alone is no reason to reopen it.

    question = await discord.slash(writer, parent, "privacy delete")
    erasure = discord.press(writer, question, "Delete my data")
    assert "is deleted" in (await live.done(erasure)).text
    assert not archived.holding("My own words.")
    assert locked.holding("My own words.")
    (warning,) = erasure.followups
    assert warning.private
    assert f"/{locked.id}" in warning.text
    assert f"/{archived.id}" not in warning.text

    discord.update_thread(locked, archived=False)
    await live.idle()
    assert not locked.holding("My own words.")
