"""`fracas doctor --channel`, on a loopback Discord that enforces the bot's permissions."""

import signal

import discord as library
import pytest

from bot.config.errors import HostError
from bot.host.cli.hosting.doctor import _channel_id
from bot.host.doctor.account import rest_client
from bot.host.doctor.channel import check_channel
from tests.bot.process import payloads
from tests.bot.process.loopback import Loopback, until
from tests.bot.process.permissions import GuardedRest

STEPS = [
    *("Channel", "Post", "Edit", "Card", "History", "Pin", "Picture", "Webhook", "Thread"),
    *("Thread post", "Clean-up"),
]


@pytest.fixture
async def discord(monkeypatch):
    loopback = Loopback()
    loopback.rest = GuardedRest(loopback)
    async with loopback:
        monkeypatch.setattr(library.http.Route, "BASE", f"http://127.0.0.1:{loopback.port}/api/v10")
        yield loopback


async def examine(discord, channel_id):
    """The lines by their step."""
    findings = []
    async with rest_client() as client:
        await client.login(discord.token)
        await check_channel(client, channel_id, findings.append)
    return {finding.subject: str(finding) for finding in findings}


def not_ok(lines):
    return {step: line.split()[0] for step, line in lines.items() if not line.startswith("ok")}


def left_behind(discord):
    """Messages, webhooks and open threads."""
    channels = discord.channels.values()
    messages = [one for channel in channels for one in channel.messages.values()]
    threads = [one for one in channels if one.parent_id and not one.archived]
    return [*messages, *discord.webhooks.by_id.values(), *threads]


async def test_with_every_permission_each_step_passes_and_nothing_is_left(discord):
    discord.rest.lacks, channel = set(), discord.channel()
    lines = await examine(discord, channel.id)
    assert (list(lines), not_ok(lines)) == (STEPS, {})
    assert (left_behind(discord), list(discord.channels)) == ([], [channel.id])
    assert len(discord.rest.seen(r"^(POST|PATCH|PUT) /(channels|webhooks)")) == 9


async def test_with_the_invites_permissions_it_owns_up_to_a_closed_thread(discord):
    lines = await examine(discord, discord.channel().id)
    assert not_ok(lines) == {"Clean-up": "note"}
    assert "all but its thread" in lines["Clean-up"]
    assert left_behind(discord) == []


@pytest.mark.parametrize(
    ("lacks", "step", "verdict", "not_tried"),
    [
        ("View Channel", "Channel", "FAIL", ""),
        ("Send Messages", "Post", "FAIL", "Edit,Card,History,Pin,Picture,Thread,Thread post"),
        ("Embed Links", "Card", "FAIL", ""),
        ("Read Message History", "History", "FAIL", "Pin,Thread,Thread post"),
        ("Pin Messages", "Pin", "note", ""),
        ("Attach Files", "Picture", "FAIL", ""),
        ("Manage Webhooks", "Webhook", "note", ""),
        ("Create Public Threads", "Thread", "note", "Thread post"),
        ("Send Messages in Threads", "Thread post", "FAIL", ""),
    ],
)
async def test_a_missing_permission_is_named_with_its_cure(
    discord, lacks, step, verdict, not_tried
):
    discord.rest.lacks = {lacks.lower().replace(" ", "_")}
    lines = await examine(discord, discord.channel().id)
    skipped = [name for name in not_tried.split(",") if name]
    assert not_ok(lines) == {step: verdict} | dict.fromkeys(skipped, "note")
    assert f"Allow {lacks} for the bot" in lines[step]
    assert all("Not tried" in lines[name] for name in skipped)
    assert left_behind(discord) == []


@pytest.mark.parametrize("takes_effect", [False, True], ids=["refused", "answer lost"])
@pytest.mark.parametrize(
    ("route", "step"),
    [
        ("POST /channels/", "Post"),
        ("PATCH /channels/", "Edit"),
        ("POST /webhooks/", "Webhook"),
        ("PUT /channels/", "Pin"),
        (r"POST /channels/\d+/webhooks", "Webhook"),
        (r"POST /channels/\d+/messages/\d+/threads", "Thread"),
    ],
)
async def test_after_a_failure_half_way_it_still_deletes_what_it_made(
    discord, route, step, takes_effect
):
    discord.rest.lacks = set()
    discord.fault(route, 408, times=1, takes_effect=takes_effect)
    lines = await examine(discord, discord.channel().id)
    assert lines[step].startswith("FAIL")
    assert "HTTP 408" in lines[step]
    assert lines["Clean-up"].startswith("ok")
    assert left_behind(discord) == []


