"""No character that a reader cannot see takes the mark off a name."""

import sys

import regex

from bot.delivery.speech.namesakes import as_seen
from tests.bot.game.speech.test_writing import spoken

UNSEEN = "\u00ad\ufe0f\u034f\u2800\u3164\u115f\uffa0\u180e\u17b4\U000e0041\U000e0100\U0001d173"


def test_whatever_unicode_calls_ignorable_is_ignored():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    ignorable = regex.findall(r"\p{Default_Ignorable_Code_Point}", everything)
    assert len(ignorable) > 4000
    assert {as_seen(f"{one}Ben{one}") for one in ignorable} == {"ben"}


async def test_a_name_with_one_is_marked_wherever_it_stands(club):
    club.member("Zoë ❤️")
    taken = ("ben", "Narrator", club.bot.user.name)
    names = [
        name[:at] + one + name[at:]
        for place, one in enumerate(UNSEEN)
        for name, at in zip(taken, (place % 4, 8 - place % 3, place % 2), strict=True)
    ]
    names += ["\u00ad", "Zoë ❤️", "Zoe\u034f\u0308 ❤️"]
    harmless = ["Bea\u00adtrix", "Rose ❤️", "👩\u200d🚀 Kim"]
    await club.do(club.gm, "campaign start", name="Saga")
    for name in (*names, *harmless):
        await club.do(club.gm, "say", text="It is I.", actor=name)
    marks = [name.endswith(" (character)") for name, _ in spoken(club)]
    assert marks == [True for _ in names] + [False for _ in harmless]
