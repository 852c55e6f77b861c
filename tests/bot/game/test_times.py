from datetime import UTC, datetime

import pytest

from bot.game.times import DAY, HOUR, parse_deadline, parse_return, spell
from rules.text.errors import RuleError

NOW = int(datetime(2026, 12, 23, 12, tzinfo=UTC).timestamp())  # A Wednesday.


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("24h", DAY), (" 2 Days ", 2 * DAY), ("1d12h", 36 * HOUR), ("a day and 2 hours", 26 * HOUR),
        ("1d, 12 hrs.", 36 * HOUR), ("1,5 days", 36 * HOUR), ("90m", 5400), ("a week", 7 * DAY),
        ("an hour", HOUR), ("２４ｈ", DAY), ("OFF", 0), ("0", 0),
    ],
)  # fmt: skip
def test_deadlines_as_people_type_them(typed, seconds):
    assert parse_deadline(typed) == seconds
    assert not seconds or parse_deadline(spell(seconds)) == seconds


@pytest.mark.parametrize(
    "typed", ["", "24", "soon", "-1h", "2 months", "30s", "31 days", "1h soon", "9" * 5000 + "h"]
)
def test_what_is_no_deadline(typed):
    with pytest.raises(RuleError):
        parse_deadline(typed)


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("for 3 days", "2026-12-26 12:00"), ("tomorrow", "2026-12-24 12:00"),
        ("until Friday", "2026-12-25 23:59"), ("next monday", "2026-12-28 23:59"),
        ("5 Jan", "2027-01-05 23:59"), ("January 5th", "2027-01-05 23:59"),
        ("2027-01-05", "2027-01-05 23:59"), ("28/12", "2026-12-28 23:59"),
        ("next week", "2026-12-30 12:00"), ("9am", "2026-12-24 09:00"),
    ],
)  # fmt: skip
def test_returns_as_people_type_them(typed, moment):
    assert f"{datetime.fromtimestamp(parse_return(typed, NOW), UTC):%Y-%m-%d %H:%M}" == moment


@pytest.mark.parametrize(
    "typed", ["", "5", "5/1", "2020-01-01", "2099-01-01", "31 Feb", "later", "0 days", "1 " * 3000]
)
def test_what_is_no_date(typed):
    with pytest.raises(RuleError):
        parse_return(typed, NOW)
