"""Turns a rulebook's fields into the models of its sheets, gear, options and circumstances."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from types import GenericAlias, MappingProxyType
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar
from weakref import WeakValueDictionary

import pydantic
from pydantic import BeforeValidator, ConfigDict, TypeAdapter, create_model, model_validator
from pydantic.fields import FieldInfo

from rules.engine.dice import GivenDice
from rules.model import sheets
from rules.model.catalog import find
from rules.model.memo import model_cache
from rules.model.supplies import MAX_COUNT, Gauge, Supply, supply_key
from rules.model.typed import Typed, as_typed
from rules.rulebook.book import Counter, Field, Fields, Step
from rules.rulebook.formula.checking import tidy_dice
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.operations import Table
from rules.rulebook.formula.syntax import FormulaError, Value
from rules.rulebook.limits import MAX_NUMBER
from rules.rulebook.steps import work_out
from rules.rulebook.talents import ABILITIES, FEATURES, Offer, Talent
from rules.text.errors import RuleError, listed, quoted, unknown
from rules.text.names import fold
from rules.text.stats import ABILITY, COUNTER, FEATURE, Stats

DeclaredT = TypeVar("DeclaredT", bound="Declared")
TypedT = TypeVar("TypedT", bound=Typed)
BuiltT = TypeVar("BuiltT")

_built: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


def _shared(key: Hashable, build: Callable[[], BuiltT]) -> BuiltT:
    """Return what some rulebook in memory has built for this key, or else build it."""
    found: BuiltT | None = _built.get(key)
    return found or _built.setdefault(key, build())


class _Checker:
    """Describes and validates one field, for every rulebook that declares it alike."""

    def __init__(self, name: str, field: Field) -> None:
        kind = _annotation(name, field)
        described: Any = pydantic.Field(field.default, alias=name, description=_help(field))
        self.info = FieldInfo.from_annotated_attribute(kind, described)
        self.adapter = TypeAdapter(dict[str, kind])  # type: ignore[valid-type]


class Declared(Typed):
    """Holds the fields that a rulebook declares.

    They are held as pydantic's extra values, because a model with its own validator for each takes
    four times the memory, and hundreds of rulebooks can be in play.
    """

    model_config = ConfigDict(extra="allow")
    checkers: ClassVar[Mapping[str, _Checker]] = {}

    @classmethod
    @model_cache(64)
    def attributes(cls) -> Mapping[str, str]:
        # The = keeps a stat called `copy` or `fields` apart from a model's methods.
        own = {key: f"={key}" for key in cls.checkers}
        return own | {key: name for key, name in super().attributes().items() if key not in own}

    @classmethod
    def fields(cls) -> dict[str, FieldInfo]:
        checkers, fields = cls.checkers, cls.model_fields
        return {
            key: checkers[key].info if key in checkers else fields[name]
            for key, name in cls.attributes().items()
        }

    def __getattr__(self, name: str) -> Any:
        if name.startswith("="):
            return value_of(self, name[1:])
        raise AttributeError(name)

    def typed(self) -> dict[str, str]:
        usual = {key: as_typed(one.info.default) for key, one in self.checkers.items()}
        return {key: text for key, text in super().typed().items() if usual.get(key) != text}

    @model_validator(mode="before")
    @classmethod
    def _check_declared(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if (
            strays := given.keys()
            - cls.checkers.keys()
            - cls.model_fields.keys()
            - cls.attributes().keys()
        ):
            raise ValueError(f"The rulebook declares no {min(strays)}.")
        values = {key: one.info.default for key, one in cls.checkers.items()} | given
        for key, one in cls.checkers.items():
            if key in given:
                values |= one.adapter.validate_python({key: given[key]})
        return values


class Parts(Declared):
    noun = "field"


class Gear(sheets.Gear):
    """A piece of gear, typed as a catalog name or as its fields in order with / between them."""

    noun: ClassVar[str]
    declared: ClassVar[Fields]
    catalog: ClassVar[Mapping[str, str]]

    parts: Parts

    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        if entry := find(cls.catalog, text):
            return {"name": entry[0], "parts": cls.read_parts(entry[1])}
        try:
            return {"parts": cls.read_parts("" if fold(text) == "none" else text)}
        except RuleError as error:
            if "/" in text or not text[:2].isalpha() or not cls.catalog:
                raise RuleError(f"In the {cls.noun} {quoted(text)}: {error}") from None
            hint = f"Its fields work too: {cls.form()}."
            raise unknown(cls.noun, text, cls.catalog, hint) from None

    @classmethod
    def read_parts(cls, text: str) -> Parts:
        model: Any = cls.model_fields["parts"].annotation
        keys, typed = list(cls.declared), [part.strip() for part in text.split("/")]
        if len(typed) > len(keys):
            raise RuleError(f"That is {len(typed)} fields. Write it as {cls.form()}.")
        parts: Parts = model.parse({k: part for k, part in zip(keys, typed, strict=False) if part})
        return parts

    @classmethod
    def form(cls) -> str:
        return "/".join(cls.declared)

    @property
    def notation(self) -> str:
        return "/".join(as_typed(value) for _, value in self.parts)


@dataclass(frozen=True)
class SheetRules:
    """Holds all that a sheet's model takes from its rulebook, besides its fields."""

    counters: Mapping[str, Counter]
    tables: Mapping[str, Table]
    offer: Offer


