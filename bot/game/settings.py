"""A fight's settings. Each is declared here alone: its options and its line follow from that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel

from bot.game.times import parse_deadline, spell

_ON_MISS = {"tell": "the GM is told", "skip": "it is skipped", "orders": "standing orders apply"}


@dataclass(frozen=True)
class Setting:
    help: str
    line: Callable[["Settings"], str] | None = None
    """How it reads, unless another's line covers it."""
    read: Callable[[str], Any] | None = None
    """For one that is typed as text."""


def describe_deadline(settings: "Settings") -> str:
    deadline = f"{spell(settings.deadline)} a turn, then {_ON_MISS[settings.missed]}"
    return f"Deadline: {deadline if settings.deadline else 'none'}"


class Settings(BaseModel):
    deadline: Annotated[
        int,  # Seconds a turn, or 0 for no deadline.
        Setting(
            "Time for a turn, such as 24h or 2 days, or off", describe_deadline, parse_deadline
        ),
    ] = 0
    missed: Annotated[
        Literal["tell", "skip", "orders"],
        Setting("At the deadline: tell the GM, skip the turn, or follow standing orders"),
    ] = "tell"
    auto_npcs: Annotated[
        bool,
        Setting(
            "NPCs play their turns by themselves",
            lambda s: f"NPCs: {'play by themselves' if s.auto_npcs else 'wait for the GM'}",
        ),
    ] = False
    carry_over: Annotated[
        bool,
        Setting(
            "Damage stays on sheets when a fight ends",
            lambda s: (
                "Damage: " + ("carries over to sheets" if s.carry_over else "ends with the fight")
            ),
        ),
    ] = False
    improvise: Annotated[
        Literal["trust", "ask"],
        Setting(
            "Players' /do happens at once, and the GM can undo it, or it waits for the GM",
            lambda s: "Improvising: waits for the GM" if s.improvise == "ask" else "",
        ),
    ] = "trust"

    def changed(self, typed: Mapping[str, Any]) -> "Settings":
        """A copy with the changes that are not None."""
        changes = {
            name: read(value) if (read := DECLARED[name].read) else value
            for name, value in typed.items()
            if value is not None
        }
        return self.model_copy(update=changes)

    def lines(self) -> list[str]:
        lines = (setting.line(self) for setting in DECLARED.values() if setting.line)
        return [line for line in lines if line]


DECLARED: dict[str, Setting] = {
    name: field.metadata[0] for name, field in Settings.model_fields.items()
}
