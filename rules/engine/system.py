"""What a rule system is. The engine knows systems through this class alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from types import MappingProxyType
from typing import Generic, NamedTuple

from rules.engine.effects import BURNING, STUNNED, effect_warning
from rules.engine.growth import Growth
from rules.engine.scene import Scene
from rules.engine.targets import attack_targets, pick_target, pick_weapon, require_present
from rules.grid.cells import Cell
from rules.grid.maps import BattleMap
from rules.grid.sight import ADJACENT, Reach
from rules.model.actions import ATTACK, DEFEND, FLEE, PASS, YIELD, Act, Choice, LayMap
from rules.model.catalog import Catalog
from rules.model.events import Rolled, who
from rules.model.sheets import Board, Circumstances, Gear, Options, Orders, Sheet
from rules.model.state import (
    HEALTH_WORDS,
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
    health_level,
)
from rules.model.typed import as_typed
from rules.text.errors import RuleError
from rules.text.stats import WEAPON, Stats
from rules.text.sums import counted, worded
from rules.text.tables import Table

Chances = Mapping[tuple[bool, int], Fraction]
"""The chance of each (hit, damage) that an attack can come to."""

TIEBREAK_DIE = 10_000
"""Rolled with initiative, so that ties are settled once and a newcomer reorders nobody."""
USUAL_SPEED = 6
_DESCRIBED_ELSEWHERE = {"hp", "portrait", "actions", "note", "dead"}


class Then(Enum):
    """What an act leaves of the turn."""

    END = auto()
    MAY_HOLD = auto()
    """It ends, unless the player asked to hold it for a move."""
    CONTINUE = auto()
    LATER = auto()
    """It resumes when the actor's rank next comes up in this round."""


@dataclass(frozen=True)
class Trial:
    """What a check is made with, and against."""

    skill: str
    rating: int | None
    """None if the sheet has no such skill or stat."""
    vs: int | None = None
    mod: int = 0
    against: Combatant | None = None


class StepsLeft(NamedTuple):
    """How many more steps one can take on the map in this turn."""

    free: int
    """Those that leave it its action."""
    most: int
    cost: str = ""
    """What going past the free ones costs, in a few words."""


