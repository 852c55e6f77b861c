"""Corleo's field, its moves and its order of turns."""

import pytest

from rules.model.actions import Add
from rules.text.errors import RuleError
from tests.rules.play import told
from tests.rules.systems.corleo.arena import Arena

WIDE = "lanes=3 length=8 place=Ash b4, Rex b8"
SPEEDSTER = "class=speedster"


def test_duelists_start_at_the_ends_of_one_lane_of_six():
    arena = Arena(Rex="", Ash="")
    assert arena.seen.drawing == ["   1  2  3  4  5  6", "a P1  .  .  .  . E1"]
    assert [one.notes[0] for one in arena.seen.combatants] == ["E1 at a6", "P1 at a1"]


def test_the_drawing_shows_obstacles_corpses_and_the_defeated_after_a_move():
    arena = Arena("obstacles=b3 corpses=4 heat at a4", Ash="", Bo="", Rex="", Sal="")
    arena.set_hp("Sal", 0)
    _, moved = arena.move("Ash", "forward 2")
    assert moved.lines() == ["Ash (P1) moves from a1 to a3", "Nearest foe: Rex (E1), gap 2"]
    assert moved.drawing()[1:] == ["a  .  . P1  +  . E1", "b P2  . ##  .  . e2"]


def test_a_hundred_combatants_each_get_a_cell_and_a_mark_within_thirty_columns():
    arena = Arena(begin=False)
    arena.do(Add("Ally", count=10, side="Players"))
    arena.do(Add("Rat", count=90))
    ones = arena.fight.combatants.values()
    assert len({one.cell for one in ones}) == len({one.status.mark for one in ones}) == 100
    assert max(map(len, arena.seen.drawing)) <= 30
    assert all(one.status.mark in " ".join(arena.seen.drawing) for one in ones)


def test_a_field_with_given_lanes_does_not_grow():
    arena = Arena("lanes=1 length=3", Ash="", Bo="", Rex="")
    assert [arena.cell(name) for name in arena.names] == ["a1", "a2", "a3"]
    with pytest.raises(RuleError, match="no free cell"):
        arena.enemy("Sal")


@pytest.mark.parametrize(
    ("to", "cell"),
    [
        ("forward", "b5"),
        ("Forward 2", "b6"),
        ("2XX forwards", "b6"),
        ("2", "b6"),
        ("back", "b3"),
        ("left", "b3"),
        ("up", "a4"),
        ("hop down", "c4"),
        ("forward-up", "a5"),
        ("diagonal down", "c5"),
        (" C5 ", "c5"),
    ],
)
def test_a_move_takes_the_turn(to, cell):
    arena = Arena(WIDE, Ash="", Rex="")
    arena.move("Ash", to)
    assert (arena.cell("Ash"), arena.up) == (cell, ["Rex"])


@pytest.mark.parametrize(
    ("field", "to", "reason"),
    [
        (WIDE, "back 2", "only forward"),
        (WIDE, "back up", "only forward"),
        (WIDE, "forward 3", "1 or 2 cells"),
        (WIDE, "hop", "up or down"),
        (WIDE, "sideways", "not a move"),
        (WIDE, "", "Give a cell"),
        (f"obstacles=b5 {WIDE}", "forward 2", "obstacle blocks"),
        ("place=Rex a2", "forward 2", "Rex blocks"),
        ("place=Rex a2", "a2", "Rex blocks"),
        ("", "back", "off the field"),
        ("", "down", "off the field"),
    ],
)
def test_illegal_moves(field, to, reason):
    with pytest.raises(RuleError, match=reason):
        Arena(field, Ash="", Rex="").move("Ash", to)


def test_the_buttons_offer_exactly_the_legal_moves():
    arena = Arena(f"obstacles=b5 a4 {WIDE}", Ash="", Rex="")
    assert {act.to for act in arena.offered("Ash", "Move").values()} == {"b3", "c4", "a5", "c5"}


@pytest.mark.parametrize(("toward", "cell"), [((), "b2"), (("Rex",), "b6")])
def test_forward_is_toward_the_foe_named_or_else_the_nearest(toward, cell):
    arena = Arena(f"{WIDE}, Sal a2", Ash="", Rex="", Sal="")
    arena.move("Ash", "forward 2", *toward)
    assert arena.cell("Ash") == cell


@pytest.mark.parametrize("cell", ["a3", "c4", "c5"])
def test_close_range_ignores_lanes(cell):
    arena = Arena(f"lanes=3 place=Ash a4, Rex {cell}", Ash="", Rex="")
    assert arena.attack("Ash", "Rex")[0].style == "melee"


