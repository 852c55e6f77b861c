"""Hack100: engagement, and the ways out of it."""

import pytest

from rules.model.actions import Afflict, SetHp
from rules.model.events import Strike
from rules.model.state import Effect
from rules.text.errors import RuleError
from rules.view import GM, PUBLIC, view_combatant
from tests.rules.play import ScriptedFight, strike, told

PARRIED = (90, 11)


def brawl(options="", hero=""):
    """Hero, who is up, has attacked Orc and been attacked by Imp, and been shot at by Bow."""
    table = ScriptedFight("hack100", options, turns="open")
    table.player("Hero", f"hp=30 {hero}")
    table.enemy("Orc", "melee=50 weapon=sling, dagger, two-handed")
    table.enemy("Imp")
    table.enemy("Bow", "weapon=bow")
    table.begin()
    table.attack("Hero", "Orc", faces=PARRIED)
    table.attack("Imp", "Hero", faces=PARRIED)
    table.attack("Bow", "Hero", faces=[90])
    table.passes("Orc")
    return table


def notes(table, name):
    return view_combatant(table.fight, table[name], PUBLIC).notes


def strikes(events):
    return [(e.attacker.name, e.damage) for e in events if isinstance(e, Strike)]


def test_a_melee_attack_engages_both_until_one_falls():
    table = brawl()
    assert [notes(table, name) for name in ("Hero", "Orc", "Bow")] == [
        ["engaged with Orc and Imp"],
        ["engaged with Hero"],
        [],
    ]
    assert told(table.act("Hero", "move", to="3")).endswith("Still engaged with Orc and Imp")
    for name in ("Orc", "Imp"):
        table.do(SetHp(table[name].id, 0))
        table.do(SetHp(table[name].id, 5))
    assert notes(table, "Hero") == ["moved 3/12 m"]


def test_withdrawing_is_safe_and_takes_the_whole_turn():
    table = brawl()
    assert not strikes(table.act("Hero", "withdraw"))
    assert "Hero" not in table.up
    assert notes(table, "Orc") == []
    with pytest.raises(RuleError, match="engaged with nobody"):
        table.act("Orc", "withdraw")
    table = brawl()
    table.act("Hero", "move", to="1")
    with pytest.raises(RuleError, match="whole turn"):
        table.act("Hero", "withdraw")


@pytest.mark.parametrize(("verb", "to"), [("run", ""), ("move", "13"), ("flee", "")])
def test_each_engaged_foe_gets_an_unopposed_attack_at_20_more_on_a_runner(verb, to):
    table = brawl()
    events = table.act("Hero", verb, to=to, faces=[70, 51])
    assert strikes(events) == [("Orc", 7 + 6), ("Imp", 0)]
    assert "Needs ≤ 70 = 50 melee + 20 free attack" in told(events)
    assert (table["Hero"].hp, notes(table, "Orc")) == (17, [])


def test_a_runner_can_be_cut_down_but_not_by_the_stunned():
    table = brawl()
    table.do(SetHp(table["Hero"].id, 13))
    assert strikes(events := table.act("Hero", "flee", faces=[70])) == [("Orc", 13)]
    assert "Hero is Unconscious" in told(events)
    table = brawl()
    table.do(Afflict(table["Orc"].id, Effect("stunned", turns=2, stun=True)))
    assert [name for name, _ in strikes(table.act("Hero", "run"))] == ["Imp"]


def test_heavy_armor_hinders_only_by_the_option():
    defender = "agility=60 armor=plate"
    assert strike("hack100", "", defender, (20, 50)).defense.tier == "success"
    event = strike("hack100", "", defender, (20, 50), "armor_hinders=yes")
    assert "Needs ≤ 40 = 60 agility − 20 armor" in told([event], GM)
    assert event.hit
    with pytest.raises(RuleError, match="20 m left"):
        brawl("armor_hinders=yes", "armor=chain").act("Hero", "move", to="21")
