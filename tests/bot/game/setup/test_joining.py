"""Joining again, changing sides, and hearing the GM's answer."""


async def roster(club):
    return {one.name: one for one in (await club.loaded()).fight.combatants.values()}


async def test_a_renamed_or_remade_sheet_reaches_the_same_combatant(club):
    ana = club.ana
    await club.do(club.gm, "fight start")
    await club.do(ana, "sheet create", name="Vex", stats="hp=30")
    await club.do(ana, "join")
    form = await club.do(ana, "sheet edit", name="Vex")
    await club.submit(ana, form, name="Vexa", stats="hp=30")
    assert "Vex is now called Vexa" in await club.do(ana, "join")

    await club.do(ana, "sheet delete", name="Vexa")
    await club.do(ana, "sheet create", name="Vexa", stats="hp=35")
    await club.do(ana, "join")
    assert {name: one.hp for name, one in (await roster(club)).items()} == {"Vexa": 35}
    assert "already" in await club.refusal(ana, "join")


async def test_a_player_changes_side_freely_before_the_start_and_by_asking_after(club):
    await club.do(club.gm, "fight start")
    menu = await club.do(club.ana, "join")
    assert "Juno: 26 HP · Sniper Rifle, Phase Pistol" in menu
    await club.press(club.ana, menu, "Juno")
    await club.do(club.gm, "gm add", name="Ogre")
    await club.do(club.ana, "join", side="Rebels")
    assert (await roster(club))["Juno"].side == "Rebels"
    await club.refusal(club.ana, "join", side="rebels")

    await club.do(club.gm, "gm begin")
    for label, word, side in (("Decline", "declined", "Rebels"), ("Allow", "allowed", "Players")):
        await club.do(club.ana, "join", side="Players")
        answer = await club.press(club.gm, club.last("asks to fight for Players"), label)
        assert f"{club.ana.mention}: the GM has {word} your request" in answer
        assert [user.id for user in answer.raw.mentions] == [club.ana.id]
        assert (await roster(club))["Juno"].side == side


async def test_sharing_that_would_change_nothing_is_refused(club):
    await club.do(club.gm, "fight start")
    assert "not a GM" in await club.refusal(club.gm, "gm share", member=club.ana, role="remove")
    for role in ("co-gm", "hand-over"):
        assert "already" in await club.refusal(club.gm, "gm share", member=club.gm, role=role)
    await club.do(club.gm, "gm share", member=club.ana)
    assert "already" in await club.refusal(club.gm, "gm share", member=club.ana)
    assert "is removed" in await club.do(club.gm, "gm share", member=club.ana, role="remove")


async def test_a_mention_of_a_player_means_their_character(club):
    await club.duel()
    await club.do(club.gm, "gm hp", name=club.ben.mention, amount="150")
    assert "150/200" in await club.do(club.ana, "status", name=f"<@!{club.ben.id}> ")
    assert "Mara" in await club.do(club.ana, "attack", target=club.ben.mention)
    assert "plays nobody" in await club.refusal(club.ben, "attack", target=club.bystander.mention)
