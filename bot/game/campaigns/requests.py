"""The GM's answer to what a player has asked for."""

from bot.game.call import Call
from bot.game.campaigns import acts, party
from bot.game.campaigns.transaction import CampaignTransaction, edit_entry
from bot.game.fight.rights import Right
from rules.model.actions import DO, Act
from rules.text.errors import RuleError


async def answer(call: Call, entry_id: int, *, allowed: bool) -> CampaignTransaction:
    async with edit_entry(call, entry_id, needs=Right.DECIDE) as (tx, entry):
        if not (wish := entry.body.wish):
            raise RuleError("That has been answered already. /campaign show has what is open.")
        ones = [one for id_ in (wish.character, *wish.targets) if (one := tx.character(id_))]
        if not allowed:
            await tx.record("request", f"#{entry.row.number} is declined")
        elif len(ones) <= len(wish.targets):
            raise RuleError("Someone whom it is about is gone. Decline this request.")
        elif wish.joins:
            await party.admit(tx, ones[0].row.user_id, wish.name, wish.edits, wish.sheet_id)
        elif wish.deed:
            await acts.play(tx, ones, Act(0, DO, deed=wish.deed))
        else:
            await party.apply_edit(tx, ones[0], wish)
        entry.body.wish = None
        entry.body.lines.append(f"The GM {'allowed' if allowed else 'declined'} it")
        tx.meta.requests.pop(entry_id, None)
        await tx.amend(entry)
    return tx
