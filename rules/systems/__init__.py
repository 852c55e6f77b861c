"""The built-in rule systems. The first is the default."""

from rules.engine.system import System
from rules.systems.corleo import Corleo
from rules.systems.delta import Delta
from rules.systems.hack100 import Hack100
from rules.systems.hourglass import Hourglass
from rules.systems.matched import Matched
from rules.text.errors import unknown
from rules.text.names import fold


class Systems(dict[str, System]):
    """The systems that can be chosen somewhere, by id."""

    def named(self, typed: str) -> System:
        """The system with this id, in any case."""
        if fold(typed) not in self:
            raise unknown("system", typed, self)
        return self[fold(typed)]


SYSTEMS = Systems(
    (system.id, system) for system in (Delta(), Matched(), Hourglass(), Hack100(), Corleo())
)
DEFAULT_SYSTEM = next(iter(SYSTEMS))


def get_system(typed: str) -> System:
    """The built-in system with this id, in any case."""
    return SYSTEMS.named(typed)
