"""Reads what a rulebook works out: its actions, its check, and formulas that stand alone."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from rules.engine.effects import MAX_EFFECTS, MAX_TURNS
from rules.model.state import MAX_COMBATANTS, Effect
from rules.rulebook.book import (
    AMOUNTS,
    CHECK_INPUTS,
    HIT,
    PLACEHOLDER,
    SUCCESS,
    Action,
    Aim,
    Check,
    Infliction,
    Procedure,
    Step,
)
from rules.rulebook.formula.checking import NUMBER, Kind, Scope, check
from rules.rulebook.formula.dice import too_many_dice
from rules.rulebook.formula.parser import name_key
from rules.rulebook.limits import MAX_AREA, MAX_DICE, MAX_FORMULA, MAX_STEPS, MAX_TARGETS, MAX_TERMS
from rules.rulebook.reading.entries import DROP_QUOTES, Entry, Faults, name_problem
from rules.rulebook.reading.secrecy import secrets_of
from rules.text.errors import listed, quoted, unknown
from rules.text.names import fold

CARD_NAMES = ("me", "target", "weapon")
"""What a card's lines may name besides steps."""
_MAX_CARD_LINES = 20
_CARD_KEYS = ("public", "public_working", "card")
_ACTION_KEYS = (
    *("steps", "help", "target", "targets", "shared", "requires", "cost", "inflict"),
    *("range", "area"),
    *_CARD_KEYS,
)


@dataclass(frozen=True)
class Context:
    """All that the rulebook declares for its formulas to use."""

    names: Mapping[str, Kind]
    tables: Mapping[str, tuple[Kind, Kind]]
    effects: Mapping[str, Effect]
    counters: tuple[str, ...]
    from_map: tuple[str, ...]
    """The names that only a map gives, which like `target` need a target."""
    faults: Faults

    def scope(self, without: tuple[str, ...] = (), why: str = "") -> Scope:
        """The scope of a formula that cannot use some names, or any under them."""
        if "target" in without:
            without += self.from_map

        def is_barred(name: str) -> bool:
            return any(name == bar or name.startswith((f"{bar}.", f"{bar} ")) for bar in without)

        names = {name: kind for name, kind in self.names.items() if not is_barred(name)}
        return Scope(
            names,
            self.tables,
            self.effects,
            out_of_reach=lambda name: why if is_barred(name) else "",
            blame_quotes=lambda line: self.faults.add(line, DROP_QUOTES),
        )


def read_formula(entry: Entry, scope: Scope, place: str, *, dice: bool = False) -> Step:
    """A number, or a formula in quotes that comes to one."""
    text = str(entry.value) if isinstance(entry.value, bool) else None
    text = text or (str(entry.whole(0)) if isinstance(entry.value, int) else entry.text("0"))
    formula = check(text, scope, lambda cause: entry.fault(f"In {place}: {cause}"))
    if scope.as_number(formula.kind).of in ("word", "dice"):
        entry.fault(f"In {place}: It must come to a number, not {_described(formula.kind)}.")
    if formula.rolls and not dice:
        entry.fault(f"In {place}: Dice cannot be rolled here, only in steps.")
    return Step(formula, entry.line, place)


