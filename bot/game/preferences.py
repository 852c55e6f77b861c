"""What a server and each of its members have chosen."""

from pydantic import BaseModel, Field

from bot.game.call import Call
from bot.game.settings import Settings
from bot.store.unit import UnitOfWork
from rules.model.state import TurnMode
from rules.systems import DEFAULT_SYSTEM


class Server(BaseModel):
    gm_role: int = 0
    """The role that may start fights, or 0 if anyone may."""
    say_role: int = 0
    """The role that may post in character and narrate, or 0 if anyone may."""
    system: str = DEFAULT_SYSTEM
    turns: TurnMode = "initiative"
    settings: Settings = Field(default_factory=Settings)


class Member(BaseModel):
    away_until: int | None = None
    rolls: dict[str, str] = Field(default_factory=dict)
    timezone: str = "UTC"
    direct: bool = False
    """Whether their turns reach them by direct message too."""
    direct_channel: int = 0
    """The channel of those messages, or 0 until it has been opened."""
    slowed_at: dict[str, int] = Field(default_factory=dict)
    """When they last posted, or opened a thread, in each channel that has slowmode."""


async def server_of(store: UnitOfWork, guild_id: int) -> Server:
    return await store.servers.load(Server, guild_id=guild_id)


async def member_of(store: UnitOfWork, guild_id: int, user_id: int) -> Member:
    return await store.members.load(Member, guild_id=guild_id, user_id=user_id)


async def save_member(store: UnitOfWork, call: Call, member: Member) -> None:
    await store.members.save(member, guild_id=call.guild_id, user_id=call.user_id)
