"""Matched dice: gear, sheets and options."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from rules.model import sheets
from rules.model.catalog import Catalog, find
from rules.model.sheets import Gear, HitPoints, Modifier
from rules.text.errors import unknown
from rules.text.names import fold

CATALOG = Catalog.beside(__package__)
MAX_SIDES = 20
_NOTATION = re.compile(r"(\d{0,6})d(\d{1,6})(?:[*x](\d{1,6}))?")
_BONUS = re.compile(r"(.+?) ?([+-]) ?(\d{1,6})")
_OTHER_NAMES = {
    ".22": ".22 pistol",
    "M16": ".223 M16 round",
    ".50 cal": "50 cal",
    "grenade": "hand grenade",
    "leather": "leather armor",
    "chain": "chain mail",
    "plate": "plate mail",
    "ballistic vest+ceramic": "ceramic vest",
    "vest+ceramic": "ceramic vest",
    "APC armor": "APC armor 50mm",
    "tank armor": "tank armor 100mm",
    "Chobham": "Chobham armor",
}


class Pool(Gear):
    """NdM*P+Q: N dice, each worth face × P + Q on its own."""

    count: Annotated[int, Field(ge=0, le=10)]
    sides: Annotated[int, Field(ge=2, le=MAX_SIDES)]
    multiplier: Annotated[int, Field(ge=1, le=100)] = 1
    bonus: Modifier = 0

    def worth(self, face: int, mod: int = 0) -> int:
        return max(0, face * self.multiplier + self.bonus + mod)

    @property
    def notation(self) -> str:
        multiplier = f"*{self.multiplier}" if self.multiplier != 1 else ""
        bonus = f"{self.bonus:+}" if self.bonus else ""
        return f"{self.count}d{self.sides}{multiplier}{bonus}" if self.count else "none"


class Weapon(Pool):
    count: Annotated[int, Field(ge=1, le=10)]

    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        return _read_pool(text, "weapon", CATALOG.weapons)


class Armor(Pool):
    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        if fold(text) in ("none", "no", "no armor", "no armour"):
            return {"count": 0, "sides": 2}
        return _read_pool(text, "armor", CATALOG.armor)


def _read_pool(text: str, what: str, entries: Mapping[str, str]) -> dict[str, Any]:
    """Dice or a catalog name, and then any bonus: `2d8+1` or `ballistic vest +1`."""
    base, added = _split_bonus(fold(text))
    other = find(_OTHER_NAMES, base)
    name, notation = find(entries, other[1] if other else base) or ("", base)
    dice, built_in = _split_bonus(notation)
    match = _NOTATION.fullmatch(dice.replace(" ", ""))
    if not match:
        raise unknown(what, text, entries, "Dice such as 2d8 or 2d10*10+2 work too.")
    count, sides, multiplier = match.groups()
    return {
        "name": f"{name} {added:+}" if name and added else name,
        "count": count or 1,
        "sides": sides,
        "multiplier": multiplier or 1,
        "bonus": built_in + added,
    }


def _split_bonus(text: str) -> tuple[str, int]:
    match = _BONUS.fullmatch(text)
    return (match[1], int(match[2] + match[3])) if match else (text, 0)


class Sheet(sheets.Sheet):
    hp: HitPoints = Field(20, description="hit points")
    weapons: tuple[Weapon, ...] = Field(
        (Weapon.model_validate("sword"),), description="a catalog name, or dice such as 2d10*10+2"
    )
    armor: Armor = Field(Armor.model_validate("none"), description="a catalog name, or dice")
    initiative: Modifier = Field(0, description="added to the d20 for turn order")

    @property
    def max_hp(self) -> int:
        return self.hp


class Options(sheets.Options):
    damage: Literal["whole", "difference"] = Field(
        "whole", description="how much of its value a winning die deals"
    )
