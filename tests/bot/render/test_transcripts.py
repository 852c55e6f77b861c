"""Whatever a member writes reaches every readable export, with all of its words."""

import html
import re
from itertools import product

import pytest

from bot.render.transcripts.markup import FORMATS

MENTIONS = ["<#12>", "<#1>", "<#123>", "<@1>", "<@!12>", "<@&12>", "<:a:1>", "<a:b:2>", "<t:1:R>"]
MARKUP = ["</say:1>", "http://a", "https://a.b/c_d", "<http://a>", "*", "_", "||", "`", "[a](b)"]


@pytest.mark.parametrize("file_format", FORMATS)
def test_no_two_pieces_of_markup_lose_a_word_or_fail(file_format):
    pieces = [*MENTIONS, *MARKUP, *"!:<>\\&#\n"]
    for first, second in product(pieces, repeat=2):
        written = f"see {first}{second}! it"
        story = html.unescape(FORMATS[file_format].story(written))
        untagged = re.sub(r"</?(em|strong)>|\[/?i]|%5[BD]", "", story)
        assert re.sub(r"[\W_]", "", untagged) == re.sub(r"[\W_]", "", written)


async def test_a_post_that_names_a_channel_is_exported(club):
    await club.duel()
    await club.do(club.ana, "say", text="see <#12>!")
    for file_format, shown in (
        ("markdown", "see <#12>!"),
        ("bbcode", "see <#12>!"),
        ("html", "see &lt;#12&gt;!"),
    ):
        reply = await club.do(club.gm, "fight export", format=file_format)
        assert shown in (await club.download(reply)).decode()
