"""D12 delta: the range of each pair, moving, and what the GM sets in a fight."""

import pytest

from rules.analysis.odds import attack_odds
from rules.analysis.simulation import simulate
from rules.engine.acts.automatic import plan
from rules.model.actions import Act, Modify, SetField
from rules.systems.delta.ranges import between
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from rules.view import PUBLIC, view_combatant
from tests.rules.play import ScriptedFight, told


def skirmish(field, vex="weapon=Vibroblade, Shotgun", foe=""):
    game = ScriptedFight()
    game.player("Vex", vex)
    game.enemy("Raider", foe)
    game.enemy("Salt and Ash", foe)
    if field:
        game.do(SetField(parse_stats(field)))
    game.begin_in_order()
    return game


def ranges(game):
    vex, *foes = game.fight.combatants.values()
    both_ways = [(between(game.fight, vex, foe), between(game.fight, foe, vex)) for foe in foes]
    assert all(there == back for there, back in both_ways)
    return [there for there, _ in both_ways]


def test_one_move_keeps_the_attack_at_a_penalty_and_a_second_ends_the_turn():
    game = skirmish("range=long")
    with pytest.raises(RuleError, match="or advance with Raider"):
        game.attack("Vex", "Raider")
    assert told(game.act("Vex", "advance", "Raider")) == "Vex advances on Raider: medium range"
    assert ranges(game) == ["medium", "long"]
    assert view_combatant(game.fight, game["Vex"], PUBLIC).notes == [
        "medium to Raider",
        "has moved",
    ]
    assert attack_odds(game.fight, Act(1, "attack", (2,))).hit * 144 == 45
    assert "9 (d12) − 2 moving = 7" in told(game.attack("Vex", "Raider", faces=[9, 3]))

    game.act("Raider", "retreat")
    assert ranges(game) == ["long", "long"]
    game.passes("Raider", "Salt and Ash")
    game.act("Vex", "advance")
    game.act("Vex", "advance", "Raider")
    assert (ranges(game), game.up) == (["close", "medium"], ["Raider"])
    with pytest.raises(RuleError, match="already at close range from Vex"):
        game.act("Raider", "advance")
    assert "moving" not in told(game.attack("Raider", "Vex"))


def test_the_gm_sets_pairs_and_sides_and_a_new_range_replaces_them():
    game = skirmish("between=vex and enemies long, Salt and Ash and Vex at Close")
    assert ranges(game) == ["long", "close"]
    game.do(SetField({"between": "Raider to Vex default"}))
    assert ranges(game) == [None, "close"]
    game.do(SetField({"range": "medium"}))
    assert ranges(game) == ["medium", "medium"]
    for typed, refusal in (
        ("Vex close", "two names"),
        ("Vex and Vex long", "two names"),
        ("Vex and Bob long", "Bob"),
        ("Vex and Raider far", "two names"),
    ):
        with pytest.raises(RuleError, match=refusal):
            game.do(SetField({"between": typed}))


def test_an_area_attack_needs_every_target_in_reach():
    game = skirmish("range=long between=Vex and Raider medium", "weapon=Grenade Launcher")
    with pytest.raises(RuleError, match="not at long"):
        game.attack("Vex", "Raider", "Salt and Ash")
    offered = game.fight.system.choices(game.fight, game["Vex"])
    assert [choice.act.targets for choice in offered if choice.button == "Attack"] == [(2,)]


def test_a_fight_without_ranges_has_no_moves():
    game = skirmish("")
    assert "Move" not in {c.button for c in game.fight.system.choices(game.fight, game["Vex"])}
    with pytest.raises(RuleError, match="No range is kept"):
        game.act("Vex", "advance")


@pytest.mark.parametrize("start", ["close", "medium", "long"])
@pytest.mark.parametrize("foe", ["Vibroblade", "Shotgun", "Sniper Rifle"])
def test_no_range_is_a_stalemate(start, foe):
    for own in ("Vibroblade", "Sniper Rifle"):
        game = skirmish(f"range={start}", f"hp=90 weapon={own}", f"hp=15 weapon={foe}")
        result = simulate(game.fight, 6)
        assert not result.stalemates.count
        assert result.wins["Players"].count


def test_the_gm_sets_what_is_left_of_a_shield():
    game = ScriptedFight()
    game.enemy("Drone", "shield=10", hidden=True)
    game.enemy("Raider")
    for edits, points in (
        ("shield_now=3", 3),
        ("shield_now=-1", 2),
        ("shield=12 shield_now=+99", 12),
    ):
        events = game.do(Modify(1, edits=parse_stats(edits)))
        assert game["Drone"].status.shield == points
        assert not any(map(str.isdigit, told(events)))
    for id_, typed, refusal in (
        (1, "12", "nothing"),
        (1, "full", "a number"),
        (2, "3", "no shield"),
    ):
        with pytest.raises(RuleError, match=refusal):
            game.do(Modify(id_, edits={"shield_now": typed}))


def test_one_whose_gun_is_empty_closes_in_with_a_blade():
    game = skirmish("range=long", foe="weapon=Sniper Rifle, Vibroblade ammo.Sniper Rifle=0")
    game.passes("Vex")
    assert plan(game.fight, game["Raider"].id).verb == "advance"
