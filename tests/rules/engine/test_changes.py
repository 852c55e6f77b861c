import pytest

from rules.model.actions import (
    Add,
    AdjustHp,
    Assign,
    Modify,
    Remove,
    SetField,
    SetHp,
    SetOut,
    SetRules,
    Several,
)
from rules.model.edits import edit_stats
from rules.systems import SYSTEMS
from rules.text.errors import RuleError
from rules.text.stats import format_stats, parse_stats
from rules.text.ways_out import NoChangeError
from rules.view import GM, PUBLIC, several_named, view_sheet
from tests.rules.play import ScriptedFight, told


@pytest.fixture
def game():
    game = ScriptedFight()
    game.player("Vex", "hp=40")
    game.enemy("Ogre", "note=Secret: fears fire")
    game.enemy("Rat")
    game.begin_in_order()
    return game


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    ("typed", "result"), [("10", (10, 10)), ("35", (28, 35)), ("+5", (33, 45)), ("-20", (20, 20))]
)
def test_a_lower_maximum_only_caps_and_a_sign_adds(system, typed, result):
    game = ScriptedFight(system)
    game.player("Vex", "hp=40")
    game.do(SetHp(1, 28))
    game.do(Modify(1, edits={"hp": typed}))
    assert (game["Vex"].hp, game["Vex"].sheet.max_hp) == result


@pytest.mark.parametrize(
    ("system", "before", "edits", "after"),
    [
        ("delta", "attack=4 shield=3", "attack=-1 initiative=+2 shield=+2",
         "attack=-1 initiative=+2 shield=5"),
        ("hack100", "toughness=50", "hp=+5 melee=+10 armor=-2",
         "toughness=50 hp=21 melee=40 armor=-2"),
        ("corleo", "level=4", "level=+1 actions=2", "level=5 actions=2"),
        ("matched", "item.Kit=1 heal 4 hp=9", "item.kit=+2 hp=DEFAULT", "item.Kit=3 heal 4"),
    ],
)  # fmt: skip
def test_a_sign_adds_only_where_a_stat_cannot_be_negative(system, before, edits, after):
    model = SYSTEMS[system].sheet_model
    assert edit_stats(model, parse_stats(before), parse_stats(edits)) == parse_stats(after)


@pytest.mark.parametrize(
    "action",
    [
        Modify(1, name="Vex", side="players", hidden=False, edits={"hp": "40"}),
        Assign(1, 1),
        Assign(2, None),
        SetField({"range": "off"}),
        SetRules({"armor_set": "7"}, "initiative"),
        Several((SetOut(2, None), SetOut(3, None))),
    ],
)
def test_a_change_that_changes_nothing_is_refused(game, action):
    with pytest.raises(NoChangeError):
        game.do(action)


def test_several_take_one_roll_and_those_unchanged_are_left_out(game):
    ids = tuple(one.id for one in several_named(game.fight, "enemies, vex, Rat", GM))
    assert sorted(ids) == [1, 2, 3]
    game.do(AdjustHp((2, 3), "−2d6+1"), [3, 4])
    assert [one.hp for one in game.fight.combatants.values()] == [40, 22, 22]
    assert "Vex" not in told(game.do(AdjustHp(ids, "+3")))
    events = game.do(Several((Remove(2, by_gm=True), Remove(3))))
    assert told(events).startswith("Ogre is removed from the fight\nRat leaves the fight\n🏆")


def test_an_npcs_note_is_the_gms_alone_even_when_it_is_not_hidden(game):
    assert "note: Secret: fears fire" in view_sheet(game.fight, game["Ogre"], GM).lines
    assert "fears" not in str(view_sheet(game.fight, game["Ogre"], PUBLIC))
    assert told(game.do(Modify(2, edits={"note": "lies", "attack": "1"}))).endswith("d: attack=1")
    assert "lies" not in told(game.events)


@pytest.mark.parametrize("note", ['He says: "run", x=1', "Has an item. Tip: flee", "it's 'ok'"])
def test_a_note_is_any_text(note):
    stats = {"note": note, "item.Dr. Pepper": "1"}
    assert parse_stats(format_stats(stats)) == stats


@pytest.mark.parametrize(
    ("stats", "cause"),
    [
        ("item.Kit=lots", "takes a count"),
        ("item.Kit=1 heal", "takes a count"),
        ("item.Kit=1 heal banana", "Kit's heal cannot be “banana”"),
        ("ammo.Bow=3 heal 2", "takes a count"),
        ("skill.Stealth=high", "whole number"),
        ("item=Rope", "Did you mean “item.Name”"),
        ("actions=9", "at most 5"),
        ("weapon=Old Betsy", "type weapon.Old Betsy="),
        ("dead=yes", "Kit is dead.*dead=default"),
    ],
)
def test_a_faulty_sheet_gives_the_way_out(game, stats, cause):
    with pytest.raises(RuleError, match=cause):
        game.do(Add("Kit", parse_stats(stats)))


def test_beginning_with_one_side_warns():
    game = ScriptedFight()
    game.player("Vex")
    game.player("Mara")
    assert "Everyone here is on one side (Players)" in told(game.begin())


def test_too_many_stats_at_once_are_refused(game):
    game.do(Add("Mule", {f"skill.S{n}": "1" for n in range(50)}, count=40))
    with pytest.raises(RuleError, match="over 2,000 stats in all"):
        game.do(Several(tuple(Modify(id_, edits={"hp": "+1"}) for id_ in game.fight.combatants)))
