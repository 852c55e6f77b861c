"""Names as people type them: cleaning, comparing, numbering and looking up."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from rules.text.errors import RuleError, listed, quoted, unknown

MAX_NAME = 64
T = TypeVar("T")

_PHONE_PUNCTUATION = str.maketrans("‘’‚“”„−–—×", "'''\"\"\"---x")
# Control characters, lone surrogates, and the marks that hide text or turn its direction.
# Joiners stay: emoji and several scripts need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)


def visible(text: str) -> str:
    """The text without characters that could disguise it or disturb what is around it."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def plain(text: str) -> str:
    """The text as a desktop keyboard would have typed it."""
    return unicodedata.normalize("NFKC", visible(text)).translate(_PHONE_PUNCTUATION)


def fold(name: str) -> str:
    """The form in which two names count as the same."""
    return " ".join(plain(name).casefold().replace("\u200c", "").replace("\u200d", "").split())


def clean_name(typed: str, what: str = "name") -> str:
    name = " ".join(visible(typed).split())
    if not fold(name):
        raise RuleError(f"The {what} is empty. Type at least one visible character.")
    if len(name) > MAX_NAME:
        raise RuleError(f"That {what} has {len(name)} characters. Shorten it to {MAX_NAME}.")
    return name


def numbered(name: str, count: int, taken: Iterable[str]) -> list[str]:
    """`count` names that nobody has: the name itself if it can be, else Raider 1, Raider 2…"""
    folded = {fold(other) for other in taken}
    if count == 1 and fold(name) not in folded and fold(f"{name} 1") not in folded:
        return [name]
    names: list[str] = []
    number = 2 if fold(name) in folded else 1
    while len(names) < count:
        suffix = f" {number}"
        candidate = name[: MAX_NAME - len(suffix)].rstrip() + suffix
        if fold(candidate) not in folded:
            names.append(candidate)
        number += 1
    return names


def look_up(
    typed: str,
    things: Mapping[str, T],
    what: str,
    hint: str = "",
    aliases: Mapping[str, T] | None = None,
) -> T:
    """The thing with this name or folded alias, or the only one whose name has these words."""
    wanted = fold(typed)
    matches = [name for name in things if fold(name) == wanted]
    if not matches and aliases and wanted in aliases:
        return aliases[wanted]
    if not matches and (words := _words(typed)).strip():
        matches = [name for name in things if words in _words(name)]
    if not matches:
        raise unknown(what, typed, things, hint)
    if len(matches) > 1:
        raise RuleError(f"{quoted(typed)} could be {listed(matches)}. Type the whole name.")
    return things[matches[0]]


def look_up_all(
    typed: str, things: Mapping[str, T], what: str, aliases: Mapping[str, T] | None = None
) -> list[T]:
    """The things in a list with commas, whose names may hold commas themselves."""
    known = {fold(name) for name in things}
    parts = typed.split(",")
    found = []
    while parts:
        spans = range(min(len(parts), MAX_NAME), 1, -1)
        span = next((n for n in spans if fold(",".join(parts[:n])) in known), 1)
        name, parts = ",".join(parts[:span]), parts[span:]
        if name.strip():
            found.append(look_up(name.strip(), things, what, aliases=aliases))
    return found


def _words(name: str) -> str:
    """Its words between single spaces, so that one such text is in another only by whole words."""
    return " ".join(("", *re.findall(r'[^\s,()"]+', fold(name)), ""))
