"""A card that went as a reply, just before the bot stopped and could note that."""

import pytest

from bot.delivery.dispatcher import Dispatcher


@pytest.fixture
def unnoted(live, monkeypatch):
    """Sends commands whose replies arrive, and stops the bot before it records or sends more."""

    async def nothing(*_):
        pass

    async def send(*commands):
        with monkeypatch.context() as patch:
            patch.setattr(Dispatcher, "deliver_to", nothing)
            replies = [await live.done(command()) for command in commands]
            await live.stop()
        return replies

    return send


async def test_the_next_start_finds_the_reply_and_keeps_it_as_the_card(live, unnoted):
    scene = await live.fight()
    replies = await unnoted(scene.attack, scene.attack, scene.attack)
    await live.start()
    await live.wait()
    assert list(scene.cards().values()) == [[reply] for reply in replies]
    assert live.query("SELECT card_id FROM entries WHERE number > 4") == [(r.id,) for r in replies]
    assert not live.discord.rest.seen(f"PATCH .*/{replies[0].id}")
    assert scene.prompted()


async def test_so_is_a_campaigns_card(live, discord, unnoted):
    channel, gm = discord.channel(), discord.member("gm")
    (reply,) = await unnoted(lambda: discord.slash(gm, channel, "campaign start", name="The Reach"))
    await live.start()
    await live.wait()
    assert list(channel.messages.values()) == [reply]
    assert live.query("SELECT card_id FROM entries") == [(reply.id,)]


async def test_one_that_was_undone_meanwhile_is_struck_out(live, discord, unnoted):
    scene = await live.fight()

    def confirm():
        asked = [*discord.interactions.values()][-1].reply
        return discord.press(scene.gm, asked, next(iter(asked.buttons)))

    reply, *_ = await unnoted(
        scene.attack, lambda: discord.slash(scene.gm, scene.channel, "gm undo"), confirm
    )
    live.query("DELETE FROM outbox WHERE kind = 'recard'")  # As when it is tried before the card.
    await live.start()
    await live.wait()
    assert scene.channel.holding("#5 · undone by #6") == [reply]


@pytest.mark.parametrize("refused", [False, True], ids=["no messages", "403"])
async def test_without_the_history_it_is_posted_again(live, discord, unnoted, refused):
    scene = await live.fight()
    scene.channel.history = False
    if refused:
        discord.fault("GET .*/messages$", 403, code=50001)
    await unnoted(scene.attack)
    await live.start()
    await live.wait()
    assert len(scene.cards()[5]) == 2
    assert scene.prompted()


async def test_a_card_that_this_run_owes_costs_no_search(live, discord):
    scene = await live.fight()
    scene.attack().expired = True
    await live.wait()
    assert len(scene.cards()[5]) == 1
    assert not discord.rest.seen("GET .*/messages$")
