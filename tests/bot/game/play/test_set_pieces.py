"""Reserves, cues, surprise and several names at once, as a GM uses them."""

import pytest

SECRETS = ("Archer", "Skeleton", "Dusk", "reserve", "Cue", "wyrm")


async def prepare(club, channel=None):
    async def gm(command, **options):
        return await club.do(club.gm, command, channel, **options)

    await gm("fight start")
    await gm("gm add", name="Boss", stats="hp=60 actions=2 weapon=1x1 note=A wyrm", hidden=False)
    await gm("gm add", name="Thug", count=2, stats="hp=5 weapon=1x1")
    return gm


async def add_set_piece(gm):
    stats = "hp=5 weapon=1x1"
    assert "In reserve" in await gm("gm add", name="Archer", count=2, stats=stats, reserve=True)
    await gm("gm cue", when="round 3", bring="Archer", say="Dusk falls — note: “arrows”!")
    await gm("gm cue", when="Boss below 50%", name="Skeleton", stats="attack=3", note="Describe it")


async def everything_public(club):
    seen = [post.text for post in club.posts()]
    seen += [(await club.do(club.ana, command)).text for command in ("status", "fight log")]
    seen.append((await club.do(club.ana, "status", name="Boss")).text)
    seen.append((await club.refusal(club.ana, "status", name="Arc")).replace("“Arc”", ""))
    for command, option in (("attack", "target"), ("gm hp", "name"), ("gm cue", "bring")):
        seen += await club.suggest(club.ana, command, option)
    seen += await club.suggest(club.ana, "gm cue", "when")
    export = await club.do(club.gm, "fight export", format="json")
    return "\n".join([*seen, (await club.download(export)).decode()])


async def test_a_saved_ambush_runs_to_its_end_with_no_command_from_the_gm(club):
    gm = await prepare(club, club.thread("prep"))
    await add_set_piece(gm)
    await gm("orders", actor="Thug 2", set="missed=pass")
    await gm("library encounter", name="Ambush", surprise="players")
    saved = await gm("library show", name="Ambush")
    assert "Surprised: Players" in saved
    assert "when:round 3 bring:Archer 1, Archer 2" in saved
    for ending in ("csv", "json"):
        data = await club.download(await gm("library export", format=ending))
        await gm("library delete", name="Ambush")
        await club.press(club.gm, await gm("library import", file=(f"a.{ending}", data)), "Import")
        assert (await gm("library show", name="Ambush")).text == saved.text

    await club.do(club.gm, "fight start", encounter="Ambush")
    await club.do(club.gm, "gm settings", auto_npcs=True)
    stats = "hp=500 attack=99 weapon=1x12"
    await club.do(club.gm, "gm add", name="Vex", stats=stats, player=club.ana)
    assert "Players: 100%" in await club.do(club.gm, "gm simulate", fights=10)
    fight = (await club.loaded()).fight
    assert [fight.named(f"Thug {n}").orders.typed() for n in (1, 2)] == [{}, {"missed": "pass"}]
    assert "urprise" not in await everything_public(club)
    await club.do(club.gm, "gm begin")
    assert club.last("Surprised, with no turn in this round: Vex")
    assert (await club.loaded()).fight.round == 2
    public = await everything_public(club)
    assert [word for word in SECRETS if word in public] == []
    await club.restart()

    for _ in range(30):
        fight = (await club.loaded()).fight
        if fight.decided:
            break
        await club.do(club.ana, "attack", target=fight.foes_of(fight.named("Vex"))[0].name)
    story = (await club.download(await club.do(club.ana, "fight export"))).decode()
    first_round = story[story.index("Round 1") : story.index("Round 2")]
    assert (first_round.count("Boss hits") + first_round.count("Boss misses")) == 2
    assert "Archer 2 " in story[story.index("Round 3") : story.index("Round 4")].split("join")[1]
    assert "Dusk falls — note: “arrows”!" in story
    assert "Boss is now called Skeleton" in story
    assert "Last side standing: Players" in story
    assert "Describe it" not in story
    card = club.last("a cue has a note for you")
    assert "Describe it" in await club.press(club.gm, card, "Details")
    assert "Describe it" not in await club.press(club.ana, card, "Details")


