"""Improvising, items, the common actions and checks, as players use them in Discord."""

import pytest

from bot.game.log import audit
from rules.systems import SYSTEMS

KIT = "item.Medkit=2 heal 5 counter.Luck=2 skill.Stealth=4"


async def hp_of(club, name):
    return (await club.loaded()).fight.named(name).hp


@pytest.mark.parametrize("system", SYSTEMS)
async def test_every_new_act_in_every_system_with_queueing_a_restart_and_undo(club, system):
    gm, ana = club.gm, club.ana
    await club.do(gm, "fight start", system=system)
    await club.do(gm, "gm add", name="Vex", stats=KIT, player=ana)
    await club.do(gm, "gm add", name="Ogre", stats="item.Secret Bomb=1 damage 1")
    await club.do(gm, "gm begin")

    async def until_vex():
        while "Vex" not in await club.up():
            await club.do(gm, "gm next")

    await until_vex()
    prompt = club.last("Vex")
    assert len(prompt.buttons) <= 5
    assert "Medkit 2 · Luck 2/2" in await club.do(ana, "status")
    assert "Secret Bomb" not in await club.do(ana, "status")
    assert (await club.suggest(ana, "use", "item"))[-2:] == ["Medkit", "Luck"]
    assert "Stealth" in await club.do(ana, "check", skill="stealth", vs=5)
    await club.do(ana, "use", item="luck")
    before = await hp_of(club, "Vex")
    await club.do(ana, "do", what="Trips", target="Vex", damage="3", free=True)
    assert (await hp_of(club, "Vex"), "Vex" in await club.up()) == (before - 3, True)
    for bad in ({"roll": "2d"}, {"vs": 3}, {"damage": "1", "target": "Nobody"}):
        await club.refusal(ana, "do", what="Leaps", **bad)
    await club.refusal(ana, "use", item="Rope")

    await club.do(ana, "pass")
    if "Vex" not in await club.up():
        assert "Queued: use Medkit" in await club.do(ana, "use", item="Medkit", queue=True)
        await club.restart()
        while (await club.loaded()).meta.queued:  # Some systems roll the order for each round.
            await club.do(gm, "gm next")
    else:
        await club.do(ana, "use", item="Medkit")
    assert await hp_of(club, "Vex") == before
    await club.undo()
    assert "Medkit 2 · Luck 1/2" in await club.do(ana, "status")
    await club.do(gm, "gm redo")
    assert "Medkit 1 · Luck 1/2" in await club.do(ana, "status")

    assert "Vex yields" in await club.do(ana, "act", action="yield")
    assert (await club.loaded()).fight.decided
    await club.do(gm, "gm end")
    await club.press(gm, await club.do(gm, "fight reveal"), "Reveal the secret")
    exported = await club.download(await club.do(ana, "fight export", format="audit"))
    assert audit.faults(audit.Audit.model_validate_json(exported)) == []
    assert b"Secret Bomb" not in exported


async def test_a_newcomer_sees_few_buttons_and_the_rest_is_under_more(club):
    await club.duel()
    await club.do(club.gm, "gm set", name="Mara", stats=KIT)
    prompt = club.last("your turn as Vex")
    assert list(prompt.buttons) == ["Attack", "Pass", "More", "Status"]
    more = await club.press(club.ana, prompt, "More")
    assert {"Defend", "Flee the fight", "Yield"} <= more.buttons.keys()
    await club.press(club.ana, await club.press(club.ana, more, "Defend"), "Guard Mara")
    assert "Vex guards Mara" in club.last("guards")
    assert "Medkit 2 · Luck 2/2" in club.last("your turn as Mara")


async def test_a_trusted_deed_is_undone_by_one_tap_unless_someone_has_acted_since(club):
    await club.duel()
    card = await club.do(club.ana, "do", what="Drops a crate", target="Ogre, Mara", damage="7")
    assert (await hp_of(club, "Ogre"), await hp_of(club, "Mara")) == (193, 193)
    await club.refused_press(club.ben, card, "Undo")
    await club.press(club.gm, card, "Undo")
    assert (await hp_of(club, "Ogre"), await club.up()) == (200, ["Vex"])

    card = await club.do(club.ana, "do", what="Shouts")
    await club.do(club.ben, "pass")
    assert "Mara passes" in await club.press(club.gm, card, "Undo")
    assert await club.up() == ["Ogre"]


