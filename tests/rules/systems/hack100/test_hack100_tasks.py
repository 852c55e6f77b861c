"""Hack100: checks, Specialisms, Base Abilities, first aid and Powers."""

import pytest

from rules.analysis.odds import attack_odds
from rules.engine.acts.play import check_ahead
from rules.model.actions import Act, Check, SetHp
from rules.text.errors import RuleError
from rules.view import GM
from tests.rules.play import ScriptedFight, staged, told


def party(hero="", orc=""):
    game = ScriptedFight("hack100", turns="open")
    game.player("Hero", f"hp=20 {hero}")
    game.player("Page", "hp=20")
    game.enemy("Orc", f"hp=20 {orc}", hidden=True)
    game.begin()
    return game


def test_a_base_ability_stands_for_all_that_is_not_given():
    game = ScriptedFight("hack100")
    game.enemy("Goblin", "base=20% agility=45 skill.Tracking=60")
    sheet = game["Goblin"].sheet
    names = ("Hand-to-Hand", "agility", "tracking", "Perception")
    assert ([sheet.rating(name) for name in names], sheet.max_hp) == ([20, 45, 60, 20], 8)
    with pytest.raises(RuleError, match="base must be a whole number"):
        game.enemy("Imp", "base=high")


def test_a_check_is_a_task_roll_and_can_be_opposed():
    game = party("skill.Stealth=45", "skill.Perception=70 base=10")
    assert told(game.do(Check(1, "stealth", mod=20), [55])).splitlines() == [
        "Hero checks Stealth: success",
        "🎲 Hero rolls 55 (d100): critical",
        "Needs ≤ 65 = 45 Stealth + 20 mod",
    ]
    assert "failure" in told(game.do(Check(1, "Stealth"), [46])[:1])
    events = game.do(Check(1, "Stealth vs Perception", against=3), [40, 60])
    assert told(events).splitlines() == [
        "Hero checks Stealth against Orc: failure",
        "🎲 Hero rolls 40 (d100): success",
        "Needs ≤ 45 (Stealth)",
        "🎲 Orc rolls 60 (d100): success",
        "Both succeed: the higher roll wins",
    ]
    assert "Needs ≤ 70 (Perception)" in told(events, GM)
    assert "Success beats failure" in told(game.do(Check(1, "Stealth", vs=59), [40, 60]))
    with pytest.raises(RuleError, match="needs an opponent"):
        game.do(Check(1, "Stealth vs Perception"))


@pytest.mark.parametrize(("faces", "hp"), [((60, 3), 2), ((44,), 4), ((61,), -1), ((77,), -3)])
def test_first_aid_works_once_and_on_the_unconscious(faces, hp):
    game = party("skill.First Aid=60")
    game.do(SetHp(game["Page"].id, -1))
    game.act("Hero", "aid", "Page", faces=faces)
    assert game["Page"].hp == hp
    with pytest.raises(RuleError, match="only once"):
        game.act("Hero", "aid", "Page")
    game.do(SetHp(game["Orc"].id, -6))
    for name, refusal in (("Hero", "unhurt"), ("Orc", "dead")):
        with pytest.raises(RuleError, match=refusal):
            game.act("Hero", "aid", name)


def test_each_power_does_what_its_health_buys():
    game = party("skill.Pyromancy=50 power=pyromancy", "armor=plate willpower=40")
    assert told(game.act("Hero", "blast", "Orc", extra="health=5", faces=[50])).splitlines() == [
        "Hero hits Orc with a Power: 5 damage",
        "A Power ignores armor",
        "🎲 Hero rolls 50 (d100): success",
        "Needs ≤ 50 (power)",
        "Orc is Hurt",
        "Hero pays 5 Health",
        "Hero is Hurt: 15/20 HP",
    ]
    game.do(SetHp(game["Page"].id, 10))
    game.act("Hero", "heal", "Page", extra="health=3", faces=[50])
    game.act("Hero", "blast", "Orc", faces=[51])
    assert [game[name].hp for name in ("Hero", "Page", "Orc")] == [10, 16, 15]

    game.act("Hero", "empower", "Page", faces=[50])
    game.act("Hero", "ward", faces=[50])
    assert "2 (tens die) + 1 Power − 3 armor = 0" in told(
        game.attack("Page", "Orc", faces=[20, 90])
    )
    assert "2 (tens die) − 1 armor = 1" in told(game.attack("Orc", "Hero", faces=[20, 90]))

    game.do(SetHp(game["Hero"].id, 20))
    assert "fails to influence" in told(game.act("Hero", "influence", "Orc", faces=[30, 40]))
    game.act("Hero", "influence", "Orc", extra="health=4", faces=[60, 40])
    assert [effect.name for effect in game["Orc"].effects] == ["influenced"]
    assert "works a Power" in told(game.act("Hero", "cast", extra="health=1", faces=[70]))
    assert game["Hero"].hp == 13


@pytest.mark.parametrize(
    ("actor", "verb", "targets", "extra", "refusal"),
    [
        ("Page", "blast", ["Orc"], "", "no Power"),
        ("Hero", "blast", ["Orc"], "health=20", "must keep 1"),
        ("Hero", "heal", ["Hero"], "", "never its user"),
        ("Hero", "ward", [], "health=3", "in twos"),
        ("Hero", "attack", ["Orc"], "health=3", "does not apply"),
    ],
)
def test_refusals(actor, verb, targets, extra, refusal):
    with pytest.raises(RuleError, match=refusal):
        party("power=50").act(actor, verb, *targets, extra=extra)


def test_what_can_never_be_played_is_refused_ahead():
    fight = party().fight
    check_ahead(fight, Act(1, "move", to="24"))
    for act in (Act(1, "move", to="banana"), Act(1, "move", to="25"), Act(1, "blast", (3,))):
        with pytest.raises(RuleError):
            check_ahead(fight, act)


def test_a_blast_has_odds_of_its_own_and_other_acts_have_none():
    odds = attack_odds(*staged("hack100", "power=60", "armor=plate", "action=blast health=4"))
    assert (odds.hit * 100, odds.mean * 100) == (60, 240)
    for system, verb in (("hack100", "run"), ("delta", "advance")):
        with pytest.raises(RuleError, match="is not an attack"):
            attack_odds(*staged(system, given=f"action={verb}"))
