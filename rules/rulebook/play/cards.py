"""Records the steps for a card: those that the author's lines name, or else those that matter."""

import math
import re
from collections.abc import Collection
from fractions import Fraction
from itertools import combinations
from typing import Any

from rules.rulebook.book import (
    AMOUNTS,
    HIT,
    MOD,
    PLACEHOLDER,
    SELF_DAMAGE,
    SUCCESS,
    Procedure,
    Role,
    Step,
)
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.parser import name_key
from rules.rulebook.formula.syntax import Value
from rules.rulebook.formula.working import MAX_WORKING, Working, shown, spoken
from rules.rulebook.play.events import StepRecord, StoredValue, Unknown
from rules.rulebook.steps import Alteration, Counted, Run, Values, amount_of, work_out
from rules.wording import phrase

_MAX_CARD = 3_000
"""A card keeps this many characters of working. Later steps are only stated."""
_RESULTS = (HIT, SUCCESS, *AMOUNTS)


def record_steps(
    procedure: Procedure,
    run: Run,
    hidden: Collection[Role],
    unused: Collection[str] = (),
    *,
    secret_mod: bool = False,
) -> dict[str, StepRecord]:
    """Record the steps of a card, each with the kinds of viewer that it is kept from.

    With a `secret_mod`, whatever follows from `mod` is kept from all who lack a hidden sheet.
    """
    viewers = _viewers(hidden)
    kept = _Secrets(procedure, run, viewers, secret_mod=secret_mod)
    named = {name_key(m[1].strip()) for line in procedure.card for m in PLACEHOLDER.finditer(line)}
    records, room = {}, _MAX_CARD
    for name in dict.fromkeys((MOD, *procedure.steps, HIT)):
        counted = [one for one in run.altered if one.alteration.modifier.step == name]
        if name in unused:
            counted = []
        if name in procedure.steps and (name in named if procedure.card else name not in unused):
            working, stands_alone, before = "", name not in _RESULTS, run
            if not procedure.card:
                # The step's own line has its value before anything altered it.
                first = {name: counted[0].before} if counted else {}
                before = run._replace(values=run.values | first) if first else run
                stands_alone = _stands_alone(procedure, before, name)
                bare = shown(before.values[name]) if stands_alone else ""
                working = _working(procedure, before, name) if room >= 0 else bare
                room -= len(working)
            if working or stands_alone:
                workings = kept.workings(name)
                records[name] = StepRecord(
                    stored(before.values[name]),
                    working,
                    name in run.rolled,
                    stands_alone,
                    workings if before is not run else kept.values(name),
                    workings,
                )
        for at, one in enumerate(counted):
            records[f"{name}/{at}"] = _alteration(run, one, kept, is_last=one is counted[-1])
    return records


def record_alterations(
    run: Run, hidden: Collection[Role], *, secret_mod: bool
) -> dict[str, StepRecord]:
    """Record what altered an attack that is written in Python, and has no steps to show."""
    kept = _Secrets(None, run, _viewers(hidden), secret_mod=secret_mod)
    return {
        f"{one.alteration.modifier.step}/{at}": _alteration(run, one, kept, is_last=False)
        for at, one in enumerate(run.altered)
    }


def _viewers(hidden: Collection[Role]) -> list[Unknown]:
    return [roles for count in (1, 2) for roles in combinations(hidden, count)]


class _Secrets:
    """Says which kinds of viewer are not shown a step's value, or its working."""

    def __init__(
        self, procedure: Procedure | None, run: Run, viewers: list[Unknown], *, secret_mod: bool
    ) -> None:
        self.viewers = viewers
        self._values = {viewer: set[str]() for viewer in viewers}
        self._workings = {viewer: set[str]() for viewer in viewers}
        for viewer in viewers:
            values, workings = self._values[viewer], self._workings[viewer]
            if secret_mod:
                values |= procedure.following(MOD) if procedure else {MOD}
            if not procedure:
                continue
            values |= procedure.concealed[frozenset(viewer)].values
            workings |= procedure.concealed[frozenset(viewer)].workings
            # A secret amount that was added to a step is as secret in all that follow from it.
            for one in run.altered:
                if self.reads_a_secret(one.alteration, viewer):
                    step = one.alteration.modifier.step
                    workings |= (later := procedure.following(step) - {step})
                    values |= later - procedure.public

    def values(self, name: str) -> tuple[Unknown, ...]:
        return tuple(viewer for viewer in self.viewers if name in self._values[viewer])

    def workings(self, name: str) -> tuple[Unknown, ...]:
        either = (v for v in self.viewers if name in self._values[v] or name in self._workings[v])
        return tuple(either)

    def reads_a_secret(self, alteration: Alteration, viewer: Unknown) -> bool:
        reads = alteration.modifier.formula.formula.reads.keys() - {alteration.modifier.step}
        return not (alteration.owners.isdisjoint(viewer) and reads.isdisjoint(self._values[viewer]))


