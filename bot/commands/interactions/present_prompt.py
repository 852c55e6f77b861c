"""The answer to a button that no longer means anything, such as one from an older release."""

from contextlib import suppress

from bot.game.call import Call
from bot.game.fight.access import plays_here, read_fight
from bot.game.fight.choices import holders
from bot.game.views import fights
from bot.game.views import menus as views
from bot.render.fight import menus, tracker
from bot.render.post import Post, notice
from rules.text.errors import RuleError


async def present_prompt(call: Call, why: str) -> Post:
    """Return a refusal with the presser's open turn, or else with how the fight here stands."""
    if await plays_here(call) is None:
        return notice(f"⚠️ {why} Give its command again.")
    loaded = await read_fight(call)
    post = tracker.status(fights.summary(loaded, call.user_id), 0)
    with suppress(RuleError):  # It is not their turn.
        first, *others = holders(loaded, call.user_id, token=0, actor_id=0)
        if not others and call.user_id in loaded.answering_for(first):
            post = menus.actions(views.actions_menu(loaded, first), 0)
    post.content = f"⚠️ {why} This is how things stand now.\n{post.content}".strip()
    return post
