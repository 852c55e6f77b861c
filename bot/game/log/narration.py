"""The story that people tell around the dice."""

import re
from dataclasses import replace
from typing import Any

from bot.game.call import Call
from bot.game.fight.access import annotate_fight, find
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.store.queries.log import Entry
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError
from rules.text.names import visible

MAX_NARRATION = 4000
NO_ENTRY = "That entry is not in the log. /fight log shows those that are."
_INSTEAD = "Post your own words with /say."


class NarratedError(RuleError):
    def __init__(self, *, removable: bool) -> None:
        super().__init__(f"Someone else has narrated this card. {_INSTEAD}")
        self.removable = removable


def clean_narration(typed: str) -> str:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, visible(typed).splitlines())))
    if len(text) > MAX_NARRATION:
        raise RuleError(f"That is over {MAX_NARRATION:,} characters of narration. Shorten it.")
    return text.strip()


async def narration_so_far(call: Call, fight_id: int, number: int) -> str:
    async with call.read() as store:
        loaded = LoadedFight(await find(call, store, fight_id), call.now)
        return (await _narratable(call, store, loaded, number)).narration


async def narrate(
    call: Call, fight_id: int, number: int, typed: str
) -> tuple[FightTransaction, Entry]:
    """Set the words on a card, even after its fight has ended."""
    async with annotate_fight(call, fight_id) as tx:
        entry = await _narratable(call, tx.store, tx, number)
        words, seat = clean_narration(typed), tx.seat(call.user_id)
        speaker = tx.speaker_of(entry.action.actors, seat)
        return tx, await _rewrite(tx, entry, narration=words, narrator=seat, speaker=speaker)


async def remove(call: Call, fight_id: int, number: int) -> None:
    """Take words out of the log. Their author may, and so may the GM."""
    async with annotate_fight(call, fight_id) as tx:
        entry = await _entry(tx.store, tx, number)
        tx.rights.require(call, Right.EDIT_WORDS, entry.narrator)
        if not entry.narration:
            raise RuleError(f"Entry #{number} has no words to remove.")
        await _rewrite(tx, entry, narration="", narrator=None)
        if speech := await tx.store.speeches.of_entry(fight_id, number):
            await tx.store.speeches.remove([speech], call.now)


async def _rewrite(tx: FightTransaction, entry: Entry, **notes: Any) -> Entry:
    await tx.store.log.annotate(tx.row.id, entry.number, **notes)
    tx.owe("recard", entry.number)
    return replace(entry, **notes)


async def _entry(store: UnitOfWork, loaded: LoadedFight, number: int) -> Entry:
    if not (entry := (await store.log.numbered(loaded.row.id, [number])).get(number)):
        raise RuleError(NO_ENTRY)
    return entry


async def _narratable(call: Call, store: UnitOfWork, loaded: LoadedFight, number: int) -> Entry:
    """A card's words have one author, so that nobody's are overwritten or outlive their erasure."""
    call.require_can_post()
    entry, rights = await _entry(store, loaded, number), loaded.rights
    actors = (loaded.fight.combatants.get(id_) for id_ in entry.action.actors)
    owners = (one.controller if one else None for one in actors)
    if not any(rights.allows(call.user_id, Right.PLAY, owner) for owner in owners):
        raise RuleError(f"Only the player who acted, or the GM, can narrate a card. {_INSTEAD}")
    if entry.narration and loaded.user_in(entry.narrator) != call.user_id:
        raise NarratedError(removable=rights.allows(call.user_id, Right.EDIT_WORDS, entry.narrator))
    return entry
