"""Corleo's healers and necromancers, alone and in whole team battles."""

from random import Random

import pytest

from rules.engine.acts.automatic import plan
from rules.engine.dice import RandomDice
from rules.engine.step import step
from rules.model.actions import Modify, Remove, SetField, SetOrders
from rules.systems import get_system
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from rules.view import GM
from tests.rules import contract
from tests.rules.play import told
from tests.rules.systems.corleo.arena import Arena

CORLEO = get_system("corleo")
HEALER = "level=4 element=sacred pow=2 stm=2"
NECROMANCER = "level=6 element=dark pow=2 stm=2 rng=1"
CORPSES = "corpses=12 heat at a2, 2 heat at a3"


def ward(cell="a2", healer=HEALER):
    arena = Arena(f"lanes=1 place=Bo {cell}", Ash=healer, Bo="level=4", Rex="")
    arena.set_hp("Ash", 10)
    arena.set_hp("Bo", 10)
    return arena


@pytest.mark.parametrize(
    ("cell", "healer", "targets", "gains"),
    [
        ("a2", HEALER, (), (19, 0)),
        ("a3", HEALER, ("Bo",), (0, 19)),
        ("a2", HEALER, ("Ash", "Bo"), (13, 10)),
        ("a2", HEALER, ("Bo", "Ash"), (10, 13)),
        ("a5", HEALER, ("Bo",), (0, 13)),
        ("a2", "level=4 element=sacred pow=2", ("Bo",), (0, 11)),
        ("a2", "level=4 element=sacred pow=20 stm=1", ("Bo",), (0, 40)),
    ],
)
def test_healing(cell, healer, targets, gains):
    arena = ward(cell, healer)
    arena.act("Ash", "heal", *targets, faces=[5])
    assert (arena["Ash"].hp - 10, arena["Bo"].hp - 10, arena.up) == (*gains, ["Bo"])


def test_a_split_heals_card():
    assert told(ward().act("Ash", "heal", "Ash", "Bo", faces=[5])[:1]).splitlines() == [
        "Ash heals Ash: 13 HP",
        "Ash heals Bo: 10 HP",
        "🎲 5 (d10) + 14 bonus = 19",
        "Bonus: 6 (3 × POW) + 8 (2 × level)",
        "2/3 of 19, rounded up = 13",
        "1/2 of 19, rounded up = 10",
        "STM left: 1",
    ]


@pytest.mark.parametrize(
    ("healer", "verb", "targets", "reason"),
    [
        (HEALER, "heal", ("Ash", "Bo"), "close range"),
        (HEALER, "heal", ("Rex",), "living ally"),
        (NECROMANCER, "heal", (), "Only a healer"),
        (HEALER, "vertigo", ("Rex",), "in range"),
        ("element=dark rng=9", "vertigo", ("Rex",), "1 STM"),
        ("stm=1 rng=9", "vertigo", ("Rex",), "Only a healer"),
        (HEALER, "raise", (), "Only a necromancer"),
        (NECROMANCER, "command", (), "controls no corpse"),
    ],
)
def test_refused_powers(healer, verb, targets, reason):
    with pytest.raises(RuleError, match=reason):
        ward("a3", healer).act("Ash", verb, *targets)


def test_the_defeated_are_past_healing():
    arena = ward()
    arena.set_hp("Bo", 0)
    with pytest.raises(RuleError, match="out of the fight"):
        arena.act("Ash", "heal", "Bo")


def test_vertigo_cast_first_weakens_this_rounds_attack_and_does_not_stack():
    arena = Arena("place=Rex a2", Ash=HEALER, Bo=HEALER, Rex="")
    assert arena.act("Ash", "vertigo", "Rex")[0].stm_left == 1
    with pytest.raises(RuleError, match="does not stack"):
        arena.act("Bo", "vertigo", "Rex")
    arena.orders("Bo", "vertigo=self")
    arena.passes("Bo")
    event = arena.attack("Rex", "Bo", faces=[1, 1, 1, 10])[0]
    assert (event.hit, event.damage, event.vertigo) == (False, 0, 10)


def test_vertigo_is_spent_if_no_attack_comes():
    arena = Arena("place=Rex a2", Ash=HEALER, Rex="")
    arena.act("Ash", "vertigo", "Rex")
    arena.passes("Rex", "Ash")
    assert arena.attack("Rex", "Ash")[0].vertigo == 0


