"""The bases of a system's sheet, gear, options, circumstances, orders and field."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from rules.grid.sight import ADJACENT, Reach
from rules.model.supplies import Supply, read_supply
from rules.text.errors import RuleError, quoted, unknown
from rules.text.names import MAX_NAME, fold
from rules.text.stats import (
    AMMO,
    COUNTER,
    ITEM,
    NAMED,
    SKILL,
    WEAPON,
    Stats,
    canonical_key,
    merge_stats,
    parse_stats,
)

UPLOAD = re.compile("image-[0-9a-f]{16}")
"""The key of a picture that the bot keeps, which can stand in for a link."""
MAX_WEAPONS = 10
MAX_HP = 9999
MAX_SKILLS = 50
MAX_SUPPLIES = 30
MAX_ACTIONS = 5

HitPoints = Annotated[int, Field(ge=1, le=MAX_HP)]
Amount = Annotated[int, Field(ge=0, le=9999)]
Modifier = Annotated[int, Field(ge=-999, le=999)]
Speed = Annotated[
    Annotated[int, Field(ge=0, le=40)] | None,
    Field(description="cells a turn on a map; 6 unless given"),
]


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
    )


class Typed(Frozen):
    """A model that people fill in as `key=value`. Each field's description is its help."""

    noun: ClassVar[str]
    dotted: ClassVar[Mapping[str, str]] = MappingProxyType({})
    """The help for each key that takes a dot and a name, and is not among `fields`."""

    @classmethod
    @lru_cache(maxsize=128)
    def attributes(cls) -> Mapping[str, str]:
        """Each field's name by the key that is typed for it. Those of every system come last."""
        base: Any = next(base for base in cls.__mro__ if Typed in base.__bases__)
        fields = sorted(cls.model_fields.items(), key=lambda item: item[0] in base.model_fields)
        typed = ((name, field) for name, field in fields if name not in ("skills", "supplies"))
        return {WEAPON if name == "weapons" else f.alias or name: name for name, f in typed}

    @classmethod
    def takes(cls, key: str) -> bool:
        head, dot, _ = key.partition(".")
        return head in cls.dotted if dot and head != WEAPON else head in cls.attributes()

    @classmethod
    def read(cls, typed: str) -> dict[str, str]:
        """Keys and values from text. A value typed alone is refused with the key that it needs."""
        for key, field in cls.fields().items():
            if fold(typed) in choices_of(field.annotation):
                raise RuleError(
                    f"{quoted(typed)} needs its key. Write it like {key}={fold(typed)}."
                )
        return parse_stats(typed)

    @classmethod
    def fields(cls) -> dict[str, FieldInfo]:
        """The fields by the key that is typed for each."""
        fields = cls.model_fields
        return {key: fields[name] for key, name in cls.attributes().items()}

    @classmethod
    @lru_cache(maxsize=32)  # Most acts have no circumstances.
    def _usual(cls) -> Self:
        return cls()

    @classmethod
    def parse(cls, stats: Stats) -> Self:
        if not stats:
            return cls._usual()
        fields = cls.fields()
        values: dict[str, Any] = {}
        for key, value in stats.items():
            head, _, name = key.partition(".")
            if not cls.takes(key):
                known = [*fields, *(f"{kind}.Name" for kind in cls.dotted)]
                raise unknown(cls.noun, key, known, "" if fields else "This system has none.")
            if name and head == SKILL:
                values.setdefault("skills", []).append((name, _rating(key, value)))
            elif name and head != WEAPON:
                values.setdefault("supplies", []).append(read_supply(key, value))
            elif head == WEAPON:
                texts = [value] if name else filter(str.strip, re.split("[,;]", value))
                values.setdefault("weapons", []).extend(GearText(name, text) for text in texts)
            else:
                values[key] = _chosen(key, value, fields[key].annotation)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise RuleError(_explain(error.errors()[0])) from None

    def changed(self, stats: Stats) -> Self:
        """A copy with these keys set. The value `default` resets a key."""
        return self.parse(merge_stats(self.typed(), stats))

    def typed(self) -> dict[str, str]:
        """The plain values that differ from their defaults, as they would be typed."""
        values = self.model_dump(exclude_defaults=True)
        return {key: as_typed(value) for key, value in values.items()}


