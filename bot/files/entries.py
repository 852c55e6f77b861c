"""What a file says about one record, before defaults, references and the rules are applied."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.files.columns import FIXED
from rules.text.errors import RuleError, quoted
from rules.text.stats import gather_stats, parse_stats

DEFAULT = "default"
"""Opens a `stats` cell that starts from the system's defaults, not from an NPC of that name."""


@dataclass(frozen=True)
class Header:
    place: str
    headings: dict[str, str]
    """As they were typed, by key."""


@dataclass
class Entry:
    place: str
    """Where it stands in the file, to start a refusal with."""
    fixed: dict[str, str] = field(default_factory=dict)
    """What is given under the fixed columns, `stats` aside."""
    stats: dict[str, str] = field(default_factory=dict)
    complete: bool = False
    """Whether `stats` are known to be the whole sheet, even if there are none."""
    members: list["Entry"] = field(default_factory=list)
    header: Header | None = None
    """The column names above it, if it is a table's row."""

    @classmethod
    def of(cls, place: str, values: Iterable[tuple[str, str]]) -> "Entry":
        """From texts by canonical key. Any key that is not a fixed column is a stat."""
        entry = cls(place)
        stats: list[tuple[str, str]] = []
        for key, text in values:
            if key == "stats":
                typed, marks = re.subn(rf"(?i)^{DEFAULT}\b", "", text)
                entry.complete = bool(marks)
                stats += parse_stats(typed).items()
            elif key not in FIXED:
                stats.append((key, text))
            elif entry.fixed.setdefault(key, text) != text:
                raise RuleError(f"{quoted(key)} is given twice. Keep one.")
        entry.stats = gather_stats(stats)
        return entry
