"""Reads features and effects: what they modify, grant, include and ward off."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from rules.engine.effects import make_effect
from rules.model.state import Effect
from rules.model.typed import as_typed
from rules.rulebook.book import HIT, MOD, PHASES, VALUE, Action, Modifier, Quality, Step
from rules.rulebook.formula.checking import NUMBER, Formula, Kind, blank_of
from rules.rulebook.formula.syntax import Arithmetic, Conditional, Name, Node
from rules.rulebook.limits import MAX_FIELDS, MAX_LISTED, MAX_MODIFIERS
from rules.rulebook.reading.context import Context, read_formula, read_names
from rules.rulebook.reading.entries import TomlValue
from rules.text.errors import RuleError, quoted, unknown
from rules.text.names import clean_name, fold
from rules.text.stats import canonical_key, parse_stats

_QUALITY_KEYS = ("modifiers", "grants", "includes", "immune", "help")
_RULE_KEYS = ("turns", "damage", "heal", "stun", "attack", "defense", "temp_hp", "ends")
_EFFECT_KEYS = (*_RULE_KEYS, VALUE, "while_down", "lasts")
_SIGNS = {"add": "+", "multiply": "*"}


def read_effects(section: TomlValue, usual: tuple[Effect, ...]) -> dict[str, Effect]:
    """Return the rulebook's effects and then the usual ones, by their folded names."""
    effects: dict[str, Effect] = {}
    for entry in section.entries(MAX_FIELDS):
        name = fold(entry.key)
        if name in effects:
            entry.fault(f"The effect {quoted(entry.key)} is given twice. Keep one.")
        effects[name] = Effect(name)
        with entry.refusals():
            rules = _typed_rules(entry)
            turns = rules.pop("turns", "1" if fold(rules.get("stun", "no")) != "no" else "")
            if not re.fullmatch(r"[0-9]{0,9}", turns):
                raise RuleError("turns must be a whole number.")
            clean = clean_name(name, "effect name")
            effects[name] = make_effect(clean, int(turns) if turns else None, rules, ())
    return effects | {effect.name: effect for effect in usual if effect.name not in effects}


def _typed_rules(entry: TomlValue) -> dict[str, str]:
    """Return an effect's rules as a GM would type them, from its text or its table."""
    if isinstance(entry.value, dict):
        entry.allow((*_EFFECT_KEYS, *_QUALITY_KEYS))
        return {key: as_typed(entry[key].value) for key in _EFFECT_KEYS if entry[key].given}
    if (text := entry.text().strip()) and not re.match(r"\W*[\w.-]+\s*[=:]", text):
        raise RuleError('Write its rules like "attack=-2 turns=1", or "" for no rules.')
    return parse_stats(text)


def feature_entries(section: TomlValue, effects: Collection[str]) -> dict[str, TomlValue]:
    """Return the features by their folded names."""
    entries: dict[str, TomlValue] = {}
    for entry in section.entries(MAX_FIELDS):
        entry.allow((VALUE, *_QUALITY_KEYS))
        with entry.refusals():
            name = fold(clean_name(entry.key, "feature name"))
            if name in entries or name in effects:
                raise RuleError("Another feature or effect has this name. Choose another.")
            if re.search("[,;=:]", name):
                raise RuleError("It could not be typed on a sheet. Leave out , ; = and :.")
            entries[name] = entry
    return entries


def granted_names(entries: Collection[TomlValue]) -> set[str]:
    items = (item for entry in entries for item in entry["grants"].items())
    return {canonical_key(item.value) for item in items if isinstance(item.value, str)}


def read_qualities(
    entries: Mapping[str, TomlValue], context: Context, actions: Mapping[str, Action]
) -> dict[str, Quality]:
    """Read what each feature and effect adds. `actions` has any that are written in Python too."""
    qualities = {}
    for name, entry in entries.items():
        title = entry.key if name not in context.effects else name.capitalize()
        if len(listed := entry["modifiers"].items()) > MAX_LISTED:
            entry["modifiers"].fault(f"It has at most {MAX_LISTED} modifiers.")
        grants = read_names(entry["grants"], "action", context.actions)
        if patterns := [one for one in grants if actions[one].fields]:
            entry["grants"].fault(f"{patterns[0]} has fields, so only an ability can fill it in.")
        qualities[name] = Quality(
            title=title,
            value=entry[VALUE].whole(0),
            modifiers=tuple(
                modifier
                for item in listed[:MAX_LISTED]
                for modifier in _modifiers(item, title, context, actions)
            ),
            grants=grants,
            includes=read_names(entry["includes"], "effect", context.effects, fold),
            immune=read_names(entry["immune"], "effect", context.effects, fold),
        )
    _check_totals(entries, qualities)
    return qualities


