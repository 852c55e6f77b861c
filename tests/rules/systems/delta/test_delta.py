"""D12 delta: sheets, options, the plain attack, ranges, buttons and the plan."""

import pytest

from rules.engine.acts.automatic import plan
from rules.model.actions import SetField, SetHp, SetRules
from rules.systems import DEFAULT_SYSTEM, get_system
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from tests.rules.play import ScriptedFight, strike

DELTA = get_system("delta")
ARMOR_SETS = {
    1: "light=d12/0 medium=d10/1 heavy=d8/2",
    2: "light=d10/0 medium=d8/1 heavy=d6/2",
    3: "light=d12/0 medium=d8/1 heavy=d4/2",
    4: "light=d12/1 medium=d10/2 heavy=d8/3",
    5: "light=d10/1 medium=d8/2 heavy=d6/3",
    6: "light=d12/1 medium=d8/2 heavy=d4/3",
    7: "stealth=d12/0 light=d10/1 medium=d8/2 heavy=d6/3",
    8: "stealth=d12/0 light=d10/1 medium=d8/2 heavy=d6/3 power=d4/4",
}


def sheet(stats):
    return DELTA.sheet_model.parse(parse_stats(stats))


def facing(stats, *foes, hidden=False):
    game = ScriptedFight()
    game.player("Vex", stats)
    for name, foe in zip("ABCD", foes, strict=False):
        game.enemy(name, foe, hidden)
    game.begin_in_order()
    return game


def labels(game):
    return [
        choice.label
        for choice in DELTA.choices(game.fight, game["Vex"])
        if choice.button == "Attack"
    ]


def test_it_is_the_default_and_needs_no_stats():
    assert DEFAULT_SYSTEM == "delta"
    assert DELTA.describe_sheet(sheet(""), DELTA.options_model()) == [
        "hp 30",
        "weapon: Assault Rifle (5x7+rifle)",
        "armor: d12/0",
    ]


def test_a_sheet_shows_its_armors_numbers_and_a_skill_of_zero():
    lines = DELTA.describe_sheet(sheet("attack=6 pistol=0 armor=heavy"), DELTA.options_model())
    assert (lines[0], lines[-1]) == ("hp 30 · attack 6 · pistol 0", "armor: heavy, d6/3")


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Weapon: 5 × 4", "weapon=5x4"),
        ("weapon=5*4", "weapon=5x4"),
        ("weapon=5X4 + Stun + EMP", "weapon=5x4+ion+stun"),
        ("weapon=5x4+armour-penetration+aoe", "weapon=5x4+pierce+area"),
        ("weapon=sniper-rifle", "weapon=Sniper Rifle"),
        ("Armour: Medium Armour", "armor=medium"),
        ("armor=1D8 / 2", "armor=d8/2"),
        ("armor=d10", "armor=d10/0"),
        ("armor=none", ""),
        ("attack=+3 evasion=−2", "attack=3 evasion=-2"),
    ],
)
def test_stats_as_people_type_them(typed, clean):
    assert sheet(typed) == sheet(clean)


def test_several_weapons_with_names_and_traits():
    weapons = sheet("weapon=sniper rifle+stun weapon.Old Betsy=5x7+ion").weapons
    assert list(map(str, weapons)) == [
        "Sniper Rifle (1x20+rifle+sniper+stun)",
        "Old Betsy (5x7+ion)",
    ]


