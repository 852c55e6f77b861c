"""Works out a fight's seal, reading nearly all of its log before the write lock is taken."""

from bot.game.call import Call
from bot.game.log.audit import Seal
from bot.store.unit import UnitOfWork

BATCH = 200


async def read_ahead(call: Call, fight_id: int) -> Seal:
    """Return the seal of the log so far. An entry's dice never change, so it stays right."""
    seal, more = Seal(), True
    while more:
        async with call.read() as store:
            more = await _add_batch(store, fight_id, seal)
    return seal


async def catch_up(store: UnitOfWork, fight_id: int, seal: Seal) -> None:
    """Finish a seal with the entries that have come since, and then the hidden ones' dice."""
    while await _add_batch(store, fight_id, seal):
        pass
    seal.add(await store.log.hidden_dice(fight_id))


async def _add_batch(store: UnitOfWork, fight_id: int, seal: Seal) -> bool:
    entries = await store.log.dice(fight_id, seal.last, BATCH)
    seal.add(entries)
    return len(entries) == BATCH
