"""What a duelist, or a moderator who favors one, might try."""

import pytest
from discord.app_commands import Command

from bot.commands import gm
from bot.game.common import loaded as loaded_games

REQUIRED = {"name": "Mara", "amount": "1", "effect": "stunned", "set": "range=close"}


async def test_nobody_has_a_gms_powers(club, duelists):
    await duelists.begin()
    await club.do(club.ana, "attack", target="Mara")
    commands = [one for one in gm.group.walk_commands() if isinstance(one, Command)]
    for command in commands:
        required = [one.name for one in command.parameters if one.required]
        options = {key: club.ana if key == "member" else REQUIRED.get(key, "1") for key in required}
        for member in (club.ana, duelists.moderator):
            await club.refusal(member, command.qualified_name, **options)
    for command, options in (("library encounter", {"name": "E"}), ("fight reveal", {})):
        await club.refusal(club.ana, command, **options)
    await club.refusal(club.ana, "roll", dice="d20", to="gm")
    await club.do(club.ben, "act", action="yield")
    await club.refusal(club.ben, "gm reopen")


async def test_neither_can_act_read_or_narrate_for_the_other_or_change_a_sheet(club, duelists):
    ana, ben = club.ana, club.ben
    await duelists.begin()
    queued = await club.do(ben, "attack", target="Vex", say="A feint.", queue=True)
    assert "feint" not in await club.do(ana, "status", name="Mara")
    assert "Standing orders" not in await club.do(ana, "status", name="Mara")
    assert await club.suggest(ana, "attack", "actor") == ["Vex"]
    for command, options in (
        ("orders", {}), ("orders", {"set": "missed=pass"}), ("pass", {"queue": True}),
        ("act", {"action": "yield"}), ("check", {"skill": "attack"}), ("do", {"what": "Trips"}),
    ):  # fmt: skip
        await club.refusal(ana, command, actor="Mara", **options)
    await club.refusal(ana, "leave", character="Mara")
    assert queued.buttons

    await club.submit(ana, await club.do(ana, "sheet edit", name="Vex"), name="Vex", stats="hp=999")
    for member, options in ((ana, {}), (ana, {"side": "Opponent"}), (club.bystander, {})):
        await club.refusal(member, "join", **options)
    await club.do(ana, "pass")
    await club.refused_press(ana, club.last("queued in advance"), "Narrate")
    assert (await club.loaded()).fight.named("Vex").sheet.max_hp == 200


async def test_what_the_rules_do_not_decide_is_rolled_only_after_consent(club, duelists):
    ana, ben = club.ana, club.ben
    await duelists.begin(deadline="1h", terms="range=medium")
    due = (await club.loaded()).meta.turns[1].due
    for command, options in (
        ("attack", {"target": "Mara", "mod": 99}),
        ("attack", {"target": "Mara", "extra": "range=close"}),
        ("do", {"what": "Smites", "target": "Mara", "damage": "99"}),
        ("do", {"what": "Glows", "effect": "ward defense=9", "free": True}),
    ):
        await club.wait(60)
        assert "your opponent" in await club.do(ana, command, **options)
        request = club.last("Allow")
        assert list(request.buttons) == ["Allow", "Decline"]
        for member in (ana, duelists.moderator):
            await club.refused_press(member, request, "Allow")
    assert not any(entry.dice for entry in (await club.dump())["entries"][4:])
    await club.press(ben, request, "Decline")
    assert (await club.loaded()).meta.turns[1].due == due

    await club.do(ana, "attack", target="Mara", mod=2)
    await club.press(ben, club.last("Allow"), "Allow")
    assert await club.up() == ["Mara"]
    assert "your opponent" in await club.do(ben, "attack", target="Vex", mod=-1)
    await club.press(ana, club.last("Allow"), "Allow")
    card = await club.do(ana, "do", what="Bows")
    assert "Undo" not in card.buttons
    assert await club.up() == ["Mara"]


async def test_an_undo_a_pause_and_a_draw_take_both(club, duelists):
    ana, ben = club.ana, club.ben
    await duelists.begin()
    await club.refusal(ana, "offer", what="undo")
    await club.do(ana, "attack", target="Mara")
    await club.do(ana, "offer", what="undo")
    stale = club.last("Allow")
    await club.refusal(ana, "offer", what="undo")
    await club.refused_press(ana, stale, "Allow")
    await club.do(ben, "pass")
    assert "moved on" in await club.refused_press(ben, stale, "Allow")
    await club.do(ben, "offer", what="undo")
    await club.press(ana, club.last("Allow"), "Allow")
    assert await club.up() == ["Mara"]

    await club.do(ben, "offer", what="pause")
    await club.press(ana, club.last("Allow"), "Allow")
    for member, target in ((ana, "Mara"), (ben, "Vex")):
        assert "paused" in await club.refusal(member, "attack", target=target)
    await club.do(ana, "offer", what="resume")
    await club.do(ben, "offer", what="draw")
    await club.press(ana, club.last("Allow"), "Allow")
    assert "It is a draw" in club.last("is over")
    assert "0 won, 0 lost, 1 drawn" in await club.do(ana, "ladder")


async def test_being_away_stalls_nothing(club, duelists):
    await duelists.begin()
    await club.do(club.ana, "away", until="3 days")
    assert await club.up() == ["Mara"]
    await club.do(duelists.moderator, "annul")
    assert "No result" in club.last("is over")


@pytest.mark.parametrize("paused", [False, True])
async def test_whoever_fills_the_log_forfeits_even_if_the_other_adds_the_last_entry(
    club, duelists, monkeypatch, paused
):
    await duelists.begin()
    if paused:
        await club.do(club.ana, "offer", what="pause")
        await club.press(club.ben, club.last("Allow"), "Allow")
    for _ in range(3):
        await club.do(club.ben, "away", until="3 days")
        await club.do(club.ben, "away", until="off")
    monkeypatch.setattr(loaded_games, "MAX_ENTRIES", (await club.loaded()).row.last_entry + 1)
    await club.do(club.ana, "offer", what="draw")
    await club.wait(1)
    assert "Vex wins" in club.last("Mara forfeits by filling most of the log")
    results = {row.name: row.outcome for row in (await club.dump())["duel_results"]}
    assert results == {"Vex": "win", "Mara": "loss"}


async def test_a_challenge_whose_log_fills_frees_its_channel(club, duelists, monkeypatch):
    await club.do(club.ana, "duel", opponent=club.ben)
    monkeypatch.setattr(loaded_games, "MAX_ENTRIES", (await club.loaded()).row.last_entry + 1)
    await club.do(club.ana, "away", until="3 days")
    await club.wait(1)
    assert await duelists.has_ended()
    assert not (await club.dump())["duel_results"]
