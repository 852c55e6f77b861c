"""D12 delta: shields, damage types and the eight traits."""

import pytest

from rules.model.actions import Afflict, Modify
from rules.model.state import Effect
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from tests.rules.play import ScriptedFight, strike, told


def duel(weapon, defender=""):
    game = ScriptedFight()
    game.player("Vex", f"hp=99 weapon={weapon}")
    game.enemy("Raider", f"hp=99 {defender}")
    game.begin_in_order()
    return game


def shoot(game, delta):
    """Vex attacks, and then the Raider's turn starts."""
    return game.attack("Vex", "Raider", faces=[delta + 1, 1])


def effects(game):
    return [effect.name for effect in game["Raider"].effects]


def outcome(weapon, defender, delta):
    """The damage, and the shield that is left."""
    attack = strike("delta", f"weapon={weapon}", defender, [delta + 1, 1])
    return attack.damage, attack.shield[1]


@pytest.mark.parametrize(
    ("delta", "damage", "left"), [(0, 0, 10), (1, 0, 3), (2, 2, 0), (3, 7, 0), (5, 17, 0)]
)
def test_each_hit_drains_the_shield_and_its_rest_meets_the_armor(delta, damage, left):
    assert outcome("5x7", "armor=medium shield=10", delta) == (damage, left)


def test_neutral_damage_is_the_same_as_taking_the_hits_one_by_one():
    for full in range(0, 40, 3):
        shield, damage = full, 0
        for hits in range(1, 6):
            drained = min(shield, 7)
            shield, damage = shield - drained, damage + max(0, 7 - drained - 3)
            assert outcome("5x7", f"armor=heavy shield={full}", hits) == (damage, shield)


def test_a_shield_starts_full_and_recharges_on_its_owners_turn_up_to_full():
    game = duel("1x7", "shield=10 recharge=4")
    assert game["Raider"].status.shield == 10
    assert "Raider's shield recharges 4: 7/10" in told(shoot(game, 1))
    game.passes("Raider")
    assert game["Raider"].status.shield == 7
    game.passes("Vex")
    assert "recharges 3: 10/10" in told(game.events)
    game.passes("Raider", "Vex")
    assert "recharges" not in told(game.events)


def test_a_new_sheet_keeps_what_was_drained():
    game = duel("1x7", "shield=10")
    shoot(game, 1)
    game.do(Modify(2, stats=parse_stats("hp=99 shield=20")))
    assert game["Raider"].status.shield == 13
    game.do(Modify(2, stats=parse_stats("hp=99 shield=5")))
    assert game["Raider"].status.shield == 0


@pytest.mark.parametrize(
    ("defender", "neutral", "energy", "kinetic"),
    [
        ("", (16, 0), (16, 0), (16, 0)),
        ("armor=heavy", (10, 0), (4, 0), (14, 0)),
        ("shield=40", (0, 24), (0, 8), (0, 32)),
        ("shield=6", (10, 0), (13, 0), (4, 0)),
        ("shield=5", (11, 0), (13, 0), (6, 0)),
    ],
)
def test_damage_types(defender, neutral, energy, kinetic):
    assert outcome("2x8", defender, 2) == neutral
    assert outcome("2x8+energy", defender, 2) == energy
    assert outcome("2x8+kinetic", defender, 2) == kinetic


def test_even_the_weakest_kinetic_hit_costs_the_shield_a_point():
    assert outcome("1x1+kinetic", "shield=5", 1) == (0, 4)


@pytest.mark.parametrize(
    ("weapon", "reduction", "damage"),
    [("", 1, 8), ("", 2, 8), ("", 3, 7), ("+energy", 3, 4), ("+kinetic", 6, 7)],
)
def test_pierce_ignores_two_armor_after_the_damage_type(weapon, reduction, damage):
    assert outcome(f"1x8+pierce{weapon}", f"armor=d8/{reduction}", 1) == (damage, 0)


def test_bypass_leaves_the_shield_alone_and_meets_the_armor():
    assert outcome("3x7+bypass", "armor=medium shield=50", 3) == (15, 50)


def test_ion_costs_exactly_the_next_recharge():
    game = duel("1x7+ion", "shield=10 recharge=2")
    shoot(game, 1)
    assert (effects(game), game["Raider"].status.shield) == (["ionized"], 3)
    game.passes("Raider", "Vex")
    assert (effects(game), game["Raider"].status.shield) == ([], 5)


