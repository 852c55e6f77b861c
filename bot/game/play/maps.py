"""Lays out a fight's map."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.game.call import Call
from bot.game.common.rights import Right
from bot.game.fight.access import edit_fight, read_fight
from bot.game.fight.transaction import FightTransaction
from bot.game.permissions import require_can_attach
from rules.engine.step import tried
from rules.model.actions import LayMap


async def lay(
    call: Call, order: LayMap, upload: Callable[[], Awaitable[str]] | None = None
) -> FightTransaction:
    """Change the map. `upload` keeps a background and returns its key, once all else is sound."""
    if upload:
        call.require_can_post()
        require_can_attach(call)
        loaded = await read_fight(call, needs=Right.RUN)
        tried(loaded.fight, replace(order, background="untried"))
        order = replace(order, background=await upload())
    async with edit_fight(call, needs=Right.RUN) as tx:
        tx.play(order)
        tx.renewed |= tx.meta.turns.keys()  # Their buttons depend on where everyone is.
    return tx
