"""Corleo: automatic turns."""

from rules.engine.step import plan
from rules.model.actions import ATTACK, MOVE
from tests.rules.play import told
from tests.rules.systems.corleo.arena import Arena


def play_turn(arena, name):
    """The verbs of an automatic turn."""
    verbs = []
    while arena.up == [name]:
        verbs.append((act := plan(arena.fight, arena[name].id)).verb)
        arena.do(act)
    return verbs


def test_a_speedster_strikes_and_steps_out_of_a_slower_foes_reach():
    arena = Arena("place=Ann a3, Ned a4", Ann="class=speedster", Ned="class=powerhouse")
    assert play_turn(arena, "Ann") == [ATTACK, MOVE]
    assert arena.cell("Ann") == "a2"


def test_a_speedster_shoots_and_steps_into_range():
    arena = Arena(Ann="class=speedster pow=4 stm=3 rng=2", Ned="")
    assert play_turn(arena, "Ann") == [ATTACK, MOVE]
    assert arena.cell("Ann") == "a2"


def test_a_speedster_stays_where_a_step_gains_nothing():
    for field, foe in (
        ("Ann a1, Ned a2", "class=powerhouse"),
        ("Ann a3, Ned a4", "class=speedster"),
    ):
        arena = Arena(f"place={field}", Ann="class=speedster", Ned=foe)
        assert play_turn(arena, "Ann") == [ATTACK]


def test_a_healer_splits_a_heal_only_when_both_need_it_and_stand_together():
    for healer_hp, cell, split in ((25, "b1", True), (39, "b1", False), (25, "b4", False)):
        arena = Arena(f"place=Bo {cell}", Ann="element=sacred pow=2 stm=2 rng=3", Bo="", Ned="")
        arena.set_hp("Ann", healer_hp)
        arena.set_hp("Bo", 8)
        play_turn(arena, "Ann")
        assert "Ann heals Bo" in told(arena.events)
        assert ("Ann heals Ann" in told(arena.events)) == split
