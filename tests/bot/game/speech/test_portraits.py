"""An uploaded portrait, on cards and as a post's avatar."""

import io

from PIL import Image


def picture():
    Image.new("RGB", (900, 600), "teal").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


async def test_the_tracker_is_renewed_for_one_but_tells_nothing_of_a_reserves(club):
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm add", name="Ogre")
    await club.do(club.gm, "gm add", name="Imp", reserve=True)
    await club.wait()
    for name in ("Ogre", "Imp"):
        await club.do(club.gm, "portrait", file=("it.png", picture()), character=name)
        assert "as of #3" in await club.tracker()


async def test_an_upload_is_kept_small_and_shown_until_its_owner_is_erased(club):
    ana = club.ana
    await club.do(club.gm, "fight start")
    file = "me.png", picture()
    assert "no character yet" in await club.refusal(ana, "portrait", file=file)
    await club.do(ana, "sheet create", name="Vex", stats="initiative=90")
    await club.do(ana, "join")
    await club.do(club.gm, "gm add", name="Ogre", stats="hp=500")
    await club.do(club.gm, "gm begin")
    await club.refusal(ana, "portrait", file=("me.png", b"no picture"))
    await club.refusal(club.gm, "portrait", file=file, character="Vex")
    assert "in this fight and on its sheet" in await club.do(ana, "portrait", file=file)
    await club.restart()

    card = await club.do(ana, "attack", target="Ogre", say="She fires.")
    for seen in (card, await club.do(ana, "sheet show", name="Vex")):
        assert Image.open(io.BytesIO(await club.download(seen))).size == (256, 256)
    assert card.raw.embeds[1].author.icon_url == card.raw.embeds[0].thumbnail.url

    def avatars():
        sent = (one.json for one in club.env.http_requests if isinstance(one.json, dict))
        return [body.get("avatar_url") for body in sent if body.get("username")]

    def holders():
        return [one.raw for one in club.posts() if one.raw.attachments and not one.raw.embeds]

    for words in ("One.", "Two."):
        await club.do(ana, "say", text=words)
    (holder,) = holders()
    assert avatars() == [holder.attachments[0].url.partition("?")[0]] * 2
    club.env.backend.delete_message(club.channel.id, holder.id)
    await club.do(ana, "say", text="Three.")
    (holder,) = holders()
    assert avatars()[-1] == holder.attachments[0].url.partition("?")[0]

    await club.press(ana, await club.do(ana, "privacy delete"), "Delete my data")
    await club.wait()
    assert not [
        one
        for one in club.posts()
        if one.raw.attachments or one.raw.webhook_id in (club.env.backend.webhooks)
    ]
    await club.do(club.gm, "say", text="Still here.", actor="Vex")
    assert avatars()[-1] is None
