"""The game, pure: no Discord, no database, no clock and no global random.

The names exported here are the public ones. The modules behind them may change.
"""

from rules.engine.acts.automatic import plan
from rules.engine.dice import Dice, GivenDice, RandomDice
from rules.engine.step import step
from rules.model.actions import Act, Add, Begin, Continue
from rules.model.events import Event, Strike
from rules.model.state import Fight
from rules.systems import get_system
from rules.text.errors import RuleError
from rules.text.stats import parse_stats
from rules.view import GM, PUBLIC, view_event

__all__ = [
    "GM",
    "PUBLIC",
    "Act",
    "Add",
    "Begin",
    "Continue",
    "Dice",
    "Event",
    "Fight",
    "GivenDice",
    "RandomDice",
    "RuleError",
    "Strike",
    "get_system",
    "parse_stats",
    "plan",
    "step",
    "view_event",
]