class GearText(NamedTuple):
    own_name: str
    text: str


class Gear(Frozen):
    """A weapon or armor, typed as a catalog name or in its system's notation."""

    name: str = ""
    """Empty for bare notation. A name is public; notation is part of the sheet."""

    @classmethod
    def read(cls, text: str) -> dict[str, Any]:
        """The fields that this text stands for, or a RuleError."""
        raise NotImplementedError

    @property
    def notation(self) -> str:
        raise NotImplementedError

    @property
    def label(self) -> str:
        return self.name or self.notation

    @property
    def reach(self) -> Reach:
        """Of a weapon, on a map."""
        return ADJACENT

    def __str__(self) -> str:
        return f"{self.name} ({self.notation})" if self.name else self.notation

    @classmethod
    @lru_cache(maxsize=128)
    def _remembered(cls, text: str) -> dict[str, Any]:
        """An edit reads a sheet several times, and a side's sheets have the same gear."""
        return cls.read(text)

    @model_validator(mode="before")
    @classmethod
    def _read_text(cls, value: Any) -> Any:
        if isinstance(value, GearText):
            text = value.text.strip()
            try:
                return cls._remembered(text) | ({"name": value.own_name} if value.own_name else {})
            except RuleError as error:
                if value.own_name or re.search(r"\d", text) or len(text) > MAX_NAME:
                    raise
                way_out = f"For a name of your own, type weapon.{text}= and then what it is."
                raise RuleError(f"{error} {way_out}") from None
        return cls.read(value) if isinstance(value, str) else value


class Sheet(Typed):
    """A character. A field named `weapons` is typed as `weapon=` and `weapon.Name=`."""

    noun = "stat"
    dotted = MappingProxyType(
        {
            SKILL: "a rating for checks, and for {name} in a roll: skill.Stealth=4",
            ITEM: "a count, then any heal, damage or effect: item.Medkit=2 heal 2d6+2",
            AMMO: "shots left for a weapon: ammo.Grenade Launcher=3",
            COUNTER: "anything else that runs down: counter.Luck=3",
        }
    )

    wounds: Amount = Field(0, description="damage carried into a fight")
    portrait: str = Field("", max_length=500, description="an https link to a picture")
    actions: int | None = Field(None, ge=1, le=MAX_ACTIONS, description="turns in each round")
    note: str = Field("", max_length=500, description="free text; an NPC's is the GM's alone")
    dead: bool | None = Field(None, description="yes keeps it out of fights")
    skills: tuple[tuple[str, int], ...] = ()
    supplies: tuple[Supply, ...] = ()

    @property
    def max_hp(self) -> int:
        raise NotImplementedError

    @property
    def turns_a_round(self) -> int:
        return self.actions or 1

    def full_counters(self) -> Mapping[str, int]:
        """The counters that its system gives it unless it has its own, each when full."""
        return {}

    def all_supplies(self) -> list[Supply]:
        if not (counters := self.full_counters()):
            return list(self.supplies)
        given = [Supply(COUNTER, name, full) for name, full in counters.items()]
        own = {supply.key for supply in self.supplies}
        return [*(supply for supply in given if supply.key not in own), *self.supplies]

    def numbers(self) -> dict[str, int]:
        """Its whole-number stats by their keys, and its skills by their names."""
        values = {key: getattr(self, name) for key, name in self.attributes().items()}
        stats = {key: value for key, value in values.items() if type(value) is int}
        return stats | {"hp": self.max_hp, "max_hp": self.max_hp} | dict(self.skills)

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.skills) > MAX_SKILLS or len(self.supplies) > MAX_SUPPLIES:
            raise RuleError(
                f"A sheet holds at most {MAX_SKILLS} skills, and {MAX_SUPPLIES} items, kinds of "
                "ammo and counters. Leave some out."
            )
        return self

    @field_validator("portrait")
    @classmethod
    def _check_portrait(cls, link: str) -> str:
        address = r"https://[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)+/[!#-;=?-~]*"
        if link and not (re.fullmatch(address, link) or UPLOAD.fullmatch(link)):
            raise RuleError("A portrait is a link to a picture, starting with https://.")
        return link

    @field_validator("weapons", check_fields=False)
    @classmethod
    def _check_weapons(cls, weapons: tuple[Gear, ...]) -> tuple[Gear, ...]:
        if len(weapons) > MAX_WEAPONS:
            raise RuleError(f"A sheet holds at most {MAX_WEAPONS} weapons. Leave some out.")
        if len({fold(weapon.label) for weapon in weapons}) < len(weapons):
            raise RuleError("Two weapons have the same name. Name one, as in weapon.Spare=…")
        return weapons