async def test_what_it_cannot_delete_is_told_and_the_rest_still_goes(discord):
    discord.fault("DELETE /channels/", 503, times=1)
    lines = await examine(discord, discord.channel().id)
    assert lines["Clean-up"].startswith("FAIL  Clean-up: It left a message (HTTP 503")
    assert len(left_behind(discord)) == 1


async def test_in_a_thread_it_opens_no_other_and_a_locked_one_is_explained(discord):
    thread = discord.channel(parent=discord.channel(forum=True))
    assert not_ok(await examine(discord, thread.id)) == {}
    assert left_behind(discord) == [thread]
    discord.update_thread(thread, archived=False, locked=True)
    assert "Unlock it" in (await examine(discord, thread.id))["Post"]
    assert left_behind(discord) == [thread]


async def test_a_forum_and_an_unknown_channel_are_explained(discord):
    forum = discord.channel(forum=True)
    assert "a post in a forum" in (await examine(discord, forum.id))["Channel"]
    assert "no such channel" in (await examine(discord, 10**17))["Channel"]


async def test_a_channel_full_of_webhooks_passes_only_if_one_is_the_bots(discord):
    channel, other = discord.channel(), discord.member("other")
    hooks = [discord.webhooks.add(channel, other) for _ in range(15)]
    assert "no room for a webhook" in (await examine(discord, channel.id))["Webhook"]
    hooks[-1].owner = payloads.BOT
    assert (await examine(discord, channel.id))["Webhook"].startswith("ok")
    assert left_behind(discord) == hooks


async def test_a_broken_connection_does_not_give_away_the_webhooks_address(discord, monkeypatch):
    async def broken(webhook, *_, **__):
        raise ConnectionError(webhook.url)

    monkeypatch.setattr(library.Webhook, "send", broken)
    lines = await examine(discord, discord.channel().id)
    assert lines["Webhook"].endswith("(ConnectionError)")
    assert "/webhooks/" not in "".join(lines.values())
    assert left_behind(discord) == []


def test_a_channel_is_named_by_its_id_its_mention_or_a_link():
    id_, link = 123456789012345678, "https://discord.com/channels/987654321098765432"
    for typed in (f" {id_} ", f"<#{id_}>", f"{link}/{id_}", f"{link}/{id_}/{id_ + 1}"):
        assert _channel_id(typed) == id_
    for typed in ("", "arena", "12", link):
        with pytest.raises(HostError, match="Copy Link"):
            _channel_id(typed)


async def test_beside_a_live_bot_it_touches_nothing_of_the_fight_and_prints_no_secret(
    discord, live, launcher
):
    scene = await live.fight()
    fight, speaker = scene.channel, scene.players[0]
    speaking = discord.hold(r"POST /webhooks/\d+/[\w-]{64}$", times=1)
    doctor = await launcher.fracas("doctor", "--channel", fight.id, LOG_LEVEL="DEBUG")
    await until(lambda: speaking.hits)
    (temporary,) = discord.webhooks.by_id.values()
    await live.done(discord.slash(speaker, fight, "say", text="Meanwhile."))
    await live.done(scene.attack())
    kept = {id_ for id_, one in fight.messages.items() if "self-test" not in one.text}
    speaking.lift()
    await doctor.exited()

    assert doctor.output.startswith("Fracas ")
    assert all(f"ok    {step}: " in doctor.output for step in STEPS[:-1]), doctor.output
    assert discord.token not in doctor.output
    assert temporary.token not in doctor.output
    assert len(kept - set(fight.messages)) == 1  # The notice of its own pin.
    assert set(fight.messages) <= kept
    (speech,) = fight.holding("Meanwhile.")
    assert list(discord.webhooks.by_id.values()) == [speech.webhook] != [temporary]
    assert discord.gateway.identifies == 1


async def test_it_cleans_up_when_it_is_stopped(discord, launcher):
    held = discord.hold(r"POST /channels/\d+/messages/\d+/threads", 503)
    doctor = await launcher.fracas("doctor", "--channel", discord.channel().id)
    await until(lambda: held.hits)
    assert len(left_behind(discord)) == 6
    assert await doctor.stop(signal.SIGTERM) != 0
    assert "ok    Clean-up" in doctor.output
    assert "Traceback" not in doctor.output
    assert left_behind(discord) == []
