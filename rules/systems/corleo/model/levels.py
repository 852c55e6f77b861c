"""Advances a Corleo character by levels."""

from dataclasses import dataclass

from rules.engine.dice import Dice
from rules.engine.growth import Gains, Growth
from rules.systems.corleo.model.sheet import Sheet

HP_A_LEVEL = 5


@dataclass(frozen=True)
class Levels(Growth):
    ratings: tuple[str, ...] | None = ("level",)

    @property
    def advancement(self) -> str:
        return (
            f"Ruling: a level costs its number in XP, and adds {HP_A_LEVEL} HP. "
            "POW, STM and RNG are the GM's to award."
        )

    @property
    def has_skills(self) -> bool:
        return False

    def gains(self, sheet: Sheet, key: str, dice: Dice) -> Gains:
        return Gains({key: 1, "hp": HP_A_LEVEL} if sheet.hp else {key: 1})