def test_stun_costs_one_turn():
    game = duel("1x7+stun")
    assert "Raider loses a turn: stunned" in told(shoot(game, 6))
    assert (game.up, game.fight.round, effects(game)) == (["Vex"], 2, [])
    game.passes("Vex")
    assert game.up == ["Raider"]


def test_knockdown_hampers_attack_and_defense_until_the_targets_turn_ends():
    game = ScriptedFight()
    game.player("Vex", "weapon=1x1+knockdown")
    game.player("Mara", "weapon=1x1")
    game.enemy("Raider")
    game.begin_in_order()
    shoot(game, 3)
    assert game.attack("Mara", "Raider", faces=[5, 5])[0].delta == 2
    assert game.attack("Raider", "Mara", faces=[5, 5])[0].delta == -2
    assert effects(game) == []


def test_burn_ticks_twice_past_shield_and_armor():
    game = duel("1x9+burn+bypass", "armor=heavy shield=20")
    shoot(game, 1)
    history = [game["Raider"].hp]
    for _ in range(2):
        game.passes("Raider", "Vex")
        history.append(game["Raider"].hp)
    assert history == [99 - 6 - 2, 99 - 6 - 4, 99 - 6 - 4]
    assert (effects(game), game["Raider"].status.shield) == ([], 20)


@pytest.mark.parametrize(
    ("trait", "defender", "delta", "effect", "applies"),
    [
        ("ion", "", 0, "ionized", False),
        ("ion", "shield=50", 1, "ionized", True),
        ("stun", "", 5, "stunned", False),
        ("stun", "", 6, "stunned", True),
        ("stun", "shield=50", 9, "stunned", False),
        ("knockdown", "", 2, "prone", False),
        ("knockdown", "shield=50", 3, "prone", True),
        ("burn", "", 1, "burning", True),
        ("burn", "armor=d8/7", 5, "burning", False),
        ("burn", "wounds=98", 1, "burning", False),
    ],
)
def test_when_a_trait_takes_hold(trait, defender, delta, effect, applies):
    assert (
        f"Raider gains an effect: {effect}" in told(shoot(duel(f"1x7+{trait}", defender), delta))
    ) == applies


def test_a_second_burn_starts_afresh_and_does_not_stack():
    game = duel("1x1+burn")
    shoot(game, 1)
    game.passes("Raider")
    shoot(game, 1)
    assert game["Raider"].effects == (Effect("burning", turns=1, damage=2),)


@pytest.mark.parametrize(("turns", "left"), [(9, 8), (None, None)])
def test_a_trait_does_not_cut_short_the_gms_effect(turns, left):
    game = duel("1x1+burn")
    game.do(Afflict(2, Effect("burning", turns, damage=5)))
    shoot(game, 1)
    assert game["Raider"].effects == (Effect("burning", left, damage=5),)


def crowd(weapon):
    game = ScriptedFight()
    game.player("Vex", f"attack=4 weapon={weapon}")
    for name, stats in zip("ABCD", ["evasion=4", "armor=heavy", "evasion=6", ""], strict=True):
        game.enemy(name, stats)
    game.begin_in_order()
    return game


def test_area_rolls_one_attack_die_and_each_target_evades():
    game = crowd("2x7+area")
    events = game.attack("Vex", "A", "B", "C", faces=[7, 6, 2, 12])
    assert [event.delta for event in events if event.kind == "delta.attack"] == [1, 8, -7]
    assert [game[name].hp for name in "ABCD"] == [23, 22, 30, 30]


def test_only_area_takes_several_targets_and_at_most_three():
    with pytest.raises(RuleError, match="one target"):
        crowd("2x7").attack("Vex", "A", "B")
    with pytest.raises(RuleError, match="at most 3 targets"):
        crowd("2x7+area").attack("Vex", *"ABCD")
    with pytest.raises(RuleError, match="named twice"):
        crowd("2x7+area").attack("Vex", "A", "A")


@pytest.mark.parametrize(("delta", "damage"), [(0, 0), (1, 11), (4, 17), (9, 27), (11, 27)])
def test_scaling_adds_two_for_each_point_of_delta_up_to_nine(delta, damage):
    assert outcome("1x11+scaling", "armor=medium", delta) == (damage, 0)
