"""What a rule system is. The engine knows systems through this class alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
from types import MappingProxyType
from typing import TYPE_CHECKING, Generic, TypeVar

from rules.engine.effects import BURNING, STUNNED, effect_warning
from rules.engine.scene import Scene
from rules.model.actions import ATTACK, Act, Choice
from rules.model.catalog import Catalog, find
from rules.model.sheets import Board, Circumstances, Gear, Options, Orders, Sheet
from rules.model.state import (
    BoardT,
    Combatant,
    Effect,
    Fight,
    OptionsT,
    OrdersT,
    SheetT,
    Status,
    StatusT,
    TurnMode,
)
from rules.text.errors import RuleError
from rules.text.names import look_up
from rules.text.stats import Stats

if TYPE_CHECKING:
    from rules.analysis.tables import Table

GearT = TypeVar("GearT", bound=Gear)

Chances = Mapping[tuple[bool, int], Fraction]
"""The chance of each (hit, damage) that an attack can come to."""

TIEBREAK_DIE = 10_000
"""Rolled with initiative, so that ties are settled once and a newcomer reorders nobody."""
HEALTH_WORDS = ("Down", "Critical", "Bloodied", "Hurt", "Unhurt")


class Then(Enum):
    """What an act leaves of the turn."""

    END = auto()
    MAY_HOLD = auto()
    """It ends, unless the player asked to hold it for a move."""
    CONTINUE = auto()
    LATER = auto()
    """It resumes when the actor's rank next comes up in this round."""


