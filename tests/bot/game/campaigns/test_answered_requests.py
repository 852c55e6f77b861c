"""A request between fights is answered once, and then waits nowhere."""

import pytest

from tests.bot.game.campaigns.test_campaigns import begin


@pytest.mark.parametrize("answer", ["Allow", "Decline"])
async def test_an_answered_request_leaves_its_card_and_the_overview(club, answer):
    await begin(club)
    idle = (await club.do(club.gm, "campaign show")).buttons
    asked = await club.do(club.ana, "campaign sheet", stats="attack=9")
    assert len((await club.do(club.gm, "campaign show")).buttons) == len(idle) + 1
    await club.press(club.gm, asked, answer)
    await club.wait()
    assert (await club.do(club.gm, "campaign show")).buttons == idle
    assert not any("Allow" in post.buttons for post in club.posts())
    assert "answered" in await club.refused_press(club.gm, asked, "Allow")
