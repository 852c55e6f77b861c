import pytest

from rules.engine.effects import BURNING, MAX_EFFECTS, STUNNED, describe_effect, make_effect
from rules.model.actions import AdjustHp, Afflict, Deed, Modify, RemoveEffect, SetHp
from rules.model.state import Effect
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from tests.rules.play import ScriptedFight, told

VEX, RAIDER = 1, 2


def typed(name, turns=None, rules=""):
    return make_effect(name, turns, parse_stats(rules), (STUNNED, BURNING))


def bearing(*effects, turns="initiative", stats=""):
    """Vex is up, and the Raider bears these."""
    table = ScriptedFight(turns=turns)
    table.player("Vex")
    table.enemy("Raider", stats)
    table.begin_in_order()
    for effect in effects:
        table.do(Afflict(RAIDER, effect))
    return table


def test_a_known_effect_keeps_its_rules_unless_they_are_changed():
    assert typed(" Burning") == BURNING
    assert typed("burning", 5, "attack=-1") == Effect("burning", 5, damage=2, attack=-1)
    assert typed("burning", rules="damage=0") == Effect("burning", 2)


def test_a_new_effect_with_no_rules_is_a_lasting_reminder():
    assert typed("Marked") == Effect("Marked")
    assert typed("Webbed", 2, "Stun: yes, defence=−2") == Effect("Webbed", 2, stun=True, defense=-2)


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        (("x", 0), "from 1 to 99 turns"),
        (("x", 100), "from 1 to 99 turns"),
        (("x", None, "stun=yes"), "A stun has to end"),
        (("x", 1, "damge=2"), "Did you mean “damage”"),
        (("x", 1, "damage=-2"), "at least 0"),
        ((" ",), "effect name is empty"),
    ],
)
def test_bad_effects_are_refused(effect, message):
    with pytest.raises(RuleError, match=message):
        typed(*effect)


@pytest.mark.parametrize(
    ("effect", "text"),
    [
        (Effect("marked"), "marked"),
        (BURNING, "burning (2 damage, 2 turns)"),
        (Effect("blessed", 1, heal=1, attack=2), "blessed (heals 1, attack +2, 1 turn)"),
        (Effect("prone", 0, defense=-2), "prone (defense -2, last turn)"),
    ],
)
def test_descriptions(effect, text):
    assert describe_effect(effect) == text


def test_an_effect_ticks_as_its_bearers_turns_start_and_ends_with_the_last():
    table = bearing(BURNING)
    seen = []
    for actor in ("Vex", "Raider") * 3:
        table.passes(actor)
        seen.append((table["Raider"].hp, len(table["Raider"].effects)))
    assert seen == [(28, 1), (28, 1), (26, 1), (26, 0), (26, 0), (26, 0)]


def test_an_effect_given_on_its_bearers_turn_counts_from_the_next():
    table = bearing()
    table.do(Afflict(VEX, STUNNED))
    table.passes("Vex", "Raider")
    assert "Vex loses a turn: stunned" in told(table.events)
    assert (table.up, table["Vex"].effects) == (["Raider"], ())


@pytest.mark.parametrize("turns", ["initiative", "sides", "open"])
def test_effects_tick_once_a_round_in_every_mode(turns):
    table = bearing(Effect("bleeding", damage=1), turns=turns)
    table.passes("Vex", "Raider")
    hp = table["Raider"].hp
    table.passes("Vex", "Raider", "Vex", "Raider")
    assert table["Raider"].hp == hp - 2


def test_play_resumes_when_everyone_was_stunned():
    table = bearing(Effect("asleep", 3, stun=True))
    table.do(Afflict(VEX, Effect("asleep", 3, stun=True)))
    table.passes("Vex")
    assert (table.fight.round, table.up) == (4, ["Raider"])


def test_healing_stops_at_full():
    table = bearing(Effect("mending", heal=5), stats="wounds=3")
    table.passes("Vex")
    assert table["Raider"].hp == 30


def test_one_who_falls_to_an_effect_loses_the_turn_and_every_effect():
    table = bearing(BURNING, Effect("mending", heal=5), stats="hp=2")
    table.passes("Vex")
    assert (table["Raider"].hp, table["Raider"].effects, table.fight.decided) == (0, (), True)


