"""A rulebook's System from its text, through a cache whose size is bounded."""

from collections import OrderedDict
from collections.abc import Collection
from threading import Lock

from rules.engine.system import System
from rules.rulebook.reading.rulebooks import read_rulebook
from rules.rulebook.system import RulebookSystem

CAPACITY = 220_000
"""In characters: three of the largest, or 15 usual ones. Read, each takes up to 50 bytes."""
_OVERHEAD = 6_000
"""What the models of even the shortest rulebook count as."""

_loaded: OrderedDict[str, RulebookSystem] = OrderedDict()
_lock, _reading = Lock(), Lock()  # The bot reads rulebooks in a thread.


def loaded(text: str) -> RulebookSystem | None:
    """Its System, if that takes no reading."""
    with _lock:
        if text in _loaded:
            _loaded.move_to_end(text)
        return _loaded.get(text)


def load(text: str) -> RulebookSystem:
    """The System of a rulebook that was accepted before. The largest takes half a second."""
    if system := loaded(text):
        return system
    with _reading:  # Whoever wants the same one meanwhile waits for it.
        return loaded(text) or read(text)


def text_of(system: System) -> str:
    """Its rulebook. Empty for a system that is written in Python."""
    return system.book.text if isinstance(system, RulebookSystem) else ""


def read(text: str, taken: Collection[str] = ()) -> RulebookSystem:
    """The System of any text whose id is not `taken`, or a RulebookError."""
    system = RulebookSystem(read_rulebook(text, taken), load)
    with _lock:
        _loaded[system.book.text] = system
        while sum(len(text) + _OVERHEAD for text in _loaded) > CAPACITY:
            _loaded.popitem(last=False)
    return system
