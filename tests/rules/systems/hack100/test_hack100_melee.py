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
    game = ScriptedFight("hack100", options, turns="open")
    game.player("Hero", f"hp=30 {hero}")
    game.enemy("Orc", "melee=50 weapon=sling, dagger, two-handed")
    game.enemy("Imp")
    game.enemy("Bow", "weapon=bow")
    game.begin()
    game.attack("Hero", "Orc", faces=PARRIED)
    game.attack("Imp", "Hero", faces=PARRIED)
    game.attack("Bow", "Hero", faces=[90])
    game.passes("Orc")
    return game


def notes(game, name):
    return view_combatant(game.fight, game[name], PUBLIC).notes


def strikes(events):
    return [(e.attacker.name, e.damage) for e in events if isinstance(e, Strike)]


def test_a_melee_attack_engages_both_until_one_falls():
    game = brawl()
    assert [notes(game, name) for name in ("Hero", "Orc", "Bow")] == [
        ["engaged with Orc and Imp"],
        ["engaged with Hero"],
        [],
    ]
    assert told(game.act("Hero", "move", to="3")).endswith("Still engaged with Orc and Imp")
    for name in ("Orc", "Imp"):
        game.do(SetHp(game[name].id, 0))
        game.do(SetHp(game[name].id, 5))
    assert notes(game, "Hero") == ["moved 3/12 m"]


def test_withdrawing_is_safe_and_takes_the_whole_turn():
    game = brawl()
    assert not strikes(game.act("Hero", "withdraw"))
    assert "Hero" not in game.up
    assert notes(game, "Orc") == []
    with pytest.raises(RuleError, match="engaged with nobody"):
        game.act("Orc", "withdraw")
    game = brawl()
    game.act("Hero", "move", to="1")
    with pytest.raises(RuleError, match="whole turn"):
        game.act("Hero", "withdraw")


@pytest.mark.parametrize(("verb", "to"), [("run", ""), ("move", "13"), ("flee", "")])
def test_each_engaged_foe_gets_an_unopposed_attack_at_20_more_on_a_runner(verb, to):
    game = brawl()
    events = game.act("Hero", verb, to=to, faces=[70, 51])
    assert strikes(events) == [("Orc", 7 + 6), ("Imp", 0)]
    assert "Needs ≤ 70 = 50 melee + 20 free attack" in told(events)
    assert (game["Hero"].hp, notes(game, "Orc")) == (17, [])


def test_a_runner_can_be_cut_down_but_not_by_the_stunned():
    game = brawl()
    game.do(SetHp(game["Hero"].id, 13))
    assert strikes(events := game.act("Hero", "flee", faces=[70])) == [("Orc", 13)]
    assert "Hero is Unconscious" in told(events)
    game = brawl()
    game.do(Afflict(game["Orc"].id, Effect("stunned", turns=2, stun=True)))
    assert [name for name, _ in strikes(game.act("Hero", "run"))] == ["Imp"]


def test_heavy_armor_hinders_only_by_the_option():
    defender = "agility=60 armor=plate"
    assert strike("hack100", "", defender, (20, 50)).defense.tier == "success"
    event = strike("hack100", "", defender, (20, 50), "armor_hinders=yes")
    assert "Needs ≤ 40 = 60 agility − 20 armor" in told([event], GM)
    assert event.hit
    with pytest.raises(RuleError, match="20 m left"):
        brawl("armor_hinders=yes", "armor=chain").act("Hero", "move", to="21")
