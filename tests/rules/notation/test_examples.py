"""What each piece of notation comes to, with given dice."""

import pytest

from rules.engine.dice import GivenDice
from rules.notation import roll


def rolled(text, *faces):
    dice = GivenDice(faces)
    result = roll(text, dice)
    assert dice.left == []
    return result


@pytest.mark.parametrize(
    ("text", "faces", "total", "working"),
    [
        ("2d6+3", [3, 4], 10, "2d6 (3, 4) + 3"),
        ("D20", [17], 17, "1d20 (17)"),
        ("d%", [100], 100, "1d100 (100)"),
        ("0d6", [], 0, "0d6 (no dice)"),
        ("4dF", [1, 2, 3, 3], 1, "4dF (−1, 0, +1, +1)"),
        ("4d6k3", [6, 1, 5, 3], 14, "4d6kh3 (6, 5, 3; dropped 1)"),
        ("4d6k=3", [6, 1, 5, 3], 3, "4d6k=3 (3; dropped 6, 1, 5)"),
        ("4d6 km2", [6, 1, 5, 3], 8, "4d6km2 (5, 3; dropped 6, 1)"),
        ("4d6kh1kl1", [6, 1, 5, 3], 7, "4d6kh1kl1 (6, 1; dropped 5, 3)"),
        ("4d6 d1 d1", [6, 1, 5, 3], 11, "4d6dl1dl1 (6, 5; dropped 1, 3)"),
        ("3d6p1", [1, 1, 5], 5, "3d6p1 (5; dropped 1, 1)"),
        ("2d6ro<3", [1, 5, 2], 7, "2d6ro<3 (1→2, 5)"),
        ("1d6rr1rr2", [1, 2, 1, 4], 4, "1d6rr1rr2 (1→2→1→4)"),
        ("2d6 r2", [1, 2, 1, 6], 7, "2d6ro≤2 (1→1, 2→6)"),
        ("1d6 ir2", [1, 2, 3], 3, "1d6rr≤2 (1→2→3)"),
        ("1d6 rg5", [5, 6], 6, "1d6ro≥5 (5→6)"),
        ("1d6 irg5", [5, 6, 2], 2, "1d6rr≥5 (5→6→2)"),
        ("2d6 k1 r1", [1, 3, 6], 6, "2d6ro≤1kh1 (1→6; dropped 3)"),
        ("2d6!", [6, 2, 6, 1], 15, "2d6e≥6 (6!, 2, 6!, 1)"),
        ("1d10 e8", [9, 8, 1], 18, "1d10e≥8 (9!, 8!, 1)"),
        ("1d10e1", [1, 9], 10, "1d10e=1 (1!, 9)"),
        ("2d6eo", [6, 6, 6, 1], 19, "2d6eo≥6 (6!, 6!, 6, 1)"),
        ("2d6ra6", [6, 6, 6], 18, "2d6ra6 (6!, 6, 6)"),
        ("1d10 e10 i1", [1, 7], -6, "1d10e≥10i≤1 (1; minus 7)"),
        ("1d10 e10 i1", [10, 1], 11, "1d10e≥10i≤1 (10!, 1)"),
        ("3d6mi2ma5", [1, 6, 3], 10, "3d6mi2ma5 (1↑2, 6↓5, 3)"),
        ("4d10 t7 f1", [7, 1, 9, 4], 1, "4d10t≥7f≤1 (7✓, 1✗, 9✓, 4)"),
        ("2d10 t8 ie10", [10, 2, 8], 2, "2d10t≥8e≥10 (10!✓, 2, 8✓)"),
        ("3d10 t7ds10 b", [10, 7, 1], 3, "3d10t≥7ds≥10b≤1 (10✓✓, 7✓, 1; 1 botch)"),
        ("3d10 tl6ds2", [2, 6, 7], 3, "3d10t≤6ds≤2 (2✓✓, 6✓, 7)"),
        ("1d20+5 adv", [4, 18], 23, "2d20kh1 (18; dropped 4) + 5"),
        ("1d4+1d20 dis", [2, 4, 18], 6, "1d4 (2) + 2d20kl1 (4; dropped 18)"),
        ("2d6 adv", [1, 2, 3, 4], 7, "(2d6 (1, 2) dropped, 2d6 (3, 4))kh1"),
        ("2d6 ie6 dis1", [6, 6, 1, 2], 9, "3d6dh1e≥6 (6!, 1, 2; dropped 6)"),
        ("+d%", [8, 3, 5], 25, "(2d10kl1 (3; dropped 8) − 1) × 10 + 1d10 (5)"),
        ("(1d4+1)*2-3", [4], 7, "(1d4 (4) + 1) × 2 − 3"),
        ("1d6/2", [5], 2, "1d6 (5) ÷ 2 = 2.5, rounded down"),
        ("-1d6/3", [5], -1, "−1d6 (5) ÷ 3 = −1.66…, rounded up"),
        ("1d6/2*2", [5], 5, "1d6 (5) ÷ 2 × 2"),
        ("1d6//2*2", [5], 4, "1d6 (5) // 2 × 2"),
        ("0.29*100", [], 29, "0.29 × 100"),
        ("1d20+2>=15", [13], 1, "1d20 (13) + 2 ≥ 15"),
        ("1d6!!", [6, 6, 2], 14, "1d6!!≥6 (6!→12!→14)"),
        ("2d6!!kh1", [6, 5, 1], 7, "2d6!!≥6kh1 (6!→7; dropped 5)"),
        ("(1d4)d6", [2, 5, 1], 6, "(1d4 (2))d6 (5, 1)"),
        ("(1d4-2)d6kh1 + 1", [1], 1, "(1d4 (1) − 2)d6kh1 (no dice) + 1"),
        ("(3d4)d1", [2, 4, 1], 6, "3d4dl1 (2, 4; dropped 1)"),
        ("1d20+5 t6", [1], 1, "1d20+5t≥6 (1↗6✓)"),
        ("3d6 - 1 t4 + 2", [4, 5, 6], 4, "3d6−1t≥4 (4↘3, 5↘4✓, 6↘5✓) + 2"),
        ("2d6++2", [3, 4], 9, "2d6 (3, 4) + 2"),
        ("2d6--2", [3, 4], 9, "2d6 (3, 4) − −2"),
        ("1d6[Fire]+2 [ice]", [3], 5, "1d6 (3) [Fire] + 2 [ice]"),
    ],
)
def test_total_and_working(text, faces, total, working):
    (result,) = rolled(text, *faces).results
    assert (result.total, result.working) == (total, working)


