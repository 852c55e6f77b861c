import pytest

from rules.engine.dice import GivenDice
from rules.notation import NotationError, check, roll


@pytest.mark.parametrize(
    ("typed", "notation"),
    [
        ("4d6 drop lowest", "dl1"),
        ("4d6, Drop the Lowest", "dl1"),
        ("4d6 Strength drop lowest", "dl1"),
        ("5d6 drop two highest", "dh2"),
        ("4d6 keep highest 3", "kh3"),
        ("4d6 keep 3", "kh3"),
        ("4d6 drop 1", "dl1"),
        ("4d6 best 3", "kh3"),
        ("2d20 take the lower", "kl1"),
        ("2d6 reroll 1s", "ro1"),
        ("2d6 damage rerolling ones", "ro1"),
        ("3d6 exploding", "!"),
        ("6d10 count successes", "t7"),
        ("d20 plus 5", "a sign"),
    ],
)
def test_words_that_ask_for_an_operation_are_refused_with_its_notation(typed, notation):
    with pytest.raises(NotationError, match=f"only be a comment. Write {notation}"):
        check(typed)


@pytest.mark.parametrize(
    "comment",
    ["drop kick", "keep watch", "take the high ground", "the barrel explodes", "# drop lowest"],
)
def test_other_words_stay_a_comment(comment):
    assert roll(f"d20 {comment}", GivenDice([7])).comment == comment.removeprefix("# ")


def test_a_roll_without_a_die_says_so():
    assert roll("20", GivenDice([])).notes == ("There is no die in this. For one, type d20.",)
    assert roll("d20 + 20", GivenDice([7])).notes == ()
