"""All that the bot keeps about a fight besides the game itself. Undo never touches it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from rules.model.actions import Act

OnMiss = Literal["tell", "skip", "orders"]


class Settings(BaseModel):
    deadline: int = 0
    """Seconds a turn, or 0 for no deadline."""
    missed: OnMiss = "tell"
    auto_npcs: bool = False
    carry_over: bool = False

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """A copy with the changes that are not None."""
        return self.model_copy(update={k: v for k, v in changes.items() if v is not None})


class Turn(BaseModel):
    """A turn that waits for somebody."""

    token: int
    """The entry that issued it. Buttons carry it, and anything that acts on the turn spends it."""
    opened: int
    """Its first token."""
    round: int
    seat: int | None
    since: int
    """When its clock was last known to be right."""
    due: int | None = None
    reminded: bool = False
    late: bool = False
    """Whether the GM has been asked to deal with it."""
    held: bool = False
    """Whether it would have played itself, had anybody been there."""


class Queued(BaseModel):
    act: Act
    seat: int
    narration: str = ""
    refusal: str = ""
    """Why it was handed back. It is kept until its player acts, so its narration is not lost."""


class Request(BaseModel):
    """A join, or a new sheet for `replaces`, that waits for the GM's consent."""

    seat: int
    name: str
    stats: dict[str, str]
    side: str
    sheet_id: int | None
    replaces: int | None = None


class FightMeta(BaseModel):
    seats: list[int | None]
    """User ids. All else refers to a seat by its place here, so erasing one erases the member."""
    gms: list[int]
    settings: Settings = Field(default_factory=Settings)
    paused: bool = False
    revealed: bool = False
    """Whether the fight's secret has been made public."""
    active_round: int = 0
    """The last round in which a person did anything."""
    redo: list[int] = Field(default_factory=list)
    """The undo entries that can still be reversed, latest last."""
    away: dict[int, int] = Field(default_factory=dict)
    """Until when, by seat."""
    requests: dict[int, Request] = Field(default_factory=dict)
    """By the entry that asked."""

    # By combatant:
    turns: dict[int, Turn] = Field(default_factory=dict)
    queued: dict[int, Queued] = Field(default_factory=dict)
    touched: dict[int, list[int]] = Field(default_factory=dict)
    """The latest entries that did something to it since its player last acted."""
    sheets: dict[int, int] = Field(default_factory=dict)
    """The sheet that it was copied from."""