class Threes:
    def roll(self, sides):
        return min(3, sides)


@pytest.mark.parametrize(
    ("reading", "spellings"),
    [
        ("2d6 × 2 − 1", ["2D6*2-1", " 2 d 6 × 2 − 1 ", "2d6x2–1", "２ｄ６\u00a0✖️ 2\n—\u200b1"]),
        ("4d6kh3", ["4d6 K3", "4d6 kh 3", "(4d6)kh3", "ul 4d6kh3;"]),
        ("2d20kh1 + 5", ["adv d20+5", "d20 ADV + 5", "d20+5 with advantage", "+d20+5"]),
        ("2d20kl1", ["-d20", "1d20dis", "1d20 hide dis", "1d20 dis dis"]),
        ("2d20kh1 − 2d20kl1", ["1d20 adv - 1d20 dis"]),
        ("2d10kh1i≤1", ["d10 i1 adv", "2d10kh1i≤1"]),
        ("1d20", ["1d20 adv dis", "+d20 dis"]),
        ("6x 4d6kh3", ["6 4d6 k3", "6x4d6kh3", "6#4d6kh3", "dndstats"]),
        ("3d20", ["3w20", "3W20", "3к20", "3Д20"]),
        ("1d6 + 2d8kh1", ["к6+2к8kh1", "w6 + 2d8k1"]),
        ("(1d4)d6", ["(d4)d6", "(w4)w6", "(1к4)к6"]),
        ("1d100", ["d00", "1d00", "W%"]),
        ("4d6dl1 + 2", ["4d6-L+2", "4d6 −l + 2", "4d6 - L + 2", "4d6-L1+2"]),
        ("4d6dl1dh1", ["4d6-L-H"]),
        ("1d20; 1d6", ["1d20, 1d6", "1d20,d6", "1d20 hit, 1d6 damage", "w20, w6", "w20 a; w6"]),
        ("3x 4d6kh3", ["3 (Stat Roll) 4d6 k3", "3 [Stat] 4d6k3", "3x (1st try) 4d6kh3 ! mine"]),
        ("3x 2d20kl1", ["3x -d20", "3 (Save) -d20"]),
        ("6 × 4d6", ["6 x 4d6", "6×4d6"]),
        ("3d6e≥6kh2", ["3d6!kh2", "3d6ekh2", "3d6 k2 ie"]),
    ],
)
def test_spellings_of_one_roll(reading, spellings):
    assert {roll(text, Threes()).reading for text in spellings} == {reading}