class Extension(Declared, sheets.Sheet):
    """Holds what a rulebook adds to any sheet: stats, counters, features and abilities."""

    model_config = Declared.model_config
    rules: ClassVar[SheetRules] = SheetRules({}, {}, Offer({}, {}, {}, frozenset()))

    @classmethod
    def parse(cls, stats: Stats) -> Self:
        if plain := [key for key in stats if key in cls.rules.counters]:
            raise RuleError(f"{plain[0]} is a counter. Write it like counter.{plain[0]}=3.")
        heads = tuple(f"{head}." for head in (FEATURE, ABILITY) if head in cls.dotted)
        named = {key: text for key, text in stats.items() if key.startswith(heads)}
        sheet = super().parse({key: text for key, text in stats.items() if key not in named})
        if named:
            sheet = cls.model_validate(
                {**sheet.model_dump(), "named_talents": tuple(named.items())}
            )
        _ = (
            sheet.all_supplies(),
            sheet.feature_values,
            sheet.talents,
        )  # Faults show now, not in play.
        return sheet

    @classmethod
    def declaration(cls) -> list[object]:
        """Return its stats and its gear's models, which are all that it validates by."""
        fields = ((name, field.annotation) for name, field in cls.model_fields.items())
        return [*cls.__bases__, *cls.checkers.items(), *fields]

    def value(self, name: str) -> Value:
        """Return a stat, `max_hp`, or a field of its armor."""
        if name in self.checkers:
            return value_of(self, name)
        if name.startswith("armor."):
            return value_of(vars(self)["armor"].parts, name.removeprefix("armor."))
        return self.max_hp if name in ("hp", "max_hp") else self.numbers().get(name, 0)

    def all_supplies(self) -> Sequence[Supply]:
        return self._all_supplies if self.rules.counters else self.supplies

    @cached_property
    def _all_supplies(self) -> Sequence[Supply]:
        counters = self.rules.counters
        steps = (step for one in counters.values() for step in (one.size, one.start) if step)
        reads = {read for step in steps for read in step.formula.reads}
        values = frozenset((read, self.value(read.removeprefix("me."))) for read in reads)
        own = {one.key: one.count for one in self.supplies}
        gauges = []
        for name, (size, start) in _counter_figures(type(self), values).items():
            key = supply_key(COUNTER, name)
            if (size := own.get(key, size)) > 0 or key in own:
                count = size if start is None else min(max(0, start), size)
                refill, label = counters[name].refill, counters[name].label
                gauges.append(Gauge(COUNTER, name, count, size=size, refill=refill, label=label))
        given = {gauge.key for gauge in gauges}
        return (*gauges, *(one for one in self.supplies if one.key not in given))

    @cached_property
    def feature_values(self) -> Mapping[str, int]:
        """Return the value of each of its features, by its folded name."""
        own = vars(self)
        return self.rules.offer.feature_values(own.get(FEATURES, ""), self.named)

    @cached_property
    def talents(self) -> Mapping[str, Talent]:
        """Return its abilities, by the verb that plays each."""
        return self.rules.offer.talents(vars(self).get(ABILITIES, ""), self.named)

    @property
    def named(self) -> dict[str, str]:
        """Return its `feature.` and `ability.` stats, as they were typed."""
        return dict(vars(self).get("named_talents", ()))


class Sheet(Extension):
    """Holds the sheet of a rulebook that stands alone."""

    hp: int

    @property
    def max_hp(self) -> int:
        return self.hp


@model_cache(128)  # Every command loads its fight's sheets anew.
def _counter_figures(
    model: type[Extension], inputs: frozenset[tuple[str, Value]]
) -> Mapping[str, tuple[int, int | None]]:
    """Work out each counter's size, and its start if it has one."""
    evaluator, values = Evaluator(model.rules.tables, GivenDice(())), dict(inputs)

    def whole(step: Step) -> int:
        return int(min(math.floor(work_out(step, values, evaluator)), MAX_COUNT))

    return {
        name: (whole(one.size), whole(one.start) if one.start else None)
        for name, one in model.rules.counters.items()
    }


