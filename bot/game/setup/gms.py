"""Who runs a fight: co-GMs, and handing it over."""

from bot.entries import Shared
from bot.game.call import Call
from bot.game.fight.access import edit_fight
from bot.game.fight.rights import Right, Role
from bot.game.fight.transaction import FightTransaction
from rules.text.errors import RuleError


async def share(call: Call, user_id: int, role: str) -> FightTransaction:
    """Make a member a co-GM, the only GM, or no GM."""
    async with edit_fight(call, needs=Right.APPOINT) as tx:
        gms, seat = tx.rights.users(Role.GM), tx.seat(user_id)
        if role == "remove":
            if user_id not in gms:
                raise RuleError("That member is not a GM of this fight. /status shows who is.")
            if len(gms) == 1:
                raise RuleError("A fight needs a GM. Hand it over to someone first.")
            tx.rights.dismiss(seat)
            news = "A co-GM steps down" if user_id == call.user_id else "A co-GM is removed"
        elif gms == (user_id,) or (role == "co-gm" and user_id in gms):
            raise RuleError("That member is a GM of this fight already.")
        else:
            tx.rights.appoint(seat, alone=role == "hand-over")
            news = f"The fight has a new {'co-GM' if gms and role == 'co-gm' else 'GM'}"
        tx.note(Shared(member=seat), news)
        if role == "hand-over" or not gms:  # The new GM has not been told of the NPCs who are up.
            tx.automatic_turns_off = True
            for one in tx.up:
                if not tx.player_of(one):
                    tx.meta.turns.pop(one.id, None)
    return tx
