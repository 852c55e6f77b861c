"""Who is asking for something, where and when."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from bot.store.database import Database
from bot.store.unit import UnitOfWork, reading, writing
from rules.text.errors import RuleError

NOBODY = 0
"""The user behind a timer or a gateway event."""


class Quotas(Protocol):
    """The host's settings of these names."""

    fights_per_server: int
    open_fights_per_member: int


@dataclass(frozen=True, kw_only=True)
class Call:
    database: Database
    now: int
    guild_id: int
    cause: str = ""
    """The interaction's id. A timer has none."""
    user_id: int = NOBODY
    roles: frozenset[int] = frozenset()
    moderator: bool = False
    muted: bool = False
    """Whether the user may not post in the channel. Discord lets them press buttons even so."""
    channel_id: int = 0
    parent_id: int | None = None
    private: bool = False
    """Whether the channel is a private thread."""
    sees: Callable[[int], bool | None] = lambda _channel_id: False
    """Whether the user can see a channel, or None if it no longer exists."""
    quotas: Quotas | None = None

    def require_can_post(self) -> None:
        if self.muted:
            raise RuleError(
                "You cannot post in this channel, so you can only watch. Ask a moderator."
            )

    def read(self) -> AbstractAsyncContextManager[UnitOfWork]:
        return reading(self.database)

    def write(self) -> AbstractAsyncContextManager[UnitOfWork]:
        return writing(self.database, self.guild_id)
