"""A rulebook's fields as the models that sheets, gear, options and circumstances are typed into."""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import pydantic
from pydantic import BeforeValidator, create_model

from rules.engine.dice import GivenDice
from rules.model import sheets
from rules.model.catalog import find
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

TypedT = TypeVar("TypedT", bound=Typed)


class Parts(Typed):
    noun = "field"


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


class Sheet(sheets.Sheet):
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


@lru_cache(maxsize=128)  # Every command loads its fight's sheets anew.
def _counter_sizes(model: type[Sheet], inputs: frozenset[tuple[str, Value]]) -> Mapping[str, int]:
    evaluator, values = Evaluator(model.tables, GivenDice(())), dict(inputs)
    sizes = {name: work_out(step, values, evaluator) for name, step in model.counters.items()}
    return {name: min(math.floor(size), MAX_COUNT) for name, size in sizes.items() if size >= 1}


def value_of(model: Any, name: str) -> Value:
    value: Value = getattr(model, _attribute(name))
    return value


def typed_model(base: type[TypedT], fields: Fields, **more: Any) -> type[TypedT]:
    own: dict[str, Any] = {_attribute(key): _declared(key, field) for key, field in fields.items()}
    return create_model(base.__name__, __base__=base, __module__=__name__, **own, **more)


def gear_model(noun: str, fields: Fields) -> type[Gear]:
    """Its catalog starts empty, since the catalog's entries are read by it."""
    parts = typed_model(Parts, fields)
    model = create_model("Gear", __base__=Gear, __module__=__name__, parts=(parts, parts()))
    model.noun, model.declared, model.catalog = noun, fields, {}
    return model


def sheet_model(stats: Fields, weapon: Any, armor: Any) -> type[Sheet]:
    """`weapon` and `armor` are gear models, or None in a game without."""
    gear: dict[str, Any] = {}
    if weapon:
        gear["weapons"] = tuple[weapon, ...], _gear_field(weapon, (weapon(),))
    if armor:
        gear["armor"] = armor, _gear_field(armor, armor())
    return typed_model(Sheet, stats, **gear)


def _gear_field(model: type[Gear], default: Any) -> Any:
    form = f"{'a catalog name, or ' * bool(model.catalog)}{model.form()}"
    parts = (f"{name}: {_help(field, choices=True)}" for name, field in model.declared.items())
    return pydantic.Field(default, description=". ".join((form, *parts)))


def _attribute(name: str) -> str:
    # An author may call a stat `copy` or `fields`, which a model already has.
    return name if name == "hp" else f"={name}"


def _declared(name: str, field: Field) -> tuple[Any, Any]:
    kind: Any
    if field.choices:
        kind = Literal[field.choices]
    elif field.kind == "number":
        limits = pydantic.Field(ge=field.low, le=field.high)
        kind = Annotated[int, limits, BeforeValidator(_without_percent_sign)]
    elif field.kind == "dice":
        kind = Annotated[str, BeforeValidator(partial(_dice, name))]
    else:
        kind = bool
    return kind, pydantic.Field(field.default, alias=name, description=_help(field))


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
