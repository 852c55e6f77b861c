"""Defines D12 delta's sheets, options, circumstances and field."""

import re
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from rules.engine.resolve.abilities import Use
from rules.engine.scene import Scene
from rules.model import sheets, state
from rules.model.sheets import Amount, HitPoints, MeleeReach, Modifier, Orders, Size, Speed
from rules.systems.delta.gear import ARMOR_SETS, Armor, Range, Weapon
from rules.text.stats import Stats


class Sheet(sheets.Sheet):
    hp: HitPoints = Field(30, description="hit points")
    attack: Modifier = Field(0, description="attack rating, where no weapon skill applies")
    evasion: Modifier = Field(0, description="defense rating")
    pistol: Modifier | None = Field(None, description="replaces attack for pistols")
    rifle: Modifier | None = Field(None, description="replaces attack for rifles")
    shotgun: Modifier | None = Field(None, description="replaces attack for shotguns")
    heavy: Modifier | None = Field(None, description="replaces attack for heavy weapons")
    melee: Modifier | None = Field(None, description="replaces attack for melee weapons")
    weapons: tuple[Weapon, ...] = Field(
        (Weapon.model_validate("Assault Rifle"),),
        description="a catalog name, or shots x damage and any traits, as in 5x7+ion+stun",
    )
    armor: Armor = Field(
        Armor(), description="a category such as medium, a catalog name, or die/reduction: d8/2"
    )
    shield: Amount = Field(0, description="shield points, which hits drain first")
    recharge: Amount = Field(0, description="shield points regained as each turn starts")
    initiative: Modifier = Field(0, description="added to the d20 for turn order")
    speed: Speed = None
    size: Size = None
    reach: MeleeReach = None

    @property
    def max_hp(self) -> int:
        return self.hp

    def rating(self, weapon: Weapon) -> int:
        skill: int | None = getattr(self, weapon.skill) if weapon.skill else None
        return self.attack if skill is None else skill


@dataclass
class Status(state.Status):
    shield: int = 0
    ranges: tuple[tuple[int, Range], ...] = ()
    """Each pair is another combatant's id and the range to it, where that is not the field's."""


class Options(sheets.Options):
    armor_set: int = Field(
        7, ge=1, le=len(ARMOR_SETS), description="which set, 1 to 8, gives armor its numbers"
    )
    bonus_cap: int = Field(7, ge=0, le=7, description="the largest bonus that ratings can give")
    attack_die: Literal[12, 20] = Field(12, description="the attacker's die")

    @classmethod
    def parse(cls, stats: Stats) -> Self:
        if "attack_die" in stats:  # People write a die as d20.
            stats = {**stats, "attack_die": re.sub("^1?[dD]", "", stats["attack_die"])}
        return super().parse(stats)


class Circumstances(sheets.Circumstances):
    harmless = ("range",)  # Unless it goes against the fight's own: see `Delta.needs_consent`.

    range: Range | None = Field(None, description="how far the target is")


class Board(sheets.Board):
    range: Literal[Range, "off"] = Field(
        "off", description="the range between everyone, until they move"
    )
    between: str = Field(
        "", exclude=True, description="the range of two names or sides: Vex and Raider close"
    )

    @property
    def standing_range(self) -> Range | None:
        return None if self.range == "off" else self.range


Fighter = state.Combatant[Sheet, Status, Orders]
DeltaFight = state.Fight[Sheet, Status, Orders, Options, Board]
DeltaScene = Scene[DeltaFight]
DeltaUse = Use[DeltaFight, Fighter, Weapon, Circumstances]
