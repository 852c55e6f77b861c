"""Who attacks and what is assumed, in /odds."""

import re


def figures(reply):
    return re.findall(r"(?:Chance to \w+|Mean damage): .*", reply.text)


async def test_the_attacker_is_the_askers_own_and_a_hidden_sheet_stays_hidden(club):
    async def odds(member=club.ana, **options):
        return await club.do(member, "odds", **options)

    assert "attacker option" in await club.refusal(club.ana, "odds", defender="hp=9")
    await club.do(club.ana, "sheet create", name="Kit", stats="attack=9")
    own_sheet = await odds(defender="hp=9")
    assert "Kit against Defender" in own_sheet
    assert figures(own_sheet) == figures(await odds(attacker="attack=9", defender="hp=9"))

    await club.do(club.gm, "fight start", options="armor_set=4")
    await club.do(club.ana, "join", character="Vex")
    await club.do(club.gm, "gm effect", name="Vex", effect="blessed", rules="attack=2")
    await club.do(club.gm, "gm add", name="Raider", count=2)
    await club.do(club.gm, "gm add", name="Dummy", stats="hp=9 armor=light", hidden=False)
    in_fight = await odds(defender="hp=9 armor=light")
    assert "Vex against Defender" in in_fight
    assert figures(in_fight) == figures(await odds(target="Dummy"))
    assert (await odds(club.gm, actor="Vex", defender="hp=9 armor=light")).text == in_fight.text

    guessed = await odds(target="Raider 1")
    assert "24 HP left, evasion=4 armor=medium hp=24" in (
        await odds(target="Raider 1", defender="hp=24")
    ).text.replace("\n", " ")
    assert (await odds(target="Raider 1", defender="raider")).text == guessed.text
    other = await odds(target="Raider 1", defender="Enforcer")
    assert "like Enforcer" in other
    assert "hp=" not in other
    for options in ({"defender": "Raider"}, {"attacker": "Raider"}):
        assert "hidden" in await club.refusal(club.ana, "odds", **options)
    assert "hidden" in await club.refusal(club.ana, "odds", actor="Raider 1", defender="hp=9")
    assert "(24 HP)" in await odds(club.gm, actor="Vex", defender="Raider")
