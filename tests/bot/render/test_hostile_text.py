"""Names and narration stay text in every message and every export."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from tests.bot.browser import chromium

NAMES = [
    "@everyone <@&1> <@1> <#1> <t:1:R>",
    "**b** _i_ ~~s~~ ||x|| `c` \\",
    "# [a](https://example.com) https://example.com",
    "<script>document.title='hit'</script><img src=x>",
    "[/b][url=https://example.com]a[/url][img]x",
    "=HYPERLINK(1) \u202egnp.exe\u200f",
    "1. > - &lt;",
]
STORY = "\n".join((*NAMES, "```", "-# small", "", "She is *so* **done**."))
PARSER = MarkdownIt("gfm-like")


def shown(name):
    return re.sub("[\u202e\u200f]", "", name)


def read(markdown):
    """The kinds of markup that a parser finds, and the text that it leaves."""
    blocks = PARSER.parse(markdown)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    marked = [token for token in tokens if token.markup != "autolink"]  # It shows its address.
    kinds = {token.type.removesuffix("_open").removesuffix("_close") for token in marked}
    words = (
        token.content if token.type == "text" else "\n" * ("break" in token.type)
        for token in tokens
    )
    return kinds - {"paragraph", "inline", "text", "softbreak", "hardbreak"}, "".join(words)


def html_tags(markdown):
    tokens = (child for block in PARSER.parse(markdown) for child in block.children or ())
    return {token.content for token in tokens if token.type == "html_inline"}


@pytest.fixture
async def hostile(club):
    await club.do(club.gm, "fight start", name=NAMES[3], turns="open")
    for name in NAMES:
        await club.do(club.gm, "gm add", name=name, side=name, player=club.ana, stats="hp=999")
    await club.do(club.gm, "gm begin")
    for actor, target in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True):
        await club.do(club.gm, "gm effect", name=actor, effect=target)
        await club.do(club.ana, "attack", actor=actor, target=target, say=STORY)

    async def export(file_format):
        reply = await club.do(club.ana, "fight export", format=file_format)
        return (await club.download(reply)).decode()

    return export


async def test_in_discord(club, hostile):
    for name in NAMES:
        await club.do(club.ana, "sheet create", name=name)
    await club.wait()
    private = [
        await club.do(club.ana, "status"),
        await club.do(club.ana, "sheet list"),
        *[await club.ask(club.ana, "attack", target=f"x{name}") for name in NAMES],
    ]
    for seen in (*club.posts(), *private):
        embeds = [embed.description for embed in seen.raw.embeds]
        for part in (seen.raw.content, *embeds):
            markdown = part.replace(club.ana.mention, "").replace(club.gm.mention, "")
            assert not re.search(r"(?<!\\)<[@#t]|@everyone|[\u202e\u200f]", markdown)
            if markdown.startswith(">>> "):
                assert read(markdown[4:])[0] <= {
                    "strong",
                    "em",
                    "s",
                    "ordered_list",
                    "bullet_list",
                    "list_item",
                    "link",
                }
                assert "](" not in re.sub(r"\\.", "", markdown)
            else:
                assert read(markdown)[0] <= {"strong"}
                assert "||" not in markdown
    tracker = read((await club.tracker()).raw.embeds[0].description)[1].replace("\u200b", "")
    assert all(shown(name) in tracker for name in NAMES)


async def test_in_markdown(hostile):
    document = await hostile("markdown")
    kinds, words = read(document)
    assert kinds == {"heading", "strong", "em", "blockquote", "html_inline"}
    page = PARSER.render(document)
    mechanics = re.findall(r"<blockquote>\n<p>(.*?)</p>\n</blockquote>", page, re.DOTALL)
    assert len(mechanics) == page.count("<sub>") > len(NAMES)
    assert all(one.startswith("<sub>") and one.endswith("</sub>") for one in mechanics)
    assert html_tags(document) == {"<sub>", "</sub>"}
    assert document.count("\n# ") == 0
    assert all(f"{shown(name)} joins the fight" in words for name in NAMES)
    assert "\nShe is *so* **done**." in document


async def test_in_bbcode(hostile):
    document = await hostile("bbcode")
    tags = re.findall(r"\[(/?)([^\]]*)\]", document)
    assert {name for _, name in tags} == {"b", "i", "u", "quote"}
    assert sum(1 if closing else -1 for closing, _ in tags) == 0
    assert "<" not in document
    assert "She is [i]so[/i] [b]done[/b]." in document


async def test_in_json(hostile):
    assert json.loads(await hostile("json"))["entries"][-1]["narration"] == shown(STORY)


async def test_in_html_in_a_real_browser(hostile, tmp_path):
    (tmp_path / "fight.html").write_text(await hostile("html"), "utf-8")
    async with chromium() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        await page.goto((tmp_path / "fight.html").as_uri())
        assert await page.title() == NAMES[3]
        assert await page.locator("script, img, a").count() == 0
        assert len(requests) == 1
        words = await page.inner_text("main")
        assert all(f"{shown(name)} joins the fight" in words for name in NAMES)
        assert await page.locator(".prose em").last.inner_text() == "so"
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        await page.screenshot(path=tmp_path / "fight.png", full_page=True)
