from random import Random

import pytest

from rules.engine.turns import in_order
from rules.model.actions import PASS, Act, Add, Modify, Remove, SetHp, SetRules, Skip
from rules.model.state import ENEMIES, PLAYERS
from rules.text.errors import RuleError
from rules.view import GM
from tests.rules.play import ScriptedFight, told

A, B, C, D = 1, 2, 3, 4


def four(turns="initiative", passed=""):
    """A and C against B and D, in that order, with initiatives of 20 down to 17."""
    table = ScriptedFight(turns=turns)
    for name, add in zip("ABCD", [table.player, table.enemy] * 2, strict=True):
        add(name)
    table.begin_in_order()
    table.passes(*passed)
    return table


def next_turns(table, count):
    """Who gets the coming turns, with a bar between rounds."""
    names, number = "", table.fight.round
    for _ in range(count):
        names += "|" * (table.fight.round - number) + table.up[0]
        number = table.fight.round
        table.passes(table.up[0])
    return names


def test_initiative_is_a_d20_plus_the_stat_rolled_once():
    table = ScriptedFight()
    table.player("A", "initiative=5")
    table.enemy("B")
    assert "A: initiative 9 (d20) + 5 = 14" in told(table.begin([9, 1, 15, 1]))
    assert next_turns(table, 6) == "BA|BA|BA"


def test_ties_go_to_the_higher_stat_then_a_second_roll_then_the_first_to_join():
    table = ScriptedFight()
    for name, stats in zip("ABCD", ["", "", "", "initiative=2"], strict=True):
        table.player(name, stats)
    table.begin([10, 5, 10, 9, 10, 5, 8, 1])
    assert next_turns(table, 8) == "DBAC|DBAC"
    table.do(Add("E", side=PLAYERS), [10, 7])
    assert next_turns(table, 10) == "DBEAC|DBEAC"


@pytest.mark.parametrize(
    ("passed", "initiative", "turns"),
    [
        ("", [20, 2], "ABCD|EAB"),
        ("A", [20, 2], "BCD|EABC"),
        ("A", [19, 1], "BECD|ABE"),
        ("ABC", [19, 1], "D|ABECD|A"),
        ("ABC", [1, 1], "DE|ABCDE"),
    ],
)
def test_a_latecomer_acts_this_round_only_if_its_place_is_still_to_come(passed, initiative, turns):
    table = four(passed=passed)
    table.do(Add("E"), initiative)
    assert next_turns(table, 7) == turns


@pytest.mark.parametrize("leave", [Remove, lambda id_: SetHp(id_, 0)], ids=["removed", "falls"])
@pytest.mark.parametrize(
    ("passed", "who", "number", "turns"),
    [
        ("", A, 1, "BCD|BC"),
        ("A", B, 1, "CD|ACD"),
        ("AB", A, 1, "CD|BCD"),
        ("A", C, 1, "BD|ABD"),
        ("AB", D, 1, "C|ABC|A"),
        ("ABC", D, 2, "ABC|AB"),
    ],
)
def test_leaving_the_order_disturbs_nobody(leave, passed, who, number, turns):
    table = four(passed=passed)
    table.do(leave(who))
    assert table.fight.round == number
    assert next_turns(table, 5) == turns


@pytest.mark.parametrize(
    ("who", "passed", "turns"),
    [(C, "A", "BCD|AB"), (B, "A", "CD|ABC"), (A, "", "BCD|AB"), (D, "AB", "CD|ABC")],
)
def test_the_healed_act_this_round_only_if_their_place_is_still_to_come(who, passed, turns):
    table = four()
    table.do(SetHp(who, 0))
    table.passes(*passed)
    table.do(SetHp(who, 5))
    assert next_turns(table, 5) == turns


def test_falling_and_being_healed_gives_no_second_turn():
    table = four(passed="AB")
    table.do(SetHp(A, 0))
    table.do(SetHp(A, 5))
    assert next_turns(table, 4) == "CD|AB"


@pytest.mark.parametrize(("who", "to", "turns"), [(A, 1, "BCD|BCDA"), (D, 30, "BDC|DABC")])
def test_a_changed_initiative_neither_gives_nor_costs_a_turn(who, to, turns):
    table = four(passed="A")
    table.do(Modify(who, initiative=to))
    assert next_turns(table, 7) == turns


def test_a_decided_fight_waits_and_goes_on_when_a_foe_is_back():
    table = four(passed="A")
    table.do(SetHp(D, 0))
    assert "Last side standing: Players" in told(table.do(SetHp(B, 0)))
    with pytest.raises(RuleError, match="The fight is decided"):
        table.passes("C")
    table.do(SetHp(D, 5))
    assert next_turns(table, 4) == "CD|AC"


