"""The registry of rule systems. The first is the default."""

from rules.engine.system import System
from rules.systems.corleo import Corleo
from rules.systems.delta import Delta
from rules.systems.hack100 import Hack100
from rules.systems.hourglass import Hourglass
from rules.systems.matched import Matched
from rules.text.errors import unknown
from rules.text.names import fold

SYSTEMS: dict[str, System] = {
    system.id: system for system in (Delta(), Matched(), Hourglass(), Hack100(), Corleo())
}
DEFAULT_SYSTEM = next(iter(SYSTEMS))


def get_system(typed: str) -> System:
    """The system with this id, in any case."""
    if fold(typed) not in SYSTEMS:
        raise unknown("system", typed, SYSTEMS)
    return SYSTEMS[fold(typed)]