@pytest.mark.parametrize(
    ("text", "comment"),
    [
        ("2d6 Fire damage", "Fire damage"),
        ("2d6 ! Fire + 3", "Fire + 3"),
        ("2d6!fire", "fire"),
        ("2d6 # *he* ducks; I swing", "*he* ducks; I swing"),
        ("2d6 I swing at goblin 2", "I swing at goblin 2"),
        ("2d6 DC15 Straße", "DC15 Straße"),
        ("2d6, stealth", "stealth"),
        ("2d6 “Mara’s 1d4”", "Mara’s 1d4"),
        ("(Attack) 2d6 ! again", "Attack, again"),
        ("2d6 disarm", "disarm"),
        ("2d6 # hit, 1d6", "hit, 1d6"),
        ("2d6 w 2 hands", "w 2 hands"),
        ("2d6 <a:d20:12345> in <#12345>", "<a:d20:12345> in <#12345>"),
        ("2d6 https://example.com/Roll_1?d=1d6+2;3 ok", "https://example.com/Roll_1?d=1d6+2;3 ok"),
    ],
)
def test_comments_keep_their_words(text, comment):
    result = rolled(text, 1, 2)
    assert (result.reading, result.comment) == ("2d6", comment)


def test_each_repeat_and_each_roll_has_a_result():
    result = rolled("2 1d20+1 ! hit; 1d6 ! damage", 5, 9, 2)
    assert result.reading == "2x 1d20 + 1; 1d6"
    assert result.comment == "hit; damage"
    totals = [(each.total, each.comment) for each in result.results]
    assert totals == [(6, "hit"), (10, "hit"), (2, "damage")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("4d6k3", "kept the highest 3"),
        ("3d6e6", "eo6"),
        ("d%", "1 to 100"),
        ("-d20", "disadvantage"),
        ("6d10>7", "6d10t7"),
        ("2 d6", "one roll of 2 dice"),
        ("1d6/2", "//"),
        ("1d8 adv", "no single d20"),
        ("1d20 ! adv", "is in the comment"),
        ("2d6! fire", "exploded"),
        ("2d6++2", "Rollem adds it to each die"),
        ("2d6--2", "Rollem takes it from each die"),
        ("2d6—2", "Rollem takes it from each die"),
        ("2d6–2", "Rollem takes it from each die"),
        ("4d6kh3!", "explode and reroll first"),
        ("4d6dl1!!", "explode and reroll first"),
        ("4d6kh3ro1", "explode and reroll first"),
        ("1d6r<=2", "rr<=2"),
        ("4d6r1", "at most once"),
        ("3 -d20", "3x -d20"),
        ("3 +d20+5", "3x +d20"),
        ("4d6kh3dl1", "already kept"),
        ("1d20 // 2 hands", "divided"),
        ("(4d4)d2", "dropped the lowest 2"),
        ("3d6+1 t4", "each die"),
        ("2d6 к6", "is in the comment"),
        ("s 2d6", "changes nothing"),
    ],
)
def test_a_doubtful_reading_is_explained(text, words):
    (note,) = roll(text, Threes()).notes
    assert words in note


@pytest.mark.parametrize(
    "text",
    [
        "2d6+3",
        "4d6kh3",
        "1d20 adv",
        "6 4d6 d1",
        "6d10 t7 ie10",
        "4d6!kh3",
        "4d6 r2",
        "3 - d20",
        "1d20 // 2",
        "2d6 − −2",
    ],
)
def test_a_plain_roll_has_no_notes(text):
    assert roll(text, Threes()).notes == ()
