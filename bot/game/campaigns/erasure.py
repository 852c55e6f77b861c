"""Taking a member's words out of campaigns. What happened stays, with no link to them."""

from bot.game.call import Call
from bot.game.campaigns.transaction import edit_of

AT_ONCE = 20


async def remove_narration(call: Call, user_id: int) -> None:
    """From the story, and by edits that this owes, from the cards."""
    while True:
        async with call.write() as store:
            if not (rows := await store.campaigns.narrated_by(call.guild_id, user_id, AT_ONCE)):
                return
            for row in rows:
                await store.campaigns.annotate(row.id, narration="", user_id=None, cause=None)
            await store.outbox.add([edit_of(row, call.now) for row in rows])