async def test_under_ask_a_deed_waits_unrolled_and_its_deadline_stops(club):
    await club.duel()
    await club.do(club.gm, "gm settings", improvise="ask", deadline="1h", missed="skip")
    deed = {"what": "Drops a crate", "target": "Ogre", "roll": "1d20", "vs": 2, "damage": "50"}
    assert "Asked:" in await club.do(club.ana, "do", say="Heads up!", **deed)
    request = club.last("Allow")
    assert "“Drops a crate” on Ogre (roll 1d20 vs 2, damage 50)" in request
    await club.wait(7200)
    assert (await club.up(), await hp_of(club, "Ogre")) == (["Vex"], 200)

    await club.press(club.gm, request, "Decline")
    assert "the GM has declined your action" in club.pings(club.ana)[-1]
    assert "It was not allowed. /orders still has" in club.last("your turn as Vex")
    assert (await club.loaded()).meta.turns[1].due == club.now + 3600
    assert "Heads up!" in await club.do(club.ana, "do", say="Again!", **deed)
    await club.refused_press(club.gm, request, "Allow")

    form = await club.press(club.gm, club.last("Allow"), "Amend")
    boxes = {"roll": "1d20+9 VS 5", "damage": "4", "heal": "", "effect": "", "cost": "Yes"}
    assert (await club.submit(club.gm, form, **boxes | {"damage": "4d"})).refused
    card = await club.submit(
        club.gm, await club.press(club.gm, club.last("Allow"), "Amend"), **boxes
    )
    assert "amended by the GM" in card
    assert "Again!" in card
    assert (await club.up(), await hp_of(club, "Ogre")) == (["Mara"], 196)

    await club.do(club.ana, "do", what="Waves", queue=True)
    await club.press(club.gm, club.last("Allow"), "Allow")
    await club.do(club.ben, "pass")
    await club.do(club.gm, "do", what="Roars")
    assert "Waves" in club.last("queued in advance")


async def test_undoing_a_fall_asks_again_for_what_was_never_allowed(club):
    await club.duel()
    await club.do(club.gm, "gm settings", improvise="ask")
    await club.do(club.ben, "do", what="Drops a crate", target="Ogre", damage="5", queue=True)
    await club.do(club.gm, "gm hp", name="Mara", amount="0")
    await club.undo()
    await club.do(club.gm, "gm redo")
    await club.undo()
    await club.do(club.ana, "pass")
    assert (await club.up(), await hp_of(club, "Ogre")) == (["Mara"], 200)
    await club.restart()
    await club.press(club.gm, club.last("Allow"), "Allow")
    assert (await club.up(), await hp_of(club, "Ogre")) == (["Ogre"], 195)


async def test_a_check_needs_those_who_can_roll_it(club):
    await club.do(club.gm, "fight start", system="hack100")
    await club.do(club.gm, "gm add", name="Vex", player=club.ana)
    await club.do(club.gm, "gm add", name="Orc")
    await club.do(club.gm, "gm hp", name="Orc", amount="-99")
    for member, options, cause in (
        (club.ana, {"against": "Vex"}, "their own check"),
        (club.ana, {"against": "Orc"}, "Orc is dead"),
        (club.gm, {"actor": "Orc"}, "Orc is dead"),
    ):
        assert cause in await club.refusal(member, "check", skill="strength", **options)


async def test_a_check_between_fights_uses_the_members_sheet(club):
    await club.do(club.ana, "sheet create", name="Kit", stats="skill.Stealth=4")
    card = await club.do(club.ana, "check", skill="stealth", vs=3, say="On tiptoe.")
    assert not card.private
    assert all(words in card for words in ("Kit", "Stealth", "On tiptoe."))
    await club.do(club.ana, "sheet create", name="Kat")
    assert "Kat or Kit" in await club.refusal(club.ana, "check", skill="stealth")


async def test_a_boss_is_prompted_for_each_of_its_turns(club):
    await club.do(club.gm, "fight start", turns="sides")
    await club.do(club.gm, "gm add", name="Vex", stats="hp=999 initiative=-90", player=club.ana)
    await club.do(club.gm, "gm add", name="Boss", stats="actions=3")
    await club.do(club.gm, "gm begin")
    await club.do(club.ana, "pass", queue=True)
    for _ in range(3):
        await club.do(club.gm, "pass", actor="Boss")
    assert (await club.loaded()).fight.round == 2
    assert len(club.pings(club.gm)) == 4
