"""D12 delta: the range of each pair, moving, and what the GM sets in a fight."""

import pytest

from rules.analysis.odds import attack_odds
from rules.analysis.simulation import simulate
from rules.model.actions import Act, Change, SetField
from rules.systems.delta.ranges import between
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from rules.view import PUBLIC, view_combatant
from tests.rules.play import ScriptedFight, told


def skirmish(field, vex="weapon=Vibroblade, Shotgun", foe=""):
    table = ScriptedFight()
    table.player("Vex", vex)
    table.enemy("Raider", foe)
    table.enemy("Salt and Ash", foe)
    if field:
        table.do(SetField(parse_stats(field)))
    table.begin_in_order()
    return table


def ranges(table):
    vex, *foes = table.fight.combatants.values()
    both_ways = [(between(table.fight, vex, foe), between(table.fight, foe, vex)) for foe in foes]
    assert all(there == back for there, back in both_ways)
    return [there for there, _ in both_ways]


def test_one_move_keeps_the_attack_at_a_penalty_and_a_second_ends_the_turn():
    table = skirmish("range=long")
    with pytest.raises(RuleError, match="or /act advance with Raider"):
        table.attack("Vex", "Raider")
    assert told(table.act("Vex", "advance", "Raider")) == "Vex advances on Raider: medium range"
    assert ranges(table) == ["medium", "long"]
    assert view_combatant(table.fight, table["Vex"], PUBLIC).notes == [
        "medium to Raider",
        "has moved",
    ]
    assert attack_odds(table.fight, Act(1, "attack", (2,))).hit * 144 == 45
    assert "9 (d12) − 2 moving = 7" in told(table.attack("Vex", "Raider", faces=[9, 3]))

    table.act("Raider", "retreat")
    assert ranges(table) == ["long", "long"]
    table.passes("Raider", "Salt and Ash")
    table.act("Vex", "advance")
    table.act("Vex", "advance", "Raider")
    assert (ranges(table), table.up) == (["close", "medium"], ["Raider"])
    with pytest.raises(RuleError, match="already at close range from Vex"):
        table.act("Raider", "advance")
    assert "moving" not in told(table.attack("Raider", "Vex"))


def test_the_gm_sets_pairs_and_sides_and_a_new_range_replaces_them():
    table = skirmish("between=vex and enemies long, Salt and Ash and Vex at Close")
    assert ranges(table) == ["long", "close"]
    table.do(SetField({"between": "Raider to Vex default"}))
    assert ranges(table) == [None, "close"]
    table.do(SetField({"range": "medium"}))
    assert ranges(table) == ["medium", "medium"]
    for typed, refusal in (
        ("Vex close", "two names"),
        ("Vex and Vex long", "two names"),
        ("Vex and Bob long", "Bob"),
        ("Vex and Raider far", "two names"),
    ):
        with pytest.raises(RuleError, match=refusal):
            table.do(SetField({"between": typed}))


def test_an_area_attack_needs_every_target_in_reach():
    table = skirmish("range=long between=Vex and Raider medium", "weapon=Grenade Launcher")
    with pytest.raises(RuleError, match="not at long"):
        table.attack("Vex", "Raider", "Salt and Ash")
    offered = table.fight.system.choices(table.fight, table["Vex"])
    assert [choice.act.targets for choice in offered if choice.button == "Attack"] == [(2,)]


def test_a_fight_without_ranges_has_no_moves():
    table = skirmish("")
    assert "Move" not in {c.button for c in table.fight.system.choices(table.fight, table["Vex"])}
    with pytest.raises(RuleError, match="No range is kept"):
        table.act("Vex", "advance")


@pytest.mark.parametrize("start", ["close", "medium", "long"])
@pytest.mark.parametrize("foe", ["Vibroblade", "Shotgun", "Sniper Rifle"])
def test_no_range_is_a_stalemate(start, foe):
    for own in ("Vibroblade", "Sniper Rifle"):
        table = skirmish(f"range={start}", f"hp=90 weapon={own}", f"hp=15 weapon={foe}")
        result = simulate(table.fight, 6)
        assert not result.stalemates.count
        assert result.wins["Players"].count


def test_the_gm_sets_what_is_left_of_a_shield():
    table = ScriptedFight()
    table.enemy("Drone", "shield=10", hidden=True)
    table.enemy("Raider")
    for edits, points in (
        ("shield_now=3", 3),
        ("shield_now=-1", 2),
        ("shield=12 shield_now=+99", 12),
    ):
        events = table.do(Change(1, edits=parse_stats(edits)))
        assert table["Drone"].status.shield == points
        assert not any(map(str.isdigit, told(events)))
    for id_, typed, refusal in (
        (1, "12", "nothing"),
        (1, "full", "a number"),
        (2, "3", "no shield"),
    ):
        with pytest.raises(RuleError, match=refusal):
            table.do(Change(id_, edits={"shield_now": typed}))
