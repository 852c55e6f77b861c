"""The comparison of secrets finds leaks that are planted in a system."""

from dataclasses import fields

import pytest

from rules.model import events
from rules.model.events import Said
from rules.rulebook.play.events import Struck
from rules.systems import SYSTEMS
from rules.systems.matched.cards import Attacked
from tests.rules.contract import SEEDS, compare_secrets


def assert_caught(system, leak):
    def run_the_contract():
        for seed in SEEDS[:4]:
            compare_secrets(SYSTEMS[system], seed)

    with pytest.raises(AssertionError, match=leak):
        run_the_contract()


@pytest.mark.parametrize("name", ["armor_dice", "weapon_dice"])
def test_a_secret_field_left_undeclared(monkeypatch, name):
    monkeypatch.setattr(events, "_secret_fields", events._secret_fields.__wrapped__)  # Uncached.
    monkeypatch.setattr(next(one for one in fields(Attacked) if one.name == name), "metadata", {})
    assert_caught("matched", f"the sheet of .* shows in .*matched.attack: {name}")


def test_exact_hp_in_a_line(monkeypatch):
    attack = SYSTEMS["hourglass"].verbs["attack"]
    procedure = attack.procedure

    def telling(use, dice):
        return [*procedure(use, dice), Said(text=f"{use.target.hp} HP left")]

    monkeypatch.setattr(attack, "procedure", telling)
    assert_caught("hourglass", "shows in .*said: text")


@pytest.mark.parametrize(
    ("secret", "badge"),
    [("(HP|sheet)", lambda one: one.hp), ("status", lambda one: one.status.shield)],
)
def test_a_secret_in_a_badge(monkeypatch, secret, badge):
    monkeypatch.setattr(SYSTEMS["delta"], "badges", lambda fight, one, known: [str(badge(one))])
    assert_caught("delta", f"the {secret} of .* shows in .*tracker")


def test_a_rulebooks_secret_step_on_a_public_card(monkeypatch):
    monkeypatch.setattr(Struck, "withheld", lambda event, knows: {})
    assert_caught("d20", "the sheet of .* shows in .*book.strike: entries")
