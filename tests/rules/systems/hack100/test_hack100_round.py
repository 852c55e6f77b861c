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
    game = ScriptedFight("hack100", options, turns)
    for name in rolls:
        (game.player if name < "N" else game.enemy)(name, DEADLY)
    game.begin(rolls.values())
    return game


def notes(game, name):
    return view_combatant(game.fight, game[name], PUBLIC).notes


def offered(game, name):
    """What each button offers, by label."""
    buttons = {}
    for choice in game.fight.system.choices(game.fight, game[name]):
        buttons.setdefault(choice.button, {})[choice.label] = choice.act
    return buttons


def rest_of_round(game):
    """Pass until the next round, and say who was up at each step."""
    steps, number = [], game.fight.round
    while game.fight.round == number:
        steps.append(game.up)
        game.passes(*game.up)
    return steps


class TestInitiative:
    def test_it_is_a_d10_and_the_agility_bonus(self):
        game = ScriptedFight("hack100")
        game.player("Ann", "agility=29")
        game.enemy("Orc", "agility=61")
        rolled = [e for e in game.begin([10, 7]) if isinstance(e, InitiativeRolled)]
        assert [(event.sides, event.total) for event in rolled] == [(10, 12), (10, 13)]
        assert game.up == ["Orc"]

    @pytest.mark.parametrize(("options", "first"), [("", "Orc"), ("initiative=once", "Ann")])
    def test_it_is_rolled_each_round_unless_a_house_rule_keeps_it(self, options, first):
        game = arena(options, Ann=9, Orc=2)
        game.passes("Ann")
        game.act("Orc", PASS, faces=[1, 10])
        assert (game.fight.round, game.up) == (2, [first])


class TestTies:
    def test_the_tied_are_up_together_and_act_in_any_order(self):
        game = arena(Ann=5, Bo=1, Orc=5)
        game.passes("Orc")
        assert rest_of_round(game) == [["Ann"], ["Bo"]]

    def test_a_latecomer_who_ties_with_those_up_acts_just_after_them(self):
        game = arena(Ann=5, Orc=1)
        game.do(Add("Rat"), [5])
        assert rest_of_round(game) == [["Ann"], ["Rat"], ["Orc"]]

    def test_they_can_drop_each_other(self):
        game = arena(Ann=5, Orc=5)
        assert "Tied initiative: Orc still acts" in told(game.attack("Ann", "Orc", faces=HIT))
        assert (game.up, game.fight.decided) == (["Orc"], False)
        assert notes(game, "Orc") == ["last action"]
        assert game.attack("Orc", "Ann", faces=HIT)[-1] == Decided(winner=None)

    def test_the_fight_is_decided_once_the_last_action_is_spent(self):
        for action in (Act(2, targets=(1,)), Act(2, PASS), Skip()):
            game = arena(Ann=5, Orc=5)
            game.attack("Ann", "Orc", faces=HIT)
            assert game.do(action, MISS)[-1] == Decided(winner="Players")

    def test_holding_the_turn_does_not_cost_the_victim_its_action(self):
        game = arena(Ann=5, Bo=1, Orc=5, Rat=1)
        game.attack("Ann", "Orc", faces=HIT, hold=True)
        assert game.up == ["Ann", "Orc"]
        game.attack("Orc", "Ann", faces=HIT)
        assert game.up == ["Bo", "Rat"]

    def test_a_last_action_is_only_an_attack(self):
        game = arena(Ann=5, Orc=5, Rat=1)
        game.attack("Ann", "Orc", faces=HIT)
        assert list(offered(game, "Orc")) == ["Attack"]
        for verb in ("move", "delay"):
            with pytest.raises(RuleError, match="Orc is falling"):
                game.act("Orc", verb, to="3")
        game.attack("Orc", "Ann", faces=MISS, hold=True)
        assert game.up == ["Rat"]

    def test_none_is_owed_to_one_who_ranks_lower_has_acted_or_has_run(self):
        for roll, first in ((4, None), (5, Act(2, PASS)), (5, Act(2, "move", to="13", hold=True))):
            game = arena(Ann=5, Orc=roll, Rat=1)
            if first:
                game.do(first)
            assert "still acts" not in told(game.attack("Ann", "Orc", faces=HIT))
            assert game.up == ["Rat"]

    def test_none_is_owed_to_one_whom_the_gm_drops(self):
        game = arena(Ann=5, Orc=5, Rat=1)
        game.passes("Ann")
        game.do(SetHp(game["Orc"].id, 0))
        assert game.up == ["Rat"]

    def test_the_gm_can_correct_the_hp_of_one_who_is_owed_it(self):
        game = arena(Ann=5, Orc=5)
        game.attack("Ann", "Orc", faces=HIT)
        game.do(SetHp(game["Orc"].id, -1))
        assert game.up == ["Orc"]

    def test_none_is_owed_to_one_who_burns_to_death(self):
        game = arena(Ann=9, Bo=5, Orc=5, Rat=1)
        game.do(SetHp(game["Orc"].id, 1))
        game.do(Afflict(game["Orc"].id, BURNING))
        game.passes("Ann")
        assert game.up == ["Bo"]

    def test_nobody_waits_for_a_last_action_that_has_no_target(self):
        game = arena(Ann=5, Orc=5, Rat=5)
        game.attack("Ann", "Orc", faces=HIT)
        assert game.attack("Rat", "Ann", faces=HIT)[-1] == Decided(winner="Enemies")
        assert game.up == []

    @pytest.mark.parametrize("turns", ["open", "sides"])
    def test_only_initiative_turns_are_simultaneous_or_can_be_delayed(self, turns):
        game = arena(turns=turns, Ann=5, Orc=5)
        with pytest.raises(RuleError, match="needs initiative turns"):
            game.act("Ann", "delay")
        events = game.attack("Ann", "Orc", faces=HIT)
        assert "still acts" not in told(events)
        assert game.fight.decided


