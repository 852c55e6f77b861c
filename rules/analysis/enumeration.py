"""Works out an attack's exact chances, through the same pipeline that rolls it."""

from collections import defaultdict
from fractions import Fraction
from math import prod

from rules.engine.dice import GivenDice
from rules.engine.resolve.abilities import Chances, Use
from rules.engine.resolve.pipeline import announce, prepare
from rules.engine.scene import Scene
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
        """Move to the next sequence. Return False after the last."""
        while self.faces and self.faces[-1] == self.sides[len(self.faces) - 1]:
            self.faces.pop()
        if self.faces:
            self.faces[-1] += 1
        self.sides = []
        return bool(self.faces)


def attack_chances(fight: Fight, act: Act) -> Chances:
    """Return an attack's chances on its first target, by its ability's fast path if it has one."""
    use = aimed(fight, act)
    return use.ability.odds(use) or _enumerate(use)


def enumerate_attack(fight: Fight, act: Act) -> Chances:
    """Return the same chances by running the ability's procedure with every roll."""
    return _enumerate(aimed(fight, act))


def aimed(fight: Fight, act: Act) -> Use:
    """Take an attack through the pipeline, on a copy of the fight, up to its dice."""
    scene = Scene(fight.copy(), GivenDice(()), unread=True)
    use = prepare(scene.fight, fight.system.ability(fight, act.verb), act)
    use.unread = True
    use.ability.check(use)
    announce(scene, use)
    return use.on(use.targets[0])


def _enumerate(use: Use) -> Chances:
    chances: defaultdict[tuple[bool, int], Fraction] = defaultdict(Fraction)
    dice = _EveryRoll()
    while True:
        use.shared.clear()
        strike = next(step for step in use.ability.procedure(use, dice) if isinstance(step, Strike))
        chances[strike.hit, strike.damage] += Fraction(1, prod(dice.sides))
        if not dice.turn():
            return dict(chances)
