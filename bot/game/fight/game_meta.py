"""What the bot keeps about any game, be it a fight or a campaign, besides its state and its log."""

from typing import Generic, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from bot.game.settings import Settings

CHALLENGER, OPPONENT = 0, 1
"""The seats of a duel."""


class Seating(BaseModel):
    seats: list[int | None]
    """User ids. All else refers to a seat by its place here, so erasing one erases the member."""
    gms: list[int]


class Request(BaseModel):
    """Something that a player has asked for, and that waits for consent."""

    seat: int


class Restore(BaseModel):
    """A backup was restored, and the game went on with a new secret."""

    after: int
    """The last entry that the backup had."""
    entry: int
    """The next one. The numbers between may be those of lost entries, and are never used."""
    old_secret: str = Field(repr=False)

    @property
    def lost(self) -> range:
        return range(self.after + 1, self.entry)


RequestT = TypeVar("RequestT", bound=Request)


class GameMeta(Seating, Generic[RequestT]):
    settings: Settings = Field(default_factory=Settings)
    revealed: bool = False
    """Whether the secret of its dice has been made public."""
    requests: dict[int, RequestT] = Field(default_factory=dict)
    """By the entry that asked."""
    restores: list[Restore] = Field(default_factory=list)
    last_hidden: int = 0
    """The number of the latest entry that only the GM can know of."""
    hidden_entries: int = 0
    """How many of those there are."""

    def seats_in_use(self) -> set[int]:
        return {*self.gms, *(one.seat for one in self.requests.values())}

    @model_validator(mode="after")
    def _check_seats(self) -> Self:
        if not self.seats_in_use() <= set(range(len(self.seats))):
            raise ValueError("it refers to a seat that does not exist")
        return self
