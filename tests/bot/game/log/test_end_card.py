"""The card of a game's end offers only what can still be done."""

import pytest


@pytest.mark.parametrize(
    ("start", "end"), [("fight start", "gm end"), ("campaign start", "campaign end")]
)
async def test_it_loses_its_buttons_once_the_dice_are_revealed(club, start, end):
    await club.do(club.gm, start, name="Saga")
    await club.do(club.gm, end)
    await club.wait()
    card = club.last("Reveal the dice")
    asked = await club.press(club.gm, card, "Reveal the dice")
    await club.press(club.gm, asked, "Reveal the secret")
    await club.wait()
    (card,) = (post for post in club.posts() if post.raw.id == card.raw.id)
    assert not {"Reveal the dice", "Reopen"} & {*card.buttons}
