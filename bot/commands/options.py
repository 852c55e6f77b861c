"""What several commands share."""

from typing import Any

import discord
from discord.app_commands import Command, ContextMenu, Group

from bot.game.fight.meta import OnMiss
from bot.game.times import parse_deadline
from rules.text.errors import RuleError

Commands = tuple[Command[Any, ..., Any] | ContextMenu | Group, ...]

TURNS = "initiative: a strict order; sides: a whole side at a time; open: anyone, at any time"
PACE = {
    "deadline": "Time for a turn, such as 24h or 2 days, or off",
    "missed": "At the deadline: tell the GM, skip the turn, or follow standing orders",
    "auto_npcs": "NPCs play their turns by themselves",
    "carry_over": "Damage stays on sheets when a fight ends",
    "turns": TURNS,
}


def pace_changes(
    deadline: str | None, missed: OnMiss | None, auto_npcs: bool | None, carry_over: bool | None
) -> dict[str, Any]:
    seconds = None if deadline is None else parse_deadline(deadline)
    return {
        "deadline": seconds,
        "missed": missed,
        "auto_npcs": auto_npcs,
        "carry_over": carry_over,
    }


def human(member: discord.Member) -> int:
    if member.bot:
        raise RuleError("That is a bot, which cannot take part. Name a person.")
    return member.id
