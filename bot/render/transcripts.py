"""A fight's log as a file. In each format, what users wrote stays text."""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from string import Template

from bot.game.story import Told
from bot.game.table import Table
from bot.render.cards import footer
from bot.render.text import drawing
from rules.codec import dump_event

_EMPHASIS = re.compile(r"(?<![\w*])(\*\*\*|\*\*|\*|_)(?=[^\s*_])(.{1,500}?)(?<=[^\s*_])\1(?![\w*])")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#@$]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|:(?=//)")

Tags = dict[str, tuple[str, str]]
"""What opens and closes italics (`i`) and bold (`b`)."""


def markdown(table: Table, entries: Sequence[Told]) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text.lstrip() if text.startswith("    ") else text)

    blocks = [f"# {escape(table.row.name)}", escape(_byline(table))]
    for told in entries:
        lines = _lines(told, escape, "**{}**")
        lines = [f"~~{line}~~" for line in lines] if told.undone_by else lines
        blocks.append("  \n".join([*lines, f"*{escape(_caption(told))}*"]))
        if rows := told.drawing():
            blocks.append(drawing(rows))
        if told.narration:
            story = _story(told.narration, escape, {"i": ("*", "*"), "b": ("**", "**")})
            blocks.append("\n".join(f"> {line}  " if line else ">" for line in story))
    return "\n\n".join(blocks) + "\n"


def bbcode(table: Table, entries: Sequence[Told]) -> str:
    def escape(text: str) -> str:
        # Forums share no escape, so a user's brackets become their full-width twins.
        return text.translate(str.maketrans("[]<>", "［］＜＞"))

    blocks = [f"[b]{escape(table.row.name)}[/b]\n[i]{escape(_byline(table))}[/i]"]
    for told in entries:
        body = "\n".join(_lines(told, escape, "[b]{}[/b]"))
        lines = [f"[s]{body}[/s]" if told.undone_by else body, f"[i]{_caption(told)}[/i]"]
        if rows := told.drawing():
            lines.append("[code]{}[/code]".format("\n".join(rows)))
        if told.narration:
            story = _story(told.narration, escape, {"i": ("[i]", "[/i]"), "b": ("[b]", "[/b]")})
            lines.append("[quote]{}[/quote]".format("\n".join(story)))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def html_page(table: Table, entries: Sequence[Told]) -> str:
    articles = []
    for told in entries:
        parts = _lines(told, html.escape, "<h2>{}</h2>", "<p>{}</p>")
        if rows := told.drawing():
            parts.append("<pre>{}</pre>".format(html.escape("\n".join(rows))))
        if told.narration:
            tags = {"i": ("<em>", "</em>"), "b": ("<strong>", "</strong>")}
            story = "\n".join(_story(told.narration, html.escape, tags))
            parts.append(f'<blockquote dir="auto">{story}</blockquote>')
        parts.append(f"<footer>{_caption(told)}</footer>")
        void = ' class="void"' if told.undone_by else ""
        articles.append(f'<article id="{told.number}"{void}>{"".join(parts)}</article>')
    page = Template((files("bot.render") / "transcript.html").read_text("utf-8"))
    return page.substitute(
        title=html.escape(table.row.name),
        byline=html.escape(_byline(table)),
        entries="\n".join(articles),
    )


def json_document(table: Table, entries: Sequence[Told]) -> str:
    document = {
        "fracas_fight": 1,
        "name": table.row.name,
        "system": table.row.system,
        "started_at": _moment(table.row.started_at).isoformat(),
        "ended_at": table.row.ended_at and _moment(table.row.ended_at).isoformat(),
        "entries": [
            {
                "number": told.number,
                "at": _moment(told.at).isoformat(),
                "kind": told.kind,
                "undone_by": told.undone_by,
                "lines": told.lines(),
                "narration": told.narration,
                "events": [dump_event(event) for event in told.events],
            }
            for told in entries
        ],
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


FORMATS: dict[str, tuple[str, Callable[[Table, Sequence[Told]], str]]] = {
    "markdown": ("md", markdown),
    "bbcode": ("txt", bbcode),
    "html": ("html", html_page),
    "json": ("json", json_document),
}
"""Each with the ending of its file's name."""


def _lines(told: Told, escape: Callable[[str], str], headline: str, plain: str = "{}") -> list[str]:
    return [(headline if leads else plain).format(escape(line)) for line, leads in told.marked()]


def _story(narration: str, escape: Callable[[str], str], tags: Tags) -> Iterator[str]:
    """A narration's lines, escaped, with Discord's italics and bold in the format's own tags."""
    for line in narration.splitlines():
        pieces, done = [], 0
        for found in _EMPHASIS.finditer(line):
            words = escape(found[2])
            for tag in {1: "i", 2: "b", 3: "ib"}[len(found[1])]:
                words = words.join(tags[tag])
            pieces += [escape(line[done : found.start()]), words]
            done = found.end()
        yield "".join([*pieces, escape(line[done:])])


def _byline(table: Table) -> str:
    system = table.fight.system
    return f"{system.title}, from {_moment(table.row.started_at):%d %B %Y}. {system.credit}"


def _caption(told: Told) -> str:
    return f"{footer(told)} · {_moment(told.at):%d %b %Y, %H:%M} UTC"


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
