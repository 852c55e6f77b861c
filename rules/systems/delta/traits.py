"""Defines D12 delta's weapon traits. A new one needs no code but its line in `TRAITS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rules.engine.effects import BURNING, STUNNED
from rules.model.state import Effect

MAX_SHOTS = 9
PIERCE = 2
SCALING = 2
IONIZED = Effect("ionized", turns=1)
PRONE = Effect("prone", turns=1, attack=-2, defense=-2)


class Impact(NamedTuple):
    """Holds what an attack does to one target."""

    delta: int
    hits: int
    per_hit: int
    reduction: int
    """The armor takes this much off each hit of this weapon."""
    absorbed: int
    """The shield stops this much damage."""
    drained: int
    """The shield loses this many points."""
    damage: int


@dataclass(frozen=True)
class Trait:
    name: str
    synonyms: tuple[str, ...] = ()
    extra_damage: Callable[[int], int] | None = None
    """Given the delta, this returns what the trait adds to each hit."""
    reduction: Callable[[int], int] | None = None
    """Given what armor would take off each hit, this returns what it takes off instead."""
    skips_shield: bool = False
    targets: int = 1
    """With no map, the weapon strikes up to this many targets."""
    radius: int = 0
    """On a map, it also strikes everyone this near its target."""
    inflicts: Effect | None = None
    when: Callable[[Impact], bool] = lambda impact: impact.hits > 0
    """This says whether an attack earns what the trait `inflicts`."""
    worth: int = 0
    """Its effect is worth roughly this many HP. That ranks weapons, and orders effects."""


TRAITS = {
    trait.name: trait
    for trait in (
        Trait(
            "pierce",
            ("ap", "piercing", "penetration", "armor penetration"),
            reduction=lambda armor: max(0, armor - PIERCE),
        ),
        Trait("bypass", ("shield bypass",), skips_shield=True),
        Trait("ion", ("emp",), inflicts=IONIZED, worth=1),
        Trait("stun", inflicts=STUNNED, when=lambda i: i.damage > 0 and i.delta >= 6, worth=10),
        Trait("knockdown", inflicts=PRONE, when=lambda i: i.delta >= 3, worth=3),
        Trait(
            "burn",
            ("burning", "fire", "dot", "damage over time"),
            inflicts=BURNING,
            when=lambda i: i.damage > 0,
            worth=4,
        ),
        Trait("area", ("aoe",), targets=3, radius=1),
        Trait("scaling", extra_damage=lambda delta: SCALING * min(delta, MAX_SHOTS)),
    )
}
