"""Server emoji, channel links and URLs stay whole in text that is escaped or shortened."""

import pytest

from bot.render.text import bold, escape, prose, shorten, size, split

EMOJI, CHANNEL = "<a:big_axe:123456789012345678>", "<#123456789012345678>"
URL = "https://example.com/@a/Big_axe_(tool)?a[]=1&b=~2#top_"


@pytest.mark.parametrize("write", [escape, bold, prose])
def test_links_are_left_alone_and_the_rest_is_escaped(write):
    written = write(
        f"{EMOJI}{CHANNEL} ({URL}), <{URL}>. <@&123456789012345678> @everyone [a]({URL})"
    )
    assert f"{EMOJI}{CHANNEL} (<{URL}>), <{URL}>. \\<@" in written
    assert f"\\[a\\](<{URL}>)" in written
    assert "@everyone" not in written


def test_markup_beside_a_url_is_not_part_of_it():
    assert prose("**see https://a.example/b**!") == "**see <https://a.example/b>**!"
    assert escape("https://a.example/b||`c`") == r"<https://a.example/b>\|\|\`c\`"
    assert escape("\\<:a:1>") == "\\\\<:a:1>"


def test_shortening_keeps_a_link_whole_or_leaves_it_out():
    links = (EMOJI, CHANNEL, f"<{URL}>")
    text = escape(f"🎲 {' '.join(links)} end")
    for limit in range(3, size(text)):
        short = shorten(text, limit)
        assert size(short) <= limit
        assert short.count("<") == sum(link in short for link in links)
    assert all(link in short for link in links)


@pytest.mark.parametrize(
    ("markdown", "parts"),
    [
        ("One. Two\n\nThree\nfour", ["One. Two", "Three\nfour"]),
        ("“One.” Two three four", ["“One.”", "Two three four"]),
        ("exactly 14 now\n\nmore", ["exactly 14 now", "more"]),
        ("x" + "\\<" * 8, ["x" + "\\<" * 6, "\\<" * 2]),
        ("x" + "😀" * 8, ["x" + "😀" * 6, "😀" * 2]),
        ("", []),
    ],
)
def test_prose_is_split_at_the_best_break_and_nothing_is_lost(markdown, parts):
    assert split(markdown, 14) == parts
