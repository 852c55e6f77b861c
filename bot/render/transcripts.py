"""A fight's log as a file. In each format, what users wrote stays text."""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from string import Template

from bot.game.fight.loaded import LoadedFight
from bot.render.cards import footer
from bot.render.text import drawing
from bot.views import EntryView
from rules.codec import dump_event

_EMPHASIS = re.compile(r"(?<![\w*])(\*\*\*|\*\*|\*|_)(?=[^\s*_])(.{1,500}?)(?<=[^\s*_])\1(?![\w*])")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#@$]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|:(?=//)")

Tags = dict[str, tuple[str, str]]
"""What opens and closes italics (`i`) and bold (`b`)."""


def markdown(loaded: LoadedFight, entries: Sequence[EntryView]) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text.lstrip() if text.startswith("    ") else text)

    blocks = [f"# {escape(loaded.row.name)}", escape(_byline(loaded))]
    for shown in entries:
        lines = _lines(shown, escape, "**{}**")
        lines = [f"~~{line}~~" for line in lines] if shown.undone_by else lines
        blocks.append("  \n".join([*lines, f"*{escape(_caption(shown))}*"]))
        if rows := shown.drawing():
            blocks.append(drawing(rows))
        if shown.narration:
            story = _story(shown.narration, escape, {"i": ("*", "*"), "b": ("**", "**")})
            blocks.append("\n".join(f"> {line}  " if line else ">" for line in story))
    return "\n\n".join(blocks) + "\n"


def bbcode(loaded: LoadedFight, entries: Sequence[EntryView]) -> str:
    def escape(text: str) -> str:
        # Forums share no escape, so a user's brackets become their full-width twins.
        return text.translate(str.maketrans("[]<>", "［］＜＞"))

    blocks = [f"[b]{escape(loaded.row.name)}[/b]\n[i]{escape(_byline(loaded))}[/i]"]
    for shown in entries:
        body = "\n".join(_lines(shown, escape, "[b]{}[/b]"))
        lines = [f"[s]{body}[/s]" if shown.undone_by else body, f"[i]{_caption(shown)}[/i]"]
        if rows := shown.drawing():
            lines.append("[code]{}[/code]".format("\n".join(rows)))
        if shown.narration:
            story = _story(shown.narration, escape, {"i": ("[i]", "[/i]"), "b": ("[b]", "[/b]")})
            lines.append("[quote]{}[/quote]".format("\n".join(story)))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def html_page(loaded: LoadedFight, entries: Sequence[EntryView]) -> str:
    articles = []
    for shown in entries:
        parts = _lines(shown, html.escape, "<h2>{}</h2>", "<p>{}</p>")
        if rows := shown.drawing():
            parts.append("<pre>{}</pre>".format(html.escape("\n".join(rows))))
        if shown.narration:
            tags = {"i": ("<em>", "</em>"), "b": ("<strong>", "</strong>")}
            story = "\n".join(_story(shown.narration, html.escape, tags))
            parts.append(f'<blockquote dir="auto">{story}</blockquote>')
        parts.append(f"<footer>{_caption(shown)}</footer>")
        void = ' class="void"' if shown.undone_by else ""
        articles.append(f'<article id="{shown.number}"{void}>{"".join(parts)}</article>')
    page = Template((files("bot.render") / "transcript.html").read_text("utf-8"))
    return page.substitute(
        title=html.escape(loaded.row.name),
        byline=html.escape(_byline(loaded)),
        entries="\n".join(articles),
    )


def json_document(loaded: LoadedFight, entries: Sequence[EntryView]) -> str:
    document = {
        "fracas_fight": 1,
        "name": loaded.row.name,
        "system": loaded.row.system,
        "started_at": _moment(loaded.row.started_at).isoformat(),
        "ended_at": loaded.row.ended_at and _moment(loaded.row.ended_at).isoformat(),
        "entries": [
            {
                "number": shown.number,
                "at": _moment(shown.at).isoformat(),
                "kind": shown.kind,
                "undone_by": shown.undone_by,
                "lines": shown.lines(),
                "narration": shown.narration,
                "events": [dump_event(event) for event in shown.events],
            }
            for shown in entries
        ],
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


FORMATS: dict[str, tuple[str, Callable[[LoadedFight, Sequence[EntryView]], str]]] = {
    "markdown": ("md", markdown),
    "bbcode": ("txt", bbcode),
    "html": ("html", html_page),
    "json": ("json", json_document),
}
"""Each with the ending of its file's name."""


def _lines(
    shown: EntryView, escape: Callable[[str], str], headline: str, plain: str = "{}"
) -> list[str]:
    return [(headline if leads else plain).format(escape(line)) for line, leads in shown.marked()]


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


def _byline(loaded: LoadedFight) -> str:
    system = loaded.fight.system
    return f"{system.title}, from {_moment(loaded.row.started_at):%d %B %Y}. {system.credit}"


def _caption(shown: EntryView) -> str:
    return f"{footer(shown)} · {_moment(shown.at):%d %b %Y, %H:%M} UTC"


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
