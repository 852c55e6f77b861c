"""Reserves and cues leave no gap among the numbers that players see."""

import json
import re

from bot.game.log import audit


async def prepare(club):
    gm = club.gm
    await club.do(gm, "gm add", name="Lurker", stats="hp=99", reserve=True)
    await club.do(gm, "gm cue", when="round 9", bring="Lurker")
    await club.do(gm, "gm hp", name="Lurker", amount="-2d6")
    await club.do(gm, "orders", actor="Ogre", set="spend=no")
    await club.do(gm, "gm cue", when="round 8", note="Nothing")
    await club.undo()


async def all_that_players_see(club, *, prepared):
    """Play a fight, and return each number in its messages, their buttons, its log and export."""
    earlier = len(club.posts())
    await club.duel()
    for member in (club.ana, club.ben):
        if prepared:
            await prepare(club)
            await club.do(club.gm, "gm remove", name="Lurker")
        await club.do(member, "pass")
    log = await club.do(club.ana, "fight log")
    await club.do(club.gm, "gm end")
    await club.wait()
    export = await club.download(await club.do(club.ana, "fight export"))
    posts = [*club.posts()[earlier:], log]
    texts = [export.decode(), *(post.text for post in posts)]
    in_buttons = [id_.split(":")[3:4] for post in posts for id_ in post.buttons.values()]
    return re.findall(r"(?:#|of )\d+\b", "\n".join(texts)), in_buttons


async def test_a_fight_with_reserves_and_cues_is_numbered_as_one_without(club):
    plain = await all_that_players_see(club, prepared=False)
    assert "#6" in plain[0]
    assert await all_that_players_see(club, prepared=True) == plain


async def test_the_gm_reads_undoes_and_redoes_hidden_entries_in_their_place(club):
    await club.duel()
    await prepare(club)
    await club.do(club.ana, "pass")
    before = (await club.loaded()).fight
    log = (await club.do(club.gm, "fight log")).text
    assert re.findall(r"`(#[\d.]+)", log)[4:] == [
        "#5",
        "#5.1",
        "#5.2",
        "#5.3",
        "#5.5",
        "#5.6",
        "#6",
    ]
    assert "#5.5 · undone by #5.6" in log

    await club.undo()
    assert "#5.3" in await club.do(club.gm, "gm undo")
    await club.undo()
    assert (await club.loaded()).fight.reserves[-1].hp == 99
    await club.undo(to=5)
    assert not (await club.loaded()).fight.reserves
    for _ in range(3):
        await club.do(club.gm, "gm redo")
    assert (await club.loaded()).fight == before


async def test_a_proposed_undo_lapses_when_a_hidden_entry_follows(club):
    await club.duel()
    proposal = await club.do(club.gm, "gm undo")
    await club.do(club.gm, "gm add", name="Lurker", reserve=True)
    assert "moved on" in await club.refused_press(club.gm, proposal, "Undo")


async def test_the_dice_of_a_hidden_entry_are_sealed_and_checked(club):
    await club.duel()
    await prepare(club)
    await club.do(club.gm, "gm end")
    await club.press(club.gm, await club.do(club.gm, "fight reveal"), "Reveal the secret")
    file = json.loads(await club.download(await club.do(club.ana, "fight export", format="audit")))
    assert audit.faults(audit.Audit(**file)) == []
    assert audit.faults(audit.Audit(**file | {"hidden": []})) == ["The dice do not match the seal."]
    die = file["hidden"][0]["dice"][0]
    die[1] = die[1] % 6 + 1
    assert "Entry #5.3 was altered" in audit.faults(audit.Audit(**file))[0]
