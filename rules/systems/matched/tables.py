"""Matched dice: its author's table of the chance to get any damage through."""

from collections.abc import Callable
from dataclasses import replace

from rules.system import System
from rules.tables import Table, gear_table

# The author's figures for arrows and small arms fit vests with 1 more on each die.
_ARMORS = {
    "leather armor": "leather armor",
    "chain mail": "chain mail",
    "plate mail": "plate mail",
    "ballistic vest": "ballistic vest",
    "ballistic vest +1": "2d8+1",
    "ceramic vest": "ceramic vest",
    "ceramic vest +1": "2d10+1",
}


def _penetration(system: System) -> Table:
    table = gear_table(system, "hit", armors=list(_ARMORS.values()))
    return replace(table, title="Chance of any damage, %", columns=list(_ARMORS))


TABLES: dict[str, Callable[[System], Table]] = {"penetration": _penetration}
