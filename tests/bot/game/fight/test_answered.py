"""A question stays in the channel once it is answered, but its buttons go."""

import pytest


async def offered(club, label):
    """How many public messages have this button, once the edits are made."""
    await club.wait()
    return sum(label in post.buttons for post in club.posts())


@pytest.mark.parametrize(("command", "options"), [("gm end", {}), ("gm add", {"name": "Imp"})])
async def test_the_call_to_end_a_fight(club, command, options):
    await club.duel()
    await club.do(club.gm, "gm hp", name="Ogre", amount="0")
    assert await offered(club, "End the fight") == 1
    await club.do(club.gm, command, **options)
    assert await offered(club, "End the fight") == 0


async def test_a_request_and_not_another_that_waits(club):
    await club.duel()
    await club.do(club.gm, "gm settings", improvise="ask")
    await club.do(club.ana, "do", what="Kicks the crate", target="Ogre", damage="1")
    await club.do(club.ben, "do", what="Cuts the rope", target="Ogre", damage="1", queue=True)
    assert await offered(club, "Allow") == 2
    await club.press(club.gm, club.last("Decline"), "Decline")
    assert await offered(club, "Allow") == 1
    assert "Kicks the crate" in club.last("Allow")
    assert not club.last("Cuts the rope").buttons


async def test_a_challenge_and_an_offer(club):
    await club.do(club.ben, "sheet create", name="Mara")
    await club.do(club.ana, "duel", opponent=club.ben, character="Vex")
    assert await offered(club, "Accept") == 1
    await club.press(club.ben, club.last("Accept"), "Accept")
    assert (await offered(club, "Accept"), await offered(club, "Begin")) == (0, 1)
    await club.press(club.ana, club.last("Begin"), "Begin")
    assert await offered(club, "Back out") == 0
    await club.do(club.ana, "offer", what="draw")
    await club.press(club.ben, club.last("Allow"), "Allow")
    assert await offered(club, "Allow") == 0
    assert "/ladder" in club.last("It is a draw")
    assert sum("Terms" in post for post in club.posts()) == 2


async def test_a_challenge_that_lapses(club):
    await club.do(club.ana, "duel", opponent=club.ben, character="Vex")
    await club.wait(3 * 86_400 + 1)
    assert await offered(club, "Accept") == 0
    assert "/ladder" not in club.last("has lapsed")
