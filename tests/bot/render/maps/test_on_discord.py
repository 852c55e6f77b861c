"""The map as members meet it: laid out, drawn on the tracker, asked for and exported."""

import base64
import re
from io import BytesIO

import pytest
from PIL import Image

from rules.systems import SYSTEMS
from rules.text.errors import RuleError
from tests.bot.worker.test_uploads import saved

BLUE = ("floor.png", saved(Image.new("RGB", (300, 200), "blue")))


async def picture(club, seen):
    (attached,) = seen.raw.attachments
    assert attached.size < 300_000
    return Image.open(BytesIO(await club.download(seen)))


def alt(seen):
    return seen.raw.attachments[0].description


def is_blue(image):
    red, _, blue = image.getpixel((image.width // 2 + 20, 60))
    return blue > red + 100


async def test_the_tracker_follows_the_fight_and_each_sees_what_they_may(club):
    await club.duel()
    assert "no map" in await club.refusal(club.ana, "map")
    assert not (await club.tracker()).raw.attachments
    await club.do(club.gm, "gm add", name="Lurker", reserve=True)
    assert "Only this fight's GM" in await club.refusal(club.ana, "gm map", background=BLUE)
    assert "off the map" in await club.refusal(club.gm, "gm map", walls="z9", background=BLUE)
    assert "not a PNG" in await club.refusal(club.gm, "gm map", background=("a.png", b"GIF89a"))

    place = "Vex c2, Ogre c9, Lurker h10"
    laid = await club.do(club.gm, "gm map", walls="b5-e5", place=place, background=BLUE)
    tracker = await club.tracker()
    assert is_blue(await picture(club, tracker))
    assert "Vex (Players, 200/200 HP) is up, at c2" in alt(tracker)
    assert "Ogre (Enemies, Unhurt) at c9" in alt(tracker)
    assert "Walls: b5-e5" in alt(tracker)
    gms, anas = await club.press(club.gm, laid, "Map"), await club.press(club.ana, tracker, "Map")
    assert gms.private
    assert "Lurker (Enemies" in alt(gms)
    assert "Vex can reach the dotted cells" in anas
    assert "Lurker" not in anas.text + alt(anas) + alt(tracker) + repr(club.posts())
    assert "can reach" not in await club.do(club.ana, "map", actor="Ogre")
    assert "Ogre can reach" in await club.do(club.gm, "map", actor="Ogre")

    await club.do(club.gm, "gm map", place="Vex a1", no_background=True)
    tracker = await club.tracker()
    assert "Last move: c2 to a1" in alt(tracker)
    assert not is_blue(await picture(club, tracker))
    await club.undo()
    assert is_blue(await picture(club, await club.tracker()))

    await club.deny(club.bot.user.id, attach_files=True)
    await club.do(club.gm, "gm map", cover="a2")
    for seen in (await club.tracker(), await club.do(club.ana, "map")):
        assert not seen.raw.attachments
        assert re.search(r"^c +\S+ +P1 .* ## .* E1", seen.text, re.MULTILINE)
    await club.deny(club.bot.user.id)

    await club.do(club.gm, "gm map", size="26x40")
    tracker = await club.tracker()
    assert "Map: 26 by 40, showing a1 to " in tracker
    whole = await club.press(club.ben, tracker, "Whole map")
    assert (await picture(club, whole)).width > 2 * (await picture(club, tracker)).width
    assert "showing" in await club.press(club.ben, whole, "Close up")
    await club.do(club.gm, "gm map", size="none")
    assert not (await club.tracker()).raw.attachments


async def test_the_html_export_has_the_map_of_each_round(club):
    await club.duel()
    await club.do(club.gm, "gm add", name="Lurker", reserve=True)
    await club.do(club.gm, "gm map", place="Vex a1, Lurker h10", background=BLUE)
    await club.do(club.gm, "gm map", place="Vex b2")
    for _ in range(3):
        await club.do(club.gm, "gm next")
    await club.undo()
    await club.do(club.gm, "gm map", place="Vex c3")
    await club.do(club.gm, "gm next")
    page = (await club.download(await club.do(club.ana, "fight export", format="html"))).decode()
    found = re.findall(r'<img src="data:image/jpeg;base64,(.*?)" alt="(.*?)"', page)
    assert [re.search(r"Vex .*? at (\w+)", words)[1] for _, words in found] == ["a1", "c3"]
    assert is_blue(Image.open(BytesIO(base64.b64decode(found[1][0]))))
    assert "Lurker" not in page


@pytest.mark.parametrize("system", ["corleo", "d20"])
async def test_it_is_drawn_before_begin(club, system):
    await club.do(club.gm, "fight start", system=system)
    await club.do(club.gm, "gm add", name=next(iter(SYSTEMS[system].catalog.characters)))
    await club.do(club.gm, "gm map", size="3x9", walls="b5")
    for seen in (await club.tracker(), await club.do(club.bystander, "map")):
        assert alt(seen).startswith("Battle map, 3 rows by 9 columns")
        assert (await picture(club, seen)).width > 700


async def test_an_encounter_keeps_its_map_and_background_through_a_file(club):
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm add", name="Lurker", reserve=True)
    for name in ("Raider", "Rat"):
        await club.do(club.gm, "gm add", name=name, count=2)
    place = "Lurker f1, Raider 1 a7, Raider 2 c7, Rat 2 e3"
    layout = {"size": "6x9", "walls": "b2-b5 d4 a8-f8/east", "cover": "a1", "place": place}
    layout |= {"difficult": "f5-f6", "doors": "b3 c8/c9", "open_doors": "c8/c9"}
    await club.do(club.gm, "gm map", background=BLUE, **layout)
    before = alt(await club.do(club.gm, "map"))
    assert "Lurker (Enemies, 30/30 HP) comes in at f1" in before
    assert "Shut doors: a3/b3. Open doors: c8/c9" in before
    assert "Difficult ground: f5-f6" in before
    await club.do(club.gm, "library encounter", name="Cave")
    for file_format in ("csv", "json"):
        file = await club.download(await club.do(club.gm, "library export", format=file_format))
        await club.do(club.gm, "library delete", name="Cave")
        preview = await club.do(club.gm, "library import", file=(f"cave.{file_format}", file))
        await club.press(club.gm, preview, "Import")
    await club.do(club.gm, "gm end")
    for _ in range(2):  # By now, a picture that only the ended fight had used would be gone.
        await club.wait(8 * 86_400)

    await club.do(club.gm, "fight start", encounter="Cave")
    shown = await club.do(club.gm, "map")
    assert alt(shown) == before
    assert is_blue(await picture(club, shown))
    await club.do(club.gm, "gm map", walls="none")
    await club.do(club.gm, "gm encounter", name="Cave")
    assert "Walls" not in alt(await club.do(club.gm, "map"))


async def test_a_corleo_encounter_keeps_its_cells_and_can_be_added_twice(club):
    await club.do(club.gm, "fight start", system="corleo")
    await club.do(club.gm, "gm add", name="Ridge Brute")
    await club.do(club.gm, "gm add", name="Lurker", reserve=True)
    await club.do(club.gm, "gm map", size="3x9", walls="b5", place="Ridge Brute c7, Lurker a4")
    before = alt(await club.do(club.gm, "map"))
    assert "comes in at a4" in before
    await club.do(club.gm, "library encounter", name="Cave")
    await club.do(club.gm, "gm end")
    await club.do(club.gm, "fight start", encounter="Cave")
    assert alt(await club.do(club.gm, "map")) == before
    assert "Ridge Brute 2" in await club.do(club.gm, "gm encounter", name="Cave")


async def test_a_card_never_waits_for_the_picture_and_text_stands_in_for_it(club, monkeypatch):
    cards_when_asked = []

    async def busy(*_job):
        cards_when_asked.append(sum("Vex passes" in post for post in club.posts()))
        raise RuleError("Too many requests like this one are waiting.")

    monkeypatch.setattr(club.bot.services.worker, "run", busy)
    await club.duel()
    await club.do(club.gm, "gm map")
    await club.do(club.ana, "pass")
    tracker = await club.tracker()
    assert cards_when_asked == [1]
    assert "## wall" in tracker
    assert not tracker.raw.attachments


async def test_the_map_is_among_a_turns_buttons_only_if_there_is_one(club):
    await club.duel()
    assert "Map" not in (await club.press(club.ana, club.last("More"), "More")).buttons
    await club.do(club.gm, "gm map", size="4x6")
    menu = await club.press(club.ana, club.last("More"), "More")
    shown = await club.press(club.ana, menu, "Map")
    assert "Map: 4 by 6" in shown
    assert "Defend" in (await club.press(club.ana, shown, "Take my turn")).buttons
    assert "Take my turn" not in (await club.do(club.ben, "map")).buttons
