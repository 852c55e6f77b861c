"""A check that the GM asks of several, which they answer on one card."""

import secrets

from bot.game.call import Call
from bot.game.campaigns.acts import gathered
from bot.game.campaigns.stored import Answer, Character, Entry, GroupCheck
from bot.game.campaigns.transaction import CampaignTransaction, edit_campaign, edit_entry, is_aside
from bot.game.fight.rights import News, Right
from bot.game.log.narration import clean_narration
from bot.game.preferences import member_of
from rules.campaign import acts
from rules.model.actions import Check
from rules.text.errors import RuleError
from rules.text.names import clean_name

MAX_LISTED = 5
"""The open checks that /campaign show offers. Older ones can still be answered on their cards."""


async def ask(call: Call, asked: Check, who: str, say: str, *, secret: bool) -> CampaignTransaction:
    async with edit_campaign(call, needs=Right.RUN) as tx:
        if secret and asked.vs is None:
            raise RuleError("There is no target number to keep secret. Give vs.")
        if is_aside(call, tx.row) and not who.strip():
            raise RuleError(
                "This would ping the whole party into a private thread. Name those who are in it "
                "with the who option."
            )
        ones, skill = tx.several(who), clean_name(asked.skill, "skill")
        names = {one.id: one.name for one in ones}
        check = GroupCheck(skill=skill, vs=asked.vs, mod=asked.mod, secret=secret, asked=names)
        for one in ones:  # Nobody is asked for what they could not roll.
            answer = _answer(tx, one, check)
            away_until = (await member_of(tx.store, call.guild_id, one.row.user_id)).away_until
            if away_until and away_until > call.now:  # Nor does anyone wait for the absent.
                check.answers[one.id] = answer
        against = "a secret number" if secret else asked.vs
        title = f"🎲 A check of {skill}" + f" at {asked.mod:+}" * bool(asked.mod)
        title += f" against {against}" * (asked.vs is not None)
        entry = await tx.record("check", title, check=check, narration=clean_narration(say))
        if len(check.answers) < len(ones) and not entry.body.private:
            waiting = [*tx.meta.waiting.items(), (entry.row.id, title)]
            tx.meta.waiting = dict(waiting[-MAX_LISTED:])
    return tx


async def roll(call: Call, entry_id: int, *, for_all: bool) -> tuple[CampaignTransaction, Entry]:
    """For the caller's characters, or as the GM for all who have yet to answer."""
    needs = Right.RUN if for_all else Right.TAKE_PART
    async with edit_entry(call, entry_id, needs=needs) as (tx, entry):
        if not (check := entry.body.check):
            raise RuleError("That is no check. /campaign show has those that are open.")
        able = [one for one in tx.party if one.id in check.asked and not tx.is_dead(one)]
        theirs = [one for one in able if for_all or one.row.user_id == call.user_id]
        due = [one for one in theirs if one.id not in check.answers]
        # The GM also closes one that waits only for those who have left or died.
        if not (due or (for_all and check.asked.keys() - check.answers.keys())):
            why = "That has been rolled" if theirs else "This check asks no character of yours"
            raise RuleError(f"{why}. For a roll of your own, use /check.")
        check.answers |= {one.id: _answer(tx, one, check) for one in due}
        if all(one.id in check.answers for one in able):
            check.asked = {id_: name for id_, name in check.asked.items() if id_ in check.answers}
            tx.meta.waiting.pop(entry_id, None)
            if not for_all:
                told = [one for one in tx.rights.told(News.REQUEST) if one != call.user_id]
                words = f"Everyone has answered the check of {check.skill} (#{entry.row.number})."
                place = call.guild_id, entry.row.channel_id
                await tx.store.outbox.add_notice(*place, words, told, call.now)
        await tx.amend(entry)
    return tx, entry


def _answer(tx: CampaignTransaction, one: Character, check: GroupCheck) -> Answer:
    fight, (id_,) = gathered(tx, [one])
    rolled = acts.answer(fight, Check(id_, check.skill, check.vs, check.mod), secrets.randbits(128))
    public = rolled.discreet if check.secret else rolled.lines
    return Answer(success=rolled.success, lines=rolled.lines, public=public)
