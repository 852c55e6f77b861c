"""Direct messages when Discord fails: only a real refusal turns them off."""

import pytest

OPENING = "POST /users/@me/channels"


@pytest.fixture
async def scene(discord, live):
    """A fight whose second player wants direct messages."""
    scene = await live.fight()
    await live.done(discord.slash(scene.players[1], scene.channel, "prefs", dm=True))
    return scene


async def take_turn(live, scene):
    await live.done(scene.attack())
    await live.wait()


def received(scene):
    channel = scene.discord.channels.get(scene.players[1].id)
    return len(channel.holding("Your turn")) if channel else 0


async def are_on(scene):
    reply = await scene.discord.slash(scene.players[1], scene.channel, "prefs")
    return "Direct messages: on" in reply.text


@pytest.mark.parametrize(("status", "code"), [(400, 40003), (403, 40003), (503, 0)])
async def test_a_passing_failure_only_delays_one(discord, live, scene, status, code):
    discord.fault(OPENING, status, code=code, times=1)
    await take_turn(live, scene)
    assert received(scene) == 0
    await live.wait(60)
    assert (received(scene), await are_on(scene)) == (1, True)


@pytest.mark.parametrize(
    ("status", "code", "stays_on"), [(403, 50007, False), (403, 50278, False), (400, 200000, True)]
)
async def test_what_cannot_be_sent_is_not_tried_again(discord, live, scene, status, code, stays_on):
    fault = discord.fault(f"POST /channels/{scene.players[1].id}/", status, code=code)
    await take_turn(live, scene)
    await live.wait(60)
    assert (fault.hits, await are_on(scene)) == (1, stays_on)


async def test_the_channel_is_opened_once_and_again_only_if_it_is_gone(discord, live, scene):
    await take_turn(live, scene)
    await live.restart()
    for _ in range(2):
        await take_turn(live, scene)
    assert (received(scene), len(discord.rest.seen(OPENING))) == (2, 1)

    discord.fault(f"POST /channels/{scene.players[1].id}/", 404, code=10003, times=1)
    for _ in range(2):
        await take_turn(live, scene)
    assert (received(scene), len(discord.rest.seen(OPENING))) == (3, 2)
