"""How much of their quotas a member and a server have used, and making room."""

from dataclasses import dataclass
from typing import NamedTuple

from bot.game.call import Call
from bot.game.fight import damage
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Role
from bot.store.metering import Quota
from bot.store.queries.space import Ended, Kind
from bot.store.unit import UnitOfWork
from rules.text.errors import RuleError

PAGE = 5
KINDS: tuple[Kind, ...] = ("fight", "campaign")


class Item(NamedTuple):
    ended: Ended
    size: int
    runs_it: bool
    """Whether the caller was its GM. A moderator who was not may be unable to see its name."""
    may_delete: bool


@dataclass(frozen=True)
class Overview:
    quota: Quota
    member_bytes: int
    server_bytes: int
    items: list[Item]
    page: int
    pages: int


async def overview(call: Call, page: int) -> Overview:
    """Return what is used, and a page of the caller's ended games. A moderator gets everyone's."""
    assert call.quota
    async with call.read() as store:
        used = await store.space.used(call.guild_id, call.user_id, call.quota.month)
        ended = [one for kind in KINDS for one in await _deletable(store, call, kind)]
        ended.sort(key=lambda one: (one.ended_at, one.id), reverse=True)
        pages = max(1, -(-len(ended) // PAGE))
        page = min(page, pages - 1)
        items = [await _item(store, call, one) for one in ended[page * PAGE :][:PAGE]]
    return Overview(call.quota, *used, items, page, pages)


async def find(call: Call, kind: str, id_: int) -> Item:
    """Return an ended fight or campaign that the caller may delete."""
    async with call.read() as store:
        return await _item(store, call, await _require_deletable(store, call, kind, id_))


async def delete(call: Call, kind: str, id_: int) -> Item:
    """Delete one for good, in short transactions. Asking again finishes one that was cut short."""
    item, seats = await find(call, kind, id_), list[int | None]()
    async with call.write() as store:
        ended = await _require_deletable(store, call, kind, id_)
        if kind == "fight" and (row := await store.fights.by_id(call.guild_id, id_)):
            seats = [] if damage.fault_of(row) else LoadedFight(row, call.now).meta.seats
        await store.space.begin_deleting(ended)
    more = True
    while more:
        async with call.write() as store:
            more = await store.space.delete_some(call.guild_id, ended, seats)
    return item


async def _deletable(
    store: UnitOfWork, call: Call, kind: Kind, id_: int | None = None
) -> list[Ended]:
    member = None if call.moderator else call.user_id
    return await store.space.deletable(call.guild_id, kind, member, id_)


async def _require_deletable(store: UnitOfWork, call: Call, kind: str, id_: int) -> Ended:
    found = [one for k in KINDS if k == kind for one in await _deletable(store, call, k, id_)]
    if not found:
        raise RuleError("That has been deleted or reopened since, or is not yours to delete.")
    if not (call.moderator or await _runs(store, call, found[0])):
        raise RuleError(f"Only its GM or a moderator can delete a {kind}.")
    return found[0]


async def _item(store: UnitOfWork, call: Call, ended: Ended) -> Item:
    runs_it = await _runs(store, call, ended)
    return Item(ended, await store.space.size_of(ended), runs_it, runs_it or call.moderator)


async def _runs(store: UnitOfWork, call: Call, ended: Ended) -> bool:
    if ended.kind == "campaign":
        return call.user_id in await store.campaigns.run_by(ended.id)
    row = await store.fights.by_id(call.guild_id, ended.id)
    if not row or damage.fault_of(row):
        return False
    return call.user_id in LoadedFight(row, call.now).rights.users(Role.GM)
