"""Corleo: its events, and how they read."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

from rules.model.events import Event, Strike, Told, Who, secret
from rules.systems.corleo.model.formulas import Kind
from rules.text.sums import (
    Term,
    Terms,
    bonus_or_penalty,
    numeral,
    signed,
    total_of,
    worded,
    wrapped,
)
from rules.wording import phrase

_WITH = {
    "melee": "a melee attack",
    "adrenaline": "Adrenaline",
    "psionic": "psionics",
    "weak": "weak psionics",
}


@dataclass(kw_only=True)
class Attacked(Strike, kind="corleo.attack"):
    style: Kind
    faces: tuple[int, ...]
    sides: int
    critical: bool
    bonus: int
    mod: int
    effects: int
    vertigo: int
    """The d12 that Vertigo took off, or 0."""
    dodge: int
    """The d6 that a cormini took off, or 0."""
    free: bool | None = secret("attacker")
    thrall: Literal["corpse", "golem"] | None
    """What the target is, if it counts hits instead of damage."""
    terms: tuple[Term, ...] | None = secret("attacker")
    terrain: tuple[Term, ...] | None = secret("attacker")
    stm_left: int | None = secret("attacker")
    """None too when the attack cost nothing."""

    def lines(self) -> list[str]:
        effects = self.effects + (self.secret_effects or 0)
        rolled, working = _sum(self.faces, self.sides, self.bonus, self.mod, effects)
        return [
            self._result(),
            *self._critical(),
            working,
            *_explained(self.terms, self.terrain),
            *self.secrecy_note(),
            *self._reductions(rolled),
            *(["Free shot: no STM spent"] if self.free else _cost(self.stm_left)),
        ]

    def _result(self) -> str:
        if not (self.hit and self.thrall):
            return self.headline(_WITH.get(self.style, ""))
        if self.thrall == "corpse":
            return f"{self.attacker} hits {self.target}: one hit of the two it can take"
        outcome = "it shatters" if self.damage else "only a psionic critical harms it"
        return f"{self.attacker} hits {self.target}: {outcome}"

    def _critical(self) -> list[str]:
        if not self.critical:
            return []
        if self.style == "psionic":
            return ["Critical: the dice match"]
        return [f"Critical bite: the dice make {sum(self.faces)}"]

    def _reductions(self, rolled: int) -> list[str]:
        taken = ((self.vertigo, "Vertigo (d12)"), (self.dodge, "cormini's dodge (d6)"))
        lines = []
        for die, cause in taken:
            if die:
                lines.append(f"{numeral(rolled)} − {die} {cause} = {numeral(rolled - die)}")
                rolled -= die
        return lines if self.hit else [*lines, "0 or less is a miss"]


@dataclass(kw_only=True)
class Healed(Event, kind="corleo.heal"):
    healer: Who
    target: Who
    amount: int
    restored: int | None = secret("target")
    """The part of `amount` that the patient was missing."""
    second: Who
    """The other patient of a split heal, and else the same one."""
    second_amount: int
    second_restored: int | None = secret("second")
    face: int
    sides: int
    bonus: int
    mod: int
    terms: tuple[Term, ...] | None = secret("healer")
    terrain: tuple[Term, ...] | None = secret("healer")
    stm_left: int | None = secret("healer")

    def lines(self) -> list[str]:
        total, working = _sum((self.face,), self.sides, self.bonus, self.mod, 0)
        patients, shares = [(self.target, self.amount, self.restored)], []
        if self.second != self.target:
            patients.append((self.second, self.second_amount, self.second_restored))
            shares = [
                f"{share} of {max(0, total)}, rounded up = {amount}"
                for share, amount in (("2/3", self.amount), ("1/2", self.second_amount))
            ]
        results = [
            f"{self.healer} heals {one}: {f'up to {amount}' if restored is None else restored} HP"
            for one, amount, restored in patients
        ]
        spare = [
            f"{one} needed {f'only {restored}' if restored else 'none'} of the {amount}"
            for one, amount, restored in patients
            if restored not in (None, amount)
        ]
        explained = _explained(self.terms, self.terrain)
        return [*results, working, *explained, *shares, *spare, *_cost(self.stm_left)]


@dataclass(kw_only=True)
class VertigoCast(Event, kind="corleo.vertigo"):
    caster: Who
    target: Who
    answer: bool
    stm_left: int | None = secret("caster")

    def lines(self) -> list[str]:
        if self.answer:
            told = [f"{self.caster} answers {self.target} with Vertigo"]
        else:
            told = [
                f"{self.caster} casts Vertigo on {self.target}",
                "An attack in this round loses a d12",
            ]
        return [*told, *_cost(self.stm_left)]


@dataclass(kw_only=True)
class Controlled(Event, kind="corleo.control"):
    """A necromancer paid for a round of control."""

    master: Who
    stm_left: int | None = secret("master")

    def lines(self) -> list[str]:
        return [f"{self.master} spends 1 STM to control the dead", *_cost(self.stm_left)]


@dataclass(kw_only=True)
class Raised(Event, kind="corleo.raise"):
    master: Who
    thrall: Who
    mark: str
    cell: str
    levels: tuple[int, ...]
    """Of the corpses that it is made of."""
    rng: int
    rows: tuple[str, ...]
    level: int | None = secret("master")
    master_level: int | None = secret("master")

    def lines(self) -> list[str]:
        if len(self.levels) == 1:
            return [
                f"{self.master} raises {self.thrall} ({self.mark}) at {self.cell}",
                f"Level {self.levels[0]}, RNG {self.rng}",
            ]
        result = f"{self.master} builds {self.thrall} ({self.mark}) at {self.cell}"
        if self.level is None:
            return [result, f"{len(self.levels)} corpses, RNG {self.rng}"]
        levels = " + ".join(map(str, self.levels))
        exact = 1.5 * sum(self.levels)
        rounded = f" → {ceil(exact)}" if exact % 1 else ""
        return [
            result,
            f"Level {self.level}, RNG {self.rng}",
            f"Corpses ({levels}) × 1.5 = {exact:g}{rounded}",
            f"{ceil(exact)} + {self.master_level} (master's level) = {self.level}",
        ]

    def drawing(self) -> list[str]:
        return list(self.rows)


@dataclass(kw_only=True)
class Drawn(Told, kind="corleo.drawn"):
    """A change of the field, with the field as it then looked."""

    rows: tuple[str, ...]
    marks: tuple[str, ...] = ()
    """Marks with their names, for a key."""
    more_marks: int = 0
    nearest: tuple[str, str, int] | None = None
    """The name and mark of the nearest foe, and the gap to it."""

    def lines(self) -> list[str]:
        lines = super().lines()
        if self.nearest:
            name, mark, gap = self.nearest
            lines.append(phrase("corleo.nearest_foe", name=name, mark=mark, gap=gap))
        key = [*self.marks, f"{self.more_marks} more"] if self.more_marks else self.marks
        return lines + wrapped(*(f"{name} ·" for name in key[:-1]), key[-1]) if key else lines

    def drawing(self) -> list[str]:
        return list(self.rows)


def _sum(faces: tuple[int, ...], sides: int, bonus: int, mod: int, effects: int) -> tuple[int, str]:
    total = sum(faces) + bonus + mod + effects
    dice = f"{' + '.join(map(str, faces))} ({len(faces) if len(faces) > 1 else ''}d{sides})"
    named = ((bonus_or_penalty(bonus), bonus), ("mod", mod), ("effects", effects))
    terms = "".join(f" {term}" for term in worded(named))
    return total, f"🎲 {dice}{terms} = {numeral(total)}"


def _explained(terms: Terms | None, terrain: Terms | None) -> list[str]:
    lines = []
    if parts := [f"{signed(value)} ({name})" for name, value in terms or () if value]:
        title = bonus_or_penalty(total_of(terms or ())).capitalize()
        lines = wrapped(f"{title}: {parts[0].removeprefix('+ ')}", *parts[1:])
    changes = ", ".join(f"{stat} {signed(change)}" for stat, change in terrain or ())
    return [*lines, f"Terrain: {changes}"] if changes else lines


def _cost(stm_left: int | None) -> list[str]:
    return [] if stm_left is None else [f"STM left: {stm_left}"]