class System(ABC, Generic[SheetT, StatusT, OrdersT, OptionsT, BoardT]):
    """A rule system: a description, a sheet and `act`. All the rest has a default.

    A system is a value. Its attributes may be set on a subclass, or on an instance that is made
    at run time, and do not change afterwards.
    """

    id: str
    title: str
    credit: str
    primer: str
    """The rules in a few plain sentences, for /help."""
    catalog: Catalog
    typical: str = ""
    """The stats that stand in for a hidden defender in a player's odds."""
    tables: Mapping[str, Callable[["System"], "Table"]] = MappingProxyType({})
    """Its author's published tables by name, each worked out by these rules."""

    sheet_model: type[Sheet]
    status_model: type[Status] = Status
    orders_model: type[Orders] = Orders
    options_model: type[Options] = Options
    board_model: type[Board] = Board
    circumstances_model: type[Circumstances] = Circumstances

    verbs: Mapping[str, str] = MappingProxyType({ATTACK: "attack with a weapon"})
    """What `act` accepts, each with a few words of help. Passing is always allowed."""
    turn_modes: tuple[TurnMode, ...] = ("initiative", "sides", "open")
    simultaneous: bool = False
    """Whether those of equal rank each get their action, even if dropped meanwhile."""
    effects: tuple[Effect, ...] = (STUNNED, BURNING)

    # Acting

    @abstractmethod
    def act(self, scene: Scene, actor: Combatant, act: Act) -> Then:
        """Carry out one of `verbs`, or raise a RuleError that names the rule against it."""

    def choices(self, fight: Fight, actor: Combatant) -> list[Choice]:
        """What the buttons offer one who is up, passing aside. All of it must be legal."""
        weapons = self.weapons(actor.sheet)
        labels = [weapon.label for weapon in weapons] if len(weapons) > 1 else [""]
        return [
            Choice(
                "Attack",
                " · ".join(filter(None, (foe.name, label))) + effect_warning(actor, foe),
                Act(actor.id, ATTACK, (foe.id,), label),
            )
            for foe in fight.foes_of(actor)
            for label in labels
        ]

    def plan(self, fight: Fight, actor: Combatant) -> Act | None:
        """A sensible legal act, or None to pass. Of its foes it may use only what is public."""
        foe = pick_target(fight, actor, fight.foes_of(actor))
        return Act(actor.id, ATTACK, (foe.id,)) if foe else None

    def odds(self, fight: Fight, act: Act) -> Chances | None:
        """An attack's exact chances on its first target. None has them found by enumeration."""
        return None

    def stage(self, fight: Fight, act: Act) -> Act:
        """Arrange a two-person fight for a lone attack, by circumstances that only it has."""
        return act

    # Turn order

    def roll_initiative(self, scene: Scene, one: Combatant) -> tuple[int, ...]:
        bonus = getattr(one.sheet, "initiative", 0)
        return scene.roll_initiative(one, 20, bonus), bonus, scene.dice.roll(TIEBREAK_DIE)

    def rank(self, fight: Fight, one: Combatant) -> tuple[int, ...]:
        """The place in initiative order, highest first. Equal ranks are up together."""
        return *one.initiative, -one.id

    def start_round(self, scene: Scene) -> None:
        """Called before the first turn of each round."""

    def start_turn(self, scene: Scene, one: Combatant) -> bool:
        """Called once a turn, stunned or not. False forfeits the turn."""
        return True

    def end_turn(self, scene: Scene, one: Combatant) -> None:
        """Called as a turn ends, however it ends."""

    def settle(self, scene: Scene) -> None:
        """Called after every action, the GM's too, to draw its consequences."""

    # Combatants and the field

    def check_sheet(self, sheet: SheetT, options: OptionsT) -> None:
        """Refuse a sheet that these options cannot play."""

    def equip(self, scene: Scene, one: Combatant, old: SheetT | None) -> None:
        """Set up the status of one who enters, or whose sheet was `old` until now."""

    def set_field(self, scene: Scene, settings: Stats) -> None:
        scene.fight.board = scene.fight.board.changed(settings)
        scene.say(f"The field is now: {self.describe_field(scene.fight) or 'plain'}")

    def lowest_hp(self, one: Combatant) -> int:
        return 0

    def weapons(self, sheet: SheetT) -> Sequence[Gear]:
        weapons: Sequence[Gear] = getattr(sheet, "weapons", ())
        return weapons

    # What is shown. Only the projection calls these.

    def health(self, one: Combatant) -> str:
        return HEALTH_WORDS[health_level(one)]

    def badges(self, fight: Fight, one: Combatant, known: bool) -> list[str]:
        """A few words for its line of the tracker. Secrets only if `known`."""
        return []

    def describe_sheet(self, sheet: SheetT, options: OptionsT) -> list[str]:
        """A sheet in full, defaults included."""
        numbers, gear = [f"hp {sheet.max_hp}"], []
        for name, field in type(sheet).model_fields.items():
            value = getattr(sheet, name)
            if name == "weapons":
                gear += [f"weapon: {weapon}" for weapon in value]
            elif isinstance(value, Gear):
                gear.append(f"{name}: {value}")
            elif (value or value != field.default) and name not in ("hp", "portrait"):
                shown = ("yes" if value else "no") if isinstance(value, bool) else value
                numbers.append(f"{field.alias or name} {shown}")
        return [" · ".join(numbers), *gear]

    def describe_field(self, fight: Fight) -> str:
        return ", ".join(f"{key} {value}" for key, value in fight.board.typed().items())

    def draw(self, fight: Fight) -> list[str]:
        """The field in rows for a fixed-width font, without any user's text."""
        return []

    def mark(self, one: Combatant) -> str:
        """What stands for it in the drawing, and may be typed in place of its name."""
        return ""

    def legend(self, fight: Fight) -> str:
        """The key to the drawing, as plain text: `P1 Ash · E1 Ridge Brute`."""
        marked = ((self.mark(one), one) for one in fight.combatants.values() if one.standing)
        return " · ".join(f"{mark} {one.name}" for mark, one in marked if mark)

    def new_fight(self, options: Stats | None = None, turns: TurnMode = "initiative") -> Fight:
        self.check_turns(turns)
        system: System = self
        return Fight(system, self.options_model.parse(options or {}), self.board_model(), turns)

    def check_turns(self, turns: TurnMode) -> None:
        if turns not in self.turn_modes:
            raise RuleError(
                f"{self.title} has its own order of turns, which rules out {turns} turns. "
                f"Choose {' or '.join(self.turn_modes)}."
            )


def health_level(one: Combatant) -> int:
    """An index into HEALTH_WORDS: all that players know of a hidden NPC's HP."""
    hp, max_hp = one.hp, one.sheet.max_hp
    return int((hp > 0) + (hp * 4 > max_hp) + (hp * 2 > max_hp) + (hp >= max_hp))


def pick_target(fight: Fight, actor: Combatant, foes: Sequence[Combatant]) -> Combatant | None:
    """The foe who looks worst hurt. Among equals, attackers spread out."""
    if not foes:
        return None
    levels = [health_level(foe) for foe in foes]
    lowest = min(levels)
    worst = [foe for foe, level in zip(foes, levels, strict=True) if level == lowest]
    return worst[(actor.id + fight.round) % len(worst)]


def pick_weapon(actor: Combatant, weapons: Sequence[GearT], typed: str) -> GearT:
    """The weapon that an act names, or the first."""
    if not typed:
        return weapons[0]
    by_label = {weapon.label: weapon for weapon in weapons}
    if typed in by_label:
        return by_label[typed]
    same = find(dict.fromkeys(by_label, ""), typed)
    return look_up(same[0] if same else typed, by_label, f"weapon of {actor.name}'s called")
