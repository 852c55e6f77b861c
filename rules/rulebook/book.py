"""A rulebook as a value: all that its file says, checked and ready to play."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from rules.model.catalog import Catalog
from rules.model.sheets import Sheet
from rules.model.state import Effect
from rules.rulebook.formula.checking import Formula
from rules.rulebook.formula.operations import Table
from rules.rulebook.limits import MAX_NUMBER

Aim = Literal["foe", "ally", "self", "any"]
Role = Literal["me", "target"]

HIT, DAMAGE, HEALING = RESULTS = ("hit", "damage", "healing")
SELF_DAMAGE = "self_damage"
AMOUNTS = (DAMAGE, HEALING, SELF_DAMAGE)
"""The steps that change HP."""
DISTANCE, COVER = MAP_NAMES = ("distance", "cover")
"""A rulebook that gives one a meaning of its own keeps that."""
SUCCESS, TOTAL = "success", "total"
CHECK_INPUTS = ("skill", "is_stat", "vs", "mod")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
"""In a card's line."""


@dataclass(frozen=True, slots=True)
class Field:
    """A stat, an option, a circumstance, or a part of some gear."""

    kind: Literal["number", "flag", "dice", "word"]
    default: int | str
    help: str = ""
    low: int = -MAX_NUMBER
    high: int = MAX_NUMBER
    choices: tuple[int | str, ...] = ()
    quoted_on: int = 0
    """Its line, if its default is a number in quotes."""


Fields = Mapping[str, Field]


@dataclass(frozen=True, slots=True)
class Step:
    formula: Formula
    line: int
    place: str
    """Where it stands, in words: `the step damage of attack`."""


class Concealed(NamedTuple):
    """What a card keeps from some viewer."""

    values: frozenset[str] = frozenset()
    workings: frozenset[str] = frozenset()
    """It includes all of `values`."""


@dataclass(frozen=True)
class Procedure:
    """Steps that run from the top, and how their card reads."""

    steps: Mapping[str, Step]
    public: frozenset[str]
    card: tuple[str, ...]
    concealed: Mapping[frozenset[Role], Concealed]
    """By whose sheets the viewer does not know."""
    telling: frozenset[str]
    """Steps that `public` lists, though a subtraction from them gives a sheet away."""

    def sources(self, names: Iterable[str]) -> list[str]:
        """Return these steps and all that they use, each as soon as it can be worked out."""
        found: dict[str, None] = {}

        def visit(name: str) -> None:
            if name in self.steps and name not in found:
                for read in self.steps[name].formula.reads:
                    visit(read)
                found[name] = None

        for name in names:
            visit(name)
        return list(found)

    def following(self, name: str) -> set[str]:
        """Return the steps that read this name, or that read such a step."""
        found = {name}
        for step_name, step in self.steps.items():
            if not found.isdisjoint(step.formula.reads):
                found.add(step_name)
        return found


@dataclass(frozen=True)
class Infliction:
    effect: Effect
    on: Role
    when: Step | None
    """Without one it follows a hit, or any use of an action that cannot miss."""


@dataclass(frozen=True)
class Action(Procedure):
    name: str = ""
    line: int = 0
    help: str = ""
    aim: Aim = "foe"
    targets: int = 1
    shared: frozenset[str] = frozenset()
    """The steps that are rolled once for all the targets."""
    requires: Step | None = None
    cost: tuple[tuple[str, Step], ...] = ()
    inflicts: tuple[Infliction, ...] = ()
    inputs: tuple[str, ...] = ()
    """Every name that its formulas read, but for its own steps."""
    size: int = 0
    """The terms in its formulas."""
    range: Step | None = None
    area: int = 0
    """Both in cells, on a map."""

    @property
    def strikes(self) -> bool:
        """Whether it hits or misses."""
        return HIT in self.steps or DAMAGE in self.steps

    @property
    def revives(self) -> bool:
        """Whether it can be used on one who is down."""
        return HEALING in self.steps and self.aim != "foe"

    @cached_property
    def only_for_damage(self) -> frozenset[str]:
        """The steps that mean nothing on a miss."""
        for_damage = set(self.sources([DAMAGE]))
        if HIT not in self.steps:
            return frozenset()
        tests = {name for each in self.inflicts if each.when for name in each.when.formula.reads}
        tests.discard(DAMAGE)  # On a miss, they read that as 0.
        others = (name for name in self.steps if name not in for_damage)
        return frozenset(for_damage.difference(self.sources([HIT, *tests, *others])))

    @cached_property
    def uses_weapon(self) -> bool:
        reads = (*self.inputs, *(self.range.formula.reads if self.range else ()))
        return any(name.startswith("weapon.") for name in reads)

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Check(Procedure):
    vs: int | None = None
    """What is rolled against when nobody says."""
    inputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Advance:
    """One step of a stat, bought with XP."""

    cost: Step
    gain: Step
    also: tuple[tuple[str, Step], ...]
    """What it adds to other stats."""
    help: str


@dataclass(frozen=True)
class Recovery:
    healing: Step
    help: str


@dataclass(frozen=True, eq=False)
class Rulebook:
    text: str
    """Its file, with plain line ends and no byte order mark."""
    id: str
    title: str
    credit: str
    primer: str
    typical: str
    stats: Fields
    weapon: Fields
    armor: Fields
    options: Fields
    circumstances: Fields
    counters: Mapping[str, Step]
    effects: tuple[Effect, ...]
    tables: Mapping[str, Table]
    initiative: Step
    actions: Mapping[str, Action]
    check: Check | None
    sheet_model: type[Sheet]
    catalog: Catalog
    speed: Step
    size: Step | None
    advancement: Mapping[str, Advance]
    """By stat. `skill` stands for every skill."""
    recovery: Recovery | None

    @property
    def attack(self) -> Action | None:
        """The action that is its plain attack."""
        on_foes = (action for action in self.actions.values() if action.aim == "foe")
        return self.actions.get("attack") or next(on_foes, None)
