"""Checks, items and improvised acts among characters who are in no fight."""

import re
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from rules.campaign.character import CharacterState, Ruleset
from rules.engine.acts import checks
from rules.engine.acts.play import perform
from rules.engine.dice import Dice, RandomDice
from rules.engine.scene import Scene
from rules.model.actions import Act, Check
from rules.model.state import Fight


class Answer(NamedTuple):
    success: bool | None
    lines: list[str]
    discreet: list[str]
    """What can be shown of it without giving the target number away."""


def gathered(rules: Ruleset, characters: Mapping[str, CharacterState]) -> Fight:
    return rules.stage_fight(characters)


def play(fight: Fight, action: Act | Check, dice: Dice) -> tuple[Fight, list[str]]:
    """A check, a use of an item or an improvised act. None of them waits for a turn."""
    scene: Scene = Scene(fight.copy(), dice)
    if isinstance(action, Check):
        checks.roll(scene, action)
    else:
        perform(scene, action)
    lines, ones = _lines(scene), scene.fight.combatants.values()
    fallen = (one for one in ones if one.down and not fight.system.is_dead(one))
    lines += [f"{one.name} comes round with 1 HP" for one in fallen]
    lines += ["Effects do not last into a fight"] * any(one.effects for one in ones)
    return scene.fight, lines


def answer(fight: Fight, check: Check, seed: int) -> Answer:
    """The same dice are read again with nothing to reach.

    Where that still gives a verdict, the target number is part of the sum, so only a die is shown.
    """
    dice = _Noted(RandomDice(Random(seed)))
    real: Scene = Scene(fight.copy(), dice)
    blind: Scene = Scene(fight.copy(), RandomDice(Random(seed)))
    success = checks.roll(real, check)
    told = f"{fight.get(check.actor).name}: {'success' if success else 'failure'}"
    plain = Check(
        check.actor, re.split(r"(?i) (?:vs\.?|against) ", check.skill)[0], None, check.mod
    )
    if checks.roll(blind, plain) is None:
        return Answer(success, _lines(real), [told, *_lines(blind)])
    return Answer(success, _lines(real), [told, *dice.rolled[:1]])


class _Noted:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self.rolled: list[str] = []

    def roll(self, sides: int) -> int:
        face = self._dice.roll(sides)
        self.rolled.append(f"🎲 {face} (d{sides})")
        return face


def _lines(scene: Scene) -> list[str]:
    return [line for event in scene.events for line in event.lines()]
