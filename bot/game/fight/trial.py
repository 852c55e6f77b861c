"""Tries an action without playing it."""

from random import Random

from rules.engine.dice import RandomDice
from rules.engine.step import step
from rules.model.actions import Action
from rules.model.state import Fight


def tried(fight: Fight, action: Action) -> Fight:
    """Return the fight that would follow, with dice that decide nothing, or raise RuleError."""
    return step(fight, action, RandomDice(Random(0)))[0]
