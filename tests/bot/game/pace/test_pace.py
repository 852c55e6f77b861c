"""Deadlines, absence, pauses and downtime, on a clock that the test moves."""

import re
from collections import Counter

import discord
import pytest

HOUR, DAY = 3600, 86_400


async def timed(club, **settings):
    await club.duel()
    await club.do(club.gm, "gm settings", deadline="24h", **settings)


async def test_one_reminder_and_then_the_gm_is_told_once(club):
    await timed(club)
    assert f"due <t:{club.now + DAY}:R>" in club.last("Pass")
    await club.wait(17 * HOUR)
    assert len(club.pings(club.ana)) == 1
    for _ in range(12):
        await club.wait(HOUR)
    assert [ping[0] for ping in club.pings(club.ana)] == ["<", "⏰"]
    assert club.pings(club.gm) == [f"⌛ <@{club.gm.id}>: the deadline has passed for Vex."]
    assert await club.up() == ["Vex"]

    shown = club.last("Skip the turn")
    assert "Ogre" in await club.press(club.gm, shown, "Follow standing orders")
    assert "moved on" in await club.refused_press(club.gm, shown, "Skip the turn")


async def test_a_missed_turn_is_skipped(club):
    await timed(club, missed="skip")
    prompt = club.last("Pass")
    await club.wait(DAY)
    assert "Turn skipped: Vex" in club.last("the turn was missed")
    assert f"due <t:{club.now + DAY}:R>" in club.pings(club.ben)[-1]
    assert "moved on" in await club.refused_press(club.ana, prompt, "Pass")


async def test_a_missed_turn_follows_standing_orders(club):
    await timed(club, missed="orders")
    await club.do(club.ben, "orders", set="missed=pass")
    await club.wait(DAY)
    assert re.match("Vex (fires|misses)", club.last("the turn was missed").text)
    await club.wait(DAY)
    assert "Mara passes" in club.last("the turn was missed")


async def test_acting_in_time_spends_the_deadline(club):
    await timed(club, missed="skip")
    await club.wait(17 * HOUR)
    await club.do(club.ana, "pass")
    await club.wait(17 * HOUR)
    assert await club.up() == ["Mara"]
    assert len(club.pings(club.ana)) == len(club.pings(club.ben)) == 1


async def test_an_abandoned_fight_pauses_instead_of_pinging_for_ever(club):
    await timed(club, missed="skip", auto_npcs=True)
    await club.do(club.gm, "gm add", name="Rat", stats="weapon=1x1", count=11)
    for _ in range(12):
        await club.wait(DAY)
    assert "nobody has acted" in club.pings(club.gm)[-1]
    assert sum("Turn skipped" in post for post in club.posts()) == 2


@pytest.mark.parametrize("turns", ["initiative", "sides", "open"])
@pytest.mark.parametrize("missed", ["skip", "orders"])
@pytest.mark.parametrize("vex_acts_first", [False, True])
async def test_a_silent_group_loses_one_turn_each(club, turns, missed, vex_acts_first):
    await club.duel(turns=turns)
    await club.do(club.gm, "gm settings", deadline="24h", missed=missed, auto_npcs=True)
    await club.do(club.gm, "gm set", name="Ogre", stats="weapon=1x1 hp=999")
    if vex_acts_first:
        await club.do(club.ana, "pass")
    for _ in range(5):
        await club.wait(DAY)
    assert (await club.loaded()).meta.paused
    lost = [row.action for row in (await club.dump())["entries"] if row.action.get("why") == "late"]
    ids = [id_ for one in lost for id_ in one.get("targets") or [a["actor"] for a in one["acts"]]]
    # Up together, Vex's first miss comes with Mara's second, so it is not lost.
    assert sorted(ids) == ([2] if vex_acts_first and turns != "initiative" else [1, 2])


async def test_a_pause_stops_turns_and_deadlines(club):
    await timed(club, missed="skip")
    prompt = club.last("Pass")
    await club.do(club.gm, "gm pause")
    await club.wait(9 * DAY)
    assert "paused" in await club.refusal(club.ana, "pass")
    assert "paused" in await club.refused_press(club.ana, prompt, "Pass")
    assert "paused" in await club.tracker()
    await club.do(club.gm, "gm resume")
    assert f"as Vex\nRound 1 · due <t:{club.now + DAY}:R>" in club.pings(club.ana)[-1]


async def test_downtime_skips_nobody_and_ends_in_one_message(club):
    await club.duel(turns="sides")
    await club.do(club.gm, "gm settings", deadline="24h", missed="skip")
    await club.wait(10 * HOUR)
    posts = len(club.posts())
    await club.restart(down_for=5 * DAY)
    await club.wait(60)
    (catch_up,) = club.posts()[posts:]
    assert "was offline" in catch_up
    assert f"Mara · due <t:{club.now - 60 + 14 * HOUR}:R>" in catch_up
    await club.wait(13 * HOUR)
    assert len(club.posts()) == posts + 1
    await club.wait(HOUR)
    assert await club.up() == ["Ogre"]


async def test_downtime_in_mid_turn_is_given_back_without_a_word(club):
    await timed(club, missed="skip")
    await club.restart(down_for=3 * HOUR)
    for _ in range(23):
        await club.wait(HOUR)
    assert await club.up() == ["Vex"]
    assert not any("offline" in post for post in club.posts())
    await club.wait(HOUR)
    assert await club.up() == ["Mara"]


