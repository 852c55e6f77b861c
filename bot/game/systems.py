"""The one place that finds a rule system, for a server or for a fight."""

from bot.store.fights import FightRow
from bot.store.unit import UnitOfWork
from rules.engine.system import System
from rules.systems import DEFAULT_SYSTEM, SYSTEMS, Systems

__all__ = ["DEFAULT_SYSTEM", "Systems", "system_of", "systems_of"]


async def systems_of(store: UnitOfWork, guild_id: int) -> Systems:
    """The systems that a server's members can choose from."""
    return SYSTEMS


def system_of(row: FightRow) -> System:
    """The rules that a fight is played by."""
    return SYSTEMS.named(row.system)
