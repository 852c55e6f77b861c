"""One bad or endless queue of owed messages harms nothing else."""

import asyncio
import logging
import shutil

import pytest

from bot.delivery import composer
from bot.delivery.dispatcher import READ_AT_ONCE, SLICE
from bot.host import client
from tests.bot.process.loopback import until

SENDS = r"POST /channels/\d+/messages"


def errors(caplog):
    return [record for record in caplog.records if record.levelno >= logging.ERROR]


async def held_back(live, scene):
    """Attack, and leave the card and the ping owed."""
    failing = live.discord.fault(SENDS, 503, times=1)
    scene.attack().expired = True
    await until(lambda: failing.hits)
    await live.idle()


def break_rendering(monkeypatch, kinds, before=lambda: None):
    read = composer.entries_needed

    def entries_needed(loaded, owed):
        if owed.kind in kinds:
            before()
            raise ZeroDivisionError
        return read(loaded, owed)

    monkeypatch.setattr(composer, "entries_needed", entries_needed)


@pytest.mark.parametrize(
    ("kind", "damage"),
    [("prompt", "about = '[1,'"), ("card", "about = '{}'"), ("card", "kind = 'sonnet'")],
)
async def test_a_damaged_row_is_kept_aside_and_the_ping_still_goes(live, caplog, kind, damage):
    scene = await live.fight()
    await held_back(live, scene)
    live.query(f"UPDATE outbox SET {damage} WHERE kind = ?", kind)
    await live.wait(10)
    assert scene.prompted()
    await live.restart()
    await live.done(scene.attack())
    await live.wait()
    assert scene.prompted()
    assert live.query("SELECT lane, json_valid(about), json_valid(details) FROM outbox") == [
        ("aside", 1, 1)
    ]
    (error,) = errors(caplog)
    assert "set aside" in error.getMessage()


async def test_what_cannot_be_rendered_gets_a_stand_in_with_its_pings(live, monkeypatch):
    scene = await live.fight()
    break_rendering(monkeypatch, ("card", "prompt", "tracker"))
    await held_back(live, scene)
    await live.wait(10)
    card, prompt = list(scene.channel.messages.values())[-2:]
    assert "could not show entry" in card.text
    assert (card.pings, prompt.pings) == ([], [scene.up.id])
    assert f"<@{scene.up.id}>" in prompt.text
    assert scene.channel.holding("could not show the tracker")
    assert not live.query("SELECT 1 FROM outbox")


async def test_a_message_that_kills_the_bot_does_so_only_a_few_times(live, monkeypatch, tmp_path):
    scene, kills = await live.fight(), []

    def kill():
        """The next start has only what was committed by now, and Discord hears no more."""
        kills.append(tmp_path / f"killed-{len(kills)}.db")
        live.query("VACUUM INTO ?", str(kills[-1]))
        live.discord.fault(SENDS, 503, times=1)

    break_rendering(monkeypatch, ("card",), kill)
    scene.attack().expired = True
    await live.idle()
    for run in range(1, composer.MAX_CRASHES + 2):
        assert len(kills) == run
        assert not scene.prompted()
        await live.stop()
        live.file = shutil.copy(kills[-1], tmp_path / f"run-{run}.db")
        await live.start()
        await live.wait(0)
    assert len(kills) == composer.MAX_CRASHES + 1
    assert len(scene.channel.holding("could not show entry")) == 1
    assert scene.prompted()


async def test_only_a_message_left_by_an_earlier_run_costs_commits_to_count(live):
    scene, run = await live.fight(), []
    async with live.client.services.database.write() as connection:
        plain = await (await connection.plain()).get_raw_connection()
    await plain.driver_connection.set_trace_callback(run.append)
    await live.done(scene.attack())
    assert run.count("COMMIT") == 2  # The turn, and the record of its card and ping.

    await held_back(live, scene)
    for _ in range(composer.MAX_CRASHES + 1):  # A send that fails is no crash.
        live.discord.fault(SENDS, 503, times=1)
        await live.restart()
        await live.client.services.dispatcher.deliver_to(scene.channel.guild_id, scene.channel.id)
    await live.wait(120)
    assert len(await scene.audit(live.file)) == 2


async def test_a_long_queue_goes_in_order_and_is_recorded_slice_by_slice(discord, live):
    channel, member, count = discord.channel(), discord.member("gm"), READ_AT_ONCE + 5
    for number in range(count):
        await live.owe_notice(channel, f"@everyone {number}", member.id)
    discord.fault(SENDS, times=SLICE + 3)
    stuck = discord.hold(SENDS)
    await live.client.timer.tick()
    await until(lambda: stuck.hits)
    assert live.query("SELECT count(*) FROM outbox") == [(count - SLICE,)]
    stuck.lift()
    await live.idle()
    assert [int(one.text.split()[-1]) for one in channel.messages.values()] == [*range(count)]
    assert {tuple(one.pings) for one in channel.messages.values()} == {(member.id,)}

    await live.owe_notice(channel, "To nowhere")
    del discord.channels[channel.id]
    await live.wait()
    assert not live.query("SELECT 1 FROM outbox")


async def test_an_undo_deletes_and_forgets_the_prompt_and_reminder_of_a_turn(discord, live):
    scene = await live.fight()
    await scene.as_gm("gm settings", deadline="4m")
    await live.done(scene.attack())
    await live.wait(200)
    (reminder,) = scene.channel.holding("still waiting on")
    prompt = scene.channel.holding("your turn")[-1]
    await live.done(discord.press(scene.gm, await scene.as_gm("gm undo"), "Undo"))
    await live.wait()
    assert not {reminder.id, prompt.id} & scene.channel.messages.keys()
    assert not {(reminder.id,), (prompt.id,)} & {*live.query("SELECT message_id FROM posted")}


@pytest.mark.parametrize("answered", ["in time", "too late"])
async def test_a_shutdown_in_the_middle_of_a_queue_loses_nothing(
    live, monkeypatch, caplog, answered
):
    monkeypatch.setattr(client, "FINISH_WITHIN", 0.01)
    monkeypatch.setattr(client, "LAST_MESSAGES_WITHIN", 5 if answered == "in time" else 0.01)
    channel, count = live.discord.channel(), 2 * SLICE + 5
    for number in range(count):
        await live.owe_notice(channel, f"notice {number}")
    gate, dispatcher = asyncio.Event(), live.client.services.dispatcher
    slow = live.discord.fault(SENDS, gate=gate, takes_effect=True, times=1)
    # As a gateway event starts it, in a task that nothing else waits for.
    sending = asyncio.create_task(dispatcher.deliver_to(channel.guild_id, channel.id))
    await until(lambda: slow.hits)
    asyncio.get_running_loop().call_later(0.2, gate.set)
    await live.stop()
    await sending
    assert len(live.query("SELECT 1 FROM outbox")) == count - (answered == "in time")
    await live.start()
    await live.wait(10)
    assert [one.text for one in channel.messages.values()] == [f"notice {n}" for n in range(count)]
    assert errors(caplog) == []