def test_acting_out_of_turn_is_refused():
    table = four()
    with pytest.raises(RuleError, match=r"It is not C's turn\. The fight is waiting on A"):
        table.passes("C")
    with pytest.raises(RuleError, match="nothing to skip"):
        table.do(Skip((C,)))
    table.do(SetHp(C, 0))
    with pytest.raises(RuleError, match="C is down"):
        table.passes("C")


def test_a_fight_begins_once_and_with_two():
    table = ScriptedFight()
    table.player("A")
    with pytest.raises(RuleError, match="has not begun"):
        table.passes("A")
    with pytest.raises(RuleError, match="needs two combatants"):
        table.begin()
    with pytest.raises(RuleError, match="already begun"):
        four().begin()


def test_a_side_acts_in_any_order_and_then_the_next():
    table = four("sides")
    assert table.up == ["A", "C"]
    table.passes("C")
    with pytest.raises(RuleError, match="not C's turn"):
        table.passes("C")
    table.player("E")
    assert table.up == ["A", "E"]
    table.do(Skip())
    assert table.up == ["B", "D"]
    table.passes("D", "B")
    assert (table.fight.round, table.up) == (2, ["A", "C", "E"])


def test_open_turns_let_anyone_act_again_and_count_a_round_when_all_have():
    table = four("open", passed="DDBDA")
    assert (table.fight.round, table.up) == (1, ["C"])
    table.passes("C")
    assert table.fight.round == 2


def test_changing_the_mode_keeps_the_rounds_turns():
    table = four("sides", passed="C")
    table.do(SetRules(turns="initiative"))
    assert next_turns(table, 7) == "ABD|ABCD"


@pytest.mark.parametrize("seed", range(40))
def test_under_any_meddling_the_turn_goes_to_the_next_one_standing(seed):
    """The model is a token that walks round a ring, which shares no logic with the engine."""
    random = Random(seed)
    table = ScriptedFight(seed=seed)
    for name in "ABCD":
        table.enemy(name)
    table.player("Hero")
    table.begin([face for _ in range(5) for face in (random.randint(1, 3), random.randint(1, 2))])
    keep = {1, 5}  # One on each side stays up, so that the fight is never decided.

    def place(one):
        return tuple(-number for number in one.initiative), one.id

    token, number = min(map(place, table.fight.combatants.values())), 1
    for _ in range(80):
        [up] = table.fight.up
        victim = random.choice([up, in_order(table.fight)[-1].id, *table.fight.combatants])
        actions = [Act(up, PASS), Act(up, PASS), Skip(), SetHp(victim, 9)]
        actions.append(Add("X", side=random.choice([PLAYERS, ENEMIES])))
        if victim not in keep:
            actions += [SetHp(victim, 0), Remove(victim)]
        unchanged = SetHp(victim, table.fight.get(victim).hp)
        action = random.choice([action for action in actions if action != unchanged])
        table.do(action, [random.randint(1, 3), random.randint(1, 2)])

        ring = sorted(place(one) for one in table.fight.combatants.values() if one.standing)
        if isinstance(action, Act | Skip) or token not in ring:
            later = [other for other in ring if other > token]
            token, number = (later[0], number) if later else (ring[0], number + 1)
        assert (table.fight.up, table.fight.round) == ((token[1],), number), action


@pytest.mark.parametrize("newcomer", [Add("Kit", side=PLAYERS), Add("Kit", controller=1)])
def test_npcs_on_one_side_wait_for_a_player_or_another_side(newcomer):
    table = ScriptedFight()
    table.do(Add("Raider", count=2))
    with pytest.raises(RuleError, match=r"on one side.* Add another side"):
        table.begin()
    table.do(newcomer)
    table.begin()
    assert table.fight.round == 1


def test_setting_hp_shows_the_change_to_those_who_may_know_it():
    table = ScriptedFight()
    table.enemy("Ogre", "hp=50 wounds=3", hidden=True)
    events = table.do(SetHp(A, 90))
    assert told(events, GM) == "Ogre's HP: 47 → 50\nOgre is Unhurt: 50/50 HP"
    assert told(events) == "Ogre's HP changed\nOgre is Unhurt"


@pytest.mark.parametrize(
    ("hp", "asked", "way_out"),
    [(50, 90, "set hp=90"), (9, 9, "another number"), (0, -5, "any lower")],
)
def test_setting_hp_must_change_it(hp, asked, way_out):
    table = ScriptedFight()
    table.enemy("Ogre", "hp=50 wounds=3")
    table.do(SetHp(A, hp))
    with pytest.raises(RuleError, match=way_out):
        table.do(SetHp(A, asked))
