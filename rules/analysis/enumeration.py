"""An attack's exact chances, by playing it with every combination of dice."""

from collections import defaultdict
from fractions import Fraction
from math import prod

from rules.engine.step import step
from rules.engine.system import Chances
from rules.model.actions import Act
from rules.model.events import Strike
from rules.model.state import Fight


class _EveryRoll:
    """Dice that walk through every sequence of faces, however many dice a path asks for."""

    def __init__(self) -> None:
        self.faces: list[int] = []
        self.sides: list[int] = []

    def roll(self, sides: int) -> int:
        if len(self.sides) == len(self.faces):
            self.faces.append(1)
        self.sides.append(sides)
        return self.faces[len(self.sides) - 1]

    def turn(self) -> bool:
        """Go to the next sequence; False after the last."""
        while self.faces and self.faces[-1] == self.sides[len(self.faces) - 1]:
            self.faces.pop()
        if self.faces:
            self.faces[-1] += 1
        self.sides = []
        return bool(self.faces)


def enumerate_attack(fight: Fight, act: Act) -> Chances:
    """The chances of a staged attack's first strike, through the real attack code."""
    chances: defaultdict[tuple[bool, int], Fraction] = defaultdict(Fraction)
    dice = _EveryRoll()
    while True:
        strike = next(event for event in step(fight, act, dice)[1] if isinstance(event, Strike))
        chances[strike.hit, strike.damage] += Fraction(1, prod(dice.sides))
        if not dice.turn():
            return dict(chances)
