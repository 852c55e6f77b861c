"""A system as the shell takes one: a shipped id, or the path of a rulebook."""

import os
from pathlib import Path

from rules.engine.system import System
from rules.rulebook.loading import load
from rules.rulebook.system import RulebookSystem
from rules.systems import SYSTEMS
from rules.text.errors import RuleError, quoted, unknown
from rules.text.names import fold

SYSTEM_HELP = f"{', '.join(SYSTEMS)}, or the path of a rulebook."


def open_system(typed: str) -> System:
    if fold(typed) in SYSTEMS:
        return SYSTEMS.named(typed)
    path = Path(typed)
    if not (path.suffix or len(path.parts) > 1 or os.path.isfile(path)):  # noqa: PTH113 - any text
        raise unknown("system", typed, SYSTEMS, "The path of a rulebook works too.")
    return open_rulebook(path)


def open_rulebook(path: Path, encoding: str = "") -> RulebookSystem:
    """A shipped rulebook's own file may keep its id, as long as it is unchanged."""
    from bot.files.rulebooks import MAX_FILE, read_new, text_of

    try:
        with path.open("rb") as file:
            text = text_of(file.read(MAX_FILE + 1), encoding)
    except OSError as error:
        raise RuleError(f"{quoted(str(path), 200)} cannot be read: {error.strerror}.") from None
    return load(text) if text and text in map(SYSTEMS.rulebook, SYSTEMS) else read_new(text)
