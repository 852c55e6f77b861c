"""/say, and changing what was said."""

import json

LONG = "\n\n".join(f"Paragraph {n}. " + "The rain goes on. " * 40 + "End." for n in range(5))


def spoken(club):
    """The name and text of each message that a webhook posted."""
    posts = (one.raw for one in club.posts() if one.raw.webhook_id in club.env.backend.webhooks)
    return [(one.author.name, one.content) for one in posts]


async def on_post(club, member, command, seen):
    return club.reply(await member.context_menu(club.channel, command, seen.raw))


async def export(club, file_format="markdown"):
    reply = await club.do(club.ben, "fight export", format=file_format)
    return (await club.download(reply)).decode()


async def test_each_speaks_as_their_own_and_it_spends_no_turn_and_pings_nobody(club):
    gm, ana, ben = club.gm, club.ana, club.ben
    assert "no fight" in await club.refusal(ana, "say", text="Hello?")
    await club.duel()
    pings = [club.pings(one) for one in (gm, ana, ben)]
    await club.do(ben, "say", text=f"*Wait*, {ana.mention} @everyone")
    await club.do(gm, "say", text="Rain.")
    await club.do(gm, "say", text="# Grr", actor="ogre")
    form = await club.do(ana, "say")
    await club.restart()
    await club.submit(ana, form, words=LONG)
    mara, narrator, ogre, *vex = spoken(club)
    assert (mara[0], narrator, ogre) == ("Mara", ("Narrator", "Rain."), ("Ogre", "\\# Grr"))
    assert [name for name, _ in vex] == ["Vex"] * 3
    assert "\n\n".join(part for _, part in vex) == LONG
    assert len(club.env.backend.webhooks) == 1
    assert [club.pings(one) for one in (gm, ana, ben)] == pings
    assert await club.up() == ["Vex"]
    assert "### Narrator\n\nRain.\n\n### Ogre" in await export(club)

    for member, actor in ((ben, "Vex"), (gm, "Vex"), (ben, "Ogre"), (ben, "Narrator")):
        assert "My words" in await club.refusal(member, "say", text="My words", actor=actor)
    assert "no character" in await club.refusal(club.bystander, "say")
    assert await club.suggest(gm, "say", "actor") == ["Narrator", "Ogre"]
    await club.do(gm, "gm add", name="Unit: 7", reserve=True)
    await club.submit(gm, await club.do(gm, "say", actor="Unit: 7"), words="A voice, far off.")
    assert spoken(club)[-1] == ("Unit: 7", "A voice, far off.")
    (token,) = club.env.backend.webhook_tokens
    assert token not in repr(await club.dump())


async def test_its_writer_edits_and_deletes_it_and_anyone_learns_who_that_is(club):
    gm, ana, ben = club.gm, club.ana, club.ben
    await club.duel()
    await club.do(ana, "say", text=LONG)
    last = club.last("Paragraph 4")
    told = await on_post(club, club.bystander, "Who wrote this?", last)
    assert (told.text, told.buttons) == ("ana wrote that as Vex.", {})
    assert (await on_post(club, ben, "Edit or delete", last)).refused
    assert list((await on_post(club, gm, "Edit or delete", last)).buttons) == ["Delete"]

    async def edit(words):
        own = await on_post(club, ana, "Edit or delete", club.posts()[-1])
        return await club.submit(ana, await club.press(ana, own, "Edit"), words=words)

    first = club.last("Paragraph 0").raw.id
    await edit("Shorter.")
    assert (spoken(club), club.last("Shorter.").raw.id) == ([("Vex", "Shorter.")], first)
    assert "Shorter." in await export(club)
    assert f"/{first})" in (await club.do(ben, "fight log")).markdown
    own = await edit(LONG)
    assert "\n\n".join(part for _, part in spoken(club)) == LONG
    assert "Paragraph 4" in await club.press(ana, own, "Delete")
    assert not spoken(club)
    assert "Paragraph" not in await export(club, "json") + repr(await club.dump())

    await club.do(ben, "say", text="Remember me.")
    (server,) = json.loads(await club.download(await club.do(ben, "privacy export")))["servers"]
    assert [(one["name"], one["words"]) for one in server["posts"]] == [("Mara", "Remember me.")]
    await club.press(ben, await club.do(ben, "privacy delete"), "Delete my data")
    assert not spoken(club)
    assert "Remember" not in repr(await club.dump())


async def test_a_name_that_is_another_members_or_the_bots_is_marked(club):
    await club.duel()
    names = ("BEN", club.bot.user.name, "narrator", "b\u0435n", "ana", "Benedict")
    for name in names:
        await club.do(club.gm, "gm set", name=(await club.up())[0], rename=name)
        await club.do(club.ana, "say", text="It is I.")
    marked = [f"{name} (character)" for name in names[:4]]
    assert [name for name, _ in spoken(club)] == [*marked, "ana", "Benedict"]


async def test_without_manage_webhooks_it_is_a_card_and_the_gm_is_told_once(club):
    await club.duel()
    await club.deny(club.bot.user.id, manage_webhooks=True)
    await club.do(club.ana, "say", text="One.")
    await club.restart()
    own = await club.do(club.ben, "say", text="Two.")
    assert sum("Manage Webhooks" in ping for ping in club.pings(club.gm)) == 1
    assert not [one for one in club.env.http_requests if one.path.endswith("/webhooks")]
    own = await club.submit(club.ben, await club.press(club.ben, own, "Edit"), words="Three.")
    (embed,) = club.posts()[-1].raw.embeds
    assert (embed.author.name, embed.description) == ("Mara", ">>> Three.")
    assert "ben wrote" in await on_post(club, club.ana, "Who wrote this?", club.posts()[-1])
    await club.press(club.ben, own, "Delete")
    assert not [one for one in club.posts() if "Three." in one]


async def test_a_cards_words_are_its_characters_and_are_never_cut(club):
    await club.duel()
    card = await club.do(club.ana, "attack", target="Ogre", say=LONG)
    assert (card.raw.embeds[1].author.name, card.raw.embeds[1].description[4:]) == ("Vex", LONG)
    assert "Vex, written by ana" in await club.press(club.ben, card, "Details")
    words = "\n\n".join(["[<] " * 150 + "Next."] * 4)
    await club.submit(club.ana, await club.press(club.ana, card, "Narrate"), words=words)
    assert club.last("Next.").text.count("Next.") == 4
    await club.submit(club.ana, await club.press(club.ana, card, "Narrate"), words="<" * 4000)
    page = await club.press(club.ben, club.last("It goes on in Details"), "Details")
    count = page.text.count("<")
    while "More ▶" in page.buttons:
        page = await club.press(club.ben, page, "More ▶")
        count += page.text.count("<")
    assert count == 4000
    by_gm = await club.do(club.gm, "pass", actor="Mara", say="She freezes.")
    assert by_gm.raw.embeds[1].author.name == "Narrator"
    await club.do(club.gm, "gm remove", name="Vex")
    assert "### Vex\n" in await export(club)
    await club.do(club.ana, "sheet create", name="Kit")
    elsewhere = await club.do(club.ana, "check", club.thread(), skill="attack", say="Steady.")
    assert elsewhere.raw.embeds[1].author.name == "Kit"
