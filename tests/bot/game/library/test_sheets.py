"""Sheets, joining with them, and what a fight leaves on them."""

import pytest

from rules.systems import SYSTEMS


def filled_in(form):
    boxes = (row["component"] for row in form.form.modal["components"])
    return {box["custom_id"]: box.get("value", "") for box in boxes}


async def test_a_sheet_is_made_shown_edited_listed_and_deleted(club):
    ana = club.ana
    made = await club.do(ana, "sheet create", name="Kit", stats="HP: 25, Armour: Medium")
    assert made.private
    assert "hp 25" in made
    assert "already have “kit”" in await club.refusal(ana, "sheet create", name="kit")
    assert "attack 7" in await club.do(ana, "sheet edit", name="kit", stats="attack=7")
    assert "hp 25" in await club.do(ana, "sheet show", name="Kit")
    assert "Kit · delta" in await club.do(ana, "sheet list")
    assert "no sheet of yours" in await club.refusal(club.ben, "sheet show", name="Kit")

    backup = await club.download(await club.do(ana, "sheet delete", name="Kit"))
    assert "None yet" in await club.do(ana, "sheet list")
    await club.press(ana, await club.do(ana, "sheet import", file=("k.json", backup)), "Import")
    assert "attack 7" in await club.do(ana, "sheet show", name="Kit")


@pytest.mark.parametrize("system", SYSTEMS)
async def test_the_form_of_an_empty_sheet_is_filled_in_and_changes_nothing_by_itself(club, system):
    made = await club.do(club.ana, "sheet create", name="Kit", system=system)
    form = await club.do(club.ana, "sheet edit", name="Kit")
    typed = filled_in(form)
    assert typed["stats"].count("=") >= (2 if system == "freeform" else 3)  # It has two stats.
    saved = await club.submit(club.ana, form, **typed)
    assert saved.raw.embeds == made.raw.embeds
    # All that the form shows can also be typed as it stands.
    twin = await club.do(club.ben, "sheet create", name="Kit", system=system, stats=typed["stats"])
    assert twin.raw.embeds == made.raw.embeds


async def test_a_refused_form_keeps_what_was_typed(club):
    made = await club.do(club.ana, "sheet create", name="Kit", stats="attack=3 shield=4")
    form = await club.press(club.ana, made, "Edit")
    refusal = await club.submit(club.ana, form, name="Kat", stats="hp=40\natack=9")
    assert "Did you mean “attack”?" in refusal
    again = await club.press(club.ana, refusal, "Back to what I typed")
    assert filled_in(again) == {"name": "Kat", "stats": "hp=40\natack=9"}
    saved = await club.submit(club.ana, again, name="Kat", stats="hp=40\nattack=9")
    assert "Kat\nhp 40 · attack 9" in saved
    assert "shield" not in saved


async def test_an_open_form_keeps_what_a_fight_carried_over_meanwhile(club):
    await club.do(club.ana, "sheet create", name="Kit", stats="hp=30 attack=3 shield=4")
    form = await club.do(club.ana, "sheet edit", name="Kit")
    await club.do(club.gm, "fight start")
    await club.do(club.ana, "join")
    await club.do(club.gm, "gm hp", name="Kit", amount="-7")
    await club.do(club.gm, "gm end", carry_over=True)
    stats = filled_in(form)["stats"].replace("attack=3", "attack=9").replace("shield=4", "")
    saved = await club.submit(club.ana, form, name="Kit", stats=stats)
    assert ("wounds 7" in saved, "attack 9" in saved, "shield" in saved) == (True, True, False)

    form = await club.press(club.ana, saved, "Edit")
    stats = filled_in(form)["stats"].replace("wounds=7", "")
    assert "wounds" not in await club.submit(club.ana, form, name="Kit", stats=stats)


async def test_the_same_name_can_be_used_in_two_systems(club):
    for system in ("delta", "matched"):
        await club.do(club.ana, "sheet create", name="Kit", system=system)
    names = await club.suggest(club.ana, "sheet show", "name", "ki")
    assert names == ["Kit (character, delta)", "Kit (character, matched)"]
    assert "Type the whole name" in await club.refusal(club.ana, "sheet show", name="Kit")
    assert "Matched" in await club.do(club.ana, "sheet show", name=names[1])
    await club.do(club.gm, "fight start", system="matched")
    assert "Kit joins" in await club.do(club.ana, "join")


