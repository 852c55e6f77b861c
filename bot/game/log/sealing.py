"""Keeps a game's secret and its seal, from its start to its end."""

import secrets

from bot.game.call import Call
from bot.game.common.transaction import GameTransaction
from bot.game.log.audit import Seal
from bot.store.maintenance.marks import RESTORE_NOTE, RestoreNote
from bot.store.unit import UnitOfWork
from rules.model.events import Event, told
from rules.text.errors import RuleError

BATCH = 200


def new_secret() -> bytes:
    return secrets.token_bytes(32)


async def end(tx: GameTransaction, seal: Seal) -> Event:
    """Mark a game as ended and finish its seal. Return the event that states the seal."""
    await _catch_up(tx.store, tx.row.id, seal)
    tx.row.ended_at = tx.now
    tx.store.space.waive_quotas()
    return told("dice.seal", entries=tx.log_length, seal=str(seal))


async def reopen(tx: GameTransaction) -> None:
    """Let a game that has ended go on, unless its secret may be known."""
    start_anew = f"Use /{tx.row.kind} start."
    if tx.meta.revealed:
        raise RuleError(f"Its dice have been revealed, so it stays ended. {start_anew}")
    if (await tx.store.notes.load(RestoreNote, key=RESTORE_NOTE)).had_ended(tx.row.id):
        raise RuleError(
            "The host has restored a backup since it ended, and its dice may have been "
            f"revealed in between. So it stays ended. {start_anew}"
        )
    tx.row.ended_at = None
    await tx.store.games.reopen(tx.row)


async def read_ahead(call: Call, fight_id: int) -> Seal:
    """Return the seal of the log so far. An entry's dice never change, so it stays right."""
    seal, more = Seal(), True
    while more:
        async with call.read() as store:
            more = await _add_batch(store, fight_id, seal)
    return seal


async def _catch_up(store: UnitOfWork, fight_id: int, seal: Seal) -> None:
    """Finish a seal with the entries that have come since, and then the hidden ones' dice."""
    while await _add_batch(store, fight_id, seal):
        pass
    seal.add(await store.log.hidden_dice(fight_id))


async def _add_batch(store: UnitOfWork, fight_id: int, seal: Seal) -> bool:
    entries = await store.log.dice(fight_id, seal.last, BATCH)
    seal.add(entries)
    return len(entries) == BATCH