def value_of(model: Any, name: str) -> Value:
    """Return the value of a field that a rulebook declares."""
    declared = model.model_extra or {}
    value: Value = declared[name] if name in declared else vars(model)[name]
    return value


def with_fields(base: type[TypedT], fields: Fields) -> type[TypedT]:
    """Return any typed model with some fields added, or as it is if there are none."""
    if not fields:
        return base
    model: Any = _shared((base, *fields.items()), lambda: _subclass(_mixed(Declared, base), fields))
    return model  # type: ignore[no-any-return]


@cache
def _mixed(declared: Any, base: Any) -> Any:
    namespace = {"model_config": Declared.model_config, "__module__": __name__}
    return type(base.__name__, (declared, base), namespace)


def _subclass(base: type[DeclaredT], fields: Fields, **gear: Any) -> type[DeclaredT]:
    model = create_model(base.__name__, __base__=base, __module__=__name__, **gear)
    model.checkers = {item[0]: _shared(item, partial(_Checker, *item)) for item in fields.items()}
    return model


def gear_model(noun: str, fields: Fields, catalog: Mapping[str, str]) -> type[Gear]:
    """Return the model of a rulebook's weapons or armor, which those with the same share."""

    def build() -> type[Gear]:
        parts = _shared((Parts, *fields.items()), lambda: _subclass(Parts, fields))
        model = create_model("Gear", __base__=Gear, __module__=__name__, parts=(parts, parts()))
        model.noun, model.declared, model.catalog = noun, fields, catalog
        return model

    return _shared((noun, tuple(fields.items()), tuple(catalog), tuple(catalog.values())), build)


def sheet_model(
    stats: Fields,
    gear: Mapping[str, Any],
    counters: Collection[str],
    offer: Offer,
    base: type[sheets.Sheet] | None,
) -> type[Extension]:
    """Return a sheet's model. `gear` has the models of the game's weapon and armor, or None."""
    more: dict[str, Any] = {}
    if not base:
        more |= {"size": (sheets.Size, None), "reach": (sheets.MeleeReach, None)}
    if offer.features:
        more[FEATURES] = str, pydantic.Field("", description=f"any of: {listed(offer.features)}")
    if offer.abilities:
        more[ABILITIES] = str, pydantic.Field("", description=f"any of: {listed(offer.abilities)}")
    # A rulebook that has one of those names for a stat or a counter keeps its own meaning.
    more = {name: field for name, field in more.items() if name not in (*stats, *counters)}
    if weapon := gear["weapon"]:
        more["weapons"] = GenericAlias(tuple, (weapon, ...)), _gear_field(weapon, (weapon(),))
    if armor := gear["armor"]:
        more["armor"] = armor, _gear_field(armor, armor())
    dotted = {FEATURE: "a feature with its value: feature.Name=10"} if offer.features else {}
    if forms := [f"{name} {pattern.form()}" for name, pattern in offer.patterns.items()]:
        dotted[ABILITY] = f"an ability of your own: ability.Name={listed(forms)}"
    if dotted:
        more["named_talents"] = tuple[tuple[str, str], ...], ()
    model: type[Extension] = _subclass(_mixed(Extension, base) if base else Sheet, stats, **more)
    model.dotted = MappingProxyType({**model.dotted, **dotted})
    return model


def _gear_field(model: type[Gear], default: Any) -> Any:
    form = f"a catalog name, or {model.form()}" if model.catalog else model.form()
    parts = (f"{name}: {_help(field, choices=True)}" for name, field in model.declared.items())
    return pydantic.Field(default, description=". ".join((form, *parts)))


def _annotation(name: str, field: Field) -> Any:
    if field.choices:
        return Literal[field.choices]
    if field.kind == "number":
        limits = pydantic.Field(ge=field.low, le=field.high)
        return Annotated[int, limits, BeforeValidator(_without_percent_sign)]
    return Annotated[str, BeforeValidator(partial(_dice, name))] if field.kind == "dice" else bool


def _help(field: Field, *, choices: bool = False) -> str:
    bounds = [
        f"{words} {bound:,}"
        for words, bound in (("at least", field.low), ("at most", field.high))
        if abs(bound) < MAX_NUMBER
    ]
    usual = f"{as_typed(field.default)} unless given"
    words = listed(map(str, field.choices)) if choices else ""
    return "; ".join(filter(None, (field.help, words, ", ".join((usual, *bounds)))))


def _without_percent_sign(typed: Any) -> Any:
    return typed.removesuffix("%") if isinstance(typed, str) else typed


def _dice(name: str, typed: Any) -> str:
    try:
        return tidy_dice(str(typed))
    except FormulaError as error:
        raise RuleError(f"{name} must be dice, not {quoted(str(typed))}. {error}") from None
