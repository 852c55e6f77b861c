"""Enters a campaign's fight in its story, and finds who of the party takes part."""

from collections.abc import Sequence

from bot.game.campaigns import party
from bot.game.campaigns.loaded import Character, LoadedCampaign
from bot.game.campaigns.transaction import campaign_of_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.participants import Identity
from bot.game.fight.transaction import FightTransaction
from bot.model.entries import FightStarted
from bot.store.unit import UnitOfWork
from rules.model.events import told
from rules.text.errors import RuleError
from rules.text.stats import Stats


async def campaign_of(store: UnitOfWork, loaded: LoadedFight) -> LoadedCampaign | None:
    id_ = loaded.row.campaign_id
    row = await store.campaigns.by_id(loaded.row.guild_id, id_) if id_ else None
    return LoadedCampaign(row, loaded.now) if row else None


async def enter_story(
    tx: FightTransaction, without: str, *, seats_party: bool
) -> Sequence[tuple[int, Character]]:
    """Note a new fight in its campaign's story, and return each player and character to seat."""
    campaign = await campaign_of_fight(tx)
    campaign.meta.fights += 1
    campaign.note(
        FightStarted(fight_id=tx.row.id), told("life.started", name=tx.row.name), announce=False
    )
    await campaign.save()
    absent = campaign.several(without) if without.strip() else []
    going = [one for one in campaign.cast if one not in absent and not campaign.is_dead(one)]
    if not (going and seats_party):
        return []
    await tx.store.fights.engage(tx.row.id, [one.id for one in going], campaign.row.last_entry)
    return [(campaign.player_of(one) or 0, one) for one in going]


async def draw_from_party(
    tx: FightTransaction, identity: Identity, stats: Stats, *, may_enrol: bool
) -> Character | None:
    """Return the campaign's own copy of a character that is joining its fight, or None for a guest.

    One that left the party comes back to it, and with `may_enrol` a newcomer joins it.
    """
    campaign, user_id = await campaign_of_fight(tx), tx.user_in(identity.seat) or 0
    if one := campaign.character_for(user_id, identity):
        if one.left:
            party.readmit(campaign, one)
    elif not may_enrol:
        return None
    else:
        try:
            one = party.admit(campaign, user_id, identity.name, stats, identity.sheet_id)
        except RuleError:  # The party is full, or has someone of that name.
            return None
    await campaign.save()
    await tx.store.fights.engage(tx.row.id, [one.id], campaign.row.last_entry)
    return one