@pytest.mark.parametrize(
    ("stats", "message"),
    [
        ("weapon=10x4", "shots must be at most 9"),
        ("weapon=0x4", "shots must be at least 1"),
        ("weapon=snipper rifle", "Did you mean “Sniper Rifle”"),
        ("weapon=2d6", "Shots x damage works too"),
        ("weapon=5x4+stunn", "Did you mean “stun”"),
        ("weapon=5x4+energy+kinetic", "one damage type"),
        ("weapon=5x4+pistol+rifle", "one skill"),
        ("weapon=2x9+scaling", "has one shot"),
        ("weapon=1x9+melee+sniper", "both melee and sniper"),
        ("armor=meduim", "Did you mean “medium”"),
        ("armor=d100/2", "die must be at most 20"),
        ("evasoin=3", "Did you mean “evasion”"),
        ("hp=0", "hp must be at least 1"),
        ("shield=lots", "shield must be a whole number"),
    ],
)
def test_bad_stats_are_refused(stats, message):
    with pytest.raises(RuleError, match=message):
        sheet(stats)


def test_the_bonus_table_keeps_its_sign():
    bonuses = [0, 1, *[2] * 2, *[3] * 3, *[4] * 4, *[5] * 5, *[6] * 6, *[7] * 9]
    for size, bonus in enumerate(bonuses):
        assert strike("delta", f"attack={size + 3}", "evasion=3", [6, 6]).delta == bonus
        assert strike("delta", "attack=3", f"evasion={size + 3}", [6, 6]).delta == -bonus


def test_the_cap_holds_the_bonus_both_ways_but_not_the_mod():
    assert strike("delta", "attack=30", "", [6, 6], "bonus_cap=6").delta == 6
    assert strike("delta", "", "evasion=30", [6, 6], "bonus_cap=6").delta == -6
    assert strike("delta", "attack=30", "", [6, 6], "bonus_cap=6 mod=3").delta == 9


@pytest.mark.parametrize("skill", ["pistol", "rifle", "shotgun", "heavy", "melee"])
def test_a_skill_replaces_attack_only_for_weapons_that_name_it(skill):
    assert strike("delta", f"attack=7 {skill}=0 weapon=1x9+{skill}", "", [6, 6]).bonus == 0
    assert strike("delta", f"attack=7 {skill}=0 weapon=1x9", "", [6, 6]).bonus == 4
    assert strike("delta", f"attack=7 weapon=1x9+{skill}", "", [6, 6]).bonus == 4


@pytest.mark.parametrize(
    ("faces", "hits"), [([1, 8], 0), ([5, 5], 0), ([6, 5], 1), ([9, 4], 5), ([12, 1], 5)]
)
def test_hits_are_the_delta_held_between_zero_and_the_shots(faces, hits):
    attack = strike("delta", "weapon=5x4", "armor=d8/1", faces)
    assert (attack.hit, attack.hits, attack.damage) == (hits > 0, hits, hits * 3)


def test_damage_is_never_negative():
    attack = strike("delta", "weapon=5x2", "armor=d8/3", [9, 1])
    assert (attack.hit, attack.damage) == (True, 0)


@pytest.mark.parametrize("number", ARMOR_SETS)
def test_armor_sets(number):
    armors = parse_stats(ARMOR_SETS[number])
    for category, numbers in armors.items():
        attack = strike("delta", "", f"armor={category}", [9, 1], f"armor_set={number}")
        assert f"d{attack.evasion_die}/{attack.reduction}" == numbers
    for lacking in {"stealth", "power"} - set(armors):
        with pytest.raises(RuleError, match=rf"set {number} has no {lacking} .* armor_set=8\."):
            strike("delta", "", f"armor={lacking}", [9, 1], f"armor_set={number}")


@pytest.mark.parametrize("number", ARMOR_SETS)
def test_every_ready_made_fits_every_armor_set(number):
    game = ScriptedFight(options=f"armor_set={number}")
    for name, stats in {**DELTA.catalog.characters, **DELTA.catalog.enemies}.items():
        game.enemy(name, stats)
    assert len(game.fight.combatants) == 8


def test_the_armor_set_cannot_change_under_one_who_needs_it():
    game = facing("armor=stealth", "")
    with pytest.raises(RuleError, match=r"Vex's sheet does not fit.*armor_set=7 or armor_set=8"):
        game.do(SetRules({"armor_set": "3"}))


