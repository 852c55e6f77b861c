"""Moves deadlines so that nobody loses time to an outage, or to a change of the clock."""

from collections.abc import Sequence
from contextlib import suppress

from bot.game.call import Call
from bot.game.fight.access import edit_fight
from bot.game.fight.meta import Countdown
from rules.text.errors import RuleError

Outage = tuple[int, int]
"""An outage is the start and end of a time when the bot could not be reached."""


def give_back(turn: Countdown, outages: Sequence[Outage]) -> None:
    """Move a deadline on by the time lost to outages, which come in order and may overlap."""
    for began, ended in outages:
        if turn.due and not turn.late and began < turn.due and ended > turn.since:
            turn.due += ended - max(began, turn.since)
            turn.since = ended


async def set_back(
    call: Call, fight_id: int, outages: Sequence[Outage], change: tuple[int, int]
) -> None:
    """Move deadlines back with the clock, so that each turn keeps the time that it had left."""
    was, became = change
    with suppress(RuleError):  # It has ended, or cannot be read.
        async with edit_fight(call, fight_id) as tx:
            for turn in tx.meta.countdowns():
                if turn.due and not became <= turn.since <= call.now:  # Not set or moved since.
                    give_back(turn, outages)
                    turn.due, turn.since = turn.due - (was - became), became
                    tx.owe("tracker")
