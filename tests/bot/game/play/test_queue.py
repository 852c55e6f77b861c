"""Actions that wait for their turn or for the GM, and the words that go with them."""

LONG = "*[a]* " * 660 + "End."


async def test_a_second_queued_action_says_what_it_replaces_and_hands_its_words_back(club):
    await club.duel()
    first = await club.do(club.ben, "attack", target="Ogre", mod=2, say=LONG, queue=True)
    assert "Queued: attack Ogre (mod=2)" in first
    second = await club.do(club.ben, "pass", say="I wait.", queue=True)
    assert "Queued: pass" in second
    assert "It replaces: attack Ogre (mod=2)" in second
    assert (await club.download(second)).decode() == LONG

    assert "another queued since" in await club.refused_press(club.ben, first, "Cancel it")
    cancelled = await club.press(club.ben, second, "Cancel it")
    assert "Cancelled: pass" in cancelled
    assert "I wait." in cancelled


async def test_a_fallen_player_is_told_and_can_queue_nothing(club):
    await club.duel()
    await club.do(club.ben, "attack", target="Ogre", queue=True)
    await club.do(club.gm, "gm hp", name="Mara", amount="0")
    assert club.pings(club.ben) == [f"{club.ben.mention}: Mara is down"]
    for queue in (False, True):
        assert "Mara is down" in await club.refusal(club.ben, "attack", target="Ogre", queue=queue)

    await club.do(club.gm, "gm hp", name="Mara", amount="9")
    await club.do(club.ana, "pass")
    assert await club.up() == ["Mara"]
    assert "handed back. Mara went down" in club.last("your turn as Mara")


async def test_undoing_the_reason_for_a_refusal_queues_the_action_again(club):
    await club.duel()
    await club.do(club.gm, "gm add", name="Rat", stats="initiative=-90")
    await club.do(club.ben, "attack", target="Rat", queue=True)
    await club.do(club.gm, "gm hp", name="Rat", amount="0")
    killed = (await club.loaded()).row.last_entry
    await club.do(club.ana, "pass")
    assert "Handed back" in await club.do(club.ben, "orders")

    await club.undo(to=killed)
    assert "Queued: attack Rat" in await club.do(club.ben, "orders")
    await club.do(club.gm, "gm redo")
    assert "Handed back" in await club.do(club.ben, "orders")
    await club.undo(to=killed)
    await club.do(club.ana, "pass")
    assert "Rat" in club.last("queued in advance")


async def test_an_undo_removes_every_message_that_spoke_of_what_it_took_back(club):
    await club.duel()
    await club.do(club.gm, "gm settings", deadline="1h")
    await club.do(club.gm, "gm hp", name="Mara", amount="-50")
    first = (await club.loaded()).row.last_entry
    await club.do(club.ana, "pass")
    await club.wait(3000)
    await club.do(club.ben, "pass")
    await club.do(club.gm, "gm hp", name="Ogre", amount="0")
    void = ("your turn as Mara", "still waiting on Mara", "your turn as Ogre", "fight is decided")
    assert all(map(club.last, void))

    await club.undo(to=first)
    await club.wait()
    assert not [post for post in club.posts() for words in void if words in post]
    assert await club.up() == ["Vex"]


async def test_a_recap_says_when_it_leaves_something_out(club):
    await club.duel()
    for n in range(7):
        await club.do(club.gm, "gm hp", name="Mara", amount="-1")
        await club.do(club.gm, "gm effect", name="Mara", effect=f"curse {n}")
    await club.do(club.ana, "pass")
    ping = club.pings(club.ben)[-1]
    assert (ping.count("−1 HP from the GM"), ping.count("gains an effect")) == (7, 4)
    assert "more before these" in ping


async def test_a_roll_for_the_gm_tells_the_gm(club):
    await club.duel()
    await club.do(club.ben, "roll", dice="d20", to="gm")
    assert "a roll for you" in club.pings(club.gm)[-1]
