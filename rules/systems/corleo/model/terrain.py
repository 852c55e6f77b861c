"""Defines Corleo's elements, and what ground and weather do to their POW and RNG."""

import re
from typing import Literal, get_args

from rules.text.errors import RuleError, listed, unknown
from rules.text.names import fold

Element = Literal["heat", "water", "electro", "sacred", "dark"]
ELEMENTS: tuple[Element, ...] = get_args(Element)
MAX_FEATURES = 10

_GROUND = {
    "water": ("water pow+2", "electro rng+2"),
    "desert-day": ("heat pow+2", "water pow-1"),
    "desert-night": ("water pow-1",),
}
_WEATHER = {
    "thunderstorm": ("electro pow+3", "electro rng-1"),
    "rainstorm": ("electro rng+2",),
}
_OASIS, _THIRST = "oasis", "water pow-1"
_NAMED = {**_GROUND, _OASIS: (), **_WEATHER}
_FEATURE = re.compile(
    rf"(?P<element>{'|'.join(ELEMENTS)}) (?P<stat>pow|rng) ?(?P<change>[+-] ?\d\d?)\b"
    r"|desert[ _(-]+(?P<time>day|night)\)?"
    r"|[^\s,;+]+"
)


def read_terrain(typed: str) -> tuple[str, ...]:
    """Read named terrain and a GM's own, as in `desert (day), oasis, sacred pow+1`."""
    features: dict[str, None] = {}
    for match in _FEATURE.finditer(fold(typed)):
        if match["element"]:
            features[f"{match['element']} {match['stat']}{match['change'].replace(' ', '')}"] = None
        elif match["time"]:
            features[f"desert-{match['time']}"] = None
        elif match[0] in _NAMED:
            features[match[0]] = None
        elif match[0] not in ("and", "none"):
            raise unknown("terrain", match[0], _NAMED, "Write your own like heat pow+1.")
    for kind, names in (("ground", _GROUND), ("weather", _WEATHER)):
        if len(rivals := [name for name in features if name in names]) > 1:
            raise RuleError(f"A field has one kind of {kind}. Choose {listed(rivals)}.")
    if len(features) > MAX_FEATURES:
        raise RuleError(f"A field has at most {MAX_FEATURES} kinds of terrain. Leave some out.")
    return tuple(features)


def terrain_bonus(terrain: tuple[str, ...], element: Element, stat: Literal["pow", "rng"]) -> int:
    wanted = f"{element} {stat}"
    return sum(
        int(change.removeprefix(wanted))
        for feature in terrain
        for change in _NAMED.get(feature, (feature,))
        if change.startswith(wanted)
        and not (change == _THIRST and feature in _GROUND and _OASIS in terrain)
    )
