"""Defines Hack100's gear, sheets, options, circumstances, orders and statuses."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from rules.engine.resolve.abilities import Use
from rules.grid.sight import ADJACENT, IN_SIGHT, Reach
from rules.model import sheets, state
from rules.model.catalog import Catalog, find
from rules.model.sheets import Amount, Gear, HitPoints, Modifier
from rules.model.state import Combatant
from rules.text.errors import RuleError, quoted, unknown
from rules.text.stats import canonical_key

CATALOG = Catalog.beside(__package__)
METRES = r"(?:m|metres?|meters?)"
_NOTATION = re.compile(r"([+-]?) ?(\d{1,6})[ +]*(melee|missile|ranged|unarmed)?")

Ability = Annotated[int, Field(ge=0, le=999)]
ABILITIES = ("melee", "ranged", "agility", "strength", "toughness", "willpower")
USUAL_ABILITY = 30
ARMOR_HINDRANCE, ARMOR_SLOWING = 10, 2
"""Each point of armor past the first takes this much off Agility rolls, and off Movement."""
Defense = Literal["parry", "dodge"]

_ABILITY = TypeAdapter(Ability)
_ABILITY_NAMES = {"hand_to_hand": "melee", "will_power": "willpower"}


def bonus(ability: int) -> int:
    return ability // 10


class Weapon(Gear):
    modifier: Modifier
    kind: Literal["melee", "missile", "unarmed"] = "melee"

    @property
    def is_missile(self) -> bool:
        return self.kind == "missile"

    @property
    def reach(self) -> Reach:
        return IN_SIGHT if self.is_missile else ADJACENT

    @property
    def notation(self) -> str:
        return f"{self.modifier:+}{'' if self.kind == 'melee' else f' {self.kind}'}"

    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        name, notation = find(CATALOG.weapons, text) or ("", text)
        match = _NOTATION.fullmatch(notation.casefold())
        if not match:
            hint = "A damage modifier such as +4 or +3 missile works too."
            raise unknown("weapon", text, CATALOG.weapons, hint)
        sign, number, kind = match.groups()
        kind = "missile" if kind == "ranged" else kind or "melee"
        return {"name": name, "modifier": sign + number, "kind": kind}


class Armor(Gear):
    reduction: Amount = 0

    @property
    def notation(self) -> str:
        return str(self.reduction or "none")

    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        if text.casefold() == "none":
            return {}
        stem = re.sub(r"(armou?r|mail)$", "", text.casefold())
        name, number = find(CATALOG.armor, stem) or ("", text)
        # As a damage modifier armor is negative, so -2 and 2 both take 2 off.
        if not (match := re.fullmatch(r"[+-]?(\d{1,6})", number)):
            raise unknown("armor", text, CATALOG.armor, "A number such as 2 works too.")
        return {"name": name, "reduction": match[1]}


class Sheet(sheets.Sheet):
    melee: Ability = Field(30, description="Hand-to-Hand: the percentage to attack and to parry")
    ranged: Ability = Field(30, description="the percentage to hit with a missile")
    agility: Ability = Field(30, description="the percentage to dodge; its tens add to initiative")
    strength: Ability = Field(30, description="its tens add to a melee critical, if critical=bonus")
    toughness: Ability = Field(30, description="its tens count toward HP")
    willpower: Ability = Field(30, description="its tens count toward HP")
    hp: HitPoints | None = Field(
        None, description="hit points, if not twice the tens of toughness and willpower"
    )
    movement: Ability = Field(12, description="metres a turn, doubled by giving up the action")
    size: sheets.Size = None
    reach: sheets.MeleeReach = None
    weapons: tuple[Weapon, ...] = Field(
        (Weapon.model_validate("unarmed"),),
        description="a catalog name, or a damage modifier such as +4 or +3 missile",
    )
    armor: Armor = Field(Armor(), description="a catalog name, or what it takes off damage")
    shield: bool = Field(False, description="takes 1 more off damage, and allows a parry")

    base: Ability | None = Field(
        None, description="Base Ability: the percentage for everything that is not given"
    )
    power: str = Field(
        "", description="the percentage of its Power, or the name of the skill that is one"
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_from_base(cls, values: Any) -> Any:
        if not isinstance(values, dict) or values.get("base") is None:
            return values
        with suppress(ValidationError):  # The field itself then says what is wrong with it.
            base = _ABILITY.validate_python(cls._drop_percent_sign(values["base"]))
            return dict.fromkeys(ABILITIES, base) | values
        return values

    @model_validator(mode="after")
    def _check_power(self) -> Self:
        if self.power and self._power_rating() is None:
            raise RuleError(
                f"power is a percentage, or the name of a skill, and {quoted(self.power)} is "
                "neither. Write power=50, or skill.Pyromancy=50 power=Pyromancy."
            )
        return self

    @field_validator(*ABILITIES, "base", "power", mode="before")
    @classmethod
    def _drop_percent_sign(cls, typed: Any) -> Any:
        return typed.removesuffix("%") if isinstance(typed, str) else typed

    @field_validator("movement", mode="before")
    @classmethod
    def _drop_unit(cls, typed: Any) -> Any:
        return re.sub(rf"(?i)(?<=\d) ?{METRES}$", "", typed) if isinstance(typed, str) else typed

    @field_validator("shield", mode="before")
    @classmethod
    def _read_none(cls, typed: Any) -> Any:
        return False if str(typed).casefold() == "none" else typed

    @property
    def hardiness(self) -> int:
        """Return half the usual HP, which is also how far below 0 death lies."""
        return bonus(self.toughness) + bonus(self.willpower)

    @property
    def max_hp(self) -> int:
        return self.hp or max(1, 2 * self.hardiness)

    @property
    def can_parry(self) -> bool:
        return self.shield or any(weapon.kind == "melee" for weapon in self.weapons)

    def ability_with(self, weapon: Weapon) -> int:
        return self.ranged if weapon.is_missile else self.melee

    def numbers(self) -> dict[str, int]:
        power = self._power_rating()
        return super().numbers() | ({} if power is None else {"power": power})

    def rating(self, name: str) -> int:
        """Look up an Ability, a Specialism or the Power. Any other is at the Base Ability."""
        key = canonical_key(name)
        key = _ABILITY_NAMES.get(key, key)
        own = self._specialism(name)
        if own is None and key in ABILITIES:
            own = getattr(self, key)
        if own is None and key == "power":
            own = self._power_rating()
        return next(rating for rating in (own, self.base, USUAL_ABILITY) if rating is not None)

    def hindrance(self, name: str, options: "Options") -> int:
        """Return what its armor takes off a roll on this Ability."""
        return ARMOR_HINDRANCE * self._bulk(options) if canonical_key(name) == "agility" else 0

    def metres(self, options: "Options") -> int:
        """Return its Movement, in its armor."""
        return max(0, self.movement - ARMOR_SLOWING * self._bulk(options))

    def _bulk(self, options: "Options") -> int:
        return min(max(0, self.armor.reduction - 1), 2) if options.armor_hinders else 0

    def _specialism(self, name: str) -> int | None:
        wanted = canonical_key(name)
        return next((n for skill, n in self.skills if canonical_key(skill) == wanted), None)

    def _power_rating(self) -> int | None:
        return (
            int(self.power)
            if re.fullmatch(r"[0-9]{1,3}", self.power)
            else self._specialism(self.power)
        )


class Options(sheets.Options):
    failed_attacks: Literal["hit", "miss"] = Field(
        "hit", description="whether a failed melee attack can still beat a failed defense"
    )
    critical: Literal["none", "bonus", "ignore_armor"] = Field(
        "none", description="what a critical adds; bonus is an ability's tens"
    )
    initiative: Literal["each_round", "once"] = Field(
        "each_round", description="how often initiative is rolled"
    )
    armor_hinders: bool = Field(
        False, description="whether chain and plate lower movement and agility rolls"
    )


class Circumstances(sheets.Circumstances):
    reserved = ("defense", "defense_mod")
    harmless = ("health",)

    defense_mod: Modifier = Field(0, description="a bonus or penalty to the defender's ability")
    defense: Defense | None = Field(None, description="how the target defends, this once")
    health: HitPoints = Field(2, description="the Health to pay for a Power")


class Orders(sheets.Orders):
    defense: Literal["best", Defense] = Field(
        "best", description="how to meet melee attacks; best takes the higher ability"
    )


@dataclass
class Status(state.Status):
    delayed_to: tuple[int, ...] = ()
    """This rank replaces its initiative for the rest of this round."""
    engaged: tuple[int, ...] = ()
    """It has attacked these in melee. Each stays until one of the two gets away or falls."""
    aided: bool = False
    empowered: int = 0
    """A Power has added this much weapon damage."""
    warded: int = 0
    """A Power has added this much armor."""


Fighter = Combatant[Sheet, Status, Orders]
Fight = state.Fight[Sheet, Status, Orders, Options]
HackUse = Use[Fight, Fighter, Weapon, Circumstances]


def is_dead(one: Fighter) -> bool:
    return one.down and one.hp <= -one.sheet.hardiness