def test_the_defeated_do_not_block_and_get_up_beside_whoever_took_their_cell():
    arena = Arena("lanes=1 place=Sal a2", Ash="", Rex="", Sal="")
    arena.set_hp("Sal", 0)
    arena.move("Ash", "a2")
    arena.set_hp("Sal", 5)
    assert (arena.cell("Ash"), arena.cell("Sal")) == ("a2", "a1")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("obstacles=a3", "no way around"),
        ("lanes=2 obstacles=a3 b4", "no way around"),
        ("obstacles=c3", "runs from a1 to a6"),
        ("lanes=5", "at most 4"),
        ("place=Ash a6", "Rex is at a6"),
        ("place=Ash", "name and a cell"),
        ("corpses=13", "At most 12"),
        ("corpses=13 heat", "from 1 to 12"),
        ("corpses=3 fire", "no element"),
        ("corpses=3 heat 4 heat", "not one corpse"),
        ("lanes=2 obstacles=a3 corpses=heat at a3", "An obstacle is at a3"),
    ],
)
def test_bad_fields(settings, reason):
    with pytest.raises(RuleError, match=reason):
        Arena(Ash="", Rex="").field(settings)


def test_a_speedster_steps_and_acts_in_either_order():
    arena = Arena(WIDE, Ash=SPEEDSTER, Rex="")
    arena.move("Ash", "up")
    with pytest.raises(RuleError, match="already moved"):
        arena.move("Ash", "forward")
    arena.attack("Ash", "Rex", hold=True)
    arena.passes("Rex")
    arena.do(next(iter(arena.offered("Ash", "Act, then move").values())))
    assert not arena.offered("Ash", "Attack")
    assert {act.to for act in arena.offered("Ash", "Move").values()} == {"a3", "a5", "b4"}
    with pytest.raises(RuleError, match="only 1 cell"):
        arena.move("Ash", "forward down")
    with pytest.raises(RuleError, match="used this round's action"):
        arena.attack("Ash", "Rex")
    arena.move("Ash", "back")
    arena.passes("Rex")
    arena.move("Ash", "forward 2")
    assert arena.up == ["Rex"]


def test_nobody_else_can_hold_a_turn():
    arena = Arena(Ash="", Rex="")
    arena.attack("Ash", "Rex", hold=True)
    assert arena.up == ["Rex"]


def test_initiative_is_d100_with_five_for_a_speedster_and_ties_roll_again():
    arena = Arena(begin=False, Ash="", Bo="", Rex=SPEEDSTER)
    arena.begin([50, 1, 50, 2, 50, 1])
    order = [(one.name, one.initiative) for one in arena.seen.combatants]
    assert order == [("Rex", 55), ("Bo", 50), ("Ash", 50)]


def desperate(rex="class=powerhouse", cell="a5", hp=9):
    """Rex goes first as a rule, and Ash has just declared Adrenaline."""
    arena = Arena(f"place=Ash {cell}", Rex=f"{rex} hp=99", Ash=SPEEDSTER)
    arena.set_hp("Ash", hp)
    arena.orders("Ash", "adrenaline=yes")
    return arena


def test_adrenaline_goes_first_in_every_round_that_it_is_declared_for():
    arena = desperate()
    assert arena.attack("Ash", "Rex", faces=[12, 11])[0].damage == 23
    arena.passes("Rex")
    assert (arena.fight.round, arena.up) == (2, ["Ash"])
    arena.orders("Ash", "adrenaline=no")
    assert arena.up == ["Rex"]


@pytest.mark.parametrize("how", [{"hp": 10}, {"rex": "class=balancer"}, {"cell": "a3"}])
def test_adrenaline_gives_no_priority_unless_the_attack_is_legal(how):
    assert desperate(**how).up == ["Rex"]


def test_who_goes_first_for_adrenaline_must_use_it_and_may_step_in():
    arena = desperate(cell="a4")
    assert [act.to for act in arena.offered("Ash", "Move").values()] == ["a5"]
    with pytest.raises(RuleError, match="Going first"):
        arena.attack("Ash", "Rex", weapon="psionic")
    with pytest.raises(RuleError, match="Going first"):
        arena.move("Ash", "back")
    arena.move("Ash", "forward")
    assert list(arena.offered("Ash", "Attack")) == ["E1 Rex · adrenaline"]


def test_a_declaration_after_the_rounds_first_action_waits_for_the_next():
    arena = Arena("place=Ash a5", Bo="", Rex="class=powerhouse", Ash=SPEEDSTER)
    arena.set_hp("Ash", 9)
    arena.passes("Bo")
    arena.orders("Ash", "adrenaline=yes")
    arena.passes("Rex")
    arena.attack("Ash", "Rex", weapon="adrenaline", faces=[1, 1])
    assert (arena.fight.round, arena.up) == (2, ["Ash"])


@pytest.mark.parametrize(("rex_hp", "first"), [(6, "Ash"), (5, "Rex"), (4, "Rex")])
def test_of_two_with_adrenaline_the_weaker_goes_first(rex_hp, first):
    arena = desperate(SPEEDSTER, hp=5)
    arena.set_hp("Rex", rex_hp)
    arena.orders("Rex", "adrenaline=yes")
    assert arena.up == [first]


def test_nobody_dies_without_agreeing_beforehand():
    arena = Arena(Ash="", Bo="", Cy="", Rex="")
    arena.orders("Bo", "death=yes")
    arena.set_hp("Ash", 0)
    arena.orders("Ash", "death=yes")
    assert "Bo dies" in told(arena.set_hp("Bo", 0))
    assert [one.health for one in arena.seen.combatants[:2]] == ["Defeated", "Dead"]