async def test_an_absent_player_is_played_by_their_orders_in_every_fight(club):
    other = club.guild.create_text_channel("other")
    await club.duel()
    assert f"<t:{club.now + 3 * DAY}:f>" in await club.do(club.ana, "away", until="3 days")
    assert "Vex" in club.last("standing orders: away")
    await club.duel(other)
    assert await club.up(other) == await club.up() == ["Mara"]
    assert "away until" in await club.tracker()
    assert len(club.pings(club.ana)) == 1

    await club.wait(3 * DAY)
    await club.do(club.ben, "pass")
    await club.do(club.gm, "gm npcs")
    assert await club.up() == ["Vex"]


async def test_an_absence_that_is_over_does_not_restart_a_later_turn(club):
    await timed(club, missed="skip")
    await club.do(club.ben, "away", until="1h")
    await club.wait(2 * HOUR)
    await club.do(club.ana, "pass")
    await club.wait(18 * HOUR)
    await club.do(club.ben, "away", until="off")
    await club.wait(6 * HOUR)
    assert [ping[0] for ping in club.pings(club.ben)] == ["<", "⏰"]
    assert await club.up() == ["Ogre"]


async def test_a_fight_that_everyone_left_goes_on_when_anyone_is_back(club):
    await timed(club, auto_npcs=True)
    await club.do(club.ben, "away", until="2 days")
    await club.do(club.ana, "away", until="1 month")
    await club.wait(DAY)
    assert await club.up() == ["Vex"]
    await club.wait(DAY)
    assert "your turn as Mara" in club.pings(club.ben)[0]


async def test_the_gm_is_asked_about_an_absent_players_turn_that_was_undone(club):
    await club.duel()
    await club.do(club.ana, "away", until="2 days")
    await club.undo()
    await club.do(club.gm, "gm hp", name="Ogre", amount="-1")
    assert "Vex, whose player is away" in club.pings(club.gm)[0]
    assert (await club.up(), len(club.pings(club.ana))) == (["Vex"], 1)
    await club.wait(2 * DAY)
    assert len(club.pings(club.ana)) == 2


async def test_a_host_that_was_suspended_skips_nobody(club):
    await timed(club, missed="skip")
    club.now += 3 * DAY
    await club.wait(0)
    assert await club.up() == ["Vex"]
    assert "was offline" in club.posts()[-1]


async def test_a_fight_waits_for_its_only_player_and_pings_them_on_their_return(club):
    await club.duel()
    await club.do(club.gm, "gm remove", name="Mara")
    await club.do(club.gm, "gm settings", auto_npcs=True, deadline="1h", missed="skip")
    await club.do(club.ana, "away", until="2d")
    await club.wait(DAY)
    assert (await club.up(), len(club.pings(club.ana))) == (["Vex"], 1)
    await club.wait(DAY)
    assert (await club.up(), len(club.pings(club.ana))) == (["Vex"], 2)


async def test_the_list_shows_what_is_waiting_and_each_fight_has_its_own_character(club):
    second, secret = club.thread("second"), club.guild.create_text_channel("secret")
    await club.duel(name="First")
    await club.duel(second, name="Second")
    await club.do(club.gm, "gm set", second, name="Vex", rename="Kit")
    await club.do(club.gm, "fight start", secret, name="Plot")
    await club.deny(club.ana.id, secret, view_channel=True)
    assert "Kit passes" in await club.do(club.ana, "pass", second)
    listing = (await club.do(club.ana, "fight list")).text
    waiting, others = listing.split("Your other fights")
    assert f"First `#1` in <#{club.channel.id}>\n↳ Vex" in waiting
    assert "Second" in others
    assert "Plot" not in listing


async def test_two_weeks_in_a_forum_with_four_players(club):
    """Restarts, an absence and an archived post: each ping and reminder comes once."""
    post = club.thread("The siege", club.guild.create_forum_channel("games"))
    players = dict(
        zip("ABCD", (club.ana, club.ben, club.member("cy"), club.member("di")), strict=True)
    )
    await club.do(club.gm, "fight start", post)
    for place, (name, member) in enumerate(players.items()):
        stats = f"hp=999 initiative={200 - 40 * place}"
        await club.do(club.gm, "gm add", post, name=name, stats=stats, player=member)
    await club.do(club.gm, "gm add", post, name="Wall", stats="hp=9999")
    await club.do(club.gm, "gm settings", post, deadline="1 day", missed="orders", auto_npcs=True)
    await club.do(club.gm, "gm begin", post)

    # A answers in 2 hours, B only after the reminder, C never, and D in 4 unless away.
    takes = {"A": 2, "B": 20, "C": 99, "D": 4}
    turns, reminders, waited, current = Counter(), Counter(), 0, None
    for hour in range(0, 14 * 24, 2):
        loaded = await club.loaded(post)
        name = loaded.up[0].name
        if current != (name, loaded.fight.round):
            current, waited = (name, loaded.fight.round), 0
            turns[name] += 1
        if waited >= takes[name]:
            await club.do(players[name], "attack", post, target="Wall")
            continue
        if hour == 60:
            await club.do(players["D"], "away", post, until="4 days")
        if hour % 50 == 0:
            await club.restart()
        if name == "C" and waited == 10:
            club.env.backend.edit_channel(post.id, {}, thread_metadata={"archived": True})
            await club.restart()  # An archived thread is not in a new connection's cache.
        waited += 2
        reminders[name] += waited == 18
        await club.wait(2 * HOUR)

    assert turns["A"] >= 6
    assert turns["D"] < turns["C"] - 1
    for name, member in players.items():
        pings = club.pings(member)
        called = [ping for ping in pings if "your turn" in ping]
        assert (
            len(called)
            == len(set(called))
            == turns[name] + (await club.up(post) == [name] != [current[0]])
        )
        assert len(pings) - len(called) == reminders[name]
    assert club.pings(club.gm) == []
    assert discord.utils.get(post.pinned_messages(), id=(await club.tracker(post)).raw.id)
