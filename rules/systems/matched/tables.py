"""Works out the author's table for matched dice: the chance to get any damage through."""

from collections.abc import Callable
from dataclasses import replace

from rules.analysis.tables import gear_table
from rules.engine.system import System
from rules.text.tables import Table

# The author's figures for arrows and small arms fit vests with 1 more on each die.
_ARMORS = (
    "leather armor",
    "chain mail",
    "plate mail",
    "ballistic vest",
    "ballistic vest +1",
    "ceramic vest",
    "ceramic vest +1",
)


def _penetration(system: System) -> Table:
    return replace(gear_table(system, "hit", armors=_ARMORS), title="Chance of any damage, %")


TABLES: dict[str, Callable[[System], Table]] = {"penetration": _penetration}
