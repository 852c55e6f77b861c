"""The JSON that is kept of a campaign, of each character, and of each entry in its story."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from bot.game.settings import Settings
from bot.store.queries.campaigns import CharacterRow, StoryRow
from rules.campaign.changes import Difference
from rules.campaign.character import CharacterState
from rules.model.actions import Deed
from rules.model.state import TurnMode

Kind = Literal[
    "start", "end", "settings", "share", "join", "leave", "award", "gift", "edit", "advance",
    "rest", "act", "roll", "check", "request", "undo", "fight", "story", "damaged",
]  # fmt: skip


class _Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


class CampaignMeta(_Stored):
    settings: Settings = Field(default_factory=Settings)
    options: dict[str, str] = Field(default_factory=dict)
    turns: TurnMode | None = None
    fights: int = 0
    waiting: dict[int, str] = Field(default_factory=dict)
    """The title of each check that someone has yet to answer, by its entry's id."""
    requests: dict[int, str] = Field(default_factory=dict)
    """Likewise, each request that the GM has yet to answer."""


class CharacterBody(_Stored):
    name: str
    state: CharacterState
    sheet_id: int | None = None
    """The library sheet that it was copied from."""
    set_by: dict[str, list[int]] = Field(default_factory=dict)
    """For each stat that is set outright, such as armor, the latest entries that set it."""
    left: bool = False
    """It is kept, so that leaving and joining again heals nothing."""


class Wish(_Stored):
    """What a player has asked the GM for: an edit, an improvised act, or another character."""

    character: int
    """Whose it is. For another character, one that the same player has or had."""
    edits: dict[str, str] = Field(default_factory=dict)
    name: str = ""
    joins: bool = False
    sheet_id: int | None = None
    deed: Deed | None = None
    targets: tuple[int, ...] = ()


class Answer(_Stored):
    success: bool | None
    lines: list[str]
    public: list[str]


class GroupCheck(_Stored):
    skill: str
    vs: int | None
    mod: int
    secret: bool
    asked: dict[int, str]
    """Each character's name, by its id."""
    answers: dict[int, Answer] = Field(default_factory=dict)


class SignedLine(_Stored):
    """A line that has a member's own words in it."""

    text: str
    """Empty once they are erased."""
    author: int | None
    wordless: str = ""
    """What is then shown in its place."""

    def __str__(self) -> str:
        return self.text or self.wordless


Line = str | SignedLine


class EntryBody(_Stored):
    kind: Kind
    lines: list[Line]
    """What everyone may know."""
    secrets: list[Line] = Field(default_factory=list)
    """The result of a roll for the GM."""
    private: bool = False
    """Whether it was made in a private thread, which the rest of the campaign may not see."""
    changes: dict[int, Difference] = Field(default_factory=dict)
    """By character."""
    undone_by: int | None = None
    wish: Wish | None = None
    check: GroupCheck | None = None
    fight: int | None = None
    speech: int | None = None


@dataclass
class Character:
    row: CharacterRow
    body: CharacterBody

    @property
    def id(self) -> int:
        return self.row.id

    @property
    def name(self) -> str:
        return self.body.name

    @property
    def state(self) -> CharacterState:
        return self.body.state


@dataclass
class Entry:
    row: StoryRow
    body: EntryBody

    @staticmethod
    def of(row: StoryRow) -> "Entry":
        try:
            return Entry(row, EntryBody.model_validate(row.body))
        except ValueError:
            words = "This entry is damaged, and is kept for the bot's host"
            return Entry(row, EntryBody(kind="damaged", lines=[words], private=True))
