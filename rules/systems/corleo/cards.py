"""Defines Corleo's events, and builds their cards."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

from rules.model.events import Event, Strike, Told, Who, secret
from rules.systems.corleo.model.formulas import Kind
from rules.text.sums import Term, Terms, signed, total_of, worded, wrapped
from rules.wording import bonus_or_penalty, phrase

_NAMED_STYLES = ("melee", "adrenaline", "psionic", "weak")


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
    """This is the d12 that Vertigo took off, or 0."""
    dodge: int
    """This is the d6 that a cormini took off, or 0."""
    free: bool | None = secret("attacker")
    thrall: Literal["corpse", "golem"] | None
    """This is set if the target is a thrall, which counts hits instead of damage."""
    terms: tuple[Term, ...] | None = secret("attacker")
    terrain: tuple[Term, ...] | None = secret("attacker")
    stm_left: int | None = secret("attacker")
    """This is also None when the attack cost nothing."""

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
            *([phrase("corleo.free_shot")] if self.free else _cost(self.stm_left)),
        ]

    def _result(self) -> str:
        if self.hit and self.thrall:
            return phrase(f"corleo.hits_{self.thrall}", **vars(self))
        return self.headline(
            phrase(f"corleo.with_{self.style}") if self.style in _NAMED_STYLES else ""
        )

    def _critical(self) -> list[str]:
        key = "corleo.critical_match" if self.style == "psionic" else "corleo.critical_bite"
        return [phrase(key, total=sum(self.faces))] if self.critical else []

    def _reductions(self, rolled: int) -> list[str]:
        lines = []
        for key, die in (("corleo.less_vertigo", self.vertigo), ("corleo.less_dodge", self.dodge)):
            if die:
                lines.append(phrase(key, before=rolled, die=die, after=rolled - die))
                rolled -= die
        return lines if self.hit else [*lines, phrase("corleo.miss")]


@dataclass(kw_only=True)
class Healed(Event, kind="corleo.heal"):
    healer: Who
    target: Who
    amount: int
    restored: int | None = secret("target")
    """The patient was missing this much of `amount`."""
    second: Who
    """This is the other patient of a split heal, or else the target again."""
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
                phrase("corleo.share", share=share, total=max(0, total), amount=amount)
                for share, amount in (("2/3", self.amount), ("1/2", self.second_amount))
            ]
        results = [
            phrase(
                "corleo.heals",
                healer=self.healer,
                patient=one,
                at_most=restored is None,
                amount=amount if restored is None else restored,
            )
            for one, amount, restored in patients
        ]
        spare = [
            phrase("corleo.needed", patient=one, restored=restored, amount=amount)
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
            told = [phrase("corleo.answers_with_vertigo", **vars(self))]
        else:
            told = [phrase("corleo.casts_vertigo", **vars(self)), phrase("corleo.vertigo_rule")]
        return [*told, *_cost(self.stm_left)]


@dataclass(kw_only=True)
class Controlled(Event, kind="corleo.control"):
    """A necromancer paid for a round of control."""

    master: Who
    stm_left: int | None = secret("master")

    def lines(self) -> list[str]:
        return [phrase("corleo.controls", master=self.master), *_cost(self.stm_left)]


@dataclass(kw_only=True)
class Raised(Event, kind="corleo.raise"):
    master: Who
    thrall: Who
    mark: str
    cell: str
    levels: tuple[int, ...]
    """These are the levels of the corpses that it is made of."""
    rng: int
    rows: tuple[str, ...]
    level: int | None = secret("master")
    master_level: int | None = secret("master")

    def lines(self) -> list[str]:
        if len(self.levels) == 1:
            stats = phrase("corleo.thrall_stats", level=self.levels[0], rng=self.rng)
            return [phrase("corleo.raises", **vars(self)), stats]
        result = phrase("corleo.builds", **vars(self))
        if self.level is None:
            return [result, phrase("corleo.secret_golem", count=len(self.levels), rng=self.rng)]
        levels = " + ".join(map(str, self.levels))
        exact = 1.5 * sum(self.levels)
        whole = ceil(exact)
        return [
            result,
            phrase("corleo.thrall_stats", level=self.level, rng=self.rng),
            phrase(
                "corleo.golem_corpses", levels=levels, exact=exact, rounded=exact % 1, whole=whole
            ),
            phrase("corleo.golem_level", whole=whole, **vars(self)),
        ]

    def drawing(self) -> list[str]:
        return list(self.rows)


@dataclass(kw_only=True)
class Drawn(Told, kind="corleo.drawn"):
    """Records a change of the field, with the field as it then looked."""

    rows: tuple[str, ...]
    marks: tuple[str, ...] = ()
    """Each is a mark with its owner's name, for the drawing's key."""
    more_marks: int = 0
    nearest: tuple[str, str, int] | None = None
    """This holds the name and mark of the nearest foe, and the gap to it."""

    def lines(self) -> list[str]:
        lines = super().lines()
        if self.nearest:
            name, mark, gap = self.nearest
            lines.append(phrase("corleo.nearest_foe", name=name, mark=mark, gap=gap))
        key = list(self.marks)
        if self.more_marks:
            key.append(phrase("corleo.more_marks", count=self.more_marks))
        return lines + wrapped(*(f"{name} ·" for name in key[:-1]), key[-1]) if key else lines

    def drawing(self) -> list[str]:
        return list(self.rows)


def _sum(faces: tuple[int, ...], sides: int, bonus: int, mod: int, effects: int) -> tuple[int, str]:
    """Return the total of a roll, and the line that shows how it adds up."""
    added = {
        bonus_or_penalty(bonus): bonus,
        phrase("term.mod"): mod,
        phrase("term.effects"): effects,
    }
    total = sum(faces) + bonus + mod + effects
    return total, phrase(
        "corleo.roll",
        faces=" + ".join(map(str, faces)),
        several=len(faces) > 1,
        count=len(faces),
        sides=sides,
        terms=" ".join(worded(added.items())),
        total=total,
    )


def _explained(terms: Terms | None, terrain: Terms | None) -> list[str]:
    """List what a roll's bonus is made of, and what the terrain changed."""
    lines = []
    if parts := [f"{signed(value)} ({name})" for name, value in terms or () if value]:
        title = bonus_or_penalty(total_of(terms or ())).capitalize()
        lines = wrapped(f"{title}: {parts[0].removeprefix('+ ')}", *parts[1:])
    changes = ", ".join(f"{stat} {signed(change)}" for stat, change in terrain or ())
    return [*lines, phrase("corleo.terrain", changes=changes)] if changes else lines


def _cost(stm_left: int | None) -> list[str]:
    return [] if stm_left is None else [phrase("corleo.stm_left", stm=stm_left)]
