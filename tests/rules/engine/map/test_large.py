"""Combatants that fill several cells, and those with a long reach."""

import pytest

from rules.analysis.odds import attack_odds
from rules.engine.acts.automatic import plan
from rules.grid.sight import in_view, sees
from rules.map_view import view_map
from rules.model.actions import Act, Add, LayMap, Modify, SetHp
from rules.rulebook.loading import load
from rules.systems import get_system
from rules.view import PUBLIC
from tests.rules.engine.map.test_on_a_map import arena, buttons, refusal, struck
from tests.rules.play import told

MELEE = {
    "delta": "weapon=Combat Knife",
    **dict.fromkeys(("matched", "hourglass", "hack100", "d20", "percentile"), ""),
}
BOOK = """format = 1
id = "own"
title = "Own"
[stats]
hp = 10
size = 13
reach = { choices = ["short", "long"] }
%s
[actions.attack]
steps = "damage = me.size + distance"
"""


@pytest.mark.parametrize("system", MELEE)
def test_distance_is_between_the_nearest_cells_and_reach_extends_melee(system):
    stats = {"Vex": MELEE[system], "Ogre": f"{MELEE[system]} size=3x3 reach=4"}
    game = arena(system, "Vex d5, Mara c8, Tor c9, Ogre b2", **stats)
    assert struck(game.attack("Vex", "Ogre")) == ["Ogre"]
    assert "reaches" in refusal(game.attack, "Ogre", "Tor")
    assert not attack_odds(game.fight, Act(game["Ogre"].id, targets=(game["Mara"].id,))).move
    assert struck(game.attack("Ogre", "Mara")) == ["Mara"]


def test_placing_needs_room_for_every_cell():
    game = arena("delta", "Vex a1, Ogre c3", "a6 g2/g3", Ogre="size=large")
    for place, cause in (
        ("Ogre a5", "no room for 2x2"),
        ("Ogre h5", "no room for 2x2"),
        ("Ogre f2", "no room for 2x2"),
        ("Vex d4", "Ogre is at c3-d4"),
    ):
        assert cause in refusal(game.do, LayMap(place=place))
    game.do(Add("Ettin", {"size": "4"}))
    assert str(game["Ettin"].space) == "c17-f20"
    assert "no free space of 4x4" in refusal(game.do, LayMap("3x20"))
    assert "size must be at most 6" in refusal(game.do, Add("Roc", {"size": "7"}))


def test_one_who_grows_or_gets_up_is_moved_clear_of_others():
    game = arena("delta", "Vex d4, Ogre c3")
    assert "Ogre now fills" in told(game.do(Modify(game["Ogre"].id, edits={"size": "2"})))
    assert game["Vex"].space.distance(game["Ogre"].space) == 1
    game.do(SetHp(game["Ogre"].id, 0))
    game.act("Vex", "move", to=str(game["Ogre"].cell.shifted(1, 1)))
    assert "Ogre gets up at" in told(game.do(SetHp(game["Ogre"].id, 5)))
    assert game["Vex"].space.distance(game["Ogre"].space) == 1


def test_a_large_one_needs_a_wide_door_and_keeps_it_from_shutting():
    game = arena("delta", "Vex a6, Ogre c2", "a4-e4/east", size="5x9", Ogre="size=2")
    game.do(LayMap(doors="c4/c5", open_doors="c4/c5"))
    assert "too narrow" in refusal(game.act, "Ogre", "move", to="c6")
    game.do(LayMap(doors="c4-d4/east", open_doors="none"))
    assert "opens the door at c4-d4/east" in told(game.do(plan(game.fight, game["Ogre"].id)))
    game.act("Ogre", "move", to="c4")
    assert "Ogre is in the doorway" in refusal(game.act, "Vex", "move", to="shut door")
    assert "Shut door" not in buttons(game, "Vex")
    assert "taken by Ogre" in refusal(game.act, "Vex", "move", to="d5")


def test_any_part_of_a_large_one_can_be_seen_or_caught_in_an_area():
    stats = {"Ogre": "size=3", "Vex": "weapon=hand grenade"}
    game = arena("matched", "Vex d1, Ogre b5, Imp e8", "a3-c3", **stats)
    assert struck(game.attack("Vex", "Imp")) == ["Imp", "Ogre"]
    assert in_view(game.fight.map, game["Vex"].space, game["Ogre"].space)
    assert not sees(game.fight.map, game["Vex"].cell, game["Ogre"].cell)
    assert sum(line.count("E1") for line in view_map(game.fight, PUBLIC).text()) == 9


def test_a_rulebook_keeps_its_own_size_and_reach_and_may_say_how_large_one_is():
    game = arena(load(BOOK % ""), "Vex a1, Ogre a2, Imp a3", Vex="size=20 reach=long")
    assert game["Vex"].size == 1
    assert "adjacent" in refusal(game.attack, "Vex", "Imp")
    assert "21 damage" in told(game.attack("Vex", "Ogre"))
    game = arena(load(BOOK % '[turns]\nsize = "me.size // 10"'), "Vex a1, Ogre a3", Vex="size=20")
    assert (game["Vex"].size, game["Ogre"].size) == (2, 1)
    assert "21 damage" in told(game.attack("Vex", "Ogre"))


def test_freeform_takes_only_a_square_as_a_size():
    game = arena("freeform", "Vex a1, Ogre a3", Vex="size=3", Ogre="size=3x3")
    assert (game["Vex"].size, game["Ogre"].size) == (1, 3)


@pytest.mark.parametrize(("typed", "side"), [("S", 1), ("m", 1), ("L", 2), ("H", 3), ("G", 4)])
def test_a_size_can_be_a_letter(typed, side):
    assert get_system("delta").sheet_model.parse({"size": typed}).size == side
