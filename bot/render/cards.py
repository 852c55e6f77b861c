"""The card of a log entry."""

import discord

from bot.game.story import PRIVATE_ROLL, Told
from bot.game.table import Table
from bot.render import text
from bot.render.post import ACCENT, Post, button, notice, paged
from rules.events import Strike
from rules.names import visible

_WHY = {
    "npcs": "NPCs' turns",
    "away": "by standing orders: away",
    "late": "the turn was missed",
    "orders": "by standing orders",
    "queued": "queued in advance",
}


def card(table: Table, told: Told) -> Post:
    embeds = []
    if told.narration:
        words = text.shorten(text.narration(told.narration), text.MAX_DESCRIPTION)
        embeds.append(discord.Embed(description=words).set_author(name="Narration"))
    # A long narration squeezes the arithmetic, which Details still has in full.
    room = text.MAX_EMBEDS_TEXT - sum(text.size(one.description or "") for one in embeds) - 200
    strikes = [event for event in told.events if isinstance(event, Strike)]
    compact = told.kind == "automatic" and len(strikes) > 2
    lines = blocks(told, 1 if compact else None)
    body = text.fit(lines, min(room, text.MAX_DESCRIPTION), "in Details")
    result = discord.Embed(description=body, colour=_colour(told, strikes))
    result.set_footer(text=footer(told) + " · Details has the sums" * compact)
    result.set_thumbnail(url=told.portrait or None)

    buttons = []
    if told.actors and not told.undone_by:
        buttons.append(button("Narrate", "narrate", table.row.id, told.number))
    if told.actors or told.kind == PRIVATE_ROLL or body != "\n".join(lines):
        buttons.append(button("Details", "details", table.row.id, told.number, 0))
    if told.kind == "end":
        buttons.append(button("Reveal the dice", "ask_reveal", table.row.id))
    about = text.mention(told.member) if told.member else ""
    return Post(about, [result, *embeds], buttons)


def refusal(reason: str, narration: str) -> Post:
    """Discord has cleared what was typed, so the narration comes back to be copied."""
    post = notice(f"⚠️ {reason}")
    if visible(narration).strip():
        words = text.shorten(text.escape(visible(narration)), text.MAX_DESCRIPTION)
        post.embeds.append(discord.Embed(description=words).set_author(name="You wrote"))
    return post


def details(table: Table, told: Told, page: int) -> Post:
    """All the working that the viewer may know."""
    lines = blocks(told)
    if told.kind == PRIVATE_ROLL:
        result = told.narration or "Only the GM and the one who rolled can see the result."
        lines += map(text.escape, result.splitlines())
    return paged(f"Entry {footer(told)}", lines, page, "details", table.row.id, told.number)


def blocks(told: Told, working: int | None = None) -> list[str]:
    """An entry in markdown, with at most so many lines of each event's arithmetic."""
    gap = "" if told.undone_by or working == 0 else "\n"
    lines = [
        f"{gap * bool(place)}{text.bold(line)}" if headline else text.escape(line)
        for place, (line, headline) in enumerate(told.marked(working))
    ]
    if told.undone_by:
        return ["**Void**", *(f"~~{line}~~" for line in lines)]
    return [*lines, text.drawing(rows)] if (rows := told.drawing()) else lines


def footer(told: Told) -> str:
    undone = f"undone by #{told.undone_by}" if told.undone_by else ""
    return " · ".join(filter(None, (f"#{told.number}", _WHY.get(told.why), undone)))


def _colour(told: Told, strikes: list[Strike]) -> discord.Colour:
    if told.undone_by or (strikes and not any(strike.damage for strike in strikes)):
        return discord.Colour.light_grey()
    return discord.Colour.brand_red() if strikes else ACCENT
