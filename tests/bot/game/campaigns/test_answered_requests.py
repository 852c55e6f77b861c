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


async def test_requests_and_checks_wait_only_while_the_campaign_is_open(club):
    async def waiting():
        await club.wait()
        asking = (post for post in club.posts() if post.buttons.keys() & {"Allow", "Roll"})
        calling = (
            post for post in club.posts() if "request for you" in post or "your roll" in post
        )
        return len([*asking]), len([*calling])

    await begin(club)
    await club.do(club.ana, "campaign sheet", stats="attack=9")
    await club.do(club.gm, "campaign check", skill="attack", vs=5)
    assert await waiting() == (2, 2)
    await club.do(club.gm, "campaign end")
    assert await waiting() == (0, 0)
    await club.press(club.gm, club.last("is over"), "Take back")
    assert await waiting() == (2, 2)
