"""What a GM's effect adds to a hidden NPC is as secret as its sheet, in every system."""

from contextlib import suppress
from dataclasses import replace

import pytest

from rules.analysis.odds import forecast
from rules.engine.acts.automatic import plan
from rules.engine.acts.choices import choices
from rules.model.actions import Act, Afflict, Modify, SetHp
from rules.model.state import Effect
from rules.systems import SYSTEMS
from rules.text.errors import RuleError
from rules.view import GM, PUBLIC, view_fight
from tests.rules.play import WITH_ATTACKS, ScriptedFight, told

VEX, OGRE = 1, 2
WARD = Effect("warded", 3, heal=37, temp_hp=73, attack=41, defense=59)
NUMBERS = ("37", "73", "41", "59")


def warded(system, ward=WARD):
    """Vex is up, and a hidden Ogre has just been given the ward."""
    game = ScriptedFight(system)
    game.player("Vex")
    game.enemy("Ogre", hidden=True)
    game.begin()
    while "Vex" not in game.up:
        game.passes(*game.up)
    game.do(Afflict(OGRE, ward))
    return game


def as_a_player_sees(game):
    attack, odds = Act(VEX, game.fight.system.attack_verb, (OGRE,)), None
    with suppress(RuleError):  # In some systems the two start out of reach.
        odds = forecast(game.fight, attack, PUBLIC)
    offered = choices(game.fight, game["Vex"])
    return told(game.events), view_fight(game.fight, PUBLIC), offered, plan(game.fight, VEX), odds


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("rule", ["heal", "temp_hp", "attack", "defense"])
def test_its_card_tracker_buttons_and_odds_are_the_same_whatever_its_numbers(system, rule):
    game, other = warded(system), warded(system, replace(WARD, **{rule: 0}))
    assert as_a_player_sees(game) == as_a_player_sees(other)
    assert "warded" in told(game.events)
    assert str(getattr(WARD, rule)) in told(game.events, GM)


@pytest.mark.parametrize("system", WITH_ATTACKS)
def test_no_later_card_gives_them_away(system):
    game, seen = warded(system), []
    game.do(SetHp(OGRE, 3))
    while game.fight.round < 4 and not game.fight.decided:
        actor = game[game.up[0]]
        seen += told(game.do(plan(game.fight, actor.id))).splitlines()
    about_the_ward = [line for line in seen if "warded" in line or "effect" in line]
    assert about_the_ward
    assert not [line for line in about_the_ward if any(number in line for number in NUMBERS)]


def test_a_secret_defense_counts_but_is_not_shown():
    game = warded("delta", Effect("warded", defense=59))
    card = told(game.attack("Vex", "Ogre", faces=[12, 1]))
    assert card.startswith("Vex misses Ogre")
    assert "a secret modifier" in card
    assert "59" not in card


def test_they_show_once_the_npc_is_revealed():
    game = warded("delta")
    game.do(Modify(OGRE, hidden=False))
    assert all(number in repr(view_fight(game.fight, PUBLIC)) for number in NUMBERS)
