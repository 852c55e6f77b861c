"""What Corleo's legend, buttons and cards tell one who does not know the system."""

import pytest

from rules.model.actions import Afflict, Modify
from rules.model.state import Effect
from rules.text.errors import RuleError
from rules.view import GM, PUBLIC, view_fight
from tests.rules.play import ScriptedFight, told
from tests.rules.systems.corleo.arena import Arena

HEALER = "level=4 element=sacred pow=2 stm=2"
NECROMANCER = "level=6 element=dark pow=2 stm=2 rng=1"
CORPSES = "corpses=5 heat at a2, 4 heat at a3"


def test_the_legend_names_the_standing_and_the_summoned():
    arena = Arena(CORPSES, Ash=NECROMANCER, Rex="hp=200", Sal="")
    arena.set_hp("Sal", 0)
    arena.act("Ash", "golem")
    assert arena.seen.legend == "P1 Ash · E1 Rex · G1 Golem"


def test_a_system_without_a_drawing_has_no_legend():
    game = ScriptedFight()
    game.player("Vex")
    assert view_fight(game.fight, PUBLIC).legend == ""


def test_a_changed_field_comes_with_its_key():
    assert told(Arena(Ash="", Rex="").field("length=8")).endswith("\nP1 Ash · E1 Rex")


def test_a_mark_finds_its_combatant_unless_it_is_someones_name():
    arena = Arena(Ash="", Rex="", Sal="")
    assert [one.name for one in arena.fight.all_named("e2, P1,E1 Rex")] == ["Sal", "Ash", "Rex"]
    with pytest.raises(RuleError, match="no combatant “E3”"):
        arena["E3"]
    arena.do(Modify(arena["Sal"].id, name="E1"))
    assert arena["E1"].status.mark == "E2"


def test_a_button_warns_of_every_penalty():
    arena = Arena(Ash="rng=1", Rex="")
    arena.do(Afflict(arena["Ash"].id, Effect("dazed", attack=-1)))
    assert list(arena.offered("Ash", "Attack")) == [
        "E1 Rex · psionic, free shot · gap 4 (−6) · −1 effects",
        "E1 Rex · weak psionic · gap 4 (−6) · −1 effects",
    ]


def test_a_power_shows_what_distance_costs_it():
    arena = Arena("lanes=1 place=Bo a5", Ash=HEALER, Bo="", Rex="")
    arena.set_hp("Bo", 1)
    assert list(arena.offered("Ash", "Power")) == ["Heal P2 Bo · gap 3 (−6)"]
    arena = Arena("length=9 corpses=2 heat at a2", Ash=NECROMANCER, Rex="hp=200")
    ((label, act),) = arena.offered("Ash", "Power").items()
    assert label == "Raise 1 corpse · attack E1 Rex (−10)"
    assert "− 10 (2 × 5 past RNG)" in told(arena.do(act))


def test_a_penalty_is_called_one():
    events = Arena(Ash="pow=1 rng=1", Rex="").attack("Ash", "Rex", faces=[2, 6])
    assert told(events).splitlines()[1:4] == [
        "🎲 2 + 6 (2d8) − 4 penalty = 4",
        "Penalty: 2 (2 × POW)",
        "− 6 (2 × 3 past RNG)",
    ]


def test_a_golems_level_is_rounded_in_plain_sight():
    events = Arena(CORPSES, Ash=NECROMANCER, Rex="").act("Ash", "golem")
    assert events[0].lines()[2:] == [
        "Corpses (5 + 4) × 1.5 = 13.5 → 14",
        "14 + 6 (master's level) = 20",
    ]


def test_a_heal_says_what_it_restored_and_needs_someone_hurt():
    arena = Arena("lanes=1 place=Bo a2", Ash=HEALER, Bo="", Rex="")
    for names, start in ((), "Ash is"), (("Ash", "Bo"), "Ash and Bo are"):
        with pytest.raises(RuleError, match=f"{start} unhurt"):
            arena.act("Ash", "heal", *names)
    arena.set_hp("Ash", 45)
    lines = arena.act("Ash", "heal", "Ash", "Bo", faces=[5])[0].lines()
    assert lines[:2] == ["Ash heals Ash: 5 HP", "Ash heals Bo: 0 HP"]
    assert lines[-3:-1] == ["Ash needed only 5 of the 13", "Bo needed none of the 10"]


def test_a_heal_does_not_tell_what_a_hidden_npc_was_missing():
    arena = Arena(hidden=True, Rex=HEALER, Ash="")
    arena.set_hp("Rex", 47)
    events = arena.act("Rex", "heal", faces=[5])
    assert told(events).splitlines() == [
        "Rex heals Rex: up to 19 HP",
        "🎲 5 (d10) + 14 bonus = 19",
        "Rex is Unhurt",
    ]
    assert told(events, GM).startswith("Rex heals Rex: 3 HP")
