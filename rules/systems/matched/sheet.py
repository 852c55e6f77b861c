"""Matched dice: gear, sheets and options."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from rules import models
from rules.catalog import Catalog, find
from rules.errors import unknown
from rules.models import Gear, HitPoints, Modifier

CATALOG = Catalog.beside(__package__)
_NOTATION = re.compile(r"(\d{0,6})d(\d{1,6})(?:[*x](\d{1,6}))?([+-]\d{1,6})?")


class Pool(Gear):
    """NdM*P+Q: N dice, each worth face × P + Q on its own."""

    count: Annotated[int, Field(ge=0, le=10)]
    sides: Annotated[int, Field(ge=2, le=20)]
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
        return _read_pool(text, "weapon", dict(CATALOG.weapons))


class Armor(Pool):
    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        if text.casefold() == "none":
            return {"count": 0, "sides": 2}
        return _read_pool(text, "armor", dict(CATALOG.armor))


def _read_pool(text: str, what: str, shelf: dict[str, str]) -> dict[str, Any]:
    # "leather" and "plate" are how people say "leather armor" and "plate mail".
    entry = find(shelf, text) or find(shelf, f"{text} armor") or find(shelf, f"{text} mail")
    name, notation = entry or ("", text)
    match = _NOTATION.fullmatch(notation.casefold().replace(" ", ""))
    if not match:
        raise unknown(what, text, shelf, "Dice such as 2d8 or 2d10*10+2 work too.")
    count, sides, multiplier, bonus = match.groups()
    return {
        "name": name,
        "count": count or 1,
        "sides": sides,
        "multiplier": multiplier or 1,
        "bonus": bonus or 0,
    }


class Sheet(models.Sheet):
    hp: HitPoints = Field(20, description="hit points")
    weapons: tuple[Weapon, ...] = Field(
        (Weapon.model_validate("sword"),), description="a catalog name, or dice such as 2d10*10+2"
    )
    armor: Armor = Field(Armor.model_validate("none"), description="a catalog name, or dice")
    initiative: Modifier = Field(0, description="added to the d20 for turn order")

    @property
    def max_hp(self) -> int:
        return self.hp


class Options(models.Options):
    damage: Literal["whole", "difference"] = Field(
        "whole", description="what a winning die deals: its whole value, or only its margin"
    )
