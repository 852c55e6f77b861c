"""Take back reverses exactly its own change, or is refused with the reason."""

import pytest

from tests.bot.game.campaigns.test_campaigns import begin, party


async def sheet(club, name):
    return (await club.do(club.gm, "campaign sheet", character=name)).text


async def award(club, stats):
    return await club.do(club.gm, "campaign award", stats=stats, to="Vex")


@pytest.mark.parametrize(
    ("stats", "item"),
    [("weapon=Vibroblade", "Vibroblade"), ("weapon.Sword=1x9", "Sword"), ("item.Gem=1", "Gem")],
)
async def test_a_gift_that_was_passed_on_is_taken_back_only_in_order(club, stats, item):
    await begin(club)
    await club.do(club.bystander, "campaign join", character="Juno")
    await award(club, stats)
    first = await club.do(club.ana, "campaign give", item=item, to="Kit")
    second = await club.do(club.ben, "campaign give", item=item, to="Juno")
    refusal = await club.refused_press(club.gm, first, "Take back")
    assert "Kit" in refusal
    assert item in refusal
    for card in (second, first):
        await club.press(club.gm, card, "Take back")
    assert [item in await sheet(club, name) for name in ("Vex", "Kit", "Juno")] == [1, 0, 0]


async def test_an_item_that_was_used_does_not_come_back(club):
    await begin(club)
    await award(club, "item.Bomb=1 damage 9")
    gift = await club.do(club.ana, "campaign give", item="Bomb", to="Kit")
    used = await club.do(club.ben, "use", item="Bomb", target="Vex")
    assert "Kit has only 0 Bomb left" in await club.refused_press(club.gm, gift, "Take back")
    await club.do(club.gm, "campaign rest")
    assert "healed of those wounds" in await club.refused_press(club.gm, used, "Take back")


async def test_what_has_gone_into_a_fight_cannot_be_spent_or_taken_back_outside_it(club):
    await begin(club)
    gm, ana, thread = club.gm, club.ana, club.thread()
    await club.do(gm, "do", what="A trap", actor="Vex", target="Vex", damage="20")
    gift = await club.do(club.ben, "campaign give", item="Medkit", to="Vex")
    await club.do(gm, "fight start", thread, without="Kit")
    for _ in ("in the fight", "having left it"):
        assert "Wait for its end" in await club.refusal(ana, "use", item="Medkit")
        assert "Wait for its end" in await club.refusal(ana, "use", item="Luck")
        assert "Wait for" in await club.refusal(ana, "campaign give", item="Medkit", to="Kit")
        assert "Wait for its end" in await club.refused_press(gm, gift, "Take back")
        await club.ask(ana, "leave", thread)
    await club.do(club.ben, "use", item="Luck")
    await club.press(gm, await award(club, "item.Medkit=5"), "Take back")
    await club.do(gm, "gm end", thread)
    assert "(2 left)" in await club.do(ana, "use", item="Medkit")


async def test_an_earlier_award_leaves_a_later_armor(club):
    await begin(club)
    cards = [await award(club, f"armor={kind}") for kind in ("light", "heavy", "light")]
    for card in cards[:2]:
        assert "armor since" in await club.refused_press(club.gm, card, "Take back")
    for card, now in zip(cards[::-1], ("heavy", "light", "as usual"), strict=True):
        assert f"armor is now {now}" in await club.press(club.gm, card, "Take back")


@pytest.mark.parametrize("earlier", ["weapon=Shotgun", "weapon.Shotgun Two=2x2"])
@pytest.mark.parametrize("later", ["weapon=Vibroblade", "weapon.Vibroblade Two=3x3"])
async def test_an_earlier_award_leaves_the_default_weapon_and_a_later_one(club, earlier, later):
    await begin(club, stats="hp=20")
    card = await award(club, earlier)
    await award(club, later)
    await club.press(club.gm, card, "Take back")
    shown = await sheet(club, "Vex")
    assert [name in shown for name in ("Assault Rifle", "Vibroblade", "Shotgun")] == [1, 1, 0]


async def test_a_rest_stays_if_later_wounds_would_be_lost(club):
    await begin(club)
    trap = {"what": "A trap", "actor": "Vex", "target": "Vex", "damage": "150"}
    await club.do(club.gm, "do", **trap)
    rest = await club.do(club.gm, "campaign rest")
    second = await club.do(club.gm, "do", **trap)
    assert "no HP" in await club.refused_press(club.gm, rest, "Take back")
    for card in (second, rest):
        await club.press(club.gm, card, "Take back")
    assert "50/200 HP" in await party(club)