class OwnField(ABC):
    """The field of a system that has its own rules of position, in place of the common map."""

    @abstractmethod
    def lay(self, scene: Scene, order: LayMap) -> None: ...

    @abstractmethod
    def ground(self, fight: Fight) -> BattleMap: ...

    @abstractmethod
    def cell_of(self, one: Combatant) -> Cell: ...

    @abstractmethod
    def corpses(self, fight: Fight) -> tuple[Cell, ...]: ...

    @abstractmethod
    def destinations(self, fight: Fight, one: Combatant) -> list[Cell]: ...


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
    tables: Mapping[str, Callable[["System"], Table]] = MappingProxyType({})
    """Its author's published tables by name, each worked out by these rules."""
    aliases: Mapping[str, str] = MappingProxyType({})
    """Other words for its stats, as they head the columns of a file: `atk` for `attack`."""

    live_stats: tuple[str, ...] = ()
    """What `set_live` accepts: keys that are edited like stats but are on no sheet."""

    sheet_model: type[Sheet]
    status_model: type[Status] = Status
    orders_model: type[Orders] = Orders
    options_model: type[Options] = Options
    board_model: type[Board] = Board
    circumstances_model: type[Circumstances] = Circumstances

    verbs: Mapping[str, str] = MappingProxyType({ATTACK: "attack with a weapon"})
    """What `act` accepts, each with a few words of help. Passing is always allowed."""
    attack_verb: str = ATTACK
    """The one of `verbs` that is a plain attack."""
    defense_bonus: int = 2
    """What defending takes off the `mod` of attacks. With 0 there is no common `defend`."""
    check_die: int = 20
    """What the usual `check` rolls, before it adds the rating."""
    turn_modes: tuple[TurnMode, ...] = ("initiative", "sides", "open")
    simultaneous: bool = False
    """Whether those of equal rank each get their action, even if dropped meanwhile."""
    effects: tuple[Effect, ...] = (STUNNED, BURNING)
    growth: Growth = Growth()

    # Acting

    @property
    def attacks(self) -> Sequence[str]:
        """Those of `verbs` that have odds."""
        return [verb for verb in self.verbs if verb == self.attack_verb]

    @property
    def actions(self) -> dict[str, str]:
        """Its `verbs`, and then those of every system that are chosen by name."""
        common = {
            DEFEND: f"attacks on you or an ally take −{self.defense_bonus} until your next turn",
            FLEE: "leave the fight, with your wounds",
            YIELD: "give up, which needs no turn",
        }
        if DEFEND in self.verbs or not self.defense_bonus:
            del common[DEFEND]
        return {**self.verbs, **common}

    @abstractmethod
    def act(self, scene: Scene, actor: Combatant, act: Act) -> Then:
        """Carry out one of `verbs`, or raise a RuleError that names the rule against it."""

    def check_ahead(self, fight: Fight, actor: Combatant, act: Act) -> None:
        """Refuse one of `verbs` that is known to be illegal before its turn has come."""
        self.circumstances_model.parse(act.extra)
        if act.weapon and (weapons := self.weapons(actor.sheet)):
            pick_weapon(actor, weapons, act.weapon)
        if act.verb == self.attack_verb:
            attack_targets(fight, actor, act.targets, len(act.targets))
        for id_ in act.targets:
            require_present(fight.get(id_))

    def weapon_of(self, fight: Fight, actor: Combatant, act: Act) -> Gear | None:
        """The weapon whose ammunition one of `verbs` would spend."""
        weapons = self.weapons(actor.sheet) if act.verb == self.attack_verb else ()
        return pick_weapon(actor, weapons, act.weapon) if weapons else None

    def has_action(self, fight: Fight, actor: Combatant) -> bool:
        """Whether the rest of its turn allows an item, an improvised act, defending or flight."""
        return True

    def flee(self, scene: Scene, actor: Combatant) -> None:
        """Called as it turns to run. It gets away if it is still standing afterwards."""

    def check(self, scene: Scene, one: Combatant, trial: Trial) -> bool | None:
        """Make the task roll and tell it. None if there was nothing to succeed against."""
        vs = trial.vs
        if other := trial.against:
            theirs = other.sheet.numbers().get(trial.skill)
            vs = _roll_check(scene, other, Trial(trial.skill, theirs))
        total = _roll_check(scene, one, Trial(trial.skill, trial.rating, vs, trial.mod))
        return None if vs is None else total >= vs

    def needs_consent(self, fight: Fight, act: Act, *, strict: bool = False) -> Stats:
        """Return the circumstances of an act that are not its actor's to decide.

        With `strict`, that is all that could be in the actor's favor. Any `mod` could, since a
        game may roll under. No secret is read.
        """
        given = self.circumstances_model.parse(act.extra)
        return {
            key: value
            for key, value in given.typed().items()
            if key in given.reserved or (strict and key not in given.harmless)
        }

    def unused(self, fight: Fight, act: Act) -> list[str]:
        """Return the names of the options and circumstances that an act would do nothing with."""
        leaves_a_move = fight.map and act.verb not in (PASS, FLEE, YIELD)
        return ["hold"] if act.hold and not leaves_a_move else []

    def choices(self, fight: Fight, actor: Combatant) -> list[Choice]:
        """What the buttons offer one who is up, of `verbs`. All of it must be legal."""
        if self.attack_verb not in self.verbs:
            return []
        weapons = self.weapons(actor.sheet)
        labels = [weapon.label for weapon in weapons] if len(weapons) > 1 else [""]
        return [
            Choice(
                "Attack",
                " · ".join(filter(None, (foe.name, label))) + effect_warning(actor, foe),
                Act(actor.id, self.attack_verb, (foe.id,), label),
            )
            for foe in fight.foes_of(actor)
            for label in labels
        ]

    def plan(self, fight: Fight, actor: Combatant) -> Act | None:
        """A sensible legal act, or None to pass. Of its foes it may use only what is public."""
        foe = pick_target(fight, actor, fight.foes_of(actor))
        attacks = self.attack_verb in self.verbs
        return Act(actor.id, self.attack_verb, (foe.id,)) if foe and attacks else None

    def odds(self, fight: Fight, act: Act) -> Chances | None:
        """An attack's exact chances on its first target. None has them found by enumeration."""
        return None

    def stage(self, fight: Fight, act: Act) -> Act:
        """Arrange a two-person fight for a lone attack, by circumstances that only it has."""
        return act

    # On a map

    own_field: OwnField | None = None
    splits_moves: bool = False
    """Whether its own `act` says when a turn may be held for a move."""
    map_moves: Mapping[str, str] = MappingProxyType({})
    """Those of `verbs` that are plain moves on a map, each with where it goes."""

    def speed(self, fight: Fight, one: Combatant) -> int:
        """In cells a turn."""
        speed: int | None = getattr(one.sheet, "speed", None)
        return USUAL_SPEED if speed is None else speed

    def steps_left(self, fight: Fight, one: Combatant) -> StepsLeft:
        left = max(0, self.speed(fight, one) - one.moved)
        return StepsLeft(left, left)

    def before_move(self, scene: Scene, one: Combatant, path: Sequence[Cell]) -> Then:
        """Called before a move. It takes the path if it is still standing afterwards."""
        return Then.MAY_HOLD if one.acted else Then.CONTINUE

    def reach(self, fight: Fight, actor: Combatant, act: Act) -> Reach | None:
        """Where the targets of one of `verbs` must be, whoever they are. None for anywhere."""
        weapon = self.weapon_of(fight, actor, act)
        return weapon.reach if weapon else ADJACENT

    def describe_distance(self, cells: int) -> str:
        return counted(cells, "cell")

    # Turn order

    def roll_initiative(self, scene: Scene, one: Combatant) -> tuple[int, ...]:
        bonus = one.sheet.numbers().get("initiative", 0)
        return scene.roll_initiative(one, 20, bonus), bonus, scene.dice.roll(TIEBREAK_DIE)

    def rank(self, fight: Fight, one: Combatant) -> tuple[int, ...]:
        """The place in initiative order, highest first. Equal ranks are up together."""
        return *one.initiative, -one.id

    def start_round(self, scene: Scene) -> None:
        """Called before the first turn of each round."""

    def start_turn(self, scene: Scene, one: Combatant) -> bool:
        """Called once a turn, stunned or not. False forfeits the turn.

        What happens once a round belongs to the turn in which `turns_taken` is 0.
        """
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

    def set_live(self, scene: Scene, one: Combatant, key: str, typed: str) -> None:
        """Set one of `live_stats`, and tell it if that is a change."""

    def set_field(self, scene: Scene, settings: Stats) -> None:
        scene.fight.board = scene.fight.board.changed(settings)
        scene.say(f"The field is now: {self.describe_field(scene.fight) or 'plain'}")

    def lowest_hp(self, one: Combatant) -> int:
        return 0

    def is_dead(self, one: Combatant) -> bool:
        """Whether it is past healing, and not only down."""
        return False

    def weapons(self, sheet: SheetT) -> Sequence[Gear]:
        weapons: Sequence[Gear] = getattr(sheet, "weapons", ())
        return weapons

    # What is shown. Only the projection calls these.

    def health(self, one: Combatant) -> str:
        return HEALTH_WORDS[health_level(one)]

    def condition(self, one: Combatant) -> str:
        """Its health, or how it left the fight."""
        return one.out.capitalize() if one.out else self.health(one)

    def badges(self, fight: Fight, one: Combatant, known: bool) -> list[str]:
        """A few words for its line of the tracker. Secrets only if `known`."""
        return []

    def describe_sheet(self, sheet: SheetT, options: OptionsT) -> list[str]:
        """The system's own part of a sheet, defaults included."""
        numbers, gear = [f"hp {sheet.max_hp}"], []
        for key, field in sheet.fields().items():
            value = getattr(sheet, sheet.attributes()[key])
            if key == WEAPON:
                gear += [f"weapon: {weapon}" for weapon in value]
            elif isinstance(value, Gear):
                gear.append(f"{key}: {value}")
            elif (value or value != field.default) and key not in _DESCRIBED_ELSEWHERE:
                numbers.append(f"{key} {as_typed(value)}")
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


def _roll_check(scene: Scene, one: Combatant, trial: Trial) -> int:
    sides = scene.fight.system.check_die
    die = scene.dice.roll(sides)
    terms = {trial.skill: trial.rating or 0, "mod": trial.mod}
    first = f"{die} (d{sides}{', untrained' * (trial.rating is None)})"
    working = " ".join([first, *worded(terms.items())])
    label, total = f"{one.name} checks {trial.skill}", die + sum(terms.values())
    scene.tell(Rolled(roller=who(one), label=label, total=total, vs=trial.vs, working=working))
    return total
