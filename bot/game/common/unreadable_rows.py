"""Handles a game whose row cannot be read. It stays as it is stored, and gets in nobody's way."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from pydantic_core import from_json, to_json

from bot.game.call import Call
from bot.game.common.loaded import DamagedGameError
from bot.game.common.meta import Seating
from bot.game.common.rights import REFEREED, News, Right, Rights
from bot.store.errors import StorageError
from bot.store.queries.fights import GameRow
from bot.store.unit import UnitOfWork

logger = logging.getLogger(__name__)


@asynccontextmanager
async def passed_over(call: Call) -> AsyncIterator[None]:
    """Set a damaged fight aside instead of raising, so that work on other fights goes on."""
    try:
        yield
    except DamagedGameError as error:
        await set_aside(call, error)


async def set_aside(call: Call, error: DamagedGameError) -> None:
    """Stop its timers and tell its GM, unless that has been done. Call it in no transaction."""
    row = error.row
    if row.set_aside_at and not row.wake_at:
        return
    with suppress(StorageError):  # It is done when the fight is next met.
        async with call.write() as store:
            if not await store.games.set_aside(row.id, call.now):
                return
            if not row.ended_at:
                rights = _rights_in(row)
                told = rights.told(News.STANDSTILL) if rights else await store.games.members(row.id)
                await store.outbox.add_notice(
                    row.guild_id, row.channel_id, f"⚠️ {error}", told, call.now
                )
        logger.warning("Fight %s is set aside: %s", row.id, error.fault)


async def end(call: Call, row: GameRow) -> None:
    """End a damaged game. If its GM is not known, any of its members may."""
    call.require_can_post()
    async with call.write() as store:
        if not call.moderator:
            members = await store.games.members(row.id)
            everyone = Seating(seats=[*members], gms=[*range(len(members))])
            (_rights_in(row) or Rights(everyone, REFEREED, tuple)).require(call, Right.RUN)
        await close(store, row, call.now)


async def close(store: UnitOfWork, row: GameRow, now: int) -> None:
    """Free a damaged game's channel, without a last entry or a seal. Once mended, it can reopen."""
    await store.games.amend(row.id, ended_at=now, open_in=None, wake_at=None)
    await store.outbox.forget(row.id)


def seat_of(row: GameRow, user_id: int) -> int | None:
    """Return a member's seat, if the damaged row still shows it."""
    seats = _readable_part(row).get("seats")
    return seats.index(user_id) if isinstance(seats, list) and user_id in seats else None


async def empty_seat(store: UnitOfWork, row: GameRow, seat: int) -> None:
    """Take a member out of what can be read. Erasing them matters more than keeping the row."""
    meta = _readable_part(row)
    meta["seats"][seat] = None
    for name in ("queued", "requests"):
        if isinstance(held := meta.get(name), dict):
            known = {key: one for key, one in held.items() if isinstance(one, dict)}
            meta[name] = {key: one for key, one in known.items() if one.get("seat", seat) != seat}
    # What was cut short must not pass for whole, so it stays text.
    stored = meta if isinstance(row.meta, dict) else to_json(meta).decode()
    await store.games.amend(row.id, meta=stored)


def _rights_in(row: GameRow) -> Rights | None:
    """Return the rights that follow from what is left of a row, if that says who its GMs are."""
    with suppress(ValueError, LookupError):
        rights = Rights(Seating.model_validate(_readable_part(row)), REFEREED, tuple)
        return rights if rights.told(News.STANDSTILL) else None
    return None


def _readable_part(row: GameRow) -> dict[str, Any]:
    """Return what can be read of the metadata. The seats come first, so they outlive most cuts."""
    meta: Any = row.meta
    if isinstance(meta, str):
        with suppress(ValueError):
            meta = from_json(meta, allow_partial=True)
    return meta if isinstance(meta, dict) else {}
