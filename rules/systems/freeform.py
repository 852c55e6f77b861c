"""Freeform has any stats and no formulas. The bot keeps the order, HP and effects."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

from pydantic import Field

from rules.engine.acts.movement import USUAL_SPEED, Movement
from rules.engine.system import System
from rules.grid.spaces import MAX_SIZE
from rules.model import sheets
from rules.model.catalog import Catalog
from rules.model.sheets import HitPoints, Modifier, Options
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, quoted
from rules.text.names import MAX_NAME
from rules.text.stats import ABILITY, FEATURE, WEAPON, Stats

MAX_STATS = 100
_MAX_VALUE = 200


class Sheet(sheets.Sheet):
    hp: HitPoints = Field(10, description="hit points; any other stat is simply kept")
    initiative: Modifier = Field(0, description="added to the d20 for turn order")
    own: tuple[tuple[str, str], ...] = ()
    """These stats are kept as typed, since only the group knows what they mean."""

    @classmethod
    @cache
    def attributes(cls) -> Mapping[str, str]:
        return {key: name for key, name in super().attributes().items() if name != "own"}

    @classmethod
    def takes(cls, key: str) -> bool:
        return super().takes(key) or cls._is_own(key)

    @classmethod
    def _is_own(cls, key: str) -> bool:
        head, dot, _ = key.partition(".")
        return head in (WEAPON, FEATURE, ABILITY) or not (dot or key in cls.attributes())

    @classmethod
    def parse(cls, stats: Stats) -> Self:
        own = {key: value for key, value in stats.items() if cls._is_own(key)}
        if len(own) > MAX_STATS:
            raise RuleError(f"A sheet holds at most {MAX_STATS} stats. Leave some out.")
        for key, value in own.items():
            if len(key) > MAX_NAME + len(FEATURE) + 1 or len(value) > _MAX_VALUE:
                raise RuleError(f"{quoted(key)} is too long. Long text goes in note=.")
        sheet = super().parse({key: value for key, value in stats.items() if key not in own})
        return sheet.model_copy(update={"own": tuple(own.items())})

    @property
    def max_hp(self) -> int:
        return self.hp

    def numbers(self) -> dict[str, int]:
        whole = ((key, re.fullmatch(r"([+-]?[0-9]{1,9})%?", value)) for key, value in self.own)
        return {key: int(number[1]) for key, number in whole if number} | super().numbers()


class _ByAnyStats(Movement):
    def speed(self, fight: Fight, one: Combatant) -> int:
        return max(0, one.sheet.numbers().get("speed", USUAL_SPEED))

    def size(self, fight: Fight, one: Combatant[Any]) -> int:
        """Read only a size such as 2x2, since a game may mean something else by a plain number."""
        square = re.fullmatch(r"([1-9])[x×]\1", dict(one.sheet.own).get("size", "").lower())
        return min(int(square[1]), MAX_SIZE) if square else 1


class Freeform(System):
    id = "freeform"
    title = "Freeform"
    credit = ""
    primer = (
        "For any game, or none. Fracas keeps the order, HP, effects, deadlines and the story, "
        "and your group keeps the rules. A turn is improvised: say what you do, and add a roll, "
        "damage, healing or an effect if it has one. A sheet takes any stats, and {name} puts one "
        "into a roll. A free roll does not spend the turn."
    )
    catalog = Catalog(
        characters={"Hero": "hp=20", "Sidekick": "hp=12"},
        enemies={"Minion": "hp=5", "Rival": "hp=20", "Boss": "hp=50 actions=2"},
    )
    sheet_model = Sheet
    movement = _ByAnyStats()
    defense_bonus = 0

    def describe_sheet(self, sheet: Sheet, options: Options) -> list[str]:
        own = (f"{key.removeprefix(f'{WEAPON}.')} {value}" for key, value in sheet.own)
        return [" · ".join((*super().describe_sheet(sheet, options), *own))]