def _alteration(run: Run, one: Counted, kept: _Secrets, *, is_last: bool) -> StepRecord:
    """Record a modifier or an amendment. Its name is for all to see, whatever else is secret."""
    alteration, before, after, rolled = one
    name, tree = alteration.modifier.step, alteration.modifier.formula.formula.tree
    working = ""
    if not alteration.is_unseen:
        values = run.values | {name: before} | dict(alteration.bound)
        working = phrase("book.set", step=spoken(name), before=shown(before), after=shown(after))
        if rolled:
            working = _sum_text(Working(values, run.trace).of(tree), shown(after))
    secret = (v for v in kept.viewers if kept.reads_a_secret(alteration, v))
    return StepRecord(
        stored(after) if is_last and name not in _RESULTS and working else "",
        working,
        rolled,
        value_kept_from=kept.values(name),
        working_kept_from=tuple(dict.fromkeys((*secret, *kept.workings(name)))),
        title=alteration.title,
    )


def stored(value: Value) -> StoredValue:
    return shown(value) if isinstance(value, Fraction) else value


def _stands_alone(procedure: Procedure, run: Run, name: str) -> bool:
    """Tell, by a step's value alone, whether it has a line when its working is not shown."""
    value = run.values[name]
    unrolled = value == 0 and procedure.steps[name].formula.rolls
    return not (name in _RESULTS or value == "none" or unrolled)


def _matters(procedure: Procedure, run: Run, name: str) -> bool:
    """Tell whether a step rolled dice, or else came to something and is no plain number."""
    value, formula = run.values[name], procedure.steps[name].formula
    if name in run.rolled:
        return True
    if name in _RESULTS and (value or name != SELF_DAMAGE):
        return formula.size > 1 or bool(formula.reads)
    if name in procedure.public:
        return _stands_alone(procedure, run, name)
    return bool(value and value != "none" and formula.reads)


def _working(procedure: Procedure, run: Run, name: str) -> str:
    """Write out how a step came to its value. Return nothing if that is not worth a line."""
    if not _matters(procedure, run, name):
        return ""
    value: Any = run.values[name]
    tree, working = procedure.steps[name].formula.tree, Working(run.values, run.trace)
    notable = name in run.rolled or name in procedure.public or name == HIT
    applied = amount_of(value) if name in AMOUNTS else value
    if not notable and applied == value and working.only_repeats(tree):
        return ""
    if reason := working.reason(tree):
        text = f"{shown(value)} ({_cut(reason)})"
    elif isinstance(value, bool | str):
        how = working.of(tree)
        text = shown(value) if how == shown(value) else f"{shown(value)} ({_cut(how)})"
    else:
        text = _sum_text(working.of(tree), shown(value))
    return text if applied == value else f"{text} → {applied}"


def worked_out(step: Step, values: Values, evaluator: Evaluator) -> tuple[int, str]:
    """Work out a formula that stands alone, and return it rounded down with its working."""
    total: int = math.floor(work_out(step, values, evaluator))
    return total, _sum_text(Working(values, evaluator.trace).of(step.formula.tree), shown(total))


def _sum_text(working: str, total: str) -> str:
    """Add the total to a working, as in `1d20 (19) + 4 attack = 23`, unless it says no more."""
    first, _, rest = working.partition(" ")
    plain = rest == f"({total})" or (first == total and re.fullmatch(r"[\w ]+(\([\w ]+\))?", rest))
    return working if plain or working == total else f"{_cut(working)} = {total}"


def _cut(text: str) -> str:
    return text if len(text) <= MAX_WORKING else f"{text[:MAX_WORKING]}…"
