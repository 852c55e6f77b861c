"""A direct message that it is a member's turn. Its destination is the member's id."""

import discord

from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.game.members import prefs
from bot.game.views.owed import view_direct
from bot.render.fight.prompts import direct
from bot.store.database import Database
from bot.store.queries.outbox import Owed


async def send(client: discord.Client, database: Database, owed: Owed, loaded: LoadedFight) -> None:
    """One that Discord refuses turns them off, as repeating refusals gets the host banned."""
    call = Call(database=database, now=loaded.now, guild_id=owed.guild_id, user_id=owed.channel_id)
    if not ((view := view_direct(loaded, owed)) and await prefs.wants_direct(call)):
        return
    try:
        # Not `create_dm`, which would cache the channel and send the id as a number.
        opened = await client.http.start_private_message(str(call.user_id))
        channel = client.get_partial_messageable(int(opened["id"]))
        await channel.send(**direct(view).arguments(), nonce=f"direct-{owed.id}")
    except discord.DiscordServerError:
        raise
    except discord.HTTPException:
        await prefs.stop_direct(call)
