import pytest

from rules.text.errors import RuleError
from rules.text.names import (
    MAX_NAME,
    clean_name,
    fold,
    look_up,
    look_up_all,
    narrow,
    numbered,
    whole_name,
)

CAST = {
    name: name for name in ("Vex", "Vex Prime", "Raider 1", "Raider 10", "Old Tom", "Bo, the Bold")
}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Vex", " vEX "),
        ("O'Hara", "O’Hara"),
        ("Zoë", "Zoe\u0308"),
        ("Straße", "STRASSE"),
        ("Raider 2", "Ｒaider\u00a0 ２"),
        ("Vex", "V\u200be\u200dx\u202e"),
    ],
)
def test_names_that_look_alike_are_the_same(one, other):
    assert fold(one) == fold(other)


def test_a_name_keeps_its_spelling_but_not_its_tricks():
    assert clean_name("  Zoë\n\u202eO’Hara\x00 ") == "Zoë O’Hara"
    assert clean_name("👩\u200d🚀") == "👩\u200d🚀"
    assert clean_name("x" * MAX_NAME) == "x" * MAX_NAME


@pytest.mark.parametrize(
    ("typed", "message"),
    [("", "empty"), (" \u200b\u200d", "empty"), ("x" * 65, "65 characters. Shorten it to 64")],
)
def test_unusable_names_are_refused(typed, message):
    with pytest.raises(RuleError, match=message):
        clean_name(typed)


@pytest.mark.parametrize(
    ("count", "taken", "names"),
    [
        (1, [], ["Orc"]),
        (2, [], ["Orc 1", "Orc 2"]),
        (1, ["orc"], ["Orc 2"]),
        (1, ["Orc 1", "Orc 2"], ["Orc 3"]),
        (2, ["Orc", "ORC 3"], ["Orc 2", "Orc 4"]),
    ],
)
def test_numbering(count, taken, names):
    assert numbered("Orc", count, taken) == names


def test_numbered_names_stay_distinct_and_within_the_limit():
    names = numbered("x" * MAX_NAME, 100, [])
    assert len(set(names)) == 100
    assert {len(name) for name in names} == {MAX_NAME}


@pytest.mark.parametrize(
    ("typed", "found"), [("vex", "Vex"), ("RAIDER  1", "Raider 1"), ("old", "Old Tom")]
)
def test_a_whole_name_wins_and_else_its_first_words(typed, found):
    assert look_up(typed, CAST, "combatant") == found


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("raider", "could be Raider 1 or Raider 10"),
        ("Old Tim", "no combatant “Old Tim”. Did you mean “Old Tom”"),
        ("Ve", "Did you mean “Vex”"),
        ("zzz", "Choose Vex, Vex Prime"),
        ("", "no combatant"),
    ],
)
def test_a_look_up_never_guesses(typed, message):
    with pytest.raises(RuleError, match=message):
        look_up(typed, CAST, "combatant")


def test_a_list_may_hold_names_with_commas():
    assert look_up_all("vex, bo, the bold,old,", CAST, "foe") == ["Vex", "Bo, the Bold", "Old Tom"]
    with pytest.raises(RuleError, match="no foe “Nobody”"):
        look_up_all("Vex, Nobody", CAST, "foe")
    with pytest.raises(RuleError, match="over 200 names"):
        look_up_all("Vex," * 201, CAST, "foe")


GANG = {name: name for name in ("Foreman Krell", "Radier", "Raiders 1", "Raiders 2", "Big Tom")}


def test_whole_words_are_found_anywhere_in_a_name():
    assert look_up("krell", GANG, "combatant") == "Foreman Krell"
    assert look_up("the bold", CAST, "combatant") == "Bo, the Bold"
    with pytest.raises(RuleError, match="could be Big Tom or Tom Thumb"):
        look_up("tom", GANG | {"Tom Thumb": ""}, "combatant")


@pytest.mark.parametrize(
    ("typed", "offered"), [("raider", "“Raiders 1” or “Raiders 2”"), ("Krel", "“Foreman Krell”")]
)
def test_part_of_a_word_only_suggests_the_names_that_hold_it(typed, offered):
    with pytest.raises(RuleError, match=rf"Did you mean {offered}\?"):
        look_up(typed, GANG, "combatant")


MARKED = {
    name: name
    for name in (
        "Zoë", "Søren Þór", "Łukasz", "Nguyễn Đức", "Kha’zix", "Jean-Luc Ménard", "Dr. Æon", "İpek",
        "Пётр", "Ἀθηνᾶ", "مُحَمَّد", "Renée", "Renee", "Léa", "Lèa", "Éa, the Old", "カイ", "राम",
    )
}  # fmt: skip


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Zoe", "Zoë"), ("ZOÉ", "Zoë"), ("soren thor", "Søren Þór"), ("lukasz", "Łukasz"),
        ("duc", "Nguyễn Đức"), ("khazix", "Kha’zix"), ("kha zix", "Kha’zix"), ("ipek", "İpek"),
        ("jean luc", "Jean-Luc Ménard"), ("dr aeon", "Dr. Æon"), ("петр", "Пётр"),
        ("αθηνα", "Ἀθηνᾶ"), ("محمد", "مُحَمَّد"), ("renee", "Renee"), ("renée", "Renée"),
    ],
)  # fmt: skip
def test_marks_may_be_left_out(typed, found):
    assert look_up(typed, MARKED, "combatant") == found
    assert found in narrow(typed, MARKED)


def test_marks_count_where_they_tell_names_apart():
    with pytest.raises(RuleError, match="could be Léa or Lèa"):
        look_up("lea", MARKED, "combatant")
    for typed in ("ガイ", "रोम", "'", "-"):
        with pytest.raises(RuleError, match="no combatant"):
            look_up(typed, MARKED, "combatant")
    assert fold("Zoë") != fold("Zoe")
    assert look_up_all("ea, the old, zoe", MARKED, "foe") == ["Éa, the Old", "Zoë"]
    found = [whole_name(typed, MARKED) for typed in ("zoe", "lea", "soren", "")]
    assert found == ["Zoë", None, None, None]


def test_an_emoji_is_a_word_of_its_own():
    cast = {name: name for name in ("🔥Vex", "<:axe:12345>Mara", "🔵 Orc")}
    assert look_up_all("vex, mara, orc", cast, "foe") == list(cast)
    with pytest.raises(RuleError, match="no foe"):
        look_up("🔴 Orc", cast, "foe")


def test_autocomplete_keeps_the_order_but_for_names_that_start_alike():
    names = ["Old Zoë", "Vex", "Zoé 2", "Zoe 1"]
    assert narrow("zoe", names) == ["Zoé 2", "Zoe 1", "Old Zoë"]
    assert narrow(" ", names) == names


def test_a_name_pasted_from_a_terminal_loses_its_color_codes():
    assert clean_name("\x1b[1;32mAsh\x1b[0m") == "Ash"
