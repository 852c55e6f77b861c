"""Hourglass: what an attack takes from the fight around it."""

from rules.engine.acts.automatic import plan
from rules.model.actions import Afflict, Begin, Modify, Remove, SetHp
from rules.model.events import Strike
from rules.model.state import Effect
from rules.view import GM, PUBLIC, Viewer, view_combatant, view_event
from tests.rules.play import ScriptedFight, fast_odds, told

MISS = (1, 80)


def swing(game, attacker, target, faces=MISS, **more):
    events = game.attack(attacker, target, faces=faces, **more)
    return next(event for event in events if isinstance(event, Strike))


def mugging():
    game = ScriptedFight("hourglass", turns="open")
    game.player("Guard", "deflect=60 shield=1")
    game.player("Page")
    for name in ("Ash", "Birch", "Cob"):
        game.enemy(name, "weapon=club, shortbow")
    game.begin()
    return game


def deflection(game, attacker, **more):
    return swing(game, attacker, "Guard", **more).defense_total - 80


def test_each_enemy_who_closes_in_is_a_threat_counted_once():
    game = mugging()
    attackers = ("Ash", "Ash", "Birch", "Cob", "Ash")
    assert [deflection(game, name) for name in attackers] == [60, 60, 30, 20, 20]
    assert view_combatant(game.fight, game["Guard"], PUBLIC).notes == ["3 threats"]


def test_a_threat_ends_on_turning_away_shooting_falling_or_leaving():
    for ending in (
        lambda game: swing(game, "Ash", "Page"),
        lambda game: swing(game, "Ash", "Guard", weapon="shortbow"),
        lambda game: game.do(SetHp(game["Ash"].id, 0)),
        lambda game: game.do(Remove(game["Ash"].id)),
        lambda game: game.do(Modify(game["Ash"].id, side="Players")),
    ):
        game = mugging()
        swing(game, "Ash", "Guard")
        ending(game)
        assert deflection(game, "Birch") == 60


def test_an_archer_is_no_threat_but_gains_from_those_who_are():
    game = mugging()
    swing(game, "Ash", "Guard")
    assert deflection(game, "Cob", weapon="shortbow") == 60
    swing(game, "Birch", "Guard")
    assert deflection(game, "Cob", weapon="shortbow") == 30


def test_stated_threats_override_the_count():
    game = mugging()
    swing(game, "Ash", "Guard")
    assert deflection(game, "Birch", extra="threats=1") == 60
    assert "(1 threat)" in told(game.events)


def test_a_parry_is_made_with_the_weapon_last_used():
    game = ScriptedFight("hourglass", turns="open")
    game.player("Archer", "parry=50 weapon=longbow, shortsword, fire bolt")
    game.enemy("Mugger")
    game.begin()
    defenses = [swing(game, "Mugger", "Archer").defense]
    for weapon in ("shortsword", "fire bolt", "longbow"):
        swing(game, "Archer", "Mugger", weapon=weapon)
        defenses.append(swing(game, "Mugger", "Archer").defense)
    assert defenses == ["dodge", "parry", "parry", "dodge"]


def led_by_a_captain(hidden=False):
    game = ScriptedFight("hourglass", turns="open")
    game.player("Hero", "tactics=3")
    game.enemy("Recruit", "tactics=5")
    game.enemy("Captain", "tactics=27", hidden=hidden)
    game.begin()
    return game


def test_a_side_uses_the_best_tactics_of_those_standing():
    game = led_by_a_captain()
    event = swing(game, "Recruit", "Hero")
    assert (event.attack_total, event.defense_total) == (1 + 27, 80 + 3)
    assert swing(game, "Hero", "Recruit").defense_total == 80 + 27
    game.do(SetHp(game["Captain"].id, 0))
    assert swing(game, "Recruit", "Hero").attack_total == 1 + 5


def test_a_hidden_allys_tactics_stay_secret_even_from_whoever_uses_them():
    game = led_by_a_captain(hidden=True)
    game.do(Modify(game["Recruit"].id, hidden=True))
    controller = Viewer(controls=frozenset({game["Recruit"].id}))
    for pair in (("Recruit", "Hero"), ("Hero", "Recruit")):
        event = swing(game, *pair)
        assert "27 tactics" in told([event], GM)
        assert "27 tactics" not in told([event], controller)


