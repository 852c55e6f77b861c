"""Defines the gear, sheets and options of matched dice."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from rules.grid.sight import ADJACENT, IN_SIGHT, Reach
from rules.model import sheets
from rules.model.catalog import Catalog, find
from rules.model.sheets import Gear, HitPoints, MeleeReach, Modifier, Size, Speed
from rules.text.errors import unknown
from rules.text.names import fold

CATALOG = Catalog.beside(__package__)
MAX_SIDES = 20
_NOTATION = re.compile(r"(\d{0,6})d(\d{1,6})(?:[*x](\d{1,6}))?")
_BONUS = re.compile(r"(.+?) ?([+-]) ?(\d{1,6})")
_MAP_WORD = re.compile(r" (range|reach|area) ?([0-9]{1,6})\b")
_REACHES = {
    **dict.fromkeys(("arrow", "magic missile", "lightning bolt", ".22 pistol"), Reach(12)),
    **dict.fromkeys((".223 M16 round", "sniper round", "50 cal", "20mm cannon"), IN_SIGHT),
    **dict.fromkeys(("HEAT round", "AP round"), IN_SIGHT),
    **dict.fromkeys(("hand grenade", "white phosphorus"), Reach(8, area=1)),
    "flame thrower": Reach(5, area=1),
    "fireball": Reach(12, area=2),
    "napalm": Reach(8, area=2),
}
"""The rest of the catalog, and bare dice, reach an adjacent cell."""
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
    """Holds a pool of dice, typed as NdM*P+Q.

    Each of the N dice is worth face × P + Q on its own.
    """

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
    kind: str = ""
    """This is its name in the catalog, which a name of its own does not replace."""
    range: Annotated[int, Field(ge=1, le=IN_SIGHT.most)] | None = None
    area: Annotated[int, Field(ge=0, le=5)] | None = None

    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        """Read dice or a name. For a map, words such as `range 8` and `area 1` may follow."""
        words = {word.replace("reach", "range"): n for word, n in _MAP_WORD.findall(fold(text))}
        pool = _read_pool(
            _MAP_WORD.sub("", fold(text)) if words else text, "weapon", CATALOG.weapons
        )
        return pool | words | {"kind": _split_bonus(pool["name"])[0]}

    @property
    def reach(self) -> Reach:
        usual = _REACHES.get(self.kind or _split_bonus(self.name)[0], ADJACENT)
        return Reach(self.range or usual.most, area=usual.area if self.area is None else self.area)

    @property
    def dice(self) -> str:
        return super().notation

    @property
    def notation(self) -> str:
        words = {"range": self.range, "area": self.area}
        return self.dice + "".join(f" {word} {n}" for word, n in words.items() if n is not None)


class Armor(Pool):
    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        if fold(text) in ("none", "no", "no armor", "no armour"):
            return {"count": 0, "sides": 2}
        return _read_pool(text, "armor", CATALOG.armor)


def _read_pool(text: str, what: str, entries: Mapping[str, str]) -> dict[str, Any]:
    """Read dice or a catalog name, and then any bonus: `2d8+1` or `ballistic vest +1`."""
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
        (Weapon.model_validate("sword"),),
        description="a catalog name, or dice: 2d10*10+2, or 3d6 range 8 area 1",
    )
    armor: Armor = Field(Armor.model_validate("none"), description="a catalog name, or dice")
    initiative: Modifier = Field(0, description="added to the d20 for turn order")
    speed: Speed = None
    size: Size = None
    reach: MeleeReach = None

    @property
    def max_hp(self) -> int:
        return self.hp


class Options(sheets.Options):
    damage: Literal["whole", "difference"] = Field(
        "whole", description="how much of its value a winning die deals"
    )

    def dealt(self, weapon_die: int, armor_die: int | None) -> int:
        """Return what one weapon die deals against its partner, if it has one."""
        if armor_die is None:
            return weapon_die
        if weapon_die <= armor_die:
            return 0
        return weapon_die if self.damage == "whole" else weapon_die - armor_die
