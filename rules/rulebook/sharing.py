"""Lets a rulebook share memory with a similar one, since most are edited copies of another."""

from dataclasses import fields, is_dataclass, replace
from itertools import chain, repeat
from sys import getsizeof
from typing import Any

from rules.rulebook.book import Field, Rulebook
from rules.rulebook.models import Extension

# What pydantic builds cannot be walked, so these are measured figures.
_FIELD_BYTES = 7_000
_SHEET_MODEL_BYTES = 70_000
_SYSTEM_BYTES = 10_000


def share(book: Rulebook, similar: Rulebook | None) -> tuple[Rulebook, int]:
    """Return the book with each part that `similar` also has replaced by that one.

    Also return about how many bytes the rest of it takes.
    """
    sharer = _Sharer()
    return sharer.part(book, similar), sharer.own_bytes + _SYSTEM_BYTES


class _Sharer:
    def __init__(self) -> None:
        self.own_bytes = 0
        self._done: dict[int, Any] = {}

    def part(self, new: Any, old: Any) -> Any:
        """Return `old` if it is the same throughout, or else `new` with its parts shared."""
        if new is old or (isinstance(new, str) and new == old):
            return old
        if id(new) not in self._done:
            shared = self._shared(new, old if type(old) is type(new) else None)
            if shared is not old:
                self.own_bytes += _size(shared)
            self._done[id(new)] = shared
        return self._done[id(new)]

    def _shared(self, new: Any, old: Any) -> Any:
        if is_dataclass(new) and not isinstance(new, type):
            names = [field.name for field in fields(new)]
            parts = {n: self.part(getattr(new, n), getattr(old, n, None)) for n in names}
            same = old is not None and all(parts[n] is getattr(old, n) for n in names)
            return old if same else replace(new, **parts)
        if isinstance(new, type):
            return self._model(new, old)
        if isinstance(new, dict):
            keys = {key: key for key in old or ()}
            parts = {
                self.part(key, keys.get(key)): self.part(value, old and old.get(key))
                for key, value in new.items()
            }
            same = old is not None and _identical([*parts, *parts.values()], [*old, *old.values()])
            return old if same else type(new)(parts)
        if isinstance(new, tuple | list):
            items = list(map(self.part, new, chain(old or (), repeat(None))))
            if old is not None and _identical(items, old):
                return old
            return getattr(new, "_make", type(new))(items)
        return old if new == old else new

    def _model(self, new: Any, old: Any) -> Any:
        """Share what a sheet's model holds. Its fields and gear models are shared when made."""
        if not issubclass(new, Extension):
            return new
        is_sheet = old and issubclass(old, Extension)
        new.rules = self.part(new.rules, old.rules if is_sheet else None)
        same = is_sheet and new.rules is old.rules
        return old if same and new.declaration() == old.declaration() else new


def _identical(ones: Any, others: Any) -> bool:
    return len(ones) == len(others) and all(a is b for a, b in zip(ones, others, strict=True))


def _size(part: Any) -> int:
    if isinstance(part, Field):
        return _FIELD_BYTES
    return _SHEET_MODEL_BYTES if isinstance(part, type(Extension)) else getsizeof(part)
