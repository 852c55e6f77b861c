"""The group, and how its commands answer."""

from discord import app_commands

from bot.commands.interactions.exchange import Exchange
from bot.game.campaigns import views
from bot.game.campaigns.transaction import CampaignTransaction
from bot.render import campaigns
from bot.render.post import Post

group = app_commands.Group(name="campaign", description="A party that lasts from fight to fight")


async def announce(
    exchange: Exchange, tx: CampaignTransaction, privately: Post | None = None
) -> None:
    """Reply with the entry's card, or with `privately` if the typed options are secret."""
    entry = tx.entry
    card = None if privately or not entry.row.cause else campaigns.card(views.card(tx, entry))
    await exchange.announce_card(card, entry.row.number, privately)
