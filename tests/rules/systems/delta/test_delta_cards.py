"""D12 delta: what a card says, and to whom."""

import re
from random import Random

from rules.systems import get_system
from rules.view import GM, PUBLIC, view_combatant, view_event
from tests.rules.play import ScriptedFight, strike, told

DELTA = get_system("delta")


def ambush(raider="evasion=9 armor=medium", vex="attack=12 weapon.Blaster Rifle=7x4"):
    game = ScriptedFight()
    game.player("Vex", vex)
    game.enemy("Raider", raider, hidden=True)
    game.begin_in_order()
    return game


def test_against_a_hidden_npc_the_bonus_hides_in_its_evasion():
    events = ambush().attack("Vex", "Raider", faces=[10, 7])
    assert told(events).splitlines() == [
        "Vex fires Blaster Rifle at Raider: 10 damage",
        "🎲 Attack 10 (d12) vs evasion 5 → Δ5",
        "5 of 7 shots hit × (4 damage − 2 armor) = 10",
        "Raider is Hurt",
    ]
    assert told(events, GM).splitlines()[1:] == [
        "🎲 Attack 10 (d12) vs evasion 5 → Δ5",
        "Evasion 7 (d8) − 2 penalty = 5",
        "Rating 12 vs 9 gives evasion −2",
        "5 of 7 shots hit × (4 damage − 2 armor) = 10",
        "Raider is Hurt: 20/30 HP",
    ]


def test_from_a_hidden_npc_the_bonus_hides_in_its_attack():
    game = ambush("attack=7 weapon=5x4", "armor=light")
    game.passes("Vex")
    assert told(game.attack("Raider", "Vex", faces=[3, 4], extra="mod=-1")).splitlines()[:5] == [
        "Raider hits Vex: 6 damage",
        "🎲 Attack 6 vs evasion 4 (d10) → Δ2",
        "Attack 7 − 1 mod = 6",
        "2 shots hit × (4 damage − 1 armor) = 6",
        "Vex is Hurt: 24/30 HP",
    ]


def test_hidden_npcs_with_the_same_total_look_the_same():
    nimble = ambush("evasion=16 armor=d4/2 hp=31").attack("Vex", "Raider", faces=[10, 2])
    lucky = ambush("evasion=9 armor=d12/2 hp=35").attack("Vex", "Raider", faces=[10, 7])
    assert [view_event(e, PUBLIC) for e in nimble] == [view_event(e, PUBLIC) for e in lucky]


def test_a_hidden_npcs_shield_shows_only_what_it_stopped():
    game = ambush("shield=20 recharge=3", "weapon=2x4")
    events = game.attack("Vex", "Raider", faces=[9, 1])
    assert told(events).splitlines()[2:] == [
        "Δ counts hits, up to the shots fired",
        "2 of 2 shots hit, 4 damage each",
        "🛡️ Shield stops 2 hits",
    ]
    assert "(20 → 12)" in told(events, GM)
    assert view_combatant(game.fight, game["Raider"], PUBLIC).notes == []
    assert view_combatant(game.fight, game["Raider"], GM).notes == ["shield 15/20"]


def test_a_total_that_no_die_shows_is_explained_by_public_numbers_alone():
    note = "Evasion includes a secret modifier"
    events = ambush().attack("Vex", "Raider", faces=[3, 1])
    assert told(events).splitlines()[1:3] == ["🎲 Attack 3 (d12) vs evasion −1 → Δ4", note]
    assert note not in told(events, GM)
    # 9 is past this one's d4, but saying so would give the die away.
    assert note not in told(ambush("evasion=30 armor=d4/2").attack("Vex", "Raider", faces=[3, 3]))
    game = ambush("attack=0", "evasion=1")
    game.passes("Vex")
    assert "Attack includes a secret" in told(game.attack("Raider", "Vex", faces=[1, 4]))


def test_a_miss():
    assert strike("delta", "weapon=Shotgun", "", [2, 5], "range=close").lines() == [
        "Attacker misses Defender with Shotgun",
        "Range: close",
        "🎲 Attack 2 (d12) vs evasion 5 (d12) → Δ−3",
        "Δ is the number of hits: Δ1 is needed",
    ]


def test_a_blow_that_the_armor_stops():
    lines = strike("delta", "weapon.Fists=3x2+melee", "armor=heavy", [3, 1]).lines()
    assert lines[0] == "Attacker hits Defender with Fists: no damage"
    assert lines[-1] == "2 of 3 blows hit: 3 armor stops 2 damage"


def test_the_card_names_each_rule_that_changed_a_number():
    attack = strike("delta", "weapon=Railgun+energy+pierce", "armor=heavy shield=8", [12, 1])
    assert attack.lines()[2:] == [
        "Δ counts hits, up to the shots fired",
        "Scaling: 11 + 2 × Δ9 (max) = 29 damage",
        "Energy: the shield counts half",
        "Energy, pierce: 3 armor counts as 4",
        "1 of 1 shot hit, 29 damage each",
        "🛡️ Shield stops 4 damage (8 → 0)",
        "1 hit × (29 − 4 shield − 4 armor) = 21",
    ]


def value(expression):
    """The arithmetic in a piece of a card, without its words."""
    bare = re.sub(r"\((d\d+|max)\)|of \d+|[^\d()+×−]", " ", expression)
    return eval(bare.replace("×", "*").replace("−", "-"))


def test_every_card_adds_up_for_every_viewer():
    random = Random(5)
    for seed in range(300):
        game = ScriptedFight(seed=seed)
        for name in ("A", "B"):
            stats = (
                f"hp=999 attack={random.randint(0, 12)} evasion={random.randint(0, 12)} "
                f"weapon={random.choice(list(DELTA.catalog.weapons))} "
                f"armor=d8/{random.randint(0, 5)} shield={random.choice([0, 3, 8, 21])}"
            )
            (game.player if name == "A" else game.enemy)(name, stats)
        game[random.choice("AB")].hidden = random.random() < 0.7
        game.begin_in_order()
        attack = game.attack("A", "B", extra=f"mod={random.randint(-2, 4)}")[0]
        assert game["B"].hp == 999 - attack.damage - 2 * ("takes 2" in told(game.events))
        for viewer in (PUBLIC, GM):
            card = told([attack], viewer)
            rolls = re.search(r"Attack (.+) vs evasion (.+) → Δ(.+)", card).groups()
            assert value(rolls[0]) - value(rolls[1]) == value(rolls[2]), card
            sums = re.findall(r"^(.+) = (.+)$", card, re.MULTILINE)
            assert all(value(left) == value(right) for left, right in sums), card
            assert sum(int(n) for n in re.findall(r"hits? × .* = (\d+)", card)) == attack.damage
