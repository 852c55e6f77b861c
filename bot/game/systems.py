"""The one place that finds a rule system, for a server or for a fight."""

from bot.store.queries.campaigns import CampaignRow
from bot.store.queries.fights import FightRow
from bot.store.queries.rulebooks import make_ready
from bot.store.unit import UnitOfWork
from rules.engine.system import System
from rules.rulebook.loading import load
from rules.systems import DEFAULT_SYSTEM, SYSTEMS, Systems

__all__ = ["DEFAULT_SYSTEM", "Systems", "system_named", "system_of", "systems_of"]


async def systems_of(store: UnitOfWork, guild_id: int) -> Systems:
    """The systems that a server's members can choose from. Take one with `system_named`."""
    own = await store.rulebooks.on_server(guild_id)
    return SYSTEMS.including({id_: row.text for id_, row in own.items()})


async def system_named(systems: Systems, typed: str) -> System:
    """It may wait for a rulebook to be read, so ask for it once before any transaction."""
    id_ = systems.id_of(typed)
    await make_ready(systems.rulebook(id_))
    return systems[id_]


def system_of(row: FightRow | CampaignRow) -> System:
    """The rules that it started with, whatever has become of its rulebook since."""
    return load(row.rulebook) if row.rulebook else SYSTEMS.named(row.system)