def _check_totals(entries: Mapping[str, TomlValue], qualities: Mapping[str, Quality]) -> None:
    try:
        TopologicalSorter({name: one.includes for name, one in qualities.items()}).prepare()
    except CycleError as error:
        circle = list(reversed(error.args[1]))
        entries[circle[0]]["includes"].fault(
            f"These effects include each other in a circle: {' → '.join(circle)}. Take one out."
        )
    count = 0
    for name, one in qualities.items():
        if count <= MAX_MODIFIERS < (count := count + len(one.modifiers)):
            entries[name]["modifiers"].fault(f"A rulebook has at most {MAX_MODIFIERS} modifiers.")


def _modifiers(
    item: TomlValue, title: str, context: Context, actions: Mapping[str, Action]
) -> Iterator[Modifier]:
    """Yield one modifier for each of `set`, `add` and `multiply` that the entry has."""
    if not (item["step"].given and any(item[phase].given for phase in PHASES)):
        item.wrong('a list such as [{ step = "damage", add = 2 }], with set, add or multiply')
        return
    item.allow(("step", "of", "as", "when", *PHASES))
    step = canonical_key(item["step"].text())
    of = frozenset(read_names(item["of"], "action or tag", context.labels))
    named = [one for one in actions.values() if not of or not of.isdisjoint(context.names_of(one))]
    if not (kinds := _readable(step, named)):
        known = {name for action in named for name in action.steps}
        item["step"].fault(str(unknown("step", step, sorted(known))))
        return
    scope = context.scope()
    scope = replace(scope, names={VALUE: NUMBER, **scope.names, **kinds})
    place = f"the modifier of {title}"
    when = read_formula(item["when"], scope, place) if item["when"].given else None
    role = item["as"].choice(("actor", "me", "target"))
    for phase in (phase for phase in PHASES if item[phase].given):
        wanted = kinds[step] if phase == "set" else NUMBER
        amount = read_formula(item[phase], scope, place, dice=True, like=wanted)
        if wanted.of != kinds[step].of and kinds[step].of != "unknown":
            item[phase].fault(f"The step {step} is no number, so it can only be set.")
        formula = _combined(step, phase, amount.formula, when.formula if when else None)
        yield Modifier(
            step=step,
            of=of,
            role="target" if role == "target" else "me",
            phase=phase,
            formula=Step(formula, item.line, place),
            blanks={name: blank_of(kinds[name]) for name in formula.reads if name in kinds},
        )


def _readable(step: str, actions: Collection[Action]) -> dict[str, Kind]:
    """Return what the actions with this step have worked out by then, or nothing if none has it."""
    kinds: dict[str, Kind] = {}
    for action in actions:
        names = list(action.steps)
        if step in names:
            names = names[: names.index(step) + 1]
        elif step == MOD and MOD in action.inputs:
            names = []
        elif not (step == HIT and action.strikes):
            continue
        own = {name: action.steps[name].formula.kind._replace(fixed=None) for name in names}
        kinds = {step: NUMBER, **action.field_kinds, **own, **kinds}
    return kinds


def _combined(step: str, phase: str, amount: Formula, when: Formula | None) -> Formula:
    """Build the formula of a step's new value, which reads the old one by the step's own name."""
    tree: Node = amount.tree
    reads: Any = Counter({step: 1}) + Counter(amount.reads)
    if phase in _SIGNS:
        tree = Arithmetic((Name(step), tree), (_SIGNS[phase],))
    if when:
        tree = Conditional(when.tree, tree, Name(step))
        reads += Counter({step: 1}) + Counter(when.reads)
    size = 3 + amount.size + (when.size if when else 0)
    return Formula(tree, NUMBER, reads, amount.rolls, 0, size)