class TestDelay:
    @pytest.mark.parametrize(
        ("after", "order"),
        [((), ["Bo", "Orc", "Rat", "Ann"]), (("Orc",), ["Bo", "Orc", "Ann", "Rat"])],
    )
    def test_the_turn_comes_after_another_or_at_the_rounds_end(self, after, order):
        game = arena("initiative=once", Ann=9, Bo=7, Orc=5, Rat=4)
        game.act("Ann", "delay", *after)
        assert notes(game, "Ann") == ["delaying"]
        assert rest_of_round(game) == [[name] for name in order]
        assert rest_of_round(game) == [["Ann"], ["Bo"], ["Orc"], ["Rat"]]

    def test_it_steps_out_of_a_tie(self):
        game = arena(Ann=5, Orc=5, Rat=4)
        game.act("Ann", "delay", "Orc")
        assert game.up == ["Orc"]
        game.attack("Orc", "Ann", faces=HIT)
        assert game.fight.decided

    def test_those_who_delay_to_the_same_place_act_simultaneously(self):
        game = arena(Ann=9, Bo=1, Orc=5)
        game.act("Ann", "delay")
        game.act("Orc", "delay")
        game.passes("Bo")
        game.attack("Ann", "Orc", faces=HIT)
        assert game.up == ["Orc"]

    def test_one_can_wait_for_another_who_is_waiting(self):
        game = arena(Ann=9, Orc=5, Rat=1)
        game.act("Ann", "delay")
        game.act("Orc", "delay", "Ann")
        assert rest_of_round(game) == [["Rat"], ["Ann"], ["Orc"]]

    def test_the_turn_still_comes_if_the_one_awaited_is_gone(self):
        for action in (Remove(2), SetHp(2, 0)):
            game = arena(Ann=9, Orc=5, Rat=1)
            game.act("Ann", "delay", "Orc")
            game.do(action)
            assert rest_of_round(game) == [["Ann"], ["Rat"]]

    def test_one_dropped_while_waiting_loses_the_turn(self):
        game = arena(Ann=9, Bo=1, Orc=5)
        game.act("Ann", "delay")
        game.attack("Orc", "Ann", faces=HIT)
        assert rest_of_round(game) == [["Bo"]]

    def test_effects_tick_once_in_a_delayed_turn(self):
        game = arena(Ann=7, Bo=9, Orc=5)
        game.do(Afflict(game["Ann"].id, BURNING))
        game.passes("Bo")
        game.act("Ann", "delay")
        game.passes("Orc")
        assert (game.up, game["Ann"].hp) == (["Ann"], 12 - BURNING.damage)

    def test_a_stun_suffered_while_waiting_costs_one_turn_the_next(self):
        game = arena("initiative=once", Ann=9, Orc=5)
        game.act("Ann", "delay")
        game.do(Afflict(game["Ann"].id, STUNNED))
        assert rest_of_round(game) == [["Orc"], ["Ann"]]
        assert rest_of_round(game) == [["Orc"]]
        assert game.up == ["Ann"]

    def test_a_newcomer_and_a_change_of_turns_leave_it_its_turn(self):
        game = arena(Ann=9, Orc=5)
        game.act("Ann", "delay")
        game.do(Add("Rat"), [1])
        game.do(SetRules(turns="open"))
        game.do(SetRules(turns="initiative"))
        assert rest_of_round(game) == [["Orc"], ["Rat"], ["Ann"]]

    def test_refusals(self):
        def refused(name, message, *after):
            with pytest.raises(RuleError, match=message):
                game.act(name, "delay", *after)

        game = arena(Ann=9, Bo=7, Orc=5, Rat=1)
        game.act("Ann", "move", to="1")
        refused("Ann", "Only a whole turn")
        game.passes("Ann")
        refused("Bo", "Ann has no turn left", "Ann")
        game.act("Bo", "delay", "Orc")
        refused("Bo", "not Bo's turn")
        game.passes("Orc")
        refused("Bo", "already delayed")
        game.passes("Bo")
        refused("Rat", "Nobody else is left")
        assert "Delay" not in offered(game, "Rat")


