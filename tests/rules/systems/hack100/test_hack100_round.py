"""Hack100: initiative, ties, delay and movement."""

from collections import Counter
from random import Random

import pytest

from rules.engine.effects import BURNING, STUNNED
from rules.model.actions import PASS, Act, Add, Afflict, Remove, SetHp, SetRules, Skip
from rules.model.events import Decided, InitiativeRolled, Strike
from rules.text.errors import RuleError
from rules.view import PUBLIC, view_combatant
from tests.rules.play import ScriptedFight, told

DEADLY = "weapon=+50"
HIT, MISS = (20, 90), (90, 20)


def arena(options="", turns="initiative", **rolls):
    """A fight begun with these initiative dice. Names from A to M are the players."""
    table = ScriptedFight("hack100", options, turns)
    for name in rolls:
        (table.player if name < "N" else table.enemy)(name, DEADLY)
    table.begin(rolls.values())
    return table


def notes(table, name):
    return view_combatant(table.fight, table[name], PUBLIC).notes


def offered(table, name):
    """What each button offers, by label."""
    buttons = {}
    for choice in table.fight.system.choices(table.fight, table[name]):
        buttons.setdefault(choice.button, {})[choice.label] = choice.act
    return buttons


def rest_of_round(table):
    """Pass until the next round, and say who was up at each step."""
    steps, number = [], table.fight.round
    while table.fight.round == number:
        steps.append(table.up)
        table.passes(*table.up)
    return steps


class TestInitiative:
    def test_it_is_a_d10_and_the_agility_bonus(self):
        table = ScriptedFight("hack100")
        table.player("Ann", "agility=29")
        table.enemy("Orc", "agility=61")
        rolled = [e for e in table.begin([10, 7]) if isinstance(e, InitiativeRolled)]
        assert [(event.sides, event.total) for event in rolled] == [(10, 12), (10, 13)]
        assert table.up == ["Orc"]

    @pytest.mark.parametrize(("options", "first"), [("", "Orc"), ("initiative=once", "Ann")])
    def test_it_is_rolled_each_round_unless_a_house_rule_keeps_it(self, options, first):
        table = arena(options, Ann=9, Orc=2)
        table.passes("Ann")
        table.act("Orc", PASS, faces=[1, 10])
        assert (table.fight.round, table.up) == (2, [first])


class TestTies:
    def test_the_tied_are_up_together_and_act_in_any_order(self):
        table = arena(Ann=5, Bo=1, Orc=5)
        table.passes("Orc")
        assert rest_of_round(table) == [["Ann"], ["Bo"]]

    def test_a_latecomer_who_ties_with_those_up_acts_just_after_them(self):
        table = arena(Ann=5, Orc=1)
        table.do(Add("Rat"), [5])
        assert rest_of_round(table) == [["Ann"], ["Rat"], ["Orc"]]

    def test_they_can_drop_each_other(self):
        table = arena(Ann=5, Orc=5)
        assert "Tied initiative: Orc still acts" in told(table.attack("Ann", "Orc", faces=HIT))
        assert (table.up, table.fight.decided) == (["Orc"], False)
        assert notes(table, "Orc") == ["last action"]
        assert table.attack("Orc", "Ann", faces=HIT)[-1] == Decided(winner=None)

    def test_the_fight_is_decided_once_the_last_action_is_spent(self):
        for action in (Act(2, targets=(1,)), Act(2, PASS), Skip()):
            table = arena(Ann=5, Orc=5)
            table.attack("Ann", "Orc", faces=HIT)
            assert table.do(action, MISS)[-1] == Decided(winner="Players")

    def test_holding_the_turn_does_not_cost_the_victim_its_action(self):
        table = arena(Ann=5, Bo=1, Orc=5, Rat=1)
        table.attack("Ann", "Orc", faces=HIT, hold=True)
        assert table.up == ["Ann", "Orc"]
        table.attack("Orc", "Ann", faces=HIT)
        assert table.up == ["Bo", "Rat"]

    def test_a_last_action_is_only_an_attack(self):
        table = arena(Ann=5, Orc=5, Rat=1)
        table.attack("Ann", "Orc", faces=HIT)
        assert list(offered(table, "Orc")) == ["Attack"]
        for verb in ("move", "delay"):
            with pytest.raises(RuleError, match="Orc is falling"):
                table.act("Orc", verb, to="3")
        table.attack("Orc", "Ann", faces=MISS, hold=True)
        assert table.up == ["Rat"]

    def test_none_is_owed_to_one_who_ranks_lower_has_acted_or_has_run(self):
        for roll, first in ((4, None), (5, Act(2, PASS)), (5, Act(2, "move", to="13", hold=True))):
            table = arena(Ann=5, Orc=roll, Rat=1)
            if first:
                table.do(first)
            assert "still acts" not in told(table.attack("Ann", "Orc", faces=HIT))
            assert table.up == ["Rat"]

    def test_none_is_owed_to_one_whom_the_gm_drops(self):
        table = arena(Ann=5, Orc=5, Rat=1)
        table.passes("Ann")
        table.do(SetHp(table["Orc"].id, 0))
        assert table.up == ["Rat"]

    def test_the_gm_can_correct_the_hp_of_one_who_is_owed_it(self):
        table = arena(Ann=5, Orc=5)
        table.attack("Ann", "Orc", faces=HIT)
        table.do(SetHp(table["Orc"].id, -1))
        assert table.up == ["Orc"]

    def test_none_is_owed_to_one_who_burns_to_death(self):
        table = arena(Ann=9, Bo=5, Orc=5, Rat=1)
        table.do(SetHp(table["Orc"].id, 1))
        table.do(Afflict(table["Orc"].id, BURNING))
        table.passes("Ann")
        assert table.up == ["Bo"]

    def test_nobody_waits_for_a_last_action_that_has_no_target(self):
        table = arena(Ann=5, Orc=5, Rat=5)
        table.attack("Ann", "Orc", faces=HIT)
        assert table.attack("Rat", "Ann", faces=HIT)[-1] == Decided(winner="Enemies")
        assert table.up == []

    @pytest.mark.parametrize("turns", ["open", "sides"])
    def test_only_initiative_turns_are_simultaneous_or_can_be_delayed(self, turns):
        table = arena(turns=turns, Ann=5, Orc=5)
        with pytest.raises(RuleError, match="needs initiative turns"):
            table.act("Ann", "delay")
        events = table.attack("Ann", "Orc", faces=HIT)
        assert "still acts" not in told(events)
        assert table.fight.decided


