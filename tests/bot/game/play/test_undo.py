"""Undo and redo, as the table sees them."""


async def test_undo_names_what_it_takes_back_voids_the_card_and_cancels_the_ping(club):
    await club.duel()
    before, old_prompt = (await club.loaded()).fight, club.last("Pass")
    card = await club.do(club.ana, "attack", target="Ogre", mod=20)
    assert "your turn as Mara" in club.posts()[-1]

    question = await club.do(club.gm, "gm undo")
    assert question.private
    assert f"#6 {card.text.splitlines()[0]}" in question
    await club.press(club.gm, question, "Undo")
    await club.wait()

    assert (await club.loaded()).fight == before
    assert "Undone: #6" in club.last("Undone")
    assert "undone by #7" in club.last("Void")
    assert not any("your turn as Mara" in post for post in club.posts())
    assert len(club.pings(club.ana)) == 2
    assert "moved on" in await club.refused_press(club.ana, old_prompt, "Pass")
    assert "Vex passes" in await club.press(club.ana, club.last("Pass"), "Pass")


async def test_undo_is_refused_once_the_log_has_moved(club):
    await club.duel()
    await club.do(club.ana, "pass")
    question = await club.do(club.gm, "gm undo")
    await club.do(club.ben, "pass")
    assert "has moved on" in await club.refused_press(club.gm, question, "Undo")


async def test_redo_brings_back_the_same_dice_until_someone_plays(club):
    await club.duel()
    card = await club.do(club.ana, "attack", target="Ogre", mod=20)
    await club.do(club.ben, "attack", target="Ogre")
    after = (await club.loaded()).fight
    await club.undo()
    await club.undo()
    await club.do(club.gm, "gm redo")
    assert "Restored: #7" in await club.do(club.gm, "gm redo")
    await club.wait()
    assert (await club.loaded()).fight == after
    assert club.last(card.text.splitlines()[0] + "\n🎲").text == card.text

    await club.undo(to=6)
    assert await club.up() == ["Vex"]
    await club.do(club.ana, "pass")
    assert "nothing to redo" in await club.refusal(club.gm, "gm redo")


async def test_undo_leaves_orders_and_settings_alone_and_does_not_ping_a_turn_twice(club):
    await club.duel()
    await club.do(club.gm, "gm hp", name="Mara", amount="5")
    await club.do(club.ben, "orders", set="missed=pass")
    await club.do(club.gm, "gm settings", deadline="1d")
    await club.undo()
    loaded = await club.loaded()
    mara = loaded.fight.named("Mara")
    assert (mara.hp, mara.orders.missed, loaded.meta.settings.deadline) == (200, "pass", 86_400)
    assert len(club.pings(club.ana)) == 1


async def test_undoing_the_last_blow_disarms_the_end_button(club):
    await club.duel()
    await club.do(club.gm, "gm hp", name="Ogre", amount="0")
    ending = club.last("End the fight")
    assert "nothing to simulate" in await club.refusal(club.gm, "gm simulate")
    await club.undo()
    assert "no longer decided" in await club.refused_press(club.gm, ending, "End the fight")
    assert await club.up() == ["Vex"]


async def test_undo_keeps_the_ping_and_the_late_notice_of_a_turn_that_stays_open(club):
    await club.duel()
    ping = club.last("Pass")
    await club.do(club.gm, "gm settings", deadline="1h")
    await club.wait(3600)
    await club.do(club.gm, "gm hp", name="Ogre", amount="-1")
    await club.undo()
    await club.wait()
    assert [post.buttons for post in club.posts() if post.raw.id == ping.raw.id] == [{}]
    assert "skipped: Vex" in await club.press(club.gm, club.last("Skip the turn"), "Skip the turn")


async def test_a_miss_that_changes_nothing_can_be_undone(club):
    await club.duel(turns="open")
    for _ in range(2):
        await club.do(club.ana, "attack", target="Ogre", mod=-99)
    assert "#7 Vex misses" in await club.do(club.gm, "gm undo")
