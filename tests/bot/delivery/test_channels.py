"""Discord as it is: deleted messages and channels, missing permissions, members who leave."""

import pytest

DAY = 86_400


def attempts(club, method):
    return sum(
        r.method == method and r.path.startswith("/channels/") for r in club.env.http_requests
    )


async def test_a_deleted_tracker_is_posted_and_pinned_again(club):
    await club.duel()
    club.env.backend.delete_message(club.channel.id, (await club.tracker()).raw.id)
    await club.do(club.ana, "pass")
    tracker = await club.tracker()
    assert "waiting on Mara" in tracker
    assert [message.id for message in club.channel.pinned_messages()] == [tracker.raw.id]


async def test_the_tracker_is_unpinned_at_the_end_and_pinned_again_on_reopening(club):
    await club.duel()
    await club.do(club.gm, "gm end")
    tracker = await club.tracker()
    assert not club.channel.pinned_messages()
    await club.do(club.gm, "gm reopen")
    await club.wait()
    assert [message.id for message in club.channel.pinned_messages()] == [tracker.raw.id]


async def test_a_burst_of_changes_costs_one_tracker_edit(club):
    await club.duel()
    await club.wait()
    assert attempts(club, "PATCH") == 1


async def test_the_tracker_is_not_pinned_without_permission(club):
    await club.deny(club.bot.user.id, pin_messages=True)
    await club.duel()
    assert "waiting on Vex" in await club.tracker()
    assert attempts(club, "PUT") == 0


async def test_a_fight_does_not_start_where_the_bot_cannot_post(club):
    thread = club.thread()
    await club.deny(club.bot.user.id, send_messages_in_threads=True, embed_links=True)
    refusal = await club.refusal(club.gm, "fight start", thread)
    assert "lacks Send Messages in Threads and Embed Links" in refusal


async def test_a_lost_permission_is_named_and_the_ping_follows_once_it_is_back(club):
    await club.duel()
    await club.do(club.gm, "gm settings", deadline="1d", missed="skip")
    await club.deny(club.bot.user.id, send_messages=True)
    result = await club.ana.slash(club.channel, "pass")
    assert "lacks Send Messages" in result.followups[0].content
    tried = attempts(club, "POST")
    for _ in range(5):
        await club.wait(600)
    assert attempts(club, "POST") == tried
    await club.deny(club.bot.user.id)
    assert "your turn as Mara" in club.posts()[-1]


async def test_nobody_is_skipped_who_could_not_be_told(club):
    await club.duel()
    await club.do(club.gm, "gm settings", deadline="1d", missed="skip")
    await club.deny(club.bot.user.id, send_messages=True)
    await club.do(club.ana, "pass")
    await club.wait(DAY)
    await club.do(club.gm, "gm settings", deadline="2d")
    await club.wait(2 * DAY)
    assert await club.up() == ["Mara"]
    refused = len(club.pings(club.ben))
    await club.deny(club.bot.user.id)
    assert "your turn as Mara" in club.pings(club.ben)[refused]


@pytest.mark.parametrize("code", [200000, 240000], ids=["automod", "link filter"])
async def test_a_message_that_discord_blocks_still_pings(club, code):
    await club.duel()
    club.env.inject_error("POST", "/channels/*/messages", status=400, code=code)
    await club.do(club.ana, "pass")
    assert f"<@{club.ben.id}> Discord would not show" in club.posts()[-1]


async def test_a_deleted_channel_ends_its_fights_and_their_members_keep_the_log(club):
    doomed = club.guild.create_text_channel("doomed")
    await club.duel(doomed, name="Lost")
    await club.duel(club.thread(parent=doomed), name="Also lost")
    club.env.backend.delete_channel(doomed.id)
    await club.env.settle()
    await club.wait()
    assert "Ended\nAlso lost" in await club.do(club.ana, "fight list")
    assert "channel was deleted" in await club.do(club.ana, "fight log", fight="Lost")
    assert "no such fight" in await club.refusal(club.bystander, "fight log", fight="#1")
    assert (await club.dump())["outbox"] == []


async def test_a_channel_deleted_during_downtime_is_found_out_once(club):
    await club.duel()
    await club.do(club.gm, "gm settings", deadline="1d", missed="skip")
    club.env.inject_error("*", "/channels/*", status=404, code=10003, times=None)
    await club.wait(DAY)
    tried = attempts(club, "POST")
    await club.wait(DAY)
    assert attempts(club, "POST") == tried
    assert "Ended" in await club.do(club.ana, "fight list")


async def test_the_gm_learns_that_a_late_player_has_left(club):
    await club.duel()
    await club.do(club.gm, "gm settings", deadline="1d")
    club.guild.remove_member(club.ana)
    await club.env.settle()
    await club.wait(DAY)
    assert "The player of Vex has left the server" in club.pings(club.gm)[0]


async def test_a_fight_in_a_private_thread_is_for_its_members(club):
    thread = club.thread(private=True)
    for member in (club.bot.user, club.ana, club.ben):
        club.env.backend.add_thread_member(thread.id, member.id)
    await club.duel(thread, name="Whispers")
    assert "Whispers" in await club.do(club.ana, "fight log", fight="Whispers")
    assert "Whispers" not in await club.do(club.bystander, "fight list")
    assert await club.suggest(club.bystander, "fight log", "fight") == []
    assert "no such fight" in await club.refusal(club.bystander, "fight export", fight="1")
    await club.do(club.gm, "gm remove", thread, name="Vex")
    assert "no such fight" in await club.refusal(club.ana, "fight log", fight="Whispers")


async def test_a_fights_name_wins_over_a_number_in_it(club):
    await club.duel(name="Other")
    await club.duel(club.thread(), name="Heist #1")
    assert "Log of Heist #1" in await club.do(club.ana, "fight log", fight="heist #1")