@pytest.mark.parametrize(
    ("order", "target", "answered"),
    [("no", "Ash", False), ("self", "Ash", True), ("self", "Bo", False), ("allies", "Bo", True)],
)
def test_vertigo_answers_by_standing_order_and_takes_the_casters_turn(order, target, answered):
    arena = Arena("place=Rex a2", Rex="", Ash=HEALER, Bo="")
    arena.orders("Ash", f"vertigo={order}")
    arena.attack("Rex", target, faces=[4, 4, 4, 5])
    assert arena[target].sheet.max_hp - arena[target].hp == (13 if answered else 18)
    assert arena.up == ["Bo" if answered else "Ash"]


def test_one_who_has_acted_cannot_answer_and_one_who_has_struck_is_past_vertigo():
    arena = Arena("place=Rex a2", Ash=HEALER, Rex="", Bo=HEALER)
    arena.orders("Ash", "vertigo=self")
    arena.passes("Ash")
    assert "Vertigo" not in told(arena.attack("Rex", "Ash"))
    with pytest.raises(RuleError, match="has had their turn"):
        arena.act("Bo", "vertigo", "Rex")


def test_a_speedster_who_answered_may_still_step():
    arena = Arena("place=Ash a3, Rex a4", Rex="", Ash=f"{HEALER} class=speedster")
    arena.orders("Ash", "vertigo=self")
    arena.attack("Rex", "Ash")
    assert [choice.act.to for choice in CORLEO.choices(arena.fight, arena["Ash"])] == ["a2"]
    arena.move("Ash", "back")
    assert arena.up == ["Rex"]


def test_an_answer_takes_a_turn_that_adrenaline_had_put_off():
    arena = Arena("place=Rex a2", Ash=f"{HEALER} class=powerhouse", Rex="class=speedster", Bo="")
    arena.orders("Ash", "vertigo=self")
    arena.set_hp("Rex", 9)
    arena.orders("Rex", "adrenaline=yes")
    assert "Ash's turn was spent on Vertigo" in told(arena.attack("Rex", "Ash"))
    assert arena.up == ["Bo"]


def test_corpses_are_rolled_as_in_the_source():
    arena = Arena(Ash="", Rex="")
    arena.field("corpses=4", faces=[1, 1, 4, 2, 12, 2, 3, 3])
    rolled = [(corpse.element, corpse.level, corpse.rng) for corpse in arena.fight.board.corpses]
    assert rolled == [("heat", 12, 4), ("heat", 2, 1), ("sacred", 3, 1), ("water", 3, 1)]


def graveyard(rex="", ash=NECROMANCER, corpses=CORPSES):
    return Arena(corpses, Ash=ash, Rex=f"hp=200 {rex}")


def test_raised_corpses_each_attack_once_from_their_own_cells_for_one_stm():
    arena = graveyard()
    arena.act("Ash", "raise", "Rex", faces=[3, 3, 1, 2])
    assert arena["Rex"].hp == 200 - (6 + 12) - (3 + 2 - 2)
    assert (arena["Ash"].status.stm_spent, arena.up) == (1, ["Rex"])


@pytest.mark.parametrize("ash", ["element=dark pow=1 stm=1 rng=9", "element=dark pow=9 stm=1"])
def test_pow_and_rng_limit_control(ash):
    arena = graveyard(ash=ash, corpses="corpses=5 heat at a3, 2 heat at a4")
    with pytest.raises(RuleError, match="two or more"):
        arena.act("Ash", "golem")
    arena.act("Ash", "raise")
    assert (arena.names, arena.cell("Corpse")) == (["Ash", "Rex", "Corpse"], "a3")


def test_a_golem_needs_one_element():
    with pytest.raises(RuleError, match="of one element"):
        graveyard(corpses="corpses=5 heat at a2, 5 water at a3").act("Ash", "golem")


def test_a_corpse_blocks_its_lane_for_two_hits_but_not_a_shot():
    arena = graveyard(ash="element=dark pow=1 stm=9", corpses=f"{CORPSES} place=Rex a4")
    arena.act("Ash", "raise", extra="corpses=a3")
    with pytest.raises(RuleError, match="Corpse blocks"):
        arena.move("Rex", "forward")
    assert arena.attack("Rex", "Ash", faces=[7, 8])[0].hit
    for present in (True, False):
        arena.act("Ash", "command")
        arena.attack("Rex", "Corpse")
        assert ("Corpse" in arena.names) is present
    assert [corpse.level for corpse in arena.fight.board.corpses] == [12]


def test_the_sources_golem():
    arena = graveyard()
    events = arena.act("Ash", "golem", "Rex", faces=[2, 2])
    assert told(events[:1]).splitlines() == [
        "Ash builds Golem (G1) at a3",
        "Level 27, RNG 5",
        "Corpses (12 + 2) × 1.5 = 21",
        "21 + 6 (master's level) = 27",
    ]
    assert arena["Rex"].hp == 200 - 31


