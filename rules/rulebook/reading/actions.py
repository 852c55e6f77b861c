"""Reads a rulebook's actions and reactions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import get_args

from rules.engine.effects import MAX_EFFECTS, MAX_TURNS
from rules.engine.resolve.abilities import ANSWERS
from rules.model.actions import COMMON_VERBS, DEFEND, MOVE
from rules.model.sheets import Orders
from rules.model.state import MAX_COMBATANTS, Effect
from rules.rulebook.book import (
    AMOUNTS,
    DAMAGE,
    HIT,
    MOD,
    MOMENTS,
    ONE_ACTION,
    POLICIES,
    RESULTS,
    SELF_DAMAGE,
    VALUE,
    Action,
    Adjustment,
    Aim,
    Infliction,
    Procedure,
    Response,
    Step,
)
from rules.rulebook.formula.checking import NUMBER, Kind, Scope, blank_of
from rules.rulebook.limits import MAX_AREA, MAX_GEAR_FIELDS, MAX_LISTED, MAX_TARGETS, MAX_TERMS
from rules.rulebook.reading.areas import AREA_KEYS, read_outline
from rules.rulebook.reading.catalogs import without_faults
from rules.rulebook.reading.context import Context, read_formula, read_names
from rules.rulebook.reading.entries import TomlValue
from rules.rulebook.reading.fields import kind_of, read_fields
from rules.rulebook.reading.labels import read_label
from rules.rulebook.reading.procedures import (
    CARD_KEYS,
    inputs_of,
    read_procedure,
    step_names,
    written_names,
)
from rules.text.errors import listed, quoted, unknown
from rules.text.names import fold
from rules.text.stats import canonical_key

_EFFECT_KEYS = ("steps", "cost", "inflict", "change", "lift", "amend")
_REACTION_KEYS = ("of", "when", "amend", "policy", "while_down")
_KEYS = (
    "label",
    *("steps", "help", "target", "targets", "shared", "requires", "cost", "inflict", "range"),
    *("area", "tags", "fields", "change", "lift", "sustained", "on", *_REACTION_KEYS, *CARD_KEYS),
    *AREA_KEYS,
)
_TAKEN_VERBS = {*COMMON_VERBS, MOVE, "check"} - {DEFEND}


def tags_of(entry: TomlValue) -> tuple[str, ...]:
    items = entry["tags"].items()
    if len(items) > MAX_LISTED:
        entry["tags"].fault(f"An action has at most {MAX_LISTED} tags.")
    return tuple(dict.fromkeys(canonical_key(item.text()) for item in items[:MAX_LISTED]))


def read_actions(
    entries: Mapping[str, TomlValue], context: Context, native: Mapping[str, Action]
) -> dict[str, Action]:
    """Read every action. The `native` ones are written in Python, and can only be answered."""
    for name, entry in entries.items():
        if name in _TAKEN_VERBS:
            entry.fault(f"{quoted(name)} is already an action in every game. Choose another name.")
        elif entry["on"].given and name in Orders.model_fields:
            entry.fault(f"{quoted(name)} is already a standing order. Choose another name.")
    chosen = {n: _action(n, e, context, {}) for n, e in entries.items() if not e["on"].given}
    # A reaction can answer another, whose steps are not read yet and so are taken for numbers.
    causes = {
        name: (context.names_of(one), {n: step.formula.kind for n, step in one.steps.items()})
        for name, one in {**native, **chosen}.items()
    } | {
        name: ({name, *tags_of(entry)}, dict.fromkeys(written_names(entry["steps"]), NUMBER))
        for name, entry in entries.items()
        if name not in chosen
    }
    actions = {}
    for name, entry in entries.items():
        of = read_names(entry["of"], "action or tag", context.labels)
        kinds = dict.fromkeys((MOD, *RESULTS), NUMBER)
        for labels, steps in causes.values() if name not in chosen else ():
            kinds = steps | kinds if not of or labels.intersection(of) else kinds
        kinds = {step: kind._replace(fixed=None) for step, kind in kinds.items()}
        actions[name] = chosen.get(name) or _action(name, entry, context, kinds)
    _check_labels(entries, actions)
    return actions


def _check_labels(entries: Mapping[str, TomlValue], actions: Mapping[str, Action]) -> None:
    titles = Counter(fold(one.title) for one in actions.values())
    for name, one in actions.items():
        if one.label and titles[fold(one.title)] > 1:
            entries[name]["label"].fault(f"Another action is called {quoted(one.label)} too.")


def _action(name: str, entry: TomlValue, context: Context, cause: Mapping[str, Kind]) -> Action:
    """Read one action. A reaction has the kinds of the steps of whatever can `cause` it."""
    entry.allow(_KEYS)
    fields = read_fields(entry["fields"], {}, MAX_GEAR_FIELDS)
    field_kinds = {f"ability.{key}": kind_of(field) for key, field in fields.items()}
    bound = field_kinds | {f"cause.{step}": kind for step, kind in cause.items()}
    free = context.from_map
    if name in context.granted and VALUE not in context.names:
        bound, free = bound | {VALUE: NUMBER}, (*free, VALUE)
    context = replace(context, names={**context.names, **bound})
    procedure, after = read_procedure(entry, name, context.scope(), (HIT, *AMOUNTS), free)
    own = context.scope(("target", "mod"), "This is settled before there is a target.")
    requires, reach = entry["requires"], entry["range"]
    costs = _cost(entry["cost"], name, own, context)
    action = Action(
        **vars(procedure),
        name=name,
        label=read_label(entry["label"]),
        line=entry.line,
        help=entry["help"].one_line(),
        aim=entry["target"].choice(get_args(Aim)),
        targets=entry["targets"].whole(1, 1, MAX_TARGETS),
        shared=_shared(entry["shared"], procedure, context),
        requires=read_formula(requires, own, f"what {name} requires") if requires.given else None,
        cost=tuple(cost for cost in costs if cost[0] in context.counters),
        price=tuple(cost for cost in costs if cost[0] not in context.counters),
        inflicts=tuple(_inflictions(entry["inflict"], name, after, context)),
        range=read_formula(reach, own, f"the range of {name}") if reach.given else None,
        area=entry["area"].whole(0, 0, MAX_AREA),
        outline=read_outline(entry, name, own),
        tags=tags_of(entry),
        fields=without_faults(fields),
        field_kinds=field_kinds,
        is_granted=name in context.granted,
        changes=tuple(_changes(entry["change"], name, after, context)),
        lifts=read_names(entry["lift"], "effect", context.effects, fold),
        sustained=entry["sustained"].flag(),
        response=_response(entry, name, context, after, cause) if cause else None,
    )
    formulas = list(action.formulas())
    size = sum(step.formula.size for step in formulas)
    action = replace(action, inputs=inputs_of(formulas, action), size=size)
    _check(entry, action)
    return action


def _check(entry: TomlValue, action: Action) -> None:
    name, size = action.name, action.size
    if not any(entry[key].given for key in _EFFECT_KEYS):
        entry.fault(f'The action {name} does nothing. Give it steps, as in steps = "damage = 1d6".')
    if action.targets > 1 and action.aim == "self":
        entry["targets"].fault("An action on oneself has one target.")
    if action.targets > 1 and size * action.targets > MAX_TERMS // 2:
        entry["targets"].fault(f"{name} is too long for so many targets. Give it fewer.")
    if action.area and (action.aim != "foe" or size * MAX_COMBATANTS > MAX_TERMS):
        entry["area"].fault("Only an action on foes has an area, and not a very long one.")
    if action.outline and size * MAX_COMBATANTS > MAX_TERMS:
        entry[action.outline.form].fault(f"{name} is too long to have a shape. Shorten it.")
    if action.sustained and not (action.inflicts or entry["zone"].given):
        entry["sustained"].fault(f"{name} inflicts nothing, so there is nothing to sustain.")
    if action.response:
        _check_reaction(entry, action, action.response)
    for key in (key for key in _REACTION_KEYS if entry[key].given and not action.response):
        entry[key].fault(f'Only a reaction has {key}. Say when it happens: on = "targeted".')


def _check_reaction(entry: TomlValue, action: Action, response: Response) -> None:
    if action.targets > 1 or action.area:
        entry.fault("A reaction has the one target that its moment gives it.")
    if response.amends and response.on not in ANSWERS:
        entry["amend"].fault(f"There is a result to amend only on {listed(ANSWERS)}.")
    if _sets_itself_off(action, response):
        entry["on"].fault(
            f"The reaction {action.name} would set itself off. Give it an of that leaves it out."
        )


def _sets_itself_off(action: Action, response: Response) -> bool:
    """Tell whether it answers itself at its bearer's own hand, or at another's with no cost."""
    names_itself = not response.of.isdisjoint((action.name, *action.tags))
    if response.on in ("damaged", "down"):
        hurts_itself = SELF_DAMAGE in action.steps or (action.aim == "self" and action.strikes)
        if hurts_itself and (names_itself or not response.of) and response.on == "damaged":
            return True
        names_itself &= DAMAGE in action.steps
    is_free = not (action.cost or action.price)
    return names_itself and (is_free or response.on == "acting")


def _response(
    entry: TomlValue, name: str, context: Context, after: Scope, cause: Mapping[str, Kind]
) -> Response:
    when, amends = entry["when"], []
    for step, one in entry["amend"].named(MAX_LISTED).items():
        if step not in cause:
            one.fault(str(unknown("step", step, cause)))
            continue
        place = f"what {name} amends"
        amends.append((step, read_formula(one, after, place, dice=True, like=cause[step])))
    return Response(
        on=entry["on"].choice(MOMENTS),
        of=frozenset(read_names(entry["of"], "action or tag", context.labels)),
        when=read_formula(when, context.scope(), f"when {name} happens") if when.given else None,
        amends=tuple(amends),
        policy=entry["policy"].choice(POLICIES) if entry["policy"].given else None,
        while_down=entry["while_down"].flag(),
        blanks={step: blank_of(kind) for step, kind in cause.items() if blank_of(kind)},
    )


def _shared(entry: TomlValue, procedure: Procedure, context: Context) -> frozenset[str]:
    shared = procedure.sources(step_names(entry, procedure.steps))
    varying = {"mod", *context.from_map} - procedure.steps.keys()
    for name in sorted(shared):
        reads = procedure.steps[name].formula.reads
        if any(read.startswith(("target.", "target ")) or read in varying for read in reads):
            entry.fault(f"The step {name} differs from target to target, so it cannot be shared.")
    return frozenset(shared)


def _cost(entry: TomlValue, action: str, scope: Scope, context: Context) -> list[tuple[str, Step]]:
    costs, known = [], (*context.counters, *context.budget)
    for name, amount in entry.named().items():
        step = read_formula(amount, scope, f"the cost of {action}")
        if name == ONE_ACTION and name not in known and not context.budget:
            if step.formula.kind.fixed not in (0, 1):
                amount.fault("A turn is one action. For more, set a budget under [turns].")
        elif name not in known:
            amount.fault(str(unknown("counter", name, known, "See [counters].")))
        if (step.formula.kind.fixed or 0) < 0:
            amount.fault("A cost cannot be below 0.")
        costs.append((name, step))
    return costs


def _changes(entry: TomlValue, action: str, scope: Scope, context: Context) -> Iterator[Adjustment]:
    known = (*context.counters, *context.budget)
    for key, one in _flattened(entry):
        role, _, name = key.partition(".")
        name = canonical_key(name)
        if role not in ("me", "target") or not name:
            one.fault('Say whose counter changes, as in change = { "target.stress" = 1 }.')
        elif name not in known:
            hint = f"To change HP, call a step {listed(AMOUNTS)}." if name == "hp" else ""
            one.fault(str(unknown("counter", name, known, hint or "See [counters].")))
        else:
            amount = read_formula(one, scope, f"what {action} changes", dice=True)
            yield Adjustment("me" if role == "me" else "target", name, amount)


def _flattened(entry: TomlValue) -> Iterator[tuple[str, TomlValue]]:
    """Yield its entries by their whole keys. TOML nests a dotted key that has no quotes."""
    for one in entry.entries(MAX_LISTED):
        if isinstance(one.value, dict):
            yield from (
                (f"{fold(one.key)}.{inner.key}", inner) for inner in one.entries(MAX_LISTED)
            )
        else:
            yield fold(one.key), one


def _inflictions(
    entry: TomlValue, action: str, scope: Scope, context: Context
) -> Iterable[Infliction]:
    items = entry.items()
    if len(items) > 2 * MAX_EFFECTS:
        entry.fault(f"An action inflicts at most {2 * MAX_EFFECTS} effects.")
    for item in items[: 2 * MAX_EFFECTS]:
        if not item["effect"].given:
            item.wrong('a list such as [{ effect = "prone", turns = 1, when = "hit" }]')
            continue
        item.allow(("effect", "turns", "when", "on", VALUE))
        name = fold(item["effect"].text())
        if name not in context.effects:
            hint = "A new one goes under [effects]."
            item["effect"].fault(str(unknown("effect", name, context.effects, hint)))
        effect = context.effects.get(name, Effect(name))
        if item["turns"].given:
            effect = replace(effect, turns=item["turns"].whole(1, 1, MAX_TURNS))
        place = f"when {action} inflicts {name}"
        when = read_formula(item["when"], scope, place) if item["when"].given else None
        place = f"the value with which {action} inflicts {name}"
        value = read_formula(item[VALUE], scope, place) if item[VALUE].given else None
        yield Infliction(effect, item["on"].choice(("target", "me")), when, value)
