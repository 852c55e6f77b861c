"""An option that would do nothing is refused, in every system."""

import pytest

from rules.engine.acts.play import refuse_unused
from rules.model.actions import Act, Check, LayMap
from rules.rulebook.loading import load
from rules.systems import SYSTEMS
from rules.text.errors import RuleError
from tests.rules.play import WITH_ATTACKS, ScriptedFight, told
from tests.rules.rulebook.books import around


def begun(system, stats=""):
    game = ScriptedFight(system)
    game.player("Ann", stats)
    game.enemy("Ned")
    game.begin()
    if game.up == ["Ned"]:
        game.passes("Ned")
    return game


@pytest.mark.parametrize("system", sorted(WITH_ATTACKS.keys() - {"hack100"}))
def test_hold_is_refused_where_no_move_can_follow(system):
    fight = begun(system).fight
    with pytest.raises(RuleError, match="does nothing with hold"):
        refuse_unused(fight, Act(1, fight.system.attack_verb, (2,), hold=True))


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    ("act", "name"),
    [
        (Act(1, "pass", (2,)), "target"),
        (Act(1, "pass", extra={"mod": "2"}), "mod"),
        (Act(1, "pass", hold=True), "hold"),
        (Act(1, "flee", hold=True), "hold"),
    ],
)
def test_passing_and_fleeing_take_no_options(system, act, name):
    with pytest.raises(RuleError, match=f"does nothing with {name}"):
        refuse_unused(begun(system).fight, act)


@pytest.mark.parametrize(
    ("system", "act", "name"),
    [
        ("hack100", Act(1, "run", (2,)), "target"),
        ("hack100", Act(1, "delay", hold=True), "hold"),
        ("hack100", Act(1, "withdraw", hold=True), "hold"),
        ("corleo", Act(1, "release", (2,)), "target"),
        ("corleo", Act(1, "attack", (2,), "melee", extra={"action": "psionic"}), "action"),
    ],
)
def test_a_systems_own_verbs_refuse_what_they_do_not_read(system, act, name):
    with pytest.raises(RuleError, match=f"does nothing with {name}"):
        refuse_unused(begun(system).fight, act)


def test_a_turn_held_with_no_movement_left_ends_and_says_why():
    game = begun("delta", "speed=1")
    game.do(LayMap("4x4", place="Ann a1, Ned c1"))
    refuse_unused(game.fight, Act(1, "attack", (2,), to="b1", hold=True))
    assert "no move left to hold" in told(game.attack("Ann", "Ned", to="b1", hold=True))
    assert game.up == ["Ned"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_check_is_against_a_number_or_someone_but_not_both(system):
    with pytest.raises(RuleError, match="Leave out vs or against"):
        begun(system).do(Check(1, "Stealth", vs=10, against=2))


def test_a_rulebook_refuses_what_its_formulas_never_read():
    more = '[circumstances]\nlucky = false\nwet = false\n[check]\nsteps = "success = 1d6 > 3"'
    game = begun(load(around("damage = 2 if lucky else 1", more)))
    refuse_unused(game.fight, Act(1, "attack", (2,), extra={"lucky": "yes"}))
    for name, value in (("mod", "2"), ("wet", "yes")):
        with pytest.raises(RuleError, match=f"does nothing with {name}"):
            refuse_unused(game.fight, Act(1, "attack", (2,), extra={name: value}))
    for name in ("mod", "vs"):
        with pytest.raises(RuleError, match=f"does nothing with {name}"):
            game.do(Check(1, "Stealth", **{name: 2}))
