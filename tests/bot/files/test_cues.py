from typing import get_args

import pytest

from bot.files import Format, read_file, write_records
from rules.model.cues import CueText
from rules.systems import SYSTEMS
from rules.text.errors import RuleError

TYPED = """encounter|name|hp|count|Reserve|Cue
Roof|Raider|9|2|yes|When: round 3 bring: Raiders
|Raider|9|2||
|Boss|40|||when:Boss under half stats:hp=+5 attack=3 rename:Hydra
|||||when:Enemies lose 2 say:"Take note: ""now"", =1+1 — “run”" note:Roll morale
"""


def read(data):
    found = read_file(data, "a", systems=SYSTEMS, default_kind="npc", default_system="delta")
    assert not found.unknown
    return found.records


@pytest.mark.parametrize("format_", get_args(Format))
def test_cues_and_reserves_are_read_as_typed_and_import_back(format_):
    [roof] = read(TYPED.encode())
    assert [member.reserve for member in roof.members] == [False, False, True]
    assert roof.cues == (
        CueText("round 3", bring="Raider 3, Raider 4"),
        CueText("Boss below 50%", stats="hp=+5 attack=3", rename="Hydra"),
        CueText("Enemies lose 2", say='Take note: "now", =1+1 — “run”', note="Roll morale"),
    )
    assert read(write_records([roof], format_, SYSTEMS)) == [roof]


@pytest.mark.parametrize(
    ("cue", "cause"),
    [
        ('"round 3"', "Write it like when:round 3"),
        ('{"say": "Hark"}', 'no "when"'),
        ('{"when": "round 2", "sey": "Hark"}', "Did you mean “say”"),
        ('"when:round 2 say:a say:b"', "say: twice"),
        ('{"when": "Bos down", "say": "Hark"}', "cue for “Bos down”.*Did you mean “Boss”"),
        ('{"when": "now", "stats": {"hp": 3}, "name": "Boss"}', "has to wait"),
    ],
)
def test_a_faulty_cue_is_named(cue, cause):
    text = f'{{"name": "Roof", "members": [{{"name": "Boss", "hp": 9}}], "cues": [{cue}]}}'
    with pytest.raises(RuleError, match=cause):
        read(text.encode())