COMMON_STATS = frozenset((*Sheet.attributes(), *NAMED))
"""The keys that mean the same in every system."""


class Options(Typed):
    """House rules that a GM sets for a fight."""

    noun = "option"


class Circumstances(Typed):
    """What belongs to one action."""

    noun = "circumstance"
    reserved: ClassVar[tuple[str, ...]] = ()
    """Those that are the defender's or the GM's to decide."""
    harmless: ClassVar[tuple[str, ...]] = ()
    """Those that claim no advantage: the actor's own choices, and handicaps."""

    mod: Modifier = Field(0, description="a bonus or penalty to this attack")


class Orders(Typed):
    """What a combatant does without being asked."""

    noun = "order"
    personal: ClassVar[tuple[str, ...]] = ()
    """The orders that a GM may not give for a player, such as consent to a character's death."""

    missed: Literal["attack", "pass"] = Field(
        "attack", description="what to do on a missed deadline or while away"
    )
    defend: str = Field("never", description="defend when below this share of HP, such as 25%")
    heal: str = Field("auto", description="use a healing item on anyone on its side below this")
    flee: str = Field("never", description="flee when below this share of HP")
    spend: Literal["auto", "yes", "no"] = Field(
        "auto", description="whether automatic turns use items and ammo; auto is NPCs only"
    )

    @field_validator("defend", "heal", "flee")
    @classmethod
    def _read_share(cls, typed: str, info: ValidationInfo) -> str:
        text = fold(typed)
        words = {"no": "never", "yes": "always" if info.field_name == "defend" else "50%"}
        text = words.get(text, text).replace("half", "50")
        if text in ("never", "always") or (text, info.field_name) == ("auto", "heal"):
            return text
        if share := re.fullmatch(r"(?:below|under|at|<)? ?([1-9][0-9]?|100) ?%?", text):
            return f"{share[1]}%"
        raise RuleError(
            f"{info.field_name} takes a share of HP such as 25%, always or never, "
            f"not {quoted(typed)}."
        )


class Board(Typed):
    """The ground that a fight is fought on."""

    noun = "field setting"


def as_typed(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def choices_of(annotation: Any) -> tuple[Any, ...]:
    """The values that a Literal, or an optional one, allows."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for part in get_args(annotation) for choice in choices_of(part))


def help_for(field: FieldInfo) -> str:
    """A field's description, and then any values that it is limited to."""
    values = ", ".join(map(str, choices_of(field.annotation)))
    return f"{field.description} ({values})" if values else field.description or ""


def _rating(key: str, typed: str) -> int:
    if not (match := re.fullmatch(r"([+-]?[0-9]{1,3})%?", typed)):
        raise RuleError(f"{key} must be a whole number from -999 to 999, not {quoted(typed)}.")
    return int(match[1])


def _chosen(key: str, value: str, annotation: Any) -> Any:
    choices = {canonical_key(str(choice)): choice for choice in choices_of(annotation)}
    if not choices:
        return value
    if canonical_key(value) not in choices:
        raise unknown(key, value, map(str, choices.values()))
    return choices[canonical_key(value)]


def _explain(error: ErrorDetails) -> str:
    key = " ".join(WEAPON if p == "weapons" else p for p in error["loc"] if isinstance(p, str))
    limits = error.get("ctx", {})
    if "ge" in limits:
        expected = f"at least {limits['ge']}"
    elif "le" in limits:
        expected = f"at most {limits['le']}"
    elif error["type"].startswith("int_"):
        expected = "a whole number"
    elif error["type"].startswith("bool_"):
        expected = "yes or no"
    else:
        return f"{key} cannot be {quoted(str(error['input']))}: {error['msg']}."
    return f"{key} must be {expected}, not {quoted(str(error['input']))}."
