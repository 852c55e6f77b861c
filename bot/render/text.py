"""Discord's markdown: keeping text as text, and within Discord's limits."""

import re
from collections.abc import Iterable, Sequence

from discord.utils import escape_mentions

from rules.text.links import LINK, SERVER_EMOJI, rewrite

MAX_CONTENT = 2000
MAX_DESCRIPTION = 4096
MAX_EMBEDS_TEXT = 6000
QUOTE = ">>> "
"""Quotes all that follows it."""

# discord.utils.escape_markdown leaves <mentions>, numbered lists and bare links as they are.
_MARKUP = re.compile(r"[\\*_~|`\[\]<&]|^[>#+-]|(?<=^\d)\.|(?<=^\d\d)\.|:(?=//)", re.MULTILINE)
_BEYOND_EMPHASIS = re.compile(r"[\\`\[\]<>#]")
_SPECIAL = re.compile(r"[\\*_~|`\[\]<>&#@/\n]")
"""Without one of these, text has no link or mention, and markup only at its very start."""
_BREAKS = [*map(re.compile, (r"\n\n", r"\n", r"(?:(?<=[.!?…])|(?<=[.!?…][\"”’*])) ", r"\s"))]


def escape(text: str) -> str:
    """Plain text that shows as it is. Its server emoji, channel links and URLs still work."""
    return _escape(text, _MARKUP)


def bold(text: str) -> str:
    return f"**{escape(text)}**"


def prose(text: str) -> str:
    """It keeps its emphasis, paragraphs, lists and links, and no other markup."""
    return _escape(text, _BEYOND_EMPHASIS)


def split(markdown: str, limit: int) -> list[str]:
    """All of it, in parts that end with a paragraph, or else a line, a sentence or a word."""
    parts = []
    while size(markdown) > limit:
        room = markdown.encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
        ahead = markdown[: len(room) + 2]
        ends = (
            found.start()
            for pattern in _BREAKS
            for found in reversed([*pattern.finditer(ahead)])
            if 0 < found.start() <= len(room)
        )
        escaping = (len(room) - len(room.rstrip("\\"))) % 2
        end = next(ends, len(room) - escaping)
        parts.append(markdown[:end])
        markdown = markdown[end:].lstrip()
    return [*parts, markdown] if markdown else parts


def _escape(text: str, markup: re.Pattern[str]) -> str:
    if not (_SPECIAL.search(text) or markup.search(text, 0, 3)):
        return text  # The tracker of a large fight has thousands of such pieces.
    return rewrite(text, lambda words: escape_mentions(markup.sub(r"\\\g<0>", words)), whole_link)


def whole_link(link: re.Match[str]) -> str:
    """In <>, a URL gets no preview and cannot swallow the markup that follows it."""
    return f"<{link['url']}>" if link["url"] else link[0]


def unformatted(text: str) -> str:
    """For a button, which would show a server emoji as its code."""
    return SERVER_EMOJI.sub(lambda emoji: f":{emoji[0].split(':')[1]}:", text)


def drawing(rows: Sequence[str], legend: str = "") -> str:
    key = shorten(escape(legend), 400)
    return "```\n{}\n```{}".format("\n".join(rows), key and f"\n{key}") if rows else ""


def section(title: str, lines: Sequence[str]) -> list[str]:
    """A heading stays with its first line, wherever the page ends. With no lines, nothing."""
    return [f"\n{bold(title)}\n{lines[0]}", *lines[1:]] if lines else []


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def first_few(lines: Sequence[str], most: int) -> str:
    more = [f"And {len(lines) - most} more."] if len(lines) > most else []
    return "\n".join([*lines[:most], *more])


def mention(user_id: int) -> str:
    return f"<@{user_id}>"


def mentions(user_ids: Iterable[int]) -> str:
    return " ".join(map(mention, user_ids))


def timestamp(moment: int, style: str = "R") -> str:
    """Shown in each reader's own time zone. `R` reads "in 3 hours", and `f` is a full date."""
    return f"<t:{moment}:{style}>"


def due(moment: int | None) -> str:
    """To follow the names of those who are waited on."""
    return f" · due {timestamp(moment)}" if moment else ""


def size(text: str) -> int:
    """An emoji may count as two characters, so reckon that it does."""
    return len(text.encode("utf-16-le")) // 2


def shorten(text: str, limit: int) -> str:
    """Cut to the limit, and never through a server emoji, a channel link or a URL."""
    if size(text) <= limit:
        return text
    cut = text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore")
    for link in LINK.finditer(text):
        if link.end() > len(cut):
            cut = cut[: link.start()]
            break
    return cut.rstrip("\\") + "…"


def paginate(blocks: Iterable[str], limit: int) -> list[list[str]]:
    """Blocks in groups that each fit the limit when joined by line breaks. Never no page."""
    pages: list[list[str]] = [[]]
    used = 0
    for block in (shorten(block, limit) for block in blocks):
        if pages[-1] and used + size(block) > limit:
            pages.append([])
            used = 0
        pages[-1].append(block)
        used += size(block) + 1
    return pages


def fit(blocks: Sequence[str], limit: int, where: str) -> str:
    """As many blocks as fit, and then a line that says where the rest is."""
    whole = "\n".join(blocks)
    if size(whole) <= limit:
        return whole
    shown = paginate(blocks, limit - size(where) - 20)[0]
    left = len(blocks) - len(shown)
    return "\n".join([*shown, f"… {f'{left} more' if left else 'all of it'} {where}"])
