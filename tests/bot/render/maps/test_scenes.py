from dataclasses import replace
from io import BytesIO
from random import Random

from PIL import Image, ImageChops

from bot.render.maps.posts import alt_text
from bot.render.maps.scenes import MOST_SHOWN, initials, scene_of
from bot.worker import maps, uploads
from bot.worker.maps.tokens import token_picture
from rules.engine.dice import RandomDice
from rules.engine.step import step
from rules.grid.cells import Cell
from rules.map_view import view_map
from rules.model.actions import Add, Begin, LayMap, SetHp
from rules.systems import SYSTEMS
from rules.view import GM, PUBLIC
from tests.bot.worker.test_uploads import saved


def played(*actions):
    fight = SYSTEMS["delta"].new_fight()
    for action in actions:
        fight, _ = step(fight, action, RandomDice(Random(0)))
    return fight


def npc(name, count=1, **more):
    return replace(Add(name, {"hp": "100"}, count, "Enemies", None, True), **more)


def test_marks_differ_can_be_drawn_and_tell_nothing_of_reserves():
    names = ["Vex", "Vera", "Iron Jaw", "Жанна", "Ωμέγα", "武蔵", "김철수", "🐉", "अर्जुन"]
    fight = played(npc("Venom", reserve=True), *map(npc, names), npc("Rat", 2), LayMap())
    fight, _ = step(fight, LayMap(place="Venom a1"), RandomDice(Random(0)))
    public, gms = initials(view_map(fight, PUBLIC)), initials(view_map(fight, GM))
    assert list(public.values())[:7] == ["Ve", "V2", "IJ", "Жа", "Ωμ", "武", "김"]
    assert list(public.values())[-2:] == ["R1", "R2"]
    assert public.items() < gms.items()
    assert len(set(gms.values())) == len(gms) == 12
    for token in scene_of(view_map(fight, GM)).tokens:
        own, spare = (
            token_picture(replace(token, mark=mark), 48, None)
            for mark in (token.mark, token.spare_mark)
        )
        assert (own == spare) == (token.mark in ("अन", "E8"))


def test_hidden_hp_changes_the_picture_only_from_band_to_band():
    def drawn(hp, viewer):
        view = view_map(played(npc("Ogre"), LayMap(), SetHp(1, hp)), viewer)
        return maps.draw(scene_of(view), {}), alt_text(view)

    assert drawn(60, PUBLIC) == drawn(95, PUBLIC)
    assert drawn(60, PUBLIC)[0] != drawn(40, PUBLIC)[0]
    assert drawn(60, GM)[0] != drawn(95, GM)[0]


def test_a_crop_is_on_the_map_and_has_the_mover_and_all_its_reach():
    random = Random(1)
    for _ in range(40):
        rows, columns = random.randint(2, 26), random.randint(2, 40)
        cells = random.sample([Cell(r, c) for r in range(rows) for c in range(columns)], 3)
        place = "Vex {}, Rat 1 {}, Rat 2 {}".format(*cells)
        fight = played(
            npc("Vex", side="Players"), npc("Rat", 2), LayMap(f"{rows}x{columns}", place=place),
            Begin(),
        )  # fmt: skip
        view = view_map(fight, GM, 1)
        window = scene_of(view, focus=1).window
        assert all(cell in window for cell in (cells[0], *view.reachable))
        assert set(window.rows) <= set(range(rows))
        assert set(window.columns) <= set(range(columns))
        assert max(len(window.rows), len(window.columns)) <= MOST_SHOWN
        window = scene_of(view_map(fight, PUBLIC)).window
        assert cells[fight.up[0] - 1] in window


def test_the_largest_map_on_noise_is_small_and_a_portrait_shows_in_its_cell_alone():
    noise = saved(Image.frombytes("RGB", (900, 600), Random(0).randbytes(900 * 600 * 3)))
    fight = played(npc("Rat", 20), LayMap("26x40", "b2-b30", "d2-d30", background="noise"))
    scene = scene_of(view_map(fight, PUBLIC), whole=True)
    assert len(maps.draw(scene, {"noise": uploads.shrink(noise, "background")})) < 300_000

    scene = scene_of(view_map(played(npc("Rat"), LayMap("2x2", place="Rat b2")), PUBLIC))
    scene = replace(scene, tokens=(replace(scene.tokens[0], portrait="face"),))
    without, with_face = (
        Image.open(BytesIO(maps.draw(scene, images)))
        for images in ({}, {"face": uploads.shrink(noise, "portrait")})
    )
    left, top, _, _ = ImageChops.difference(without, with_face).getbbox()
    assert min(left, top) > without.width / 2
