"""Races and faults. One bot lives through them all, and each test has fights of its own."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import psutil
import pytest
import pytest_asyncio
from discord import Permissions

from bot.commands.interactions.responder import SLOW_UPLOAD
from tests.bot.process.launcher import Launcher
from tests.bot.process.loopback import Loopback, until
from tests.bot.process.payloads import MEMBER_PERMISSIONS
from tests.bot.process.scene import Scene, query

pytestmark = pytest.mark.asyncio(loop_scope="module")
fixture = pytest_asyncio.fixture(loop_scope="module")

ALLOWANCE = 60


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def launcher(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bot")
    async with Loopback() as discord, Launcher(discord, directory) as launcher:
        discord.guild()
        await launcher.start(COMMANDS_PER_MINUTE=ALLOWANCE)
        yield launcher


@fixture
async def discord(launcher):
    (bot,) = launcher.processes
    bot.output = ""
    yield launcher.discord
    for fault in launcher.discord.rest.faults:
        fault.lift()
    assert bot.running
    assert "Traceback" not in bot.output, bot.output


@fixture
async def scene(discord):
    return await ready(discord)


async def ready(discord, channel=None):
    scene = await Scene.begin(discord, channel)
    await until(lambda: scene.prompted() and scene.channel.holding("as of #"))
    return scene


async def tracked(scene):
    """Wait until the tracker shows the latest attack. That takes the timer two ticks or more."""
    await until(lambda: f"as of #{max(scene.cards())}" in scene.tracker().text)


async def plays_on(scene):
    assert not (await scene.attack()).text.startswith("⚠️")
    await until(scene.prompted)


def sends(scene):
    return f"POST /channels/{scene.channel.id}/messages"


def edits(scene):
    return f"PATCH /channels/{scene.channel.id}/messages"


def owed(launcher, scene, which="TRUE"):
    sql = f"SELECT kind FROM outbox WHERE channel_id = ? AND {which}"
    return query(launcher.database, sql, scene.channel.id)


@contextmanager
def locked(database):
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def no_room(launcher):
    """The kernel refuses the bot's every write to a file."""
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("This system cannot limit the files of a running process")
    process = psutil.Process(launcher.processes[0].pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1, usual[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)


async def test_forty_simultaneous_attacks_lose_no_update(discord, launcher):
    scene = await Scene.begin(discord, size=4, turns="open")
    await asyncio.gather(*[scene.attack() for _ in range(40)])
    await until(lambda: not owed(launcher, scene, "lane = 'send'"))
    assert len(await scene.audit(launcher.database)) == 40
    assert len(scene.channel.holding("Narrate")) == 40


async def test_two_simultaneous_taps_act_once(discord, launcher, scene):
    (prompt,) = scene.channel.holding("your turn")
    replies = await asyncio.gather(*[discord.press(scene.up, prompt, "Attack") for _ in range(2)])
    assert ["has moved on" in reply.text for reply in replies].count(True) == 1
    await until(scene.cards)
    assert len(await scene.audit(launcher.database)) == 1


async def test_a_replayed_interaction_acts_once(discord, launcher):
    scene = await Scene.begin(discord, turns="open")
    attack = scene.attack()
    discord.deliver(attack)
    assert "⚠️" not in (await attack).text
    discord.deliver(attack)
    await scene.attack()
    await until(lambda: len(scene.cards()) >= 2)
    assert len(await scene.audit(launcher.database)) == 2


async def test_a_command_sent_while_the_gateway_is_down_arrives_by_resume(discord, scene):
    identifies, resumes = discord.gateway.identifies, discord.gateway.resumes
    await discord.gateway.drop()
    await plays_on(scene)
    assert (discord.gateway.identifies, discord.gateway.resumes) == (identifies, resumes + 1)
    await tracked(scene)


async def test_short_rate_limits_and_server_errors_repeat_no_message(discord, launcher, scene):
    discord.fault("/callback", 429, retry_after=0.1, times=1)
    discord.fault("/callback", 500, times=1)
    discord.fault(sends(scene), 429, retry_after=0.1, times=1)
    failing = discord.fault(sends(scene), 502, times=1, takes_effect=True)
    await plays_on(scene)
    await until(lambda: not owed(launcher, scene, "lane = 'send'"))
    assert failing.hits
    assert len(scene.channel.holding("your turn")) == 2
    assert len(scene.channel.holding("Narrate")) == 1


async def test_a_card_is_posted_whatever_becomes_of_its_reply(discord, launcher, scene):
    """The token has expired; the reply hangs; the reply is refused and the first post fails."""
    hanging, failing = await asyncio.gather(ready(discord), ready(discord))
    scene.attack().expired = True
    discord.hold(f"/interactions/{hanging.attack().id}/")
    discord.fault(f"/interactions/{failing.attack().id}/", 404, code=10062)
    discord.fault(sends(failing), 503, times=1)
    for one in (scene, hanging, failing):
        await until(one.prompted)
        assert len(await one.audit(launcher.database)) == 1
        assert list(one.channel.messages.values())[-2:-1] == one.channel.holding("Narrate")


async def test_broken_channels_hold_up_no_other_and_no_403_is_repeated(discord, launcher, scene):
    forbidden, stuck = await asyncio.gather(ready(discord), ready(discord))
    await until(lambda: not owed(launcher, forbidden))
    refusal = discord.fault(sends(forbidden), 403, code=50013)
    hang = discord.hold(sends(stuck))
    await asyncio.gather(forbidden.attack(), stuck.attack())
    await until(lambda: owed(launcher, forbidden, "due_at IS NULL") and hang.hits)
    await plays_on(scene)
    await tracked(scene)
    assert refusal.hits == 1

    refusal.lift()
    hang.lift()
    await forbidden.as_gm("status")
    await until(lambda: forbidden.prompted() and stuck.prompted())


async def test_a_refused_tracker_edit_blocks_nothing_and_waits_as_told(discord, launcher, scene):
    other = await ready(discord)
    quota = discord.fault(edits(scene), 429, code=30046, retry_after=3600)
    await plays_on(scene)
    await until(lambda: owed(launcher, scene, "attempts > 0"))
    for _ in range(3):
        await plays_on(scene)
    await plays_on(other)
    await tracked(other)
    assert quota.hits == 1


async def test_an_archived_thread_is_edited_once_a_send_reopens_it(discord, launcher):
    scene = await ready(discord, discord.channel(parent=discord.channel()))
    editing = discord.hold(edits(scene))
    await plays_on(scene)
    discord.update_thread(scene.channel, archived=True)
    editing.lift()
    await until(lambda: owed(launcher, scene, "due_at IS NULL"))
    await plays_on(scene)
    await tracked(scene)
    assert not scene.channel.archived


async def test_a_locked_thread_is_explained_and_served_once_unlocked(discord, launcher):
    scene = await ready(discord, discord.channel(parent=discord.channel()))
    discord.update_thread(scene.channel, archived=True, locked=True)
    silenced = await discord.slash(scene.up, scene.channel, "pass")
    assert "You cannot post in this channel" in silenced.text
    # Posting there takes Manage Threads, which the players now get and the bot still lacks.
    managing = str(int(MEMBER_PERMISSIONS) | Permissions(manage_threads=True).value)
    scene.players = [replace(one, permissions=managing) for one in scene.players]
    attack = scene.attack()
    await until(lambda: attack.followups)
    assert attack.followups[0].private
    assert "this one is locked" in attack.followups[0].text
    await until(lambda: owed(launcher, scene, "lane = 'send' AND due_at IS NULL"))
    discord.update_thread(scene.channel, archived=False)
    await until(scene.prompted)


async def test_a_flood_slows_only_the_member_who_floods(discord, scene):
    pest = discord.member("pest")
    flood = [discord.slash(pest, scene.channel, "roll", dice="d6", to="me") for _ in range(100)]
    await plays_on(scene)
    slowed = [reply for reply in await asyncio.gather(*flood) if "Try again in" in reply.text]
    assert len(slowed) == 100 - ALLOWANCE
    assert all(reply.private for reply in slowed)


async def test_a_backlog_defers_privately_and_then_posts_its_cards(discord, launcher, scene):
    with locked(launcher.database):
        attack = scene.attack()
        refused = discord.slash(scene.gm, scene.channel, "gm remove", name="Nobody")
        await until(lambda: attack.deferred and refused.deferred)
    assert (await attack).private
    assert "Done: see entry" in attack.reply.text
    assert (await refused).private
    assert refused.reply.text.startswith("⚠️")
    await until(scene.prompted)
    assert len(await scene.audit(launcher.database)) == 1


async def test_a_large_file_is_not_raced_against_the_first_response(discord):
    scene = await Scene.begin(discord, size=4, turns="open")
    for player in scene.players[::2] * 45:
        await discord.slash(player, scene.channel, "attack", target="Hero 1", say="Bang! " * 500)
    export = discord.slash(scene.gm, scene.channel, "fight export")
    (file,) = (await export).body["files"].values()
    assert len(file) > SLOW_UPLOAD
    assert export.deferred
    assert export.reply.private


async def test_a_locked_database_is_owned_up_to_and_can_still_be_read(discord, launcher, scene):
    with locked(launcher.database):
        passes = [discord.slash(scene.up, scene.channel, "pass") for _ in range(20)]
        assert "Hero 0" in (await scene.as_gm("status")).text
        for refusal in await asyncio.gather(*passes):
            assert refusal.private
            assert "nothing was changed" in refusal.text
    await plays_on(scene)


async def test_a_full_disk_is_owned_up_to_and_repeats_no_request(discord, launcher, scene):
    forbidden, clock = await asyncio.gather(ready(discord), ready(discord))
    posting, refusal = discord.hold(sends(scene)), discord.hold(sends(forbidden), 403, code=50013)
    await asyncio.gather(scene.attack(), forbidden.attack())
    await plays_on(clock)
    await until(lambda: posting.hits and refusal.hits and not owed(launcher, clock, "lane='send'"))
    with no_room(launcher):
        posting.gate.set()
        refusal.gate.set()
        shown = await discord.slash(scene.up, scene.channel, "pass")
        assert shown.private
        assert "nothing was changed" in shown.text
        await tracked(clock)
        assert (posting.hits, refusal.hits) == (1, 1)
    await plays_on(scene)
    assert len(await scene.audit(launcher.database)) == 2
    assert len(scene.channel.holding("Narrate")) == 2