def test_risen_corpses_can_be_combined_later():
    arena = graveyard()
    arena.act("Ash", "raise")
    arena.passes("Rex")
    arena.act("Ash", "golem")
    assert (arena.names, arena["Ash"].status.stm_spent) == (["Ash", "Rex", "Golem"], 2)


def test_a_golem_is_paid_for_each_round_and_falls_when_it_cannot_be():
    arena = graveyard()
    arena.act("Ash", "golem")
    arena.passes("Rex", "Ash")
    assert "Golem" in arena.names
    arena.passes("Rex")
    assert "Golem falls: Ash is out of STM" in told(arena.events)
    assert len(arena.fight.board.corpses) == 2


@pytest.mark.parametrize(
    ("weapon", "faces", "stands"),
    [("psionic", [8, 7], True), ("melee", [4, 4], True), ("psionic", [1, 1], False)],
)
def test_only_a_psionic_critical_harms_a_golem_and_it_ruins_the_corpses(weapon, faces, stands):
    arena = graveyard("class=cormini", corpses=f"{CORPSES} place=Rex a4")
    arena.act("Ash", "golem")
    arena.attack("Rex", "Golem", weapon=weapon, faces=faces)
    assert ("Golem" in arena.names, arena.fight.board.corpses) == (stands, ())


def test_vertigo_on_its_master_fells_a_golem_even_as_an_answer():
    arena = graveyard(f"{HEALER} rng=4")
    arena.act("Ash", "golem")
    assert "Golem falls" in told(arena.act("Rex", "vertigo", "Ash"))
    hp = arena["Rex"].hp
    arena.orders("Rex", "vertigo=self")
    assert "Golem falls" in told(arena.act("Ash", "golem", "Rex"))
    assert arena["Rex"].hp == hp


def test_a_master_stays_in_range_or_lets_go():
    arena = graveyard(corpses="corpses=1 heat at a4 place=Ash a2")
    arena.act("Ash", "raise")
    arena.passes("Rex")
    with pytest.raises(RuleError, match="out of range"):
        arena.move("Ash", "back")
    arena.act("Ash", "release")
    arena.move("Ash", "back")
    assert (arena.names, arena.cell("Ash")) == (["Ash", "Rex"], "a1")


def test_thralls_fall_with_their_master():
    for removed in (True, False):
        arena = graveyard()
        arena.act("Ash", "golem")
        events = arena.do(Remove(arena["Ash"].id)) if removed else arena.set_hp("Ash", 0)
        assert "Golem falls" in told(events)
        assert arena.seen.winner == "Enemies"


def test_a_hidden_masters_level_stays_out_of_its_golems_card_and_badges():
    arena = graveyard()
    arena.do(Modify(arena["Ash"].id, hidden=True))
    events = arena.act("Ash", "golem")
    assert "Level 27" in told(events, GM)
    assert "level" not in told(events).lower() + str(arena.seen.combatants)


class TestTeamBattlesAmongCorpses(contract.Contract):
    """The whole contract again, on a field and with orders that bring every power into play."""

    @pytest.fixture
    def system(self, monkeypatch):
        plain = contract.skirmish

        def skirmish(system, turns="initiative", first=0):
            fight, dice = plain(system, turns, size=4, first=first), RandomDice(Random(first))
            field = "obstacles=b3 c4 corpses=9 heat a2, 2 heat c2, 3 heat d3, 7 dark a5, 1 dark c5"
            orders = {"adrenaline": "yes", "vertigo": "allies" if first % 2 else "no"}
            setup = [
                SetField(parse_stats(field)),
                *(SetOrders(i, orders) for i in fight.combatants),
            ]
            for action in setup:
                fight, _ = step(fight, action, dice)
            return fight

        monkeypatch.setattr(contract, "skirmish", skirmish)
        return CORLEO


@pytest.mark.parametrize("field", ["lanes=1", "lanes=2 length=12 obstacles=a3 b5 a7 b9"])
@pytest.mark.parametrize("element", ["sacred", "dark", "heat"])
def test_the_plan_finds_its_way_to_a_finish(field, element):
    stats = f"element={element} stm=2"
    arena = Arena(field, Ash=stats, Bo=f"{stats} class=speedster", Rex=stats, Sal=stats)
    while not arena.fight.decided and arena.fight.round < 60:
        arena.do(plan(arena.fight, arena.fight.up[0]))
    assert arena.fight.decided
