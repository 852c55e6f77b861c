"""What a server and each of its members have chosen."""

from typing import Any

from pydantic import BaseModel, Field

from bot.game.call import Call
from bot.game.settings import Settings
from bot.game.systems import DEFAULT_SYSTEM, Systems, system_named, system_of, systems_of
from bot.store.queries.campaigns import CampaignRow
from bot.store.queries.fights import FightRow
from bot.store.queries.rulebooks import make_ready
from bot.store.unit import UnitOfWork
from rules.engine.system import System
from rules.model.state import TurnMode
from rules.text.errors import RuleError

_DAMAGED = (
    "The bot's stored copy of this server's settings is damaged, so its GM role is not known."
)
_SET_AGAIN = "/server settings with gm_role, where @everyone lets anyone."


class Server(BaseModel):
    gm_role: int = 0
    """The role that may start fights, or 0 if anyone may."""
    system: str = DEFAULT_SYSTEM
    turns: TurnMode = "initiative"
    settings: Settings = Field(default_factory=Settings)

    def usual_among(self, systems: Systems) -> str:
        """Its default system, unless that is a rulebook that has been deleted."""
        return self.system if self.system in systems else DEFAULT_SYSTEM


class Member(BaseModel):
    away_until: int | None = None
    rolls: dict[str, str] = Field(default_factory=dict)
    timezone: str = "UTC"
    direct: bool = False
    """Whether their turns reach them by direct message too."""


async def server_of(store: UnitOfWork, guild_id: int) -> Server:
    return await store.servers.load(Server, guild_id=guild_id)


async def member_of(store: UnitOfWork, guild_id: int, user_id: int) -> Member:
    return await store.members.load(Member, guild_id=guild_id, user_id=user_id)


async def save_member(store: UnitOfWork, call: Call, member: Member) -> None:
    await store.members.save(member, guild_id=call.guild_id, user_id=call.user_id)


async def system_for(store: UnitOfWork, call: Call, typed: str) -> System:
    """The system that was typed, or else that of the fight or campaign here, or the default."""
    if not typed.strip() and (row := await _played_here(store, call)):
        return system_of(row)
    systems = await systems_of(store, call.guild_id)
    usual = (await server_of(store, call.guild_id)).usual_among(systems)
    return await system_named(systems, typed.strip() or usual)


async def _played_here(store: UnitOfWork, call: Call) -> FightRow | CampaignRow | None:
    if fight := await store.fights.open_in(call.guild_id, call.channel_id):
        return fight
    campaign = await store.campaigns.open_in(call.guild_id, call.channel_id, call.parent_id)
    await make_ready(campaign.rulebook if campaign else None)
    return campaign


async def systems_here(call: Call) -> Systems:
    """The server's, with the rules of the fight or campaign here in place of any later version."""
    async with call.read() as store:
        systems = await systems_of(store, call.guild_id)
        row = await _played_here(store, call)
    return systems.including({row.system: row.rulebook}) if row and row.rulebook else systems


async def require_gm_role(store: UnitOfWork, call: Call, doing: str) -> None:
    if call.moderator:
        return
    server = await store.servers.load_unless_damaged(Server, guild_id=call.guild_id)
    if not server:
        raise RuleError(f"{_DAMAGED} {doing} here waits until a moderator uses {_SET_AGAIN}")
    if server.gm_role and server.gm_role not in call.roles:
        raise RuleError(f"{doing} here takes the GM role. Ask a moderator for it.")


async def configure_server(call: Call, settings: dict[str, Any], **changes: Any) -> Server:
    """Apply the changes that are not None."""
    if not call.moderator:
        raise RuleError("That takes the Manage Server permission. Ask a moderator.")
    given = {key: value for key, value in changes.items() if value is not None}
    async with call.write() as store:
        if "system" in given:
            given["system"] = (await systems_of(store, call.guild_id)).id_of(given["system"])
        stored = await store.servers.load_unless_damaged(Server, guild_id=call.guild_id)
        if not stored and "gm_role" not in given:
            raise RuleError(f"{_DAMAGED} The other settings start afresh once you use {_SET_AGAIN}")
        server = stored or Server()
        server = server.model_copy(update=given | {"settings": server.settings.changed(settings)})
        await store.servers.save(server, guild_id=call.guild_id)
    return server
