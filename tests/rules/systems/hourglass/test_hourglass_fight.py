"""Hourglass: what an attack takes from the fight around it."""

from rules.engine.step import plan
from rules.model.actions import Afflict, Change, Remove, SetHp
from rules.model.events import Strike
from rules.model.state import Effect
from rules.view import GM, PUBLIC, Viewer, view_combatant, view_event
from tests.rules.play import ScriptedFight, told

MISS = (1, 80)


def swing(table, attacker, target, faces=MISS, **more):
    events = table.attack(attacker, target, faces=faces, **more)
    return next(event for event in events if isinstance(event, Strike))


def mugging():
    table = ScriptedFight("hourglass", turns="open")
    table.player("Guard", "deflect=60 shield=1")
    table.player("Page")
    for name in ("Ash", "Birch", "Cob"):
        table.enemy(name, "weapon=club, shortbow")
    table.begin()
    return table


def deflection(table, attacker, **more):
    return swing(table, attacker, "Guard", **more).defense_total - 80


def test_each_enemy_who_closes_in_is_a_threat_counted_once():
    table = mugging()
    attackers = ("Ash", "Ash", "Birch", "Cob", "Ash")
    assert [deflection(table, name) for name in attackers] == [60, 60, 30, 20, 20]
    assert view_combatant(table.fight, table["Guard"], PUBLIC).notes == ["3 threats"]


def test_a_threat_ends_on_turning_away_shooting_falling_or_leaving():
    for ending in (
        lambda table: swing(table, "Ash", "Page"),
        lambda table: swing(table, "Ash", "Guard", weapon="shortbow"),
        lambda table: table.do(SetHp(table["Ash"].id, 0)),
        lambda table: table.do(Remove(table["Ash"].id)),
        lambda table: table.do(Change(table["Ash"].id, side="Players")),
    ):
        table = mugging()
        swing(table, "Ash", "Guard")
        ending(table)
        assert deflection(table, "Birch") == 60


def test_an_archer_is_no_threat_but_gains_from_those_who_are():
    table = mugging()
    swing(table, "Ash", "Guard")
    assert deflection(table, "Cob", weapon="shortbow") == 60
    swing(table, "Birch", "Guard")
    assert deflection(table, "Cob", weapon="shortbow") == 30


def test_stated_threats_override_the_count():
    table = mugging()
    swing(table, "Ash", "Guard")
    assert deflection(table, "Birch", extra="threats=1") == 60
    assert "(1 threat)" in told(table.events)


def test_a_parry_is_made_with_the_weapon_last_used():
    table = ScriptedFight("hourglass", turns="open")
    table.player("Archer", "parry=50 weapon=longbow, shortsword, fire bolt")
    table.enemy("Mugger")
    table.begin()
    defenses = [swing(table, "Mugger", "Archer").defense]
    for weapon in ("shortsword", "fire bolt", "longbow"):
        swing(table, "Archer", "Mugger", weapon=weapon)
        defenses.append(swing(table, "Mugger", "Archer").defense)
    assert defenses == ["dodge", "parry", "parry", "dodge"]


def led_by_a_captain(hidden=False):
    table = ScriptedFight("hourglass", turns="open")
    table.player("Hero", "tactics=3")
    table.enemy("Recruit", "tactics=5")
    table.enemy("Captain", "tactics=27", hidden=hidden)
    table.begin()
    return table


def test_a_side_uses_the_best_tactics_of_those_standing():
    table = led_by_a_captain()
    event = swing(table, "Recruit", "Hero")
    assert (event.attack_total, event.defense_total) == (1 + 27, 80 + 3)
    assert swing(table, "Hero", "Recruit").defense_total == 80 + 27
    table.do(SetHp(table["Captain"].id, 0))
    assert swing(table, "Recruit", "Hero").attack_total == 1 + 5


