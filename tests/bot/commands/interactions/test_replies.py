"""A reply reaches the member once, whatever Discord does to it, and a dead command does nothing."""

import asyncio

import pytest

from bot.commands.interactions import exchange
from bot.commands.interactions.throttle import SUGGESTION_PERIOD
from tests.bot.process.loopback import until


def entries(live):
    return live.query("SELECT count(*) FROM entries")


async def test_a_command_that_comes_too_late_is_dropped_and_a_slow_one_is_not(discord, live):
    scene = await live.fight()
    before, (prompt,) = entries(live), scene.channel.holding("your turn")
    with discord.delayed(20):
        dead = (
            discord.slash(scene.gm, scene.channel, "gm hp", name="Hero 0", amount="-5"),
            discord.press(scene.up, prompt, "Pass"),
        )
    for interaction in dead:
        interaction.expired = True
    await live.wait()
    assert entries(live) == before

    with discord.delayed(2):
        slow = scene.attack()
    assert "Done: see entry" in (await live.done(slow)).text
    assert len(await scene.audit(live.file)) == 1


@pytest.mark.parametrize("error", [3600, -3600], ids=["ahead", "behind"])
async def test_a_wrong_host_clock_is_learned_from_the_first_reply(discord, live, error):
    discord.behind = error
    scene = await live.fight()
    prompt = scene.attack()
    await live.done(prompt)
    assert not prompt.deferred
    with discord.delayed(20):
        scene.attack().expired = True
    await live.wait()
    assert len(await scene.audit(live.file)) == 1


async def test_rejected_words_get_an_answer_that_names_the_cause(discord, live):
    scene = await live.fight()
    discord.rest.blocked = {"zounds": 200000, "harmful": 240000}
    asking = scene.gm, scene.channel

    roll = discord.slash(*asking, "roll", dice="d6 zounds")
    with discord.delayed(2):
        late_roll = discord.slash(*asking, "roll", dice="d6 harmful")
    refused = discord.slash(scene.up, scene.channel, "attack", target="Nobody", say="zounds")
    attack = discord.slash(scene.up, scene.channel, "attack", target="Hero 1", say="harmful")
    await asyncio.gather(roll, late_roll, refused, attack)
    await live.idle()

    for answer in (roll.reply, *late_roll.followups, attack.reply):
        assert answer.private
        assert "would not show" in answer.text
    assert len(late_roll.followups) == 1
    assert refused.reply.private
    assert "Nobody" in refused.reply.text
    assert attack.reply.text.startswith("Done: see entry")
    assert len(scene.channel.holding("Discord would not show entry")) == 1
    assert scene.channel.holding("your turn")[-1].pings == [scene.players[1].id]


async def test_a_502_that_took_effect_leaves_one_card_and_no_thinking(discord, live):
    direct, deferred = await live.fight(), await live.fight()
    discord.fault("/callback", 502, times=2, takes_effect=True)
    quick = direct.attack()
    with discord.delayed(2):
        slow = deferred.attack()
    await live.wait()

    assert direct.channel.holding("Narrate") == [quick.reply]
    assert live.query("SELECT 1 FROM entries WHERE card_id = ?", quick.reply.id)
    assert slow.deferred
    assert slow.reply.text.startswith("Done: see entry")
    assert len(deferred.channel.holding("Narrate")) == 1

    await live.restart()  # A repeat finds the same answer there, and must leave it alone.
    card = quick.reply.text
    discord.deliver(quick)
    await live.idle()
    assert quick.reply.text == card
    assert len(await direct.audit(live.file)) == 1


async def test_a_card_that_cannot_be_rendered_is_still_done(live, monkeypatch):
    scene = await live.fight()
    monkeypatch.setattr(exchange.cards, "card", lambda *_: 1 / 0)
    assert (await live.done(scene.attack())).text.startswith("Done: see entry")
    assert scene.prompted()


async def test_a_flood_of_autocomplete_is_cut_off_for_that_member_alone(discord, live):
    scene, allowed = await live.fight(), live.settings.commands_per_minute

    async def offered(member):
        asked = discord.suggest(member, scene.channel, "attack", "target")
        await until(lambda: asked.callback)
        return bool(asked.callback["data"]["choices"])

    pest, other = scene.players
    assert sum(await asyncio.gather(*(offered(pest) for _ in range(allowed + 20)))) == allowed
    assert await offered(other)
    assert "Narrate" in (await live.done(scene.attack())).buttons
    live.now += SUGGESTION_PERIOD + 1
    assert await offered(pest)
