"""A player's commands in a fight."""

from bot.commands.options import Commands
from bot.commands.play import catching_up, deeds, duels, seats, turns

COMMANDS: Commands = (
    *turns.COMMANDS,
    *deeds.COMMANDS,
    *seats.COMMANDS,
    *duels.COMMANDS,
    *catching_up.COMMANDS,
)