async def test_preparing_changing_and_undoing_a_set_piece_posts_nothing(club):
    gm = await prepare(club)
    await club.wait()
    posts = len(club.posts())
    await add_set_piece(gm)
    assert "Archer 1" in await club.suggest(club.gm, "gm hp", "name")
    assert "Archer 2" in await gm("status")
    assert "hp 5" in await gm("status", name="Archer 2")
    assert (await gm("gm effect", name="Archer 1", effect="burning")).private
    assert "Archer 2 is removed" in await gm("gm remove", name="Archer 2")
    assert "Deleted: Cue 2" in await gm("gm cue", delete=2)
    assert "Cue 1, round 3: bring Archer 1 · say" in await gm("gm cue")
    assert "Deleted: Cue 2" in await gm("gm undo")
    await club.undo()
    assert "Cue 2" in await gm("gm cue")
    await gm("gm redo")
    assert "no combatant “Bogs”" in await club.refusal(club.gm, "gm cue", when="Bogs down", say="x")
    await club.wait()
    assert len(club.posts()) == posts
    public = await everything_public(club)
    assert [word for word in SECRETS if word in public] == []
    await gm("gm cue", when="now", bring="all")
    assert "Archer 1" in await club.tracker()


async def test_an_encounter_that_joins_a_running_fight_keeps_its_own_names_and_rounds(club):
    gm = await prepare(club)
    await add_set_piece(gm)
    await gm("library encounter", name="Ambush")
    await gm("gm add", name="Vex", player=club.ana, stats="initiative=99")
    await gm("gm begin")
    await gm("gm encounter", name="Ambush")
    cues = await gm("gm cue")
    assert "Cue 3, round 4: bring Archer 3, Archer 4" in cues
    assert "Cue 4, Boss 2 below 50%" in cues
    await gm("gm cue", when="Vex down", say="Alas")
    assert "Cue 5 is about Vex" in await club.refusal(club.gm, "library encounter", name="More")


async def test_a_mention_names_a_character_in_a_cue_and_in_leave(club):
    await club.duel()
    ana, ben = f"<@{club.ana.id}>", f"<@!{club.ben.id}>"
    cue = await club.do(club.gm, "gm cue", when=f"{ana} below 50%", name=ben, hp="+1")
    assert "Vex below 50%: Mara's HP +1" in cue
    assert "Mara leaves" in await club.do(club.ben, "leave", character=ben)


async def test_a_saved_surprise_is_checked_and_gives_way_to_the_gm(club):
    gm = await prepare(club, prep := club.thread("prep"))
    refusal = await club.refusal(club.gm, "library encounter", prep, name="A", surprise="Playrs")
    assert "no side “Playrs”" in refusal
    await gm("library encounter", name="A", surprise="Players")
    await club.do(club.gm, "fight start", encounter="A")
    await club.do(club.gm, "gm add", name="Vex", player=club.ana)
    await club.do(club.gm, "gm add", name="Archer", reserve=True)
    assert "Archer is in reserve" in await club.refusal(club.gm, "gm begin", surprise="Archer")
    assert "Archer is in reserve" in await club.refusal(club.gm, "gm yield", name="Archer")
    assert "Surprised" not in await club.do(club.gm, "gm begin", surprise="Nobody")


@pytest.mark.parametrize("names", ["Players", "Vex, Mara"])
async def test_several_are_changed_by_one_entry(club, names):
    await club.duel()

    async def gm(command, **options):
        before = (await club.loaded()).row.last_entry
        await club.do(club.gm, command, name=names, **options)
        loaded = await club.loaded()
        assert loaded.row.last_entry == before + 1
        return [one for one in loaded.fight.combatants.values() if one.side == "Players"]

    vex, mara = await gm("gm hp", amount="-2d6")
    assert 188 <= vex.hp == mara.hp <= 198
    assert {one.sheet.max_hp for one in await gm("gm set", stats="hp=+5")} == {205}
    await gm("gm effect", effect="hexed", rules="damage=1d4", caster="Ogre")
    for one in await gm("gm effect", effect="hexed", turns=4):
        assert [(e.damage, e.turns, e.caster) for e in one.effects] == [("1d4", 4, 3)]
    assert {one.out for one in await gm("gm yield")} == {"yielded"}
    assert club.last("Yielded: Vex and Mara")
    assert {one.out for one in await gm("gm yield", back=True)} == {None}
    assert await gm("gm remove") == []
    assert club.last("Mara is removed from the fight")