def read_action(name: str, entry: Entry, context: Context) -> Action:
    entry.allow(_ACTION_KEYS)
    scope = context.scope()
    procedure, after = _procedure(entry, name, scope, (HIT, *AMOUNTS), context.from_map)
    own = context.scope(("target", "mod"), "This is settled before there is a target.")
    requires, reach = entry["requires"], entry["range"]
    action = Action(
        **vars(procedure),
        name=name,
        line=entry.line,
        help=entry["help"].one_line(),
        aim=entry["target"].choice(get_args(Aim)),
        targets=entry["targets"].whole(1, 1, MAX_TARGETS),
        shared=_shared(entry["shared"], procedure, context),
        requires=read_formula(requires, own, f"what {name} requires") if requires.given else None,
        cost=_cost(entry["cost"], name, own, context),
        inflicts=tuple(_inflictions(entry["inflict"], name, after, context)),
        range=read_formula(reach, own, f"the range of {name}") if reach.given else None,
        area=entry["area"].whole(0, 0, MAX_AREA),
    )
    formulas = [
        *action.steps.values(),
        *filter(None, (action.requires, *(each.when for each in action.inflicts))),
        *(step for _, step in action.cost),
    ]
    size = sum(step.formula.size for step in formulas)
    if not (entry["steps"].given or entry["inflict"].given or entry["cost"].given):
        entry.fault(f'The action {name} does nothing. Give it steps, as in steps = "damage = 1d6".')
    if action.targets > 1 and action.aim == "self":
        entry["targets"].fault("An action on oneself has one target.")
    if action.targets > 1 and size * action.targets > MAX_TERMS // 2:
        entry["targets"].fault(f"{name} is too long for so many targets. Give it fewer.")
    if action.area and (action.aim != "foe" or size * MAX_COMBATANTS > MAX_TERMS):
        entry["area"].fault("Only an action on foes has an area, and not a very long one.")
    return replace(action, inputs=_inputs(formulas, action), size=size)


def read_check(entry: Entry, context: Context) -> Check | None:
    if not entry.given:
        return None
    entry.allow(("steps", "vs", *_CARD_KEYS))
    scope = context.scope(("target", "weapon"), "A check has no target and no weapon.")
    scope = replace(scope, names={**scope.names, **dict.fromkeys(CHECK_INPUTS, NUMBER)})
    procedure, _ = _procedure(entry, "the check", scope, (SUCCESS,))
    if SUCCESS not in procedure.steps:
        entry["steps"].fault("A check needs a step called success, as in: success = total >= vs.")
    return Check(
        **vars(procedure),
        vs=entry["vs"].whole(0) if entry["vs"].given else None,
        inputs=_inputs(procedure.steps.values(), procedure),
    )


def _inputs(formulas: Iterable[Step], procedure: Procedure) -> tuple[str, ...]:
    reads = (name for step in formulas for name in step.formula.reads)
    return tuple(name for name in dict.fromkeys(reads) if name not in procedure.steps)


def _procedure(
    entry: Entry, title: str, scope: Scope, results: tuple[str, ...], free: tuple[str, ...] = ()
) -> tuple[Procedure, Scope]:
    """The steps and their card, and the scope that follows the last of them."""
    taken = {name: kind for name, kind in scope.names.items() if name not in free}
    written = _written_steps(entry["steps"], replace(scope, names=taken))
    names = {name: kind for name, kind in scope.names.items() if name not in written}

    def out_of_reach(name: str) -> str:
        return "A step uses only those above it." if name in written else scope.out_of_reach(name)

    inner = replace(scope, names=names, out_of_reach=out_of_reach)
    steps, dice = {}, 0
    for name, (line, text) in written.items():
        place = f"the step {name} of {title}"

        def report(cause: str, line: int = line, name: str = name) -> None:
            entry.faults.add(line, f"In the step {name}: {cause}")

        formula = check(text, inner, report)
        if name in results and scope.as_number(formula.kind).of in ("word", "dice"):
            report(f"It must come to a number, not {_described(formula.kind)}.")
        if dice <= MAX_DICE < (dice := dice + formula.fewest_dice):
            report(too_many_dice())
        steps[name], names[name] = Step(formula, line, place), formula.kind
    public, explained = (_step_names(entry[key], steps) for key in ("public", "public_working"))
    card = _card(entry["card"], (*steps, *results, *CARD_NAMES))
    own = "skill" if SUCCESS in results else ""
    concealed, telling = secrets_of(steps, public | explained, explained, own)
    return Procedure(steps, public | explained, card, concealed, telling), inner


