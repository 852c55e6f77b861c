"""Odds and simulations: their figures, over a chart."""

from collections.abc import Sequence

from bot.render import text
from bot.render.post import Post, panel

_ROOM = 3500


def charted(lines: Sequence[str], png: bytes) -> Post:
    title, *figures = lines
    escaped = [text.escape(line) for line in figures]
    embed = panel(text.shorten(title, 200), text.fit(escaped, _ROOM, "in the attached file"))
    post = Post(embeds=[embed.set_image(url="attachment://chart.png")], files={"chart.png": png})
    if text.size("\n".join(escaped)) > _ROOM:
        post.files["figures.txt"] = "\n".join(lines).encode()
    return post
