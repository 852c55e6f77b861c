"""The /gm group, and replies that keep its options from other members."""

from discord import app_commands

from bot.commands.interactions.exchange import Exchange
from bot.game.fight.transaction import FightTransaction
from bot.game.log.story import has_asides, view_entry
from bot.render.fight import cards

group = app_commands.Group(name="gm", description="Run the fight in this channel")


async def announce_privately(exchange: Exchange, tx: FightTransaction) -> None:
    """Reply to the GM alone with the whole result, as a public reply would show the options."""
    shown = view_entry(tx, tx.entries[0], exchange.call.user_id)
    await exchange.announce(tx, cards.details(shown, 0))


async def announce_unless_secret(exchange: Exchange, tx: FightTransaction) -> None:
    """Reply in public, unless the command concerned a reserve."""
    if has_asides(tx.entries[0]):
        await announce_privately(exchange, tx)
    else:
        await exchange.announce(tx)
