"""The largest fight stays usable. The fixture holds every request to Discord's limits."""

import pytest

AWKWARD = "_*~`|[😀" * 8
"""56 characters, most of which double when escaped."""


async def pages(club, member, seen):
    found = [seen.text]
    while "More ▶" in seen.buttons:
        seen = await club.press(member, seen, "More ▶")
        found.append(seen.text + "\n".join(seen.buttons))
    return "\n".join(found)


@pytest.mark.parametrize("system", ["delta", "corleo"])
async def test_a_hundred_combatants_with_long_names(club, system):
    hero = f"{AWKWARD}__Hero__"
    await club.do(club.gm, "fight start", system=system, name=hero)
    await club.do(club.gm, "gm add", name=hero, player=club.ana, stats="hp=9999")
    await club.do(club.gm, "gm add", name=f"{AWKWARD}____", count=99)
    begun = await club.do(club.gm, "gm begin")
    await club.do(club.gm, "gm set", name=hero, initiative=999)
    last = f"{AWKWARD}____ 99"
    assert last in await pages(club, club.ana, await club.press(club.ana, begun, "Details"))
    assert "more in Status" in await club.tracker()
    assert last in await pages(club, club.ana, await club.do(club.ana, "status"))
    assert len(await club.suggest(club.ana, "attack", "target")) == 25
    assert await club.suggest(club.ana, "attack", "target", "99") == [last]

    if await club.up() != [hero]:
        await club.do(club.gm, "gm npcs")
    menu = await club.press(club.ana, club.last("Attack"), "Attack")
    assert " 99" in await pages(club, club.ana, menu) + "\n".join(menu.buttons)
    await club.do(club.ana, "pass")
    card = await club.do(club.gm, "gm npcs")
    await club.submit(club.gm, await club.press(club.gm, card, "Narrate"), words="<[😀" * 1333)
    await club.do(club.ana, "fight log")
    await club.undo(to=1)
    await club.wait()
    assert (await club.loaded()).fight.combatants == {}


async def test_a_hundred_players_are_all_pinged(club):
    members = [club.member(f"player{number}") for number in range(99)]
    await club.do(club.gm, "fight start", turns="sides")
    for number, member in enumerate(members):
        await club.do(club.gm, "gm add", name=f"{AWKWARD} {number}", player=member)
    await club.do(club.gm, "gm add", name="Ogre", stats="initiative=-99")
    await club.do(club.gm, "gm begin")
    assert all(len(club.pings(member)) == 1 for member in members)
    await club.press(members[98], club.last("Pass"), "Pass")
    assert len(await club.up()) == 98