async def test_stats_and_gear_autocomplete(club):
    await club.do(club.ana, "library gear", name="Blunderbuss", stats="weapon=8x3")

    async def offered(typed):
        return await club.suggest(club.ana, "sheet create", "stats", typed)

    assert "hp=30 armor=" in await offered("hp=30 ar")
    assert (await offered("hp=30 weapon=bl"))[:3] == [
        "hp=30 weapon=bl",
        "hp=30 weapon=Blunderbuss",
        "hp=30 weapon=Blaster Rifle",
    ]
    assert "weapon=Shotgun, Vibroblade" in await offered("weapon=Shotgun, vib")


async def test_a_newcomer_joins_with_buttons_alone(club):
    await club.do(club.gm, "fight start")
    menu = await club.press(club.ana, club.last("Join"), "Join")
    assert "Vex joins" in await club.press(club.ana, menu, "Vex")
    assert "Vex" in await club.tracker()
    assert "Vex" not in (await club.do(club.ben, "join")).buttons
    assert "in the fight already" in await club.refusal(club.ana, "join", character="Vex")
    await club.do(club.ben, "join", character="Mara", side="Rivals")
    await club.press(club.gm, club.last("Begin"), "Begin")
    assert "Mara leaves" in await club.do(club.ben, "leave")
    assert "Last side standing: Players" in club.last("🏆")


async def test_after_the_beginning_a_join_or_a_changed_sheet_needs_consent(club):
    eve = club.bystander
    await club.duel()
    await club.do(eve, "sheet create", name="Kit", stats="hp=20")
    assert "GM has been asked" in await club.do(eve, "join")
    assert "asked about Kit already" in await club.refusal(eve, "join")
    request = club.last("Allow")
    assert "hp 20" in request
    assert len(club.pings(club.gm)) == 1
    assert "Only this fight's GM" in await club.refused_press(eve, request, "Allow")
    assert "Kit joins" in await club.press(club.gm, request, "Allow")
    assert "answered" in await club.refused_press(club.gm, request, "Allow")

    await club.do(eve, "sheet edit", name="Kit", stats="hp=900")
    await club.do(eve, "join")
    await club.press(club.gm, club.last("Decline"), "Decline")
    assert "20/20 HP" in await club.do(eve, "status", name="Kit")
    await club.do(eve, "join")
    await club.press(club.gm, club.last("Allow"), "Allow")
    assert "900/900 HP" in await club.do(eve, "status", name="Kit")


@pytest.mark.parametrize(("carry_over", "hp"), [(True, 12), (False, 30)])
async def test_damage_carries_over_if_the_gm_chooses(club, carry_over, hp):
    await club.do(club.ana, "sheet create", name="Kit", stats="hp=30")
    for left in ("12", "11"):
        await club.do(club.gm, "fight start")
        await club.do(club.ana, "join")
        entered = await club.do(club.ana, "status", name="Kit")
        await club.do(club.gm, "gm hp", name="Kit", amount=left)
        await club.do(club.gm, "gm end", carry_over=carry_over)
    assert f"{hp}/30 HP" in entered


async def test_a_request_keeps_a_hidden_sheet_secret_and_is_found_in_status(club):
    await club.do(club.ana, "sheet create", name="Kit")
    await club.duel()
    await club.do(club.ana, "join")
    await club.press(club.gm, club.last("Allow"), "Allow")
    await club.do(club.gm, "gm set", name="Kit", hidden=True)
    await club.do(club.ana, "sheet edit", name="Kit", stats="attack=88")
    await club.do(club.ana, "join")
    assert "attack 88" not in club.last("See the sheet")
    review = await club.press(club.gm, await club.do(club.gm, "status"), "Request: Kit")
    assert "attack 88" in review
    await club.do(club.gm, "gm set", name="Kit", player=club.ben)
    assert "changed hands" in await club.refused_press(club.gm, review, "Allow")


@pytest.mark.parametrize("taken_over", [False, True])
async def test_damage_carries_over_only_within_its_players_own_sheet(club, taken_over):
    await club.do(club.ana, "sheet create", name="Kit", stats="hp=30")
    await club.do(club.gm, "fight start")
    await club.do(club.ana, "join")
    await club.do(club.gm, "gm set", name="Kit", stats="hp=900", npc=taken_over)
    await club.do(club.gm, "gm hp", name="Kit", amount="1")
    await club.do(club.gm, "gm end", carry_over=True)
    assert "wounds 899" not in await club.do(club.ana, "sheet show", name="Kit")
    await club.do(club.gm, "fight start")
    await club.do(club.ana, "join")
    assert " 1/30 HP" in await club.do(club.ana, "status", name="Kit")