class TestDelay:
    @pytest.mark.parametrize(
        ("after", "order"),
        [((), ["Bo", "Orc", "Rat", "Ann"]), (("Orc",), ["Bo", "Orc", "Ann", "Rat"])],
    )
    def test_the_turn_comes_after_another_or_at_the_rounds_end(self, after, order):
        table = arena("initiative=once", Ann=9, Bo=7, Orc=5, Rat=4)
        table.act("Ann", "delay", *after)
        assert notes(table, "Ann") == ["delaying"]
        assert rest_of_round(table) == [[name] for name in order]
        assert rest_of_round(table) == [["Ann"], ["Bo"], ["Orc"], ["Rat"]]

    def test_it_steps_out_of_a_tie(self):
        table = arena(Ann=5, Orc=5, Rat=4)
        table.act("Ann", "delay", "Orc")
        assert table.up == ["Orc"]
        table.attack("Orc", "Ann", faces=HIT)
        assert table.fight.decided

    def test_those_who_delay_to_the_same_place_act_simultaneously(self):
        table = arena(Ann=9, Bo=1, Orc=5)
        table.act("Ann", "delay")
        table.act("Orc", "delay")
        table.passes("Bo")
        table.attack("Ann", "Orc", faces=HIT)
        assert table.up == ["Orc"]

    def test_one_can_wait_for_another_who_is_waiting(self):
        table = arena(Ann=9, Orc=5, Rat=1)
        table.act("Ann", "delay")
        table.act("Orc", "delay", "Ann")
        assert rest_of_round(table) == [["Rat"], ["Ann"], ["Orc"]]

    def test_the_turn_still_comes_if_the_one_awaited_is_gone(self):
        for action in (Remove(2), SetHp(2, 0)):
            table = arena(Ann=9, Orc=5, Rat=1)
            table.act("Ann", "delay", "Orc")
            table.do(action)
            assert rest_of_round(table) == [["Ann"], ["Rat"]]

    def test_one_dropped_while_waiting_loses_the_turn(self):
        table = arena(Ann=9, Bo=1, Orc=5)
        table.act("Ann", "delay")
        table.attack("Orc", "Ann", faces=HIT)
        assert rest_of_round(table) == [["Bo"]]

    def test_effects_tick_once_in_a_delayed_turn(self):
        table = arena(Ann=7, Bo=9, Orc=5)
        table.do(Afflict(table["Ann"].id, BURNING))
        table.passes("Bo")
        table.act("Ann", "delay")
        table.passes("Orc")
        assert (table.up, table["Ann"].hp) == (["Ann"], 12 - BURNING.damage)

    def test_a_stun_suffered_while_waiting_costs_one_turn_the_next(self):
        table = arena("initiative=once", Ann=9, Orc=5)
        table.act("Ann", "delay")
        table.do(Afflict(table["Ann"].id, STUNNED))
        assert rest_of_round(table) == [["Orc"], ["Ann"]]
        assert rest_of_round(table) == [["Orc"]]
        assert table.up == ["Ann"]

    def test_a_newcomer_and_a_change_of_turns_leave_it_its_turn(self):
        table = arena(Ann=9, Orc=5)
        table.act("Ann", "delay")
        table.do(Add("Rat"), [1])
        table.do(SetRules(turns="open"))
        table.do(SetRules(turns="initiative"))
        assert rest_of_round(table) == [["Orc"], ["Rat"], ["Ann"]]

    def test_refusals(self):
        def refused(name, message, *after):
            with pytest.raises(RuleError, match=message):
                table.act(name, "delay", *after)

        table = arena(Ann=9, Bo=7, Orc=5, Rat=1)
        table.act("Ann", "move", to="1")
        refused("Ann", "Only a whole turn")
        table.passes("Ann")
        refused("Bo", "Ann has no turn left", "Ann")
        table.act("Bo", "delay", "Orc")
        refused("Bo", "not Bo's turn")
        table.passes("Orc")
        refused("Bo", "already delayed")
        table.passes("Bo")
        refused("Rat", "Nobody else is left")
        assert "Delay" not in offered(table, "Rat")


