"""Something that a GM has prepared, to happen once by itself."""

from dataclasses import dataclass, field
from typing import Literal

from rules.text.stats import Stats


@dataclass(frozen=True)
class CueText:
    """A cue as it is typed and saved. It names combatants, so it fits any fight that has them."""

    when: str
    bring: str = ""
    say: str = ""
    note: str = ""
    name: str = ""
    """Who changes, if not the one in `when`; or else a new name for that one."""
    stats: str = ""
    hp: str = ""
    rename: str = ""


@dataclass(frozen=True)
class Trigger:
    kind: Literal["now", "round", "percent", "hp", "down", "losses"]
    number: int = 0
    """The round, what HP must be below, or the losses, where 0 is the whole side."""
    watched: int | None = None
    side: str = ""


@dataclass(frozen=True)
class Cue:
    number: int
    trigger: Trigger
    bring: tuple[int, ...] = ()
    say: str = ""
    note: str = ""
    target: int | None = None
    """Whose stats, HP or name it changes."""
    stats: Stats = field(default_factory=dict)
    hp: str = ""
    rename: str = ""

    @property
    def changes_someone(self) -> bool:
        return bool(self.stats or self.hp or self.rename)
