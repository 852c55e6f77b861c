"""A rulebook's fields as the models that sheets, gear, options and circumstances are typed into."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar
from weakref import WeakValueDictionary

import pydantic
from pydantic import BeforeValidator, ConfigDict, TypeAdapter, create_model, model_validator
from pydantic.fields import FieldInfo

from rules.engine.dice import GivenDice
from rules.model import sheets
from rules.model.catalog import find
from rules.model.memo import model_cache
from rules.model.supplies import MAX_COUNT
from rules.model.typed import Typed, as_typed
from rules.rulebook.book import Field, Fields, Step
from rules.rulebook.formula.checking import tidy_dice
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.operations import Table
from rules.rulebook.formula.syntax import FormulaError, Value
from rules.rulebook.limits import MAX_NUMBER
from rules.rulebook.steps import work_out
from rules.text.errors import RuleError, listed, quoted, unknown
from rules.text.names import fold
from rules.text.stats import Stats

DeclaredT = TypeVar("DeclaredT", bound="Declared")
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
    """A model with fields that a rulebook declares.

    They are held as pydantic's extra values, because a model with its own validator for each
    takes four times the memory, and hundreds of rulebooks can be in play.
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
        if strays := given.keys() - cls.checkers.keys() - cls.model_fields.keys():
            raise ValueError(f"The rulebook declares no {min(strays)}.")
        values = {key: one.info.default for key, one in cls.checkers.items()} | given
        for key, one in cls.checkers.items():
            if key in given:
                values |= one.adapter.validate_python({key: given[key]})
        return values


class Parts(Declared):
    noun = "field"


class Options(Declared, sheets.Options):
    """A rulebook's house rules."""

    model_config = Declared.model_config


class Circumstances(Declared, sheets.Circumstances):
    """What a rulebook lets one action be given."""

    model_config = Declared.model_config


class Gear(sheets.Gear):
    """Typed as a catalog name, or as its fields in order with / between them."""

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


class Sheet(Declared, sheets.Sheet):
    model_config = Declared.model_config
    counters: ClassVar[Mapping[str, Step]] = {}
    tables: ClassVar[Mapping[str, Table]] = {}

    hp: int

    @classmethod
    def parse(cls, stats: Stats) -> Self:
        if plain := [key for key in stats if key in cls.counters]:
            raise RuleError(f"{plain[0]} is a counter. Write it like counter.{plain[0]}=3.")
        sheet = super().parse(stats)
        sheet.full_counters()  # One that cannot be worked out is refused now, not in play.
        return sheet

    @classmethod
    def declaration(cls) -> list[object]:
        """Return its stats and its gear's models, which are all that it validates by."""
        return [*cls.checkers.items(), *(field.annotation for field in cls.model_fields.values())]

    @property
    def max_hp(self) -> int:
        return self.hp

    def value(self, name: str) -> Value:
        """A stat, `max_hp`, or a field of its armor."""
        if name.startswith("armor."):
            return value_of(vars(self)["armor"].parts, name.removeprefix("armor."))
        return self.hp if name == "max_hp" else value_of(self, name)

    def full_counters(self) -> Mapping[str, int]:
        return self._full_counters

    @cached_property
    def _full_counters(self) -> Mapping[str, int]:
        reads = {read for step in self.counters.values() for read in step.formula.reads}
        values = frozenset((read, self.value(read.removeprefix("me."))) for read in reads)
        return _counter_sizes(type(self), values) if self.counters else {}


@model_cache(128)  # Every command loads its fight's sheets anew.
def _counter_sizes(model: type[Sheet], inputs: frozenset[tuple[str, Value]]) -> Mapping[str, int]:
    evaluator, values = Evaluator(model.tables, GivenDice(())), dict(inputs)
    sizes = {name: work_out(step, values, evaluator) for name, step in model.counters.items()}
    return {name: min(math.floor(size), MAX_COUNT) for name, size in sizes.items() if size >= 1}


def value_of(model: Any, name: str) -> Value:
    """Return the value of a field that a rulebook declares."""
    declared = model.model_extra
    value: Value = declared[name] if name in declared else vars(model)[name]
    return value


def typed_model(base: type[DeclaredT], fields: Fields) -> type[DeclaredT]:
    """Return the model with these fields, which rulebooks that declare the same share."""
    return _shared((base, *fields.items()), lambda: _subclass(base, fields))


def _subclass(base: type[DeclaredT], fields: Fields, **gear: Any) -> type[DeclaredT]:
    model = create_model(base.__name__, __base__=base, __module__=__name__, **gear)
    model.checkers = {item[0]: _shared(item, partial(_Checker, *item)) for item in fields.items()}
    return model


def gear_model(noun: str, fields: Fields, catalog: Mapping[str, str]) -> type[Gear]:
    """Return the model of a rulebook's weapons or armor, which those with the same share."""

    def build() -> type[Gear]:
        parts = typed_model(Parts, fields)
        model = create_model("Gear", __base__=Gear, __module__=__name__, parts=(parts, parts()))
        model.noun, model.declared, model.catalog = noun, fields, catalog
        return model

    return _shared((noun, tuple(fields.items()), tuple(catalog), tuple(catalog.values())), build)


def sheet_model(stats: Fields, weapon: Any, armor: Any, counters: Collection[str]) -> type[Sheet]:
    """Return a sheet's model. `weapon` and `armor` are gear models, or None in a game without."""
    # A rulebook that has a `size` or `reach` of its own keeps its meaning.
    common = {"size": (sheets.Size, None), "reach": (sheets.MeleeReach, None)}
    gear: dict[str, Any] = {k: v for k, v in common.items() if k not in (*stats, *counters)}
    if weapon:
        gear["weapons"] = tuple[weapon, ...], _gear_field(weapon, (weapon(),))
    if armor:
        gear["armor"] = armor, _gear_field(armor, armor())
    return _subclass(Sheet, stats, **gear)


def _gear_field(model: type[Gear], default: Any) -> Any:
    form = f"{'a catalog name, or ' * bool(model.catalog)}{model.form()}"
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
    words = listed(map(str, field.choices)) * choices
    return "; ".join(filter(None, (field.help, words, ", ".join((usual, *bounds)))))


def _without_percent_sign(typed: Any) -> Any:
    return typed.removesuffix("%") if isinstance(typed, str) else typed


def _dice(name: str, typed: Any) -> str:
    try:
        return tidy_dice(str(typed))
    except FormulaError as error:
        raise RuleError(f"{name} must be dice, not {quoted(str(typed))}. {error}") from None
