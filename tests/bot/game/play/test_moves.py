"""Moving on a map: by buttons alone, by command, undone, queued, and with allies in an area."""

from pathlib import Path


async def on_a_map(club, place, weapon="Combat Knife"):
    await club.duel()
    await club.do(club.gm, "gm set", name="Vex", stats=f"weapon={weapon}")
    await club.do(club.gm, "gm map", size="8x14", walls="a5-c5", cover="g2", place=place)


async def cell(club, name):
    return str((await club.loaded()).fight.named(name).cell)


async def test_buttons_are_enough_and_undo_takes_a_move_back(club):
    await on_a_map(club, "Vex e2, Mara h1, Ogre e14")
    assert "Close in and attack" not in club.last("Pass").buttons
    await club.do(club.gm, "gm map", place="Ogre e8")
    prompt = club.last("Pass")
    assert len(prompt.buttons) <= 5
    assert "Vex moves from e2 to e7" in await club.press(club.ana, prompt, "Close in and attack")
    assert await club.up() == ["Mara"]
    await club.undo()
    assert (await cell(club, "Vex"), await club.up()) == ("e2", ["Vex"])

    for to, reason in (("b5", "wall"), ("h1", "taken"), ("z1", "off the map"), ("e13", "too far")):
        assert reason in await club.refusal(club.ana, "move", to=to)
    assert {"Ogre", "away", "cover"} <= set(await club.suggest(club.ana, "move", "to"))
    assert "g2" in await club.suggest(club.ana, "attack", "to", "g")
    await club.do(club.ana, "move", to="e3")
    assert await club.up() == ["Vex"]
    assert "Last move: e2 to e3" in (await club.tracker()).raw.attachments[0].description

    await club.do(club.ben, "move", to="h4", queue=True, say="She runs.")
    assert "to h4" in await club.do(club.ben, "attack", target="Ogre", queue=True, say="She fires.")
    await club.do(club.ana, "attack", target="Ogre", to="e7")
    assert (await cell(club, "Mara"), await club.up()) == ("h4", ["Ogre"])
    assert "She fires." in club.last("She runs.")


async def test_an_area_attack_waits_until_its_player_knows_of_the_allies_in_it(club):
    await on_a_map(club, "Vex e2, Mara e7, Ogre e8", "Grenade Launcher")
    before = (await club.loaded()).row.last_entry
    warning = await club.ask(club.ana, "attack", target="Ogre", say="Duck!")
    assert warning.refused
    assert "would also strike Mara" in warning
    assert (await club.loaded()).row.last_entry == before
    await club.press(club.ana, warning, "Attack anyway")
    card = club.last("Duck!")
    assert "Mara" in card
    assert "Ogre" in card

    await club.undo()
    (label,) = (label for label in club.last("Pass").buttons if label.startswith("Attack"))
    assert "Also strikes Mara" in label


async def test_a_door_is_opened_by_a_button_or_by_typing_and_undo_shuts_it(club):
    await on_a_map(club, "Vex e2, Mara h1, Ogre e8")
    await club.do(club.gm, "gm map", walls="a4-h4/east", doors="e4/e5")
    opened = await club.press(club.ana, club.last("Pass"), "Open door at e4/e5 · from e4")
    assert "opens the door at e4/e5" in opened
    await club.undo()
    assert "shut door is in the way" in await club.refusal(club.ana, "move", to="e5")
    assert "open door" in await club.suggest(club.ana, "move", "to")
    assert "opens the door" in await club.do(club.ana, "move", to="open door")
    assert "Vex moves from e4 to e7" in await club.do(club.ana, "attack", target="Ogre", to="e7")


async def test_an_npc_opens_a_door_and_attacks_in_one_automatic_turn(club):
    await on_a_map(club, "Vex e2, Mara h1, Ogre d7")
    await club.do(club.gm, "gm set", name="Ogre", stats="size=2x2 reach=2 weapon=Combat Knife")
    await club.do(club.gm, "gm map", walls="a4-h4/east", doors="d4-e4/east")
    for player in (club.ana, club.ben):
        await club.do(player, "pass")
    await club.do(club.gm, "gm npcs")
    fight = (await club.loaded()).fight
    assert (fight.map.shut_doors, await club.up()) == (0, ["Vex"])
    assert fight.named("Ogre").space.distance(fight.named("Vex").space) == 2


async def test_a_shape_is_aimed_by_button_or_at_a_cell_and_undo_takes_its_zone_away(club):
    book = Path(__file__).parents[3] / "rules/engine/map/storm.toml"
    preview = await club.do(club.gm, "rulebook import", file=(book.name, book.read_bytes()))
    await club.press(club.gm, preview, "Import")
    await club.do(club.gm, "fight start", system="storm", turns="open")
    await club.do(club.gm, "gm add", name="Vex", player=club.ana)
    await club.do(club.gm, "gm add", name="Imp", count=2)
    await club.do(club.gm, "gm map", size="8x14", place="Vex d1, Imp 1 b8, Imp 2 f8")
    await club.do(club.gm, "gm begin")
    assert "Name a combatant" in await club.refusal(
        club.ana, "odds", target="d8", action="fireball"
    )
    card = await club.do(club.ana, "act", action="fireball", target="D8")
    assert "Vex aims a circle at d8" in card
    assert "Imp 2" in card
    await club.undo()
    await club.do(club.ana, "act", action="thorns", target="d5")
    assert "thorns · Vex" in await club.do(club.ana, "map")
    await club.undo()
    assert "thorns" not in await club.do(club.ana, "map")
