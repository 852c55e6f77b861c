"""Changes who runs a fight or a campaign, by adding co-GMs or handing it over."""

from bot.game.call import Call
from bot.game.campaigns.transaction import CampaignTransaction, edit_campaign
from bot.game.common.rights import Right, Role
from bot.game.common.transaction import GameTransaction
from bot.game.fight.access import edit_fight
from bot.game.fight.transaction import FightTransaction
from bot.model.entries import Shared
from rules.model.events import told
from rules.text.errors import RuleError

MAX_GMS_OF_A_CAMPAIGN = 10


async def share(call: Call, user_id: int, role: str) -> FightTransaction:
    """Make a member a co-GM of the fight here, its only GM, or no GM."""
    async with edit_fight(call, needs=Right.APPOINT) as tx:
        had_a_gm = bool(tx.rights.users(Role.GM))
        _change_gms(tx, user_id, role)
        if role == "hand-over" or not had_a_gm:  # The new GM has not heard of the NPCs who are up.
            tx.automatic_turns_off = True
            for one in tx.up:
                if not tx.player_of(one):
                    tx.meta.turns.pop(one.id, None)
    return tx


async def share_campaign(call: Call, user_id: int, role: str) -> CampaignTransaction:
    """Change the GMs of the campaign here. Its open fights keep the GMs that they have."""
    async with edit_campaign(call, needs=Right.APPOINT, even_if_full=True) as tx:
        _change_gms(tx, user_id, role)
        if len(tx.rights.users(Role.GM)) > MAX_GMS_OF_A_CAMPAIGN:
            raise RuleError(f"A campaign has up to {MAX_GMS_OF_A_CAMPAIGN} GMs. Remove one first.")
    return tx


def _change_gms(tx: GameTransaction, user_id: int, role: str) -> None:
    gms, seat, game = tx.rights.users(Role.GM), tx.seat(user_id), tx.row.kind
    if role == "remove":
        if user_id not in gms:
            command = "/status" if game == "fight" else "/campaign show"
            raise RuleError(f"That member is not a GM of this {game}. {command} shows who is.")
        if len(gms) == 1:
            raise RuleError(f"A {game} needs a GM. Hand it over to someone first.")
        tx.rights.dismiss(seat)
        news = told("seats.steps_down" if user_id == tx.call.user_id else "seats.removed")
    elif gms == (user_id,) or (role == "co-gm" and user_id in gms):
        raise RuleError(f"That member is a GM of this {game} already.")
    else:
        tx.rights.appoint(seat, alone=role == "hand-over")
        news = told("seats.new_co_gm" if gms and role == "co-gm" else "seats.new_gm", game=game)
    tx.note(Shared(member=seat), news)
