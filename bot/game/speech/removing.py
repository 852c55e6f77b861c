"""Taking words out of the record: a post in character, a card's narration or a claimed post.

Their writer may, and so may a GM, and whoever has Manage Messages where they were posted.
"""

from typing import NamedTuple

from bot.game.call import Call
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.stored import Entry as StoryEntry
from bot.game.campaigns.transaction import edit_of, read_entry
from bot.game.fight.access import annotate_fight, find
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.log.narration import NO_ENTRY, may_remove, rewrite
from bot.game.permissions import may_remove_any_words
from bot.store.queries.speeches import Speech
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError

GONE = "That post has been deleted. Write another with /say."
NOT_ALLOWED = "Only their writer, the GM or a moderator can delete those words. Ask one of them."
_NO_WORDS = "Entry #{} has no words to remove."


class Words(NamedTuple):
    """Where the words of a message are kept: in a fight's log, or else in a campaign's story."""

    in_fight: bool
    game_id: int
    number: int


async def delete_post(call: Call, speech_id: int) -> Speech:
    async with call.write() as store:
        if not (speech := await store.speeches.get(call.guild_id, speech_id)):
            raise RuleError(GONE)
        if not await may_delete_post(store, call, speech):
            raise RuleError(NOT_ALLOWED)
        await withdraw(store, speech, call.now)
    return speech


async def may_delete_post(store: UnitOfWork, call: Call, speech: Speech) -> bool:
    if speech.author_id == call.user_id or may_remove_any_words(call, speech.channel_id):
        return True
    if not speech.fight_id:
        row = await store.campaigns.open_in(call.guild_id, speech.channel_id, speech.parent_id)
        campaign = await LoadedCampaign.load(store, row) if row else None
        return bool(campaign and campaign.rights.allows(call.user_id, Right.EDIT_WORDS))
    loaded = LoadedFight(await find(call, store, speech.fight_id), call.now)
    return may_remove(call, loaded, loaded.seat_of(speech.author_id))


async def withdraw(store: UnitOfWork, speech: Speech, now: int) -> None:
    """Delete a post and its copy in the log, and owe the deletion of its messages."""
    await store.speeches.remove([speech], now)
    if speech.fight_id and speech.entry:
        await store.log.annotate(speech.fight_id, speech.entry, narration="", narrator=None)


async def words_behind(call: Call, message_id: int, cause: str, number: int | None) -> Words | None:
    """Find the words that a message shows, and refuse unless the caller may remove them.

    A claimed post is found by the `cause` of its entry, and a card by the `number` in its footer.
    """
    async with call.read() as store:
        found = await store.log.shown_in(call.guild_id, call.channel_id, message_id, cause, number)
        if found and found.narration:
            loaded = LoadedFight(await find(call, store, found.fight_id), call.now)
            if not may_remove(call, loaded, found.narrator):
                raise RuleError(NOT_ALLOWED)
            return Words(True, found.fight_id, found.number)
        row = await store.campaigns.entry_on_card(call.guild_id, message_id, number or 0)
    if not (row and row.narration):
        return None
    _require_may_remove(call, *await read_entry(call, row.id))
    return Words(False, row.campaign_id, row.number)


async def remove_from_log(call: Call, fight_id: int, number: int) -> int | None:
    """Take an entry's words out of a fight's log, and off its card or post.

    Return the id of the member's or proxy bot's message that they were copied from, if any.
    """
    async with annotate_fight(call, fight_id) as tx:
        if not (entry := (await tx.store.log.numbered(fight_id, [number])).get(number)):
            raise RuleError(NO_ENTRY)
        if not may_remove(call, tx, entry.narrator):
            raise RuleError(NOT_ALLOWED)
        if not entry.narration:
            raise RuleError(_NO_WORDS.format(number))
        await rewrite(tx, entry, narration="", narrator=None)
        if speech := await tx.store.speeches.of_entry(fight_id, number):
            await tx.store.speeches.remove([speech], call.now)
    return entry.message_id if entry.cause == claim_of(entry.message_id or 0) else None


async def remove_from_story(call: Call, campaign_id: int, number: int) -> int:
    """Take an entry's words out of a campaign's story, even an ended one. Return their channel."""
    async with call.read() as store:
        rows = await store.campaigns.story(campaign_id, number, number)
    if not rows:
        raise RuleError(f"The story has no entry #{number}. A JSON export has the numbers.")
    campaign, entry = await read_entry(call, rows[0].id)
    async with call.write() as store:
        if speech := await store.speeches.get(call.guild_id, entry.body.speech or 0):
            _require_may_remove(call, campaign, entry, speech.author_id)
            await withdraw(store, speech, call.now)
        elif entry.row.narration:
            _require_may_remove(call, campaign, entry)
            await store.campaigns.annotate(entry.row.id, narration="", user_id=None)
            await store.outbox.add([edit_of(entry.row, call.now)])
        else:
            raise RuleError(_NO_WORDS.format(number))
    return entry.row.channel_id


def claim_of(message_id: int) -> str:
    """Return the cause under which a copy of this message is logged."""
    return f"message-{message_id}"


def _require_may_remove(
    call: Call, campaign: LoadedCampaign, entry: StoryEntry, author_id: int | None = None
) -> None:
    """Refuse all but the writer, a GM and a moderator of the campaign's channel or its threads."""
    is_own = call.user_id == (author_id or entry.row.user_id)
    is_gm = campaign.rights.allows(call.user_id, Right.EDIT_WORDS)
    if not (is_own or is_gm or may_remove_any_words(call, call.channel_id)):
        raise RuleError(NOT_ALLOWED)