class TestMovement:
    def test_the_buttons_split_a_move_around_the_attack(self):
        table = arena(Ann=9, Orc=5)
        assert list(offered(table, "Ann")) == ["Attack", "Attack, then move", "Move", "Delay"]
        table.do(offered(table, "Ann")["Move"]["3 m"])
        table.do(offered(table, "Ann")["Attack, then move"]["Orc"], MISS)
        assert notes(table, "Ann") == ["has attacked", "moved 3/12 m", "engaged with Orc"]
        assert {b: list(labels) for b, labels in offered(table, "Ann").items()} == {
            "Move": ["3 m", "6 m", "9 m"]
        }
        assert "9 m (12 m this turn)" in told(table.do(offered(table, "Ann")["Move"]["9 m"]))
        assert table.up == ["Orc"]

    def test_a_turn_has_one_action_and_only_so_many_metres(self):
        table = arena(Ann=9, Orc=5)
        table.act("Ann", "move", to="5")
        table.attack("Ann", "Orc", faces=MISS, hold=True)
        with pytest.raises(RuleError, match="no action left"):
            table.attack("Ann", "Orc")
        with pytest.raises(RuleError, match="7 m left"):
            table.act("Ann", "move", to="8")

    @pytest.mark.parametrize(("metres", "hold"), [("5", False), ("12", True)])
    def test_an_attack_ends_the_turn_unless_metres_are_left_and_held_for(self, metres, hold):
        table = arena(Ann=9, Orc=5)
        table.act("Ann", "move", to=metres)
        table.attack("Ann", "Orc", faces=MISS, hold=hold)
        assert table.up == ["Orc"]

    def test_giving_up_the_action_doubles_the_move(self):
        table = arena("initiative=once", Ann=9, Orc=5)
        with pytest.raises(RuleError, match="24 m left"):
            table.act("Ann", "move", to="25")
        assert "gives up the action" in told(table.act("Ann", "move", to="13", hold=True))
        with pytest.raises(RuleError, match="no action left"):
            table.attack("Ann", "Orc")
        table.act("Ann", "move", to="11")
        table.passes("Orc")
        assert "24 m (no attack)" in offered(table, "Ann")["Move"]

    @pytest.mark.parametrize(
        ("to", "said"),
        [(" 5 ", "5 m"), ("5M", "5 m"), ("5 meters, to the Door", "5 m to the Door")],
    )
    def test_distances_as_people_type_them(self, to, said):
        assert told(arena(Ann=9, Orc=5).act("Ann", "move", to=to)) == f"Ann moves {said}"

    @pytest.mark.parametrize("to", ["", "0", "-3", "2.5", "5 ft", "5 miles", "north", "9" * 5000])
    def test_anything_else_is_refused(self, to):
        with pytest.raises(RuleError, match="whole number of metres"):
            arena(Ann=9, Orc=5).act("Ann", "move", to=to)


@pytest.mark.parametrize("seed", range(40))
def test_however_ties_and_delays_fall_each_turn_comes_once(seed):
    random = Random(seed)
    names = ("Ann", "Bo", "Cy", "Orc", "Rat", "Wolf")
    table = arena(**{name: random.randint(1, 2) for name in names})
    strikes, had_a_turn, hit_while_waiting = Counter(), set(), set()
    while table.fight.round == 1 and not table.fight.decided:
        up, actor = table.up, random.choice(table.up)
        button = random.choice([{"": Act(table[actor].id, PASS)}, *offered(table, actor).values()])
        act = random.choice(list(button.values()))
        events = table.do(act)
        if act.verb != "delay":
            had_a_turn.add(actor)
        # A move draws only free attacks, which are nobody's turn.
        for event in (e for e in events if isinstance(e, Strike) and act.verb != "move"):
            strikes[actor] += 1
            victim = event.target.name
            if event.hit and victim not in up:
                hit_while_waiting.add(victim)
                assert victim not in table.up
            elif event.hit and victim not in had_a_turn and table.fight.foes_of(table[victim]):
                assert victim in table.up
    assert set(strikes.values()) <= {1}
    assert table.fight.decided or had_a_turn | hit_while_waiting == set(names)