def test_the_fallen_cannot_be_afflicted():
    table = bearing()
    table.do(SetHp(RAIDER, 0))
    with pytest.raises(RuleError, match="Raider is down"):
        table.do(Afflict(RAIDER, BURNING))


def test_modifiers_of_both_sides_add_to_an_attack():
    table = bearing(Effect("cover", defense=3), Effect("marked", defense=-1, attack=9))
    table.do(Afflict(VEX, Effect("aiming", attack=5, defense=9)))
    assert table.attack("Vex", "Raider", faces=[6, 6])[0].delta == 5 - 3 + 1


def test_an_effect_replaces_its_namesake_and_can_be_lifted():
    table = bearing(Effect("Marked", 5), Effect("marked", 2))
    assert table["Raider"].effects == (Effect("marked", 2),)
    with pytest.raises(RuleError, match="Did you mean “marked”"):
        table.do(RemoveEffect(RAIDER, "market"))
    assert told(table.do(RemoveEffect(RAIDER, "MARKED"))) == "Raider loses an effect: marked"
    assert table["Raider"].effects == ()


def test_a_combatant_bears_only_so_many():
    table = bearing(*(Effect(f"curse {n}") for n in range(MAX_EFFECTS + 1)))
    assert len(table["Raider"].effects) == MAX_EFFECTS
    assert "already bears 10 effects" in told(table.events)


def test_an_effect_reads_well_whatever_its_name():
    table = bearing()
    gained = table.do(Afflict(RAIDER, Effect("poison", turns=3)))
    assert told(gained) == "Raider gains an effect: poison, 3 turns (only a reminder)"


@pytest.mark.parametrize(
    ("stats", "hidden", "said"),
    [
        ("wounds=2", False, ["Raider regains 2 HP: regen"]),
        ("wounds=2", True, ["Raider regains HP: regen"]),
        ("", False, []),
    ],
)
def test_a_healing_effect_claims_no_more_than_it_restored(stats, hidden, said):
    table = bearing(Effect("regen", heal=5), stats=stats)
    if hidden:
        table.do(Modify(RAIDER, hidden=True))
    table.passes("Vex")
    assert told(table.events).splitlines()[1:2] == said


@pytest.mark.parametrize("system", ["delta", "matched", "hourglass", "hack100"])
def test_an_attack_button_warns_of_effects_against_it(system):
    table = ScriptedFight(system, turns="open")
    table.player("Vex")
    table.enemy("Raider")
    table.begin()
    table.do(Afflict(VEX, Effect("dazed", attack=-2)))
    assert table.fight.system.choices(table.fight, table["Vex"])[0].label == "Raider · −2 effects"


def test_an_effects_card_gives_its_rules_and_new_turns_keep_them():
    game = bearing(typed("Poison", 3, "damage=1d6 attack=-1"))
    assert told(game.events).endswith("Poison, 3 turns (1d6 damage a turn, attack -1)")
    longer = make_effect("poison", 5, {}, (), game["Raider"].effects)
    assert longer == Effect("Poison", 5, damage="1d6", attack=-1)
    assert "Raider takes 4 damage: Poison, 🎲 1d6" in told(game.act("Vex", "pass", faces=[4]))


def test_temporary_hp_go_first_and_end_their_effect():
    game = bearing()
    game.do(Afflict(RAIDER, typed("aid", rules="temp_hp=1d8+2")), [4])
    game.do(AdjustHp((RAIDER,), "-4"))
    assert (game["Raider"].hp, game["Raider"].temp_hp) == (30, 2)
    game.act("Vex", "do", "Raider", deed=Deed("kicks", damage="5"))
    assert (game["Raider"].hp, game["Raider"].effects) == (27, ())


@pytest.mark.parametrize(
    ("ends", "passes"), [("start", 1), ("end", 2), ("caster start", 2), ("caster end", 3)]
)
def test_the_four_endings(ends, passes):
    game = bearing()
    deed = Deed("taunts", effect=f"marked ends={ends}", turns=1, free=True)
    game.act("Vex", "do", "Raider", deed=deed)
    for _ in range(passes):
        assert game["Raider"].effects
        game.passes(game.up[0])
    assert not game["Raider"].effects
