"""What a card keeps of a run: the steps that the author's lines name, or else those that matter."""

import math
import re
from collections.abc import Collection
from fractions import Fraction
from itertools import combinations
from typing import Any

from rules.rulebook.book import (
    AMOUNTS,
    HIT,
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
from rules.rulebook.formula.working import MAX_WORKING, Working, shown
from rules.rulebook.play.events import StepRecord, StoredValue
from rules.rulebook.steps import Run, Values, amount_of, work_out

_MAX_CARD = 3_000
"""Characters of working. Later steps are only stated."""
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
    viewers = [roles for count in (1, 2) for roles in combinations(hidden, count)]
    tainted = procedure.following("mod") if secret_mod else ()
    named = {name_key(m[1].strip()) for line in procedure.card for m in PLACEHOLDER.finditer(line)}
    records, room = {}, _MAX_CARD
    for name in procedure.steps:
        if procedure.card:
            if name not in named or name in _RESULTS:
                continue
            working, stands_alone = "", True
        elif name in unused:
            continue
        else:
            stands_alone = _stands_alone(procedure, run, name)
            bare = shown(run.values[name]) if stands_alone else ""
            working = _working(procedure, run, name) if room >= 0 else bare
            room -= len(working)
        if working or stands_alone:
            concealed = {roles: procedure.concealed[frozenset(roles)] for roles in viewers}
            records[name] = StepRecord(
                stored(run.values[name]),
                working,
                name in run.rolled,
                stands_alone,
                tuple(v for v in viewers if name in concealed[v].values or name in tainted),
                tuple(v for v in viewers if name in concealed[v].workings),
            )
    return records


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
