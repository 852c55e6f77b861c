"""The group, and how its commands answer."""

from discord import app_commands

from bot.commands.interactions.exchange import Exchange
from bot.game.campaigns import views
from bot.game.campaigns.transaction import CampaignTransaction
from bot.render import campaigns

group = app_commands.Group(name="campaign", description="A party that lasts from fight to fight")


async def announce(exchange: Exchange, tx: CampaignTransaction, *, discreet: bool = False) -> None:
    """With `discreet`, the card is not the reply, which would show the options that were typed."""
    entry = tx.entry
    post = None if discreet or not entry.row.cause else campaigns.card(views.card(tx, entry))
    await exchange.announce_card(post, entry.row.number)
