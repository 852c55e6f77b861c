"""Looks up the features and abilities that a sheet names in its rulebook."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rules.model.catalog import find
from rules.rulebook.formula.syntax import Value
from rules.rulebook.limits import MAX_NUMBER, MAX_TALENTS
from rules.text.errors import RuleError, quoted, unknown
from rules.text.names import fold
from rules.text.stats import ABILITY, FEATURE, canonical_key

FEATURES, ABILITIES = "features", "abilities"


class Talent(NamedTuple):
    """Holds an ability: an action with its fields filled in."""

    title: str
    pattern: str
    fields: tuple[tuple[str, Value], ...]
    """Fields are listed by the names that formulas read: `ability.dice`."""


@dataclass(frozen=True)
class Offer:
    """Lists what a rulebook lets a sheet have."""

    features: Mapping[str, int]
    """This holds the default value of each feature, by its title."""
    abilities: Mapping[str, str]
    patterns: Mapping[str, Any]
    """This holds the model that reads the fields of each action that has them."""
    verbs: frozenset[str]
    """An ability cannot have these names."""

    def feature_values(self, listed: str, named: Mapping[str, str]) -> dict[str, int]:
        """Return the value of each feature that a sheet has, by its folded name."""
        titles, values = dict.fromkeys(self.features, ""), {}
        typed = dict.fromkeys(_names(listed), "yes") | dict(_under(FEATURE, named))
        for name, text in typed.items():
            if not (found := find(titles, name)):
                raise unknown("feature", name, titles)
            if re.fullmatch(r"[+-]?[0-9]{1,10}", text) and abs(int(text)) <= MAX_NUMBER:
                values[fold(found[0])] = int(text)
            elif fold(text) == "yes":
                values[fold(found[0])] = self.features[found[0]]
            else:
                raise RuleError(f"{FEATURE}.{name} takes a whole number, not {quoted(text)}.")
        return _within_limit(values, FEATURES)

    def talents(self, listed: str, named: Mapping[str, str]) -> dict[str, Talent]:
        """Return each ability that a sheet has, by the verb that plays it."""
        texts = []
        for name in _names(listed):
            if not (found := find(self.abilities, name)):
                hint = f"For one of your own, write {ABILITY}.{name}= and then what it is."
                raise unknown("ability", name, self.abilities, hint)
            texts.append(found)
        talents = (self.talent(title, text) for title, text in (*texts, *_under(ABILITY, named)))
        return _within_limit({verb_of(one.title): one for one in talents}, ABILITIES)

    def talent(self, title: str, text: str) -> Talent:
        """Read `blast 6d6/14`: an action and then its fields, or else a name in the catalog."""
        if verb_of(title) in self.verbs:
            raise RuleError(f"{quoted(title)} is already an action. Give the ability another name.")
        pattern, fields = split_pattern(
            (find(self.abilities, text) or (title, text))[1], self.patterns
        )
        if pattern not in self.patterns:
            hint = "An ability starts with an action that has fields."
            raise unknown("action with fields", pattern, self.patterns, hint)
        try:
            parts = self.patterns[pattern].read_parts(fields)
        except RuleError as error:
            raise RuleError(f"In the ability {quoted(title)}: {error}") from None
        return Talent(title, pattern, tuple((f"{ABILITY}.{name}", value) for name, value in parts))


def verb_of(title: str) -> str:
    return canonical_key(title.replace(".", " "))


def split_pattern(text: str, patterns: Mapping[str, Any]) -> tuple[str, str]:
    """Split an ability's text after the most words that name a pattern, or else after the first."""
    words = text.split() or [""]
    counts = (
        n for n in range(min(len(words), 8), 0, -1) if verb_of(" ".join(words[:n])) in patterns
    )
    count = next(counts, 1)
    return verb_of(" ".join(words[:count])), " ".join(words[count:])


def _names(listed: str) -> list[str]:
    names = (name.strip() for name in re.split("[,;]", listed))
    return [name for name in names if fold(name) not in ("", "none")]


def _under(head: str, named: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    return ((k.partition(".")[2], text) for k, text in named.items() if k.startswith(f"{head}."))


def _within_limit(found: dict[str, Any], noun: str) -> dict[str, Any]:
    if len(found) > MAX_TALENTS:
        raise RuleError(f"A sheet holds at most {MAX_TALENTS} {noun}. Leave some out.")
    return found
