"""Gives the dice and bonuses of every attack and heal in Corleo."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from rules.systems.corleo.model.ranges import cells_too_far, gap
from rules.systems.corleo.model.sheet import Class, CorleoFight, Fighter, Sheet
from rules.systems.corleo.model.terrain import Element, terrain_bonus
from rules.text.sums import Terms, total_of

Kind = Literal["melee", "adrenaline", "psionic", "weak", "thrall", "heal"]

BITE_SUMS = (4, 8)
_remembered = lru_cache(maxsize=1024)  # Each automatic turn weighs the same few formulas.


class Formula(NamedTuple):
    kind: Kind
    dice: int
    sides: int
    terms: Terms = ()
    critical_terms: Terms = ()
    """These replace `terms` on a critical. They are empty if there can be none."""

    def is_critical(self, faces: Sequence[int]) -> bool:
        if not self.critical_terms:
            return False
        return faces[0] == faces[1] if self.kind == "psionic" else sum(faces) in BITE_SUMS

    def terms_for(self, faces: Sequence[int]) -> Terms:
        return self.critical_terms if self.is_critical(faces) else self.terms


class Powers(NamedTuple):
    """Holds a combatant's numbers on this terrain."""

    level: int
    pow: int
    rng: int


def powers(fight: CorleoFight, one: Fighter) -> Powers:
    sheet = one.sheet
    return _powers(sheet.level, sheet.pow, sheet.rng, sheet.element, fight.board.terrain)


@_remembered
def _powers(level: int, pow_: int, rng: int, element: Element, terrain: tuple[str, ...]) -> Powers:
    return Powers(
        level,
        max(0, pow_ + terrain_bonus(terrain, element, "pow")),
        max(0, rng + terrain_bonus(terrain, element, "rng")),
    )


def terrain_changes(fight: CorleoFight, one: Fighter) -> Terms:
    if not fight.board.terrain:
        return ()
    stats = powers(fight, one)
    changes = (("POW", stats.pow - one.sheet.pow), ("RNG", stats.rng - one.sheet.rng))
    return tuple(change for change in changes if change[1])


def stm_left(one: Fighter) -> int:
    return max(0, one.sheet.stm - one.status.stm_spent)


def gap_between(one: Fighter, other: Fighter) -> int:
    return gap(one.cell, other.cell)


def melee(sheet: Sheet) -> Formula:
    return _melee(sheet.class_, sheet.level, sheet.max_hp)


@_remembered
def _melee(class_: Class, level: int, max_hp: int) -> Formula:
    match class_:
        case "powerhouse" if level <= 6:
            return Formula("melee", 2, 6, (("powerhouse", 10),))
        case "powerhouse":
            return Formula("melee", 1, 12, (("level", level), ("powerhouse", 6)))
        case "balancer" if level <= 6:
            return Formula("melee", 3, 4, (("balancer", 6),))
        case "balancer":
            return Formula("melee", 3, 4, (("level", level), ("balancer", 2)))
        case "speedster":
            return Formula("melee", 2, 8)
        case "cormini":
            bite = (("half its full HP", max_hp // 2),)
            return Formula("melee", 2, 4 if level <= 5 else 6, critical_terms=bite)


def adrenaline(sheet: Sheet) -> Formula:
    return Formula("adrenaline", 2, 12 if sheet.level <= 7 else 20)


@_remembered
def psionic(stats: Powers, distance: int, *, weak: bool) -> Formula:
    penalty = range_penalty(distance, stats.rng)
    if weak:
        return Formula("weak", 1, 8, (("POW", stats.pow), *penalty))
    normal = (("2 × POW", 2 * stats.pow), *(penalty or (("half RNG", stats.rng // 2),)))
    critical = (("3 × POW", 3 * stats.pow), ("level", stats.level), *penalty)
    return Formula("psionic", 2, 8, normal, critical)


def thrall_attack(stats: Powers, distance: int) -> Formula:
    return Formula("thrall", 2, 4, (("level", stats.level), *range_penalty(distance, stats.rng)))


def healing(stats: Powers, distance: int, *, weak: bool) -> Formula:
    penalty = range_penalty(distance, stats.rng)
    if weak:
        return Formula("heal", 1, 6, (("POW", stats.pow), ("level", stats.level), *penalty))
    terms = (("3 × POW", 3 * stats.pow), ("2 × level", 2 * stats.level), *penalty)
    return Formula("heal", 1, 10, terms)


@_remembered
def mean(formula: Formula) -> float:
    """Estimate a formula's mean, well enough to rank attacks.

    Doubles come once in `sides` rolls, and a critical bite once in four.
    """
    one_in = formula.sides if formula.kind == "psionic" else 4
    chance = 1 / one_in if formula.critical_terms else 0
    bonus = (1 - chance) * total_of(formula.terms) + chance * total_of(formula.critical_terms)
    return formula.dice * (formula.sides + 1) / 2 + bonus


def range_penalty(distance: int, rng: int) -> Terms:
    cells = cells_too_far(distance, rng)
    return ((f"2 × {cells} past RNG", -2 * cells),) if cells else ()