def test_a_hidden_allys_tactics_stay_secret_even_from_whoever_uses_them():
    table = led_by_a_captain(hidden=True)
    table.do(Change(table["Recruit"].id, hidden=True))
    controller = Viewer(controls=frozenset({table["Recruit"].id}))
    for pair in (("Recruit", "Hero"), ("Hero", "Recruit")):
        event = swing(table, *pair)
        assert "27 tactics" in told([event], GM)
        assert "27 tactics" not in told([event], controller)


def test_a_hidden_npc_shows_totals_but_no_die_skill_or_penalty():
    table = ScriptedFight("hourglass", turns="open")
    table.player("Hero", "weapon=20/15")
    table.enemy("Thug", "precision=33 dodge=17 encumbrance=6 armor=2", hidden=True)
    table.begin()
    assert told(table.attack("Hero", "Thug", faces=(90, 9))).splitlines() == [
        "Hero hits Thug: 12 damage",
        "🎲 Attack 90 = 90 (d100)",
        "🛡️ Dodge 20",
        "Hit factor 90 − 20 = 70",
        "70% of 20 damage → 14",
        "14 − 2 resistance = 12",
        "Thug is Hurt",
    ]
    event = swing(table, "Thug", "Hero", extra="cover=5")
    assert told([event]).splitlines()[1] == "🎲 Attack 29, including − 5 cover"


def test_effects_change_the_attack():
    table = mugging()
    table.do(Afflict(table["Ash"].id, Effect("blessed", attack=10)))
    table.do(Afflict(table["Guard"].id, Effect("blurred", defense=4)))
    assert swing(table, "Ash", "Guard").attack_total == 1 + 10 - 4


def test_odds_count_the_fights_threats_and_tactics():
    table = mugging()
    swing(table, "Ash", "Guard")
    act = table.fight.system.choices(table.fight, table["Birch"])[0].act
    odds = table.fight.system.odds(table.fight, act)
    hits = sum(attack > defense + 30 for attack in range(1, 101) for defense in range(1, 81))
    assert (1 - odds[False, 0]) * 8000 == hits


def test_initiative_is_a_d20_rolled_once():
    table = ScriptedFight("hourglass")
    table.player("Slow")
    table.enemy("Quick", "initiative=3")
    table.begin([20, 1, 18, 1])
    for _ in range(3):
        table.passes("Quick", "Slow")
    assert (table["Quick"].initiative[0], table.fight.round) == (21, 4)


def test_the_plan_casts_past_armor_but_only_if_it_can_see_it():
    for hidden, weapon in ((False, "air blast"), (True, "longsword")):
        table = ScriptedFight("hourglass")
        table.player("Mage", "precision=50 weapon=longsword, air blast")
        table.enemy("Knight", "armor=12", hidden=hidden)
        table.begin_in_order()
        assert plan(table.fight, table["Mage"].id).weapon == weapon


def test_the_foe_that_a_defender_last_attacked_in_melee_is_a_threat():
    table = mugging()
    swing(table, "Guard", "Ash")
    assert deflection(table, "Ash", weapon="shortbow") == 60
    assert deflection(table, "Birch") == 30
    assert view_combatant(table.fight, table["Guard"], PUBLIC).notes == ["2 threats"]
    assert deflection(table, "Ash", weapon="shortbow") == 30
    assert deflection(table, "Ash") == 30
    swing(table, "Guard", "Cob")
    assert deflection(table, "Birch") == 20
    table.do(SetHp(table["Cob"].id, 0))
    assert deflection(table, "Birch") == 30


def test_an_unaware_npc_does_not_give_away_its_tactics():
    cards = []
    for tactics in (37, 39):
        table = ScriptedFight("hourglass", turns="open")
        table.player("Hero", "weapon=20/15")
        table.enemy("Thug", f"tactics={tactics} armor=2", hidden=True)
        table.begin()
        event = swing(table, "Hero", "Thug", faces=(40,), extra="unaware=yes")
        cards.append(view_event(event, PUBLIC))
        assert f"Unaware −{100 - tactics}" in told([event], GM)
    assert cards[0] == cards[1]
    assert cards[0].lines()[2:] == [
        "🛡️ Unaware: no roll",
        "The hit factor scales 20 damage → 20",
        "20 − 2 resistance = 18",
    ]