@pytest.mark.parametrize("die", ["20", "d20", "1D20"])
def test_the_d20_variant(die):
    assert strike("delta", "", "armor=d20/0", [20, 17], f"attack_die={die}").delta == 3


def test_the_attack_die_is_a_d12_unless_changed():
    with pytest.raises(RuleError, match="a d12, which cannot show 13"):
        strike("delta", "", "", [13, 1])


@pytest.mark.parametrize("distance", ["close", "medium", "long"])
@pytest.mark.parametrize(
    ("weapon", "ranges"),
    [("Vibroblade", "close"), ("5x4", "close and medium"), ("Sniper Rifle", "medium and long")],
)
def test_range_bands(weapon, ranges, distance):
    attack = ("delta", f"weapon={weapon}", "", [9, 3])
    assert strike(*attack).range is None
    if distance in ranges:
        assert strike(*attack, f"range={distance}").range == distance
    else:
        with pytest.raises(RuleError, match=f"works at {ranges} range, not at {distance}"):
            strike(*attack, f"range={distance}")


def test_a_standing_range_holds_until_an_attack_or_the_gm_says_otherwise():
    game = facing("weapon=Vibroblade", "")
    game.do(SetField({"range": "medium"}))
    with pytest.raises(RuleError, match="not at medium"):
        game.attack("Vex", "A")
    assert game.up == ["Vex"]
    assert game.attack("Vex", "A", extra="range=close", faces=[1, 1])[0].range == "close"
    game.passes("A")
    game.do(SetField({"range": "off"}))
    assert game.attack("Vex", "A")[0].range is None


def test_with_no_weapon_named_the_first_in_reach_is_used():
    armed = "weapon=Vibroblade, Shotgun, Sniper Rifle"
    assert strike("delta", armed, "", [9, 3]).weapon == "Vibroblade"
    assert strike("delta", armed, "", [9, 3], "range=long").weapon == "Sniper Rifle"
    with pytest.raises(RuleError, match="Shotgun works at close and medium"):
        strike("delta", armed, "", [9, 3], "range=long weapon=shotgun")


def test_buttons_offer_standing_foes_and_weapons_in_reach():
    game = facing("weapon=Vibroblade, Sniper Rifle", "", "")
    game.do(SetHp(game["B"].id, 0))
    assert labels(game) == ["A · Vibroblade", "A · Sniper Rifle"]
    game.do(SetField({"range": "long"}))
    assert labels(game) == ["A · Sniper Rifle"]


def test_buttons_offer_each_group_of_an_area_attack_once():
    assert labels(facing("weapon=Grenade Launcher", "", "", "")) == ["A, B and C"]
    assert labels(facing("weapon=Grenade Launcher", "", "", "", "")) == [
        "A, B and C",
        "B, C and D",
        "C, D and A",
        "D, A and B",
    ]


def test_with_nothing_in_reach_the_plan_is_to_close_in():
    game = facing("weapon=Vibroblade", "")
    game.do(SetField({"range": "long"}))
    assert labels(game) == []
    assert plan(game.fight, 1).verb == "advance"


@pytest.mark.parametrize(
    ("foe", "weapon"), [("armor=heavy", "Slug Thrower"), ("shield=20", "Laser Carbine")]
)
def test_the_plan_suits_its_weapon_to_an_open_foe_but_cannot_read_a_hidden_one(foe, weapon):
    armed = "weapon=Laser Carbine, Slug Thrower"
    assert plan(facing(armed, foe).fight, 1).weapon == weapon
    assert plan(facing(armed, foe, hidden=True).fight, 1).weapon == "Slug Thrower"


def test_the_plan_keeps_an_area_weapon_for_a_crowd():
    armed = "weapon=Assault Rifle, Grenade Launcher"
    assert plan(facing(armed, "").fight, 1).weapon == "Assault Rifle"
    assert sorted(plan(facing(armed, "", "", "").fight, 1).targets) == [2, 3, 4]
