"""Corleo: automatic turns, queued acts and flight."""

import pytest

from rules.engine.acts.automatic import plan
from rules.engine.acts.play import check_ahead
from rules.model.actions import ATTACK, MOVE, Act, Afflict, SetOut
from rules.model.state import Effect
from rules.text.errors import RuleError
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
    for healer_hp, cell, split in ((25, "b2", True), (39, "b2", False), (25, "b4", False)):
        arena = Arena(f"place=Bo {cell}", Ann="element=sacred pow=2 stm=2 rng=3", Bo="", Ned="")
        arena.set_hp("Ann", healer_hp)
        arena.set_hp("Bo", 8)
        play_turn(arena, "Ann")
        assert "Ann heals Bo" in told(arena.events)
        assert ("Ann heals Ann" in told(arena.events)) == split


def test_one_who_flees_frees_its_cell_and_does_not_die():
    arena = Arena("place=Ann a3, Bo a2", Ann="", Bo="", Ned="")
    arena.orders("Ann", "death=yes")
    assert "dies" not in told(arena.act("Ann", "flee"))
    arena.move("Bo", "a3")
    arena.do(SetOut(arena["Ann"].id, None))
    assert arena.cell("Ann") != arena.cell("Bo")


def test_what_can_never_be_played_is_refused_ahead():
    fight = Arena(Ann="element=sacred", Ned="").fight
    for act in (Act(2, MOVE, to="a1"), Act(2, ATTACK, (1,), "melee"), Act(1, "heal")):
        check_ahead(fight, act)
    for act in (
        Act(2, MOVE, to="banana"),
        Act(2, MOVE, to="d9"),
        Act(2, "heal"),
        Act(1, ATTACK, (2,), "psionic"),
    ):
        with pytest.raises(RuleError):
            check_ahead(fight, act)


def test_the_dead_are_sent_past_a_foe_whom_nothing_can_harm():
    arena = Arena(
        "corpses=6 heat at a2 place=Ned a4", Ann="element=dark pow=1 stm=2", Ned="", Oz=""
    )
    arena.do(Afflict(arena["Ned"].id, Effect("phased", defense=99)))
    assert plan(arena.fight, 1).targets == (arena["Oz"].id,)
