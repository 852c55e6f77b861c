"""Defines Hourglass's sheets and circumstances, and what a fight remembers of a combatant."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from rules.engine.resolve.abilities import Use
from rules.model import sheets, state
from rules.model.sheets import Amount, HitPoints, MeleeReach, Modifier, Size, Speed
from rules.model.state import MAX_COMBATANTS, Combatant
from rules.systems.hourglass.gear import FISTS, Armor, Shield, Weapon
from rules.text.sums import Term, total_of

Skill = Annotated[int, Field(ge=0, le=999)]


class Sheet(sheets.Sheet):
    hp: HitPoints = Field(40, description="hit points")
    precision: Modifier = Field(0, description="added to attacks with no precision of their own")
    precision_blades: Modifier | None = Field(None, description="precision with blades")
    precision_hafted: Modifier | None = Field(None, description="precision with hafted weapons")
    precision_polearms: Modifier | None = Field(None, description="precision with polearms")
    precision_unarmed: Modifier | None = Field(None, description="precision with fists and claws")
    precision_bows: Modifier | None = Field(None, description="precision with bows")
    precision_thrown: Modifier | None = Field(None, description="precision with thrown weapons")
    precision_physical: Modifier | None = Field(None, description="precision with physical magic")
    precision_earth: Modifier | None = Field(None, description="precision with earth magic")
    precision_air: Modifier | None = Field(None, description="precision with air magic")
    precision_fire: Modifier | None = Field(None, description="precision with fire magic")
    precision_water: Modifier | None = Field(None, description="precision with water magic")
    tactics: Skill = Field(0, description="a side adds its best to every attack and defense")
    parry: Skill = Field(0, description="defense with a melee weapon in hand")
    dodge: Skill = Field(0, description="defense that is always allowed")
    deflect: Skill = Field(0, description="defense with a shield")
    facing: Skill = Field(0, description="lessens the penalty for facing several threats")
    encumbrance: Skill = Field(0, description="taken off defense rolls")
    weapons: tuple[Weapon, ...] = Field(
        (FISTS,), description="a catalog name, or damage/bulk+group, as in 20/15 or 12+air"
    )
    armor: Armor = Field(Armor(worn=False), description="a catalog name, or a resistance")
    shield: Shield = Field(Shield(worn=False), description="a catalog name, or a resistance")
    protection: Amount = Field(0, description="magical resistance to all damage")
    protection_earth: Amount = Field(0, description="further resistance to earth magic")
    protection_air: Amount = Field(0, description="further resistance to air magic")
    protection_fire: Amount = Field(0, description="further resistance to fire magic")
    protection_water: Amount = Field(0, description="further resistance to water magic")
    initiative: Modifier = Field(0, description="added to the d20 for turn order")
    speed: Speed = None
    size: Size = None
    reach: MeleeReach = None

    @property
    def max_hp(self) -> int:
        return self.hp

    def precision_with(self, weapon: Weapon) -> int:
        own: int | None = getattr(self, f"precision_{weapon.group}") if weapon.group else None
        return self.precision if own is None else own

    def resistance_to(self, weapon: Weapon) -> int:
        return total_of(self.resistances_to(weapon))

    def resistances_to(self, weapon: Weapon) -> tuple[Term, ...]:
        parts = {"armor": self.armor.resistance, "shield": self.shield.resistance}
        if weapon.element:
            parts = {f"against {weapon.element}": getattr(self, f"protection_{weapon.element}")}
        parts["protection"] = self.protection
        return tuple(part for part in parts.items() if part[1])


class Circumstances(sheets.Circumstances):
    reserved = ("unaware", "threats")
    harmless = ("cover",)

    cover: Skill = Field(0, description="taken off the attack, for what is in the way")
    unaware: bool = Field(False, description="the target is surprised or has dropped its guard")
    threats: Annotated[int, Field(ge=1, le=MAX_COMBATANTS)] | None = Field(
        None, description="how many enemies could strike the target in melee, if not as counted"
    )


@dataclass
class Status(state.Status):
    holding: str = ""
    """This is the label of the last weapon it attacked with, spells aside."""
    engaging: int | None = None
    """This is the target of its latest attack, if that was in melee."""
    struck: int | None = None
    """This is the one that it last attacked in melee, whatever it has done since."""


Fighter = Combatant[Sheet, Status, sheets.Orders]
Fight = state.Fight[Sheet, Status, sheets.Orders]
HourglassUse = Use[Fight, Fighter, Weapon, Circumstances]


def in_hand(one: Fighter) -> Weapon:
    """Return the weapon it last used, or else its first. A spell needs no hand."""
    held = [weapon for weapon in one.sheet.weapons if not weapon.is_spell] or [FISTS]
    return next((weapon for weapon in held if weapon.label == one.status.holding), held[0])