class TestMovement:
    def test_the_buttons_split_a_move_around_the_attack(self):
        game = arena(Ann=9, Orc=5)
        assert list(offered(game, "Ann")) == ["Attack", "Attack, then move", "Move", "Delay"]
        game.do(offered(game, "Ann")["Move"]["3 m"])
        game.do(offered(game, "Ann")["Attack, then move"]["Orc"], MISS)
        assert notes(game, "Ann") == ["has attacked", "moved 3/12 m", "engaged with Orc"]
        assert {b: list(labels) for b, labels in offered(game, "Ann").items()} == {
            "Move": ["3 m", "6 m", "9 m"]
        }
        assert "9 m (12 m this turn)" in told(game.do(offered(game, "Ann")["Move"]["9 m"]))
        assert game.up == ["Orc"]

    def test_a_turn_has_one_action_and_only_so_many_metres(self):
        game = arena(Ann=9, Orc=5)
        game.act("Ann", "move", to="5")
        game.attack("Ann", "Orc", faces=MISS, hold=True)
        with pytest.raises(RuleError, match="no action left"):
            game.attack("Ann", "Orc")
        with pytest.raises(RuleError, match="7 m left"):
            game.act("Ann", "move", to="8")

    @pytest.mark.parametrize(("metres", "hold"), [("5", False), ("12", True)])
    def test_an_attack_ends_the_turn_unless_metres_are_left_and_held_for(self, metres, hold):
        game = arena(Ann=9, Orc=5)
        game.act("Ann", "move", to=metres)
        game.attack("Ann", "Orc", faces=MISS, hold=hold)
        assert game.up == ["Orc"]

    def test_giving_up_the_action_doubles_the_move(self):
        game = arena("initiative=once", Ann=9, Orc=5)
        with pytest.raises(RuleError, match="24 m left"):
            game.act("Ann", "move", to="25")
        assert "gives up the action" in told(game.act("Ann", "move", to="13", hold=True))
        with pytest.raises(RuleError, match="no action left"):
            game.attack("Ann", "Orc")
        game.act("Ann", "move", to="11")
        game.passes("Orc")
        assert "24 m (no attack)" in offered(game, "Ann")["Move"]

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
    game = arena(**{name: random.randint(1, 2) for name in names})
    strikes, had_a_turn, hit_while_waiting = Counter(), set(), set()
    while game.fight.round == 1 and not game.fight.decided:
        up, actor = game.up, random.choice(game.up)
        button = random.choice([{"": Act(game[actor].id, PASS)}, *offered(game, actor).values()])
        act = random.choice(list(button.values()))
        events = game.do(act)
        if act.verb != "delay":
            had_a_turn.add(actor)
        # A move draws only free attacks, which are nobody's turn.
        for event in (e for e in events if isinstance(e, Strike) and act.verb != "move"):
            strikes[actor] += 1
            victim = event.target.name
            if event.hit and victim not in up:
                hit_while_waiting.add(victim)
                assert victim not in game.up
            elif event.hit and victim not in had_a_turn and game.fight.foes_of(game[victim]):
                assert victim in game.up
    assert set(strikes.values()) <= {1}
    assert game.fight.decided or had_a_turn | hit_while_waiting == set(names)
