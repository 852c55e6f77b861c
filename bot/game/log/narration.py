"""Keeps the story that people tell around the dice."""

import re
from dataclasses import replace
from typing import Any

from bot.game import permissions
from bot.game.call import Call
from bot.game.common.loaded import LoadedGame, is_at_hand
from bot.game.common.rights import Right
from bot.game.common.transaction import GameTransaction
from bot.game.fight.access import annotate_fight, find
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.transaction import FightTransaction
from bot.store.queries.log import LogEntry
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError
from rules.text.names import visible

MAX_NARRATION = 4000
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


def without_comment(dice: str) -> str:
    """Return typed dice without their comment, for where it would be kept but never shown."""
    return dice.partition("#")[0]


async def narration_so_far(call: Call, fight_id: int, number: int) -> str:
    """Return the words on a card that the caller may narrate, to fill the form with."""
    async with call.read() as store:
        loaded = LoadedFight(await find(call, store, fight_id), call.now)
        entry = await _narratable(call, store, loaded, number)
    await permissions.require_say_role(call)
    return entry.narration


async def narrate(
    call: Call, fight_id: int, number: int, typed: str
) -> tuple[FightTransaction, LogEntry]:
    """Set the words on a card, even after its fight has ended."""
    if typed.strip():
        await permissions.require_say_role(call)
    async with annotate_fight(call, fight_id) as tx:
        entry = await _narratable(call, tx.store, tx, number)
        words, seat = clean_narration(typed), tx.seat(call.user_id)
        speaker = tx.speaker_of(entry.action.actors, seat)
        return tx, await rewrite(tx, entry, narration=words, narrator=seat, speaker=speaker)


def may_remove(call: Call, loaded: LoadedGame, writer: int | None) -> bool:
    """Return whether the caller may take out words that the member in this seat wrote."""
    place = call.channel_id if is_at_hand(call, loaded.row) else loaded.row.channel_id
    is_moderator = permissions.may_remove_any_words(call, place)
    return is_moderator or loaded.rights.allows(call.user_id, Right.EDIT_WORDS, writer)


async def rewrite(tx: GameTransaction, entry: LogEntry, **notes: Any) -> LogEntry:
    """Change the words of an entry, and owe its card an edit."""
    await tx.store.log.annotate(tx.row.id, entry.number, **notes)
    tx.renew_card(entry)
    return replace(entry, **notes)


async def _narratable(call: Call, store: UnitOfWork, loaded: LoadedFight, number: int) -> LogEntry:
    """Return an entry that the caller may narrate.

    A card's words have one author, so that nobody's are overwritten or outlive their erasure.
    """
    entry, rights = await loaded.entry(store, call, number), loaded.rights
    is_anothers = bool(entry.narration) and loaded.user_in(entry.narrator) != call.user_id
    if is_anothers and may_remove(call, loaded, entry.narrator):
        raise NarratedError(removable=True)
    call.require_can_post()
    actors = (loaded.fight.combatants.get(id_) for id_ in entry.action.actors)
    owners = (one.controller if one else None for one in actors)
    if not any(rights.allows(call.user_id, Right.PLAY, owner) for owner in owners):
        raise RuleError(f"Only the player who acted, or the GM, can narrate a card. {_INSTEAD}")
    if is_anothers:
        raise NarratedError(removable=False)
    return entry
