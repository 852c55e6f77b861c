"""What an end carries over to sheets, and taking an end back."""


async def fight_with(club, channel, member, character):
    await club.do(club.gm, "fight start", channel)
    await club.do(member, "join", channel, character=character)
    await club.do(club.gm, "gm add", channel, name="Ogre")
    await club.do(club.gm, "gm begin", channel)


async def sheet(club, member, name):
    return (await club.do(member, "sheet show", name=name)).text


async def test_two_fights_at_once_each_add_their_own_change(club):
    await club.do(club.ana, "sheet create", name="Vex", stats="hp=40 wounds=4")
    first, second = club.thread("first"), club.thread("second")
    for channel, amount in ((first, "-10"), (second, "+3")):
        await fight_with(club, channel, club.ana, "Vex")
        await club.do(club.gm, "gm hp", channel, name="Vex", amount=amount)
    ended = await club.do(club.gm, "gm end", first, carry_over=True)
    assert "Vex: 10 damage, so starts its next fight at 26/40 HP" in ended
    ended = await club.do(club.gm, "gm end", second, carry_over=True)
    assert "Vex: 3 healed, so starts its next fight at 29/40 HP" in ended
    assert "wounds 11" in await sheet(club, club.ana, "Vex")

    await club.do(club.gm, "gm reopen", first)
    assert "wounds 1\n" in await sheet(club, club.ana, "Vex")


async def test_wounds_are_kept_for_those_who_left_and_for_ready_made_characters(club):
    await club.do(club.ana, "sheet create", name="Vex", stats="hp=40")
    await fight_with(club, None, club.ben, "Juno")
    eve = club.bystander
    await club.do(eve, "sheet create", name="Kit", stats="hp=40")
    for member in (club.ana, eve):
        await club.do(member, "join")
        await club.press(club.gm, club.last("Allow"), "Allow")
    for name, amount in (("Vex", "-7"), ("Juno", "-5"), ("Kit", "-2")):
        await club.do(club.gm, "gm hp", name=name, amount=amount)
    await club.do(club.ana, "leave")
    await club.do(club.gm, "gm remove", name="Kit")
    await club.undo()
    await club.do(club.gm, "gm redo")
    ended = await club.do(club.gm, "gm end", carry_over=True)
    assert "on its player's sheet Juno" in ended
    for member, name, wounds in ((club.ana, "Vex", 7), (club.ben, "Juno", 5), (eve, "Kit", 2)):
        assert f"{name}: {wounds} damage" in ended
        assert f"wounds {wounds}" in await sheet(club, member, name)

    await club.do(club.gm, "fight start")
    await club.do(club.ben, "join")
    juno = (await club.loaded()).fight.named("Juno")
    assert juno.hp == juno.sheet.max_hp - 5


async def test_an_end_tells_the_players_and_can_be_taken_back(club):
    await club.duel()
    await club.do(club.ben, "attack", target="Ogre", say="For the road.", queue=True)
    ended = await club.do(club.gm, "gm end")
    assert ended.raw.content == f"{club.ana.mention} {club.ben.mention}: the fight is over"
    assert {user.id for user in ended.raw.mentions} == {club.ana.id, club.ben.id}
    assert "/gm reopen" in await club.refusal(club.ana, "status")
    await club.refused_press(club.ana, ended, "Reopen")

    await club.press(club.gm, ended, "Reopen")
    assert "your turn as Vex" in club.pings(club.ana)[-1]
    assert "waiting on Vex" in await club.tracker()
    assert (await club.tracker()).raw.pinned
    assert "Void" in club.last("is over")
    await club.do(club.ana, "pass")
    assert "For the road." in club.last("queued in advance")
    assert "has not ended" in await club.refusal(club.gm, "gm reopen")


async def test_an_end_stands_once_the_dice_are_out_or_another_fight_has_started(club):
    await club.duel()
    first = await club.do(club.gm, "gm end")
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm end")
    assert "Another fight" in await club.refused_press(club.gm, first, "Reopen")
    await club.press(club.gm, await club.do(club.gm, "fight reveal"), "Reveal the secret")
    assert "revealed" in await club.refusal(club.gm, "gm reopen")


async def test_a_turns_button_says_that_the_fight_has_ended(club):
    await club.duel()
    await club.do(club.gm, "gm hp", name="Vex", amount="-3")
    card = club.last("Take the turn")
    await club.do(club.gm, "gm end")
    assert "That fight has ended" in await club.refused_press(club.ana, card, "Take the turn")
