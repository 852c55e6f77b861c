"""The fight that the sandbox opens on, set up with the commands that people would use."""

import discord
import simcord

from rules.engine.system import System
from rules.rulebook.loading import text_of
from rules.systems import SYSTEMS

_MOST_SKIPS = 10
"""Two foes with five turns each."""


async def set_scene(
    env: simcord.Env, system: System
) -> tuple[simcord.ChannelHandle, list[simcord.MemberActor]]:
    """The channel and its members: whoever is up, the other player, and the GM."""
    env.backend.bot_user.name = "Fracas"
    guild = env.create_guild("Fracas sandbox")
    channel = guild.create_text_channel("arena")
    moderators = guild.create_role("Moderators", permissions=discord.Permissions(manage_guild=True))
    gm = guild.add_member(env.create_user("GM"), roles=[moderators])
    players = [guild.add_member(env.create_user(f"Player {number}")) for number in (1, 2)]
    if system.id not in SYSTEMS:
        file = f"{system.id}.toml", text_of(system).encode()
        preview = (await gm.slash(channel, "rulebook import", file=file)).response
        assert preview
        await gm.click(preview.message, label="Import")
    await gm.slash(channel, "fight start", system=system.id, name="The ambush")
    # A rulebook need have no ready-made combatants.
    characters = [*system.catalog.characters.items(), ("Player one", ""), ("Player two", "")]
    for player, (name, stats) in zip(players, characters, strict=False):
        await player.slash(channel, "sheet create", name=name, stats=stats)
        await player.slash(channel, "join")
    for name in list(system.catalog.enemies)[:2] or ["Bandit", "Brute"]:
        await gm.slash(channel, "gm add", name=name)
    await gm.slash(channel, "gm begin")
    for _ in range(_MOST_SKIPS):
        if any(player.mention in channel.history()[-1].content for player in players):
            break
        await gm.slash(channel, "gm next")  # Nobody should be down before their first turn.
    players.sort(key=lambda player: player.mention not in channel.history()[-1].content)
    for message in channel.history():
        if message.components and not message.embeds:  # Prompts, which the next step outdates.
            env.backend.delete_message(channel.id, message.id)
    await gm.slash(channel, "gm settings", auto_npcs=True, deadline="24h")
    return channel, [*players, gm]
