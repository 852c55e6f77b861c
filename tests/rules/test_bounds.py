"""Nothing that a member can set up makes a fight, its record or its work grow without end."""

import json
from difflib import SequenceMatcher
from random import Random

import pytest

from rules import Add, RuleError, codec, parse_stats, step
from rules.campaign import rewards
from rules.campaign.character import CharacterState, Ruleset
from rules.engine.acts.automatic import plan
from rules.engine.dice import RandomDice
from rules.grid import sight
from rules.grid.sight import sees
from rules.model.actions import LayMap, Modify
from rules.model.edits import edit_stats
from rules.model.events import Strike
from rules.model.state import MAX_COMBATANTS
from rules.rulebook.loading import load
from rules.systems import SYSTEMS
from rules.text.errors import unknown
from rules.text.stats import format_stats
from tests.rules.play import ScriptedFight
from tests.rules.rulebook.books import around

DICE = RandomDice(Random(0))


@pytest.mark.parametrize("system", SYSTEMS)
def test_edits_stop_at_a_sheet_that_could_still_be_typed(system):
    rules = SYSTEMS[system]
    fight, _ = step(rules.new_fight(), Add("Ogre", parse_stats(rules.typical)), DICE)

    def grow():
        nonlocal fight
        for number in range(50):
            name = f"{number}{'x' * 60}"
            edits = {f"skill.{name}": "1"} | ({f"item.{name}": "1"} if number < 25 else {})
            fight, _ = step(fight, Modify(1, edits=edits), DICE)

    with pytest.raises(RuleError, match="a sheet holds 4,000"):
        grow()
    stats = fight.get(1).stats
    assert parse_stats(format_stats(stats)) == stats


def test_awards_and_gifts_stop_there_too():
    rules, name = Ruleset(SYSTEMS["delta"]), "x" * 60
    full = CharacterState({f"skill.{n:02}{name}": "1" for n in range(50)} | {"note": "x" * 430})
    giver = CharacterState(parse_stats(f"item.{name}=1 weapon.A{name}=2x2 weapon.Spare=1x1"))
    for grow in (
        lambda: rewards.awarded(rules, full, 0, {f"item.{name}": "1"}),
        lambda: rewards.given(rules, giver, full, name, 1),
        lambda: rewards.given(rules, giver, full, f"A{name}", 1),
    ):
        with pytest.raises(RuleError, match="a sheet holds 4,000"):
            grow()
    assert rewards.awarded(rules, full, 5, {}).xp == 5


def test_a_sheet_that_is_already_too_long_can_be_changed_but_not_lengthened():
    model = SYSTEMS["freeform"].sheet_model
    stats = {"hp": "20"} | {f"trait{number}": "x" * 200 for number in range(30)}
    assert edit_stats(model, stats, {"hp": "15"})["hp"] == "15"
    with pytest.raises(RuleError, match="a sheet holds"):
        edit_stats(model, stats, {"note": "more"})


def test_letters_that_expand_count_at_their_full_length():
    with pytest.raises(RuleError, match="over 4,000"):
        parse_stats("note=" + "\ufdfa" * 300)


def test_sides_that_everyone_has_left_do_not_pile_up():
    fight, _ = step(SYSTEMS["delta"].new_fight(), Add("Ogre", {}, count=2), DICE)
    for number in range(3 * MAX_COMBATANTS):
        fight, _ = step(fight, Modify(1, side=f"Side {number}"), DICE)
    assert len(fight.sides) <= MAX_COMBATANTS
    assert {one.side for one in fight.combatants.values()} <= set(fight.sides)


@pytest.mark.parametrize("length", [5, 12, 64])
def test_a_typo_among_thousands_is_compared_with_few_and_still_found(length, monkeypatch):
    random, compared, ratio = Random(length), [], SequenceMatcher.ratio
    names = ["".join(random.choices("abcdefghijklmnoprstu", k=length)) for _ in range(2000)]
    monkeypatch.setattr(SequenceMatcher, "ratio", lambda self: compared.append(1) or ratio(self))
    for name in names[::200]:
        compared.clear()
        assert f"Did you mean “{name}”" in str(unknown("NPC", f"{name[:3]}z{name[3:]}", names))
        assert len(compared) < 20


def test_an_area_attack_on_everyone_with_long_cards_leaves_a_small_record():
    lines = ", ".join([f'"{{target}} takes {{damage}} {"x" * 150}"'] * 20)
    book = around("damage = 1d4", action=f"area = 5\nrange = 30\ncard = [{lines}]")
    game = ScriptedFight(load(book), turns="open")
    game.player("Mage")
    game.do(Add("Imp", {}, count=99))
    cells = [f"{column}{row}" for column in "BCDEFGHIJK" for row in range(1, 11)]
    imps = ", ".join(f"Imp {number} {cell}" for number, cell in enumerate(cells[:99], 1))
    game.do(LayMap("26x20", "", "", f"Mage A19, {imps}"))
    game.begin()
    events = game.attack("Mage", "Imp 45")
    assert sum(isinstance(event, Strike) for event in events) == 99
    assert len(json.dumps([codec.dump_event(event) for event in events])) < 200_000


def test_a_plan_traces_no_line_of_sight_twice_however_many_actions_it_weighs(monkeypatch):
    actions = (f'[actions.a{n}]\nsteps = "damage = 2"\nrange = {40 - n // 2}' for n in range(49))
    game = ScriptedFight(load(around("damage = 1", "\n".join(actions))), turns="open")
    game.player("Mage")
    game.enemy("Imp")
    game.do(LayMap("26x40", "A20-Z20", "", "Mage A1, Imp Z40"))
    game.begin()
    traced = []
    monkeypatch.setattr(sight, "sees", lambda *line: traced.append(line[1:]) or sees(*line))
    plan(game.fight, game["Mage"].id)
    assert traced
    assert len(traced) == len(set(traced))