def test_a_hidden_npc_shows_totals_but_no_die_skill_or_penalty():
    game = ScriptedFight("hourglass", turns="open")
    game.player("Hero", "weapon=20/15")
    game.enemy("Thug", "precision=33 dodge=17 encumbrance=6 armor=2", hidden=True)
    game.begin()
    assert told(game.attack("Hero", "Thug", faces=(90, 9))).splitlines() == [
        "Hero hits Thug: 12 damage",
        "🎲 Attack 90 = 90 (d100)",
        "🛡️ Dodge 20",
        "Hit factor 90 − 20 = 70",
        "70% of 20 damage → 14",
        "14 − 2 resistance = 12",
        "Thug is Hurt",
    ]
    event = swing(game, "Thug", "Hero", extra="cover=5")
    assert told([event]).splitlines()[1] == "🎲 Attack 29, including − 5 cover"


def test_effects_change_the_attack():
    game = mugging()
    game.do(Afflict(game["Ash"].id, Effect("blessed", attack=10)))
    game.do(Afflict(game["Guard"].id, Effect("blurred", defense=4)))
    assert swing(game, "Ash", "Guard").attack_total == 1 + 10 - 4


def test_odds_count_the_fights_threats_and_tactics():
    game = mugging()
    swing(game, "Ash", "Guard")
    act = game.fight.system.choices(game.fight, game["Birch"])[0].act
    odds = fast_odds(game.fight, act)
    hits = sum(attack > defense + 30 for attack in range(1, 101) for defense in range(1, 81))
    assert (1 - odds[False, 0]) * 8000 == hits


def test_initiative_is_a_d20_rolled_once():
    game = ScriptedFight("hourglass")
    game.player("Slow")
    game.enemy("Quick", "initiative=3")
    game.begin([20, 1, 18, 1])
    for _ in range(3):
        game.passes("Quick", "Slow")
    assert (game["Quick"].initiative[0], game.fight.round) == (21, 4)


def test_the_plan_casts_past_armor_but_only_if_it_can_see_it():
    for hidden, weapon in ((False, "air blast"), (True, "longsword")):
        game = ScriptedFight("hourglass")
        game.player("Mage", "precision=50 weapon=longsword, air blast")
        game.enemy("Knight", "armor=12", hidden=hidden)
        game.begin_in_order()
        assert plan(game.fight, game["Mage"].id).weapon == weapon


def test_the_foe_that_a_defender_last_attacked_in_melee_is_a_threat():
    game = mugging()
    swing(game, "Guard", "Ash")
    assert deflection(game, "Ash", weapon="shortbow") == 60
    assert deflection(game, "Birch") == 30
    assert view_combatant(game.fight, game["Guard"], PUBLIC).notes == ["2 threats"]
    assert deflection(game, "Ash", weapon="shortbow") == 30
    assert deflection(game, "Ash") == 30
    swing(game, "Guard", "Cob")
    assert deflection(game, "Birch") == 20
    game.do(SetHp(game["Cob"].id, 0))
    assert deflection(game, "Birch") == 30


def test_an_unaware_npc_does_not_give_away_its_tactics():
    cards = []
    for tactics in (37, 39):
        game = ScriptedFight("hourglass", turns="open")
        game.player("Hero", "weapon=20/15")
        game.enemy("Thug", f"tactics={tactics} armor=2", hidden=True)
        game.begin()
        event = swing(game, "Hero", "Thug", faces=(40,), extra="unaware=yes")
        cards.append(view_event(event, PUBLIC))
        assert f"Unaware −{100 - tactics}" in told([event], GM)
    assert cards[0] == cards[1]
    assert cards[0].lines()[2:] == [
        "🛡️ Unaware: no roll",
        "The hit factor scales 20 damage → 20",
        "20 − 2 resistance = 18",
    ]


def test_the_surprised_are_unaware_for_the_first_round():
    game = ScriptedFight("hourglass")
    game.player("Hero", "initiative=50")
    game.enemy("Thug")
    game.do(Begin((game["Thug"].id,)))
    assert [swing(game, "Hero", "Thug", (1,)).defense for _ in range(2)] == ["unaware", "parry"]
