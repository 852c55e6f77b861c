"""Nothing that a campaign's character carries can be spent both in a fight and outside it."""

import re

import pytest

from tests.bot.game.campaigns.test_campaigns import VEX, begin, party


async def ended_fight(club, **ending):
    """Vex uses one of two Medkits in a fight, which then ends."""
    await begin(club)
    await club.do(club.gm, "fight start", turns="open")
    await club.do(club.gm, "gm add", name="Ogre", stats="hp=999")
    await club.do(club.gm, "gm begin")
    await club.do(club.gm, "gm hp", name="Vex", amount="-50")
    await club.do(club.ana, "use", item="Medkit")
    await club.do(club.gm, "gm end", **ending)


async def left(club, key):
    vex = (await club.loaded()).fight.named("Vex")
    return sum(
        one.count - vex.spent.get(key, 0) for one in vex.sheet.all_supplies() if one.key == key
    )


@pytest.mark.parametrize(
    ("command", "options", "key", "count"),
    [
        ("use", {"item": "Medkit"}, "item.medkit", 0),
        ("campaign give", {"item": "Medkit", "to": "Kit"}, "item.medkit", 0),
        ("use", {"item": "Luck"}, "counter.luck", 2),
    ],
)
async def test_what_is_spent_after_the_end_is_gone_from_the_reopened_fight(
    club, command, options, key, count
):
    await ended_fight(club)
    await club.do(club.ana, command, **options)
    between = await party(club)
    assert "Vex has used or parted with" in await club.do(club.gm, "gm reopen")
    for _ in range(2):
        assert await left(club, key) == count
        await club.do(club.gm, "gm end")
        assert await party(club) == between
        assert "parted with" not in await club.do(club.gm, "gm reopen")


async def test_also_if_the_end_kept_nothing(club):
    await ended_fight(club, carry_over=False)
    await club.do(club.ana, "campaign give", item="Medkit", to="Kit", count=2)
    await club.do(club.gm, "gm reopen")
    assert await left(club, "item.medkit") == 0


async def test_a_weapon_that_was_given_away_is_gone_too(club):
    await begin(club)
    await club.do(club.gm, "campaign award", to="Vex", stats="weapon.Axe=5x7")
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm end")
    await club.do(club.ana, "campaign give", item="Axe", to="Kit")
    between = await party(club)
    assert "loses Axe" in await club.do(club.gm, "gm reopen")
    assert "Axe" not in str((await club.loaded()).fight.named("Vex").stats)
    await club.do(club.gm, "gm end")
    assert await party(club) == between


async def test_undoing_a_use_from_before_the_end_brings_back_only_that_one(club):
    await ended_fight(club)
    await club.do(club.ana, "campaign give", item="Medkit", to="Kit")
    await club.do(club.gm, "gm reopen")
    await club.undo()
    assert await left(club, "item.medkit") == 1
    await club.do(club.gm, "gm end")
    assert re.findall(r"Medkit (\d+)", await party(club)) == ["1", "3"]


@pytest.mark.parametrize(
    ("command", "options"), [("gm set", {"stats": "attack=9"}), ("gm remove", {})]
)
async def test_no_undo_restores_a_sheet_that_still_has_it(club, command, options):
    await begin(club)
    await club.do(club.gm, "fight start")
    await club.do(club.gm, command, name="Vex", **options)
    await club.do(club.gm, "gm end")
    await club.do(club.ana, "campaign give", item="Medkit", to="Kit")
    await club.do(club.gm, "gm reopen")
    assert "would bring back" in await club.refusal(club.gm, "gm undo")


@pytest.mark.parametrize("while_ended", [False, True])
async def test_a_guest_who_joins_the_party_spends_nothing_outside_the_fight(club, while_ended):
    gm, ana = club.gm, club.ana
    await club.do(gm, "campaign start", name="Saga")
    await club.do(club.ben, "campaign join", character="Mara")
    await club.do(ana, "sheet create", name="Vex", stats=VEX)
    await club.do(gm, "fight start", thread := club.thread())
    await club.do(ana, "join", thread, side="Neutral")
    if while_ended:
        await club.do(gm, "gm end", thread)
    await club.do(ana, "campaign join")
    if while_ended:
        await club.do(gm, "gm reopen", thread)
    assert "Wait for its end" in await club.refusal(ana, "campaign give", item="Medkit", to="Mara")
    assert "Wait for its end" in await club.refusal(ana, "use", item="Luck")
    await club.do(gm, "gm end", thread)
    await club.do(ana, "campaign give", item="Medkit", to="Mara")
