"""No run of edits grows a sheet or a fight without end, and no list makes a typo slow."""

from difflib import SequenceMatcher
from random import Random

import pytest

from rules import Add, RuleError, parse_stats, step
from rules.engine.dice import RandomDice
from rules.model.actions import Change
from rules.model.edits import edit_stats
from rules.model.state import MAX_COMBATANTS
from rules.systems import SYSTEMS
from rules.text.errors import unknown
from rules.text.stats import format_stats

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
            fight, _ = step(fight, Change(1, edits=edits), DICE)

    with pytest.raises(RuleError, match="a sheet holds 4,000"):
        grow()
    stats = fight.get(1).stats
    assert parse_stats(format_stats(stats)) == stats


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
        fight, _ = step(fight, Change(1, side=f"Side {number}"), DICE)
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
