"""Puts events into words, from the TOML files here. `phrases.toml` explains their notation."""

import tomllib
from importlib.resources import files
from string import Formatter
from typing import Any

from rules.text.errors import listed
from rules.text.sums import numeral

PHRASES: dict[str, str] = {}


def add_phrases(package: str) -> None:
    """Add the phrases in each TOML file of a package."""
    for file in files(package).iterdir():
        tables = tomllib.loads(file.read_text("utf-8")) if file.name.endswith(".toml") else {}
        for table, templates in tables.items():
            PHRASES.update({f"{table}.{name}": words for name, words in templates.items()})


add_phrases(__name__)


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("?"):
            return format_spec[1:] if value else ""
        if format_spec.startswith("!"):
            return "" if value else format_spec[1:]
        if format_spec.startswith("and"):
            return listed(value, PHRASES["word.and"], int(format_spec[3:] or 12))
        if format_spec == "capital":
            return str(value).capitalize()
        if "|" in format_spec:
            singular, plural = format_spec.split("|")
            return singular if (value if isinstance(value, int) else len(value)) == 1 else plural
        return numeral(value) if format_spec == "n" else format(value, format_spec)


_WORDING = _Wording()


def phrase(key: str, /, **details: object) -> str:
    """Return the phrase with this key, filled in. A detail is never read as a template."""
    return _WORDING.vformat(PHRASES[key], (), details)


def bonus_or_penalty(number: int) -> str:
    """Return the name of a term that may be above or below 0."""
    return phrase("term.penalty" if number < 0 else "term.bonus")