def _written_steps(entry: Entry, scope: Scope) -> dict[str, tuple[int, str]]:
    """Each step's line and formula."""
    steps: dict[str, tuple[int, str]] = {}
    for line, text in entry.text_lines():
        if not text.partition("#")[0].strip():
            continue
        match = re.match(r"([^=<>!#]+?)\s*=(?!=)(.*)", text.strip())
        name = name_key(match[1]) if match else ""
        if not match:
            problem = f"{quoted(text.strip())} is not a step. Write one a line, as name = formula."
        elif name in steps:
            problem = f"The step {name} is already on line {steps[name][0]}. Choose another name."
        elif name.startswith(("me.", "target.")):
            problem = f"A step cannot set {name}. To change HP, call it {listed(AMOUNTS)}."
        elif name in scope.names:
            problem = f"{quoted(name)} already has a meaning, so a step cannot be called that."
        elif len(steps) == MAX_STEPS:
            entry.faults.add(line, f"There are at most {MAX_STEPS} steps, and this is one more.")
            break
        elif not (problem := name_problem(name)):
            steps[name] = line, match[2]
            continue
        entry.faults.add(line, problem)
    return steps


def _described(kind: Kind) -> str:
    return "a word" if kind.of == "word" else "dice that are not rolled. Use roll(…)"


def _step_names(entry: Entry, steps: Mapping[str, Step]) -> frozenset[str]:
    names = set()
    for item in entry.items():
        if (name := name_key(item.text())) in steps:
            names.add(name)
        elif isinstance(item.value, str):
            item.fault(str(unknown("step", name, steps)))
    return frozenset(names)


def _card(entry: Entry, known: tuple[str, ...]) -> tuple[str, ...]:
    lines = []
    for item in entry.items():
        lines.append(line := item.one_line())
        for name in (name_key(typed.strip()) for typed in PLACEHOLDER.findall(line)):
            if name not in known:
                item.fault(str(unknown("step", name, known)))
        if len(line) > MAX_FORMULA or len(lines) > _MAX_CARD_LINES:
            item.fault(f"A card has at most {_MAX_CARD_LINES} lines of {MAX_FORMULA} characters.")
            break
    return tuple(lines)


def _shared(entry: Entry, procedure: Procedure, context: Context) -> frozenset[str]:
    shared = procedure.sources(_step_names(entry, procedure.steps))
    varying = {"mod", *context.from_map} - procedure.steps.keys()
    for name in sorted(shared):
        reads = procedure.steps[name].formula.reads
        if any(read.startswith(("target.", "target has ")) or read in varying for read in reads):
            entry.fault(f"The step {name} differs from target to target, so it cannot be shared.")
    return frozenset(shared)


def _cost(
    entry: Entry, action: str, scope: Scope, context: Context
) -> tuple[tuple[str, Step], ...]:
    costs = []
    for name, amount in entry.named().items():
        if name not in context.counters:
            amount.fault(str(unknown("counter", name, context.counters, "See [counters].")))
        step = read_formula(amount, scope, f"the cost of {action}")
        if (step.formula.kind.fixed or 0) < 0:
            amount.fault("A cost cannot be below 0.")
        costs.append((name, step))
    return tuple(costs)


def _inflictions(entry: Entry, action: str, scope: Scope, context: Context) -> Iterable[Infliction]:
    items = entry.items()
    if len(items) > 2 * MAX_EFFECTS:
        entry.fault(f"An action inflicts at most {2 * MAX_EFFECTS} effects.")
    for item in items[: 2 * MAX_EFFECTS]:
        if not item["effect"].given:
            item.wrong('a list such as [{ effect = "prone", turns = 1, when = "hit" }]')
            continue
        item.allow(("effect", "turns", "when", "on"))
        name = fold(item["effect"].text())
        if name not in context.effects:
            hint = "A new one goes under [effects]."
            item["effect"].fault(str(unknown("effect", name, context.effects, hint)))
        effect = context.effects.get(name, Effect(name))
        if item["turns"].given:
            effect = replace(effect, turns=item["turns"].whole(1, 1, MAX_TURNS))
        place = f"when {action} inflicts {name}"
        when = read_formula(item["when"], scope, place) if item["when"].given else None
        yield Infliction(effect, item["on"].choice(("target", "me")), when)
