"""D12 delta: weapon traits. To add one, add a line to `TRAITS`; all else follows from that."""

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
    """What an attack does to one target."""

    delta: int
    hits: int
    per_hit: int
    reduction: int
    """What the armor takes off each hit of this weapon."""
    absorbed: int
    """The damage that the shield stops."""
    drained: int
    """The shield points that this costs."""
    damage: int


@dataclass(frozen=True)
class Trait:
    name: str
    synonyms: tuple[str, ...] = ()
    extra_damage: Callable[[int], int] | None = None
    """Gives what it adds to each hit, from the delta."""
    reduction: Callable[[int], int] | None = None
    """Gives what armor takes off each hit, from what it would otherwise."""
    skips_shield: bool = False
    targets: int = 1
    """How many it strikes with no map."""
    radius: int = 0
    """On a map, it also strikes everyone this near its target."""
    inflicts: Effect | None = None
    when: Callable[[Impact], bool] = lambda impact: impact.hits > 0
    worth: int = 0
    """Roughly what its effect is worth in HP, which only ranks one combatant's weapons."""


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
