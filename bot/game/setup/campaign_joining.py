"""Lets a member join a campaign with a copy of a sheet, or with a ready-made character."""

from bot.game.call import Call
from bot.game.campaigns import party
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.transaction import CampaignTransaction, edit_campaign, read_campaign
from bot.game.setup import characters
from bot.game.setup.characters import Candidate
from bot.model.views import JoinMenu
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError
from rules.text.names import fold, look_up, whole_name


async def candidates(call: Call) -> tuple[LoadedCampaign, list[Candidate]]:
    campaign = await read_campaign(call)
    async with call.read() as store:
        return campaign, await _candidates(store, call, campaign)


async def menu(call: Call, page: int) -> JoinMenu:
    campaign, offered = await candidates(call)
    async with call.read() as store:
        return await characters.menu(
            store, campaign.row.id, campaign.rules.stage_fight({}), offered, page
        )


async def join(call: Call, typed: str) -> CampaignTransaction | None:
    """Join the campaign. Return None if it is not clear with which character."""
    campaign, offered = await candidates(call)
    if same := whole_name(typed, [one.name for one in campaign.cast]):
        raise RuleError(
            f"{same} is in the party already. Choose another, or see them with /campaign sheet."
        )
    if typed.strip():
        hint = f"Make one with /sheet create, in the {campaign.row.system} system."
        chosen = look_up(typed, {one.name: one for one in offered}, "character called", hint)
    elif playing := [one for one in campaign.own(call.user_id) if not campaign.is_dead(one)]:
        raise RuleError(
            f"You are in the party already, as {playing[0].name}. To ask for another character, "
            "name it with the character option."
        )
    elif len(own := [one for one in offered if one.is_own]) == 1:
        chosen = own[0]
    else:
        return None
    return await join_as(call, campaign.row.id, chosen.key)


async def join_as(call: Call, campaign_id: int, key: str) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        offered = {one.key: one for one in await _candidates(tx.store, call, tx)}
        if tx.row.id != campaign_id or key not in offered:
            raise RuleError("That character is not yours, or is taken. Use /campaign join anew.")
        chosen = offered[key]
        stats = await characters.stats_of(tx.store, tx.system, chosen)
        await party.enter(tx, chosen.name, stats, chosen.sheet_id)
    return tx


async def _candidates(store: UnitOfWork, call: Call, campaign: LoadedCampaign) -> list[Candidate]:
    """List whom the caller can join as. One who left the party comes back as they were."""
    offered = await characters.candidates(store, call, campaign.system)
    theirs = campaign.ever_played_by(call.user_id)
    names = {fold(one.name) for one in (*theirs, *campaign.cast)}
    copied = {one.sheet_id for one in theirs} - {None}
    return [
        *(Candidate(one.name, character=one) for one in theirs if one.left),
        *(one for one in offered if fold(one.name) not in names and one.sheet_id not in copied),
    ]
