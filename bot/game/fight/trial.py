"""Trying an action without playing it."""

from random import Random

from rules.engine.dice import RandomDice
from rules.engine.step import step
from rules.model.actions import Action
from rules.model.state import Fight


def tried(fight: Fight, action: Action) -> Fight:
    """What would follow, with dice that decide nothing. Raises RuleError if it is illegal."""
    return step(fight, action, RandomDice(Random(0)))[0]
