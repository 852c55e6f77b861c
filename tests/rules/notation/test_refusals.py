import pytest

from rules.engine.dice import GivenDice
from rules.notation import NotationError, check, roll
from rules.text.errors import RuleError


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("►", "Write dice"),
        ("2d6 +►", "Write dice"),
        ("2►d", "sides"),
        ("1d►0", "one side"),
        ("(2d6►", "still open"),
        ("2d6►)", "never opened"),
        ("2d6 ►[fire", "never closed"),
        ("1d20 ►5", "sign"),
        ("1d20 ►1d4", "sign"),
        ("1d20 ►d4", "drop every die"),
        ("1d20 fire ►+ 5", "would not be rolled"),
        ("1d20 and ►2d6", "would not be rolled"),
        ("4d6 stats ►kh3", "would not be rolled"),
        ("4d6+2 ►kh3", "right after dice"),
        ("4d6 ►kx3", "not understood"),
        ("1d6►²", "not understood"),
        ("3d6►!!!", "not understood"),
        ("1d6►!!>0", "never stop"),
        ("2d6►!! h1", "plain number"),
        ("1d20►-L", "drop every die"),
        ("1►,000d6", "without one"),
        ("1d6*1►,5", "not understood"),
        ("(1d4)►d6 adv1", "fixed count"),
        ("1w20 hit ►+ 1d6 w6", "would not be rolled"),
        ("4d6►rr", "needs a number"),
        ("4d6►mi>2", "plain number"),
        ("4d10 ►ds10", "needs a target"),
        ("4d10 t7 ►i1", "imploding"),
        ("(1d6, 2)►e6", "only on dice"),
        ("1d6►rr<7", "never stop"),
        ("1d2e1►e2", "never stop"),
        ("2d6►rrh1", "never stop"),
        ("►5+2 adv", "no dice"),
        ("►p 1d20", "does not hide"),
        ("1d6 # Straße; 1d6 × ►×", "Write dice"),
        ("►1001d6", "1,000 dice"),
        ("►11 100d6", "1,000 dice"),
        ("600d6; ►600d6", "1,000 dice"),
        ("►101 1d6", "1 to 100"),
        ("►0 1d6", "1 to 100"),
        ("60 1d6; ►60 1d6", "at most 100"),
        ("►100 1d6" + "+1" * 30, "3,000 terms"),
        ("1d►1234567890", "9 digits"),
        ("1d6" + "mi2" * 20 + "►mi2", "20 modifiers"),
        ("(" * 20 + "►(1", "20 deep"),
        ("-" * 20 + "►-1", "20 deep"),
        pytest.param("1+" * 500 + "►" + "1+" * 10**6, "1,000 characters", id="long"),
    ],
)
def test_refused_at_the_mark_before_any_die_is_rolled(marked, words):
    text = marked.replace("►", "")
    for attempt in (lambda: check(text), lambda: roll(text, GivenDice([]))):
        with pytest.raises(NotationError, match=words) as refusal:
            attempt()
        assert refusal.value.place.position == marked.index("►")


@pytest.mark.parametrize(
    ("marked", "faces", "words"),
    [
        ("6 ►/ (1d6 - 1)", [1], "divides by zero"),
        ("999999999 ►* 999999999", [], "smaller numbers"),
        ("1d4 + ►1d6!", [1] + [6] * 999, "1,000 dice"),
        ("(1d2*1001)►d6", [1] * 1001, "1,000 dice"),
        ("►1d6eh99", [1] * 51, "over 50 times"),
        ("2 ►500d6ro1", [1] + [2] * 999, "1,000 dice"),
    ],
)
def test_refused_while_rolling(marked, faces, words):
    with pytest.raises(NotationError, match=words) as refusal:
        roll(marked.replace("►", ""), GivenDice(faces))
    assert refusal.value.place.position == marked.index("►")


@pytest.mark.parametrize(
    ("text", "total"),
    [("1000d6", 1000), ("(" * 20 + "1d6" + ")" * 20, 1), ("1+" * 499 + "10", 509)],
    ids=["dice", "depth", "length"],
)
def test_a_roll_at_a_limit_is_rolled(text, total):
    assert roll(text, GivenDice([1] * 1000)).results[0].total == total


def test_the_message_alone_shows_the_place():
    with pytest.raises(RuleError) as refusal:
        check("1d20 + 1d4 + 1d6 + 1d8 + * 2")
    assert str(refusal.value) == (
        "At character 26, “…4 + 1d6 + 1d8 + ►* 2”: Write dice or a number here, as in 2d6 + 3."
    )
