"""Lengths of time and dates, as people type them."""

import re
from datetime import UTC, datetime, timedelta

from rules.text.errors import RuleError, quoted
from rules.text.names import fold

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86_400, 604_800
MAX_DEADLINE = 30 * DAY
MAX_ABSENCE = 366 * DAY

_UNITS = {
    "weeks|wks": WEEK,
    "days": DAY,
    "hours|hrs": HOUR,
    "minutes|mins": MINUTE,
    "months": 30 * DAY,
}
_TERM = re.compile(r"(\d{1,6}(?:[.,]\d{1,3})?|an?\b|one\b) ?([a-z]+)\.?(?:,? and |, ?| |(?=\d)|$)")
_NEVER = ("0", "no", "none", "off", "never", "back")


def parse_deadline(typed: str) -> int:
    """Seconds, from `24h`, `2 days` or `1d 12h`. `off` is 0."""
    if fold(typed) in _NEVER:
        return 0
    seconds = _length(fold(typed))
    if seconds is None:
        raise RuleError(f"{quoted(typed)} is not a length of time. Type 24h, 2 days, or off.")
    if not MINUTE <= seconds <= MAX_DEADLINE:
        raise RuleError("A deadline is from 1 minute to 30 days. Type one within that, or off.")
    return seconds


def parse_return(typed: str, now: int) -> int | None:
    """When an absence ends, from `3 days`, `friday` or `5 Jan`. `off` is None."""
    text = re.sub("^(for|until|till|in|on|next) ", "", fold(typed))
    if text in _NEVER:
        return None
    length = {"tomorrow": DAY, "week": WEEK}.get(text) or _length(text)
    until = _date(text, now) if length is None else now + length
    if not now < until <= now + MAX_ABSENCE:
        raise RuleError(f"{quoted(typed)} is not within the coming year. Type a date that is.")
    return until


def spell(seconds: int) -> str:
    """`1 day 12 hours`"""
    terms = []
    for unit, size in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)):
        count, seconds = divmod(seconds, size)
        if count:
            terms.append(f"{count} {unit}{'s' * (count > 1)}")
    return " ".join(terms) or "under a minute"


def _length(text: str) -> int | None:
    if not text or _TERM.sub("", text):
        return None
    total = 0.0
    for count, unit in _TERM.findall(text):
        sizes = [s for words, s in _UNITS.items() if re.search(rf"(^|\|){unit}", words)]
        if not sizes:
            return None
        total += sizes[0] * (float(count.replace(",", ".")) if count[0].isdigit() else 1)
    return round(total)


def _date(text: str, now: int) -> int:
    """The next moment that fits, in UTC."""
    today = datetime.fromtimestamp(now, UTC).replace(hour=0, minute=0, second=0)
    new_year = today.replace(year=today.year + 1, month=1, day=1)
    for since in (today, today + timedelta(1), new_year):
        readings = _readings(text, since)
        if len(readings) != 1 or text.isdigit():
            raise RuleError(f"{quoted(text)} is not a clear date. Type 3 days, friday or 5 Jan.")
        if (moment := readings.pop()) > now:
            break
    return moment


def _readings(text: str, since: datetime) -> set[int]:
    """Two for a date like 5/1, which depends on the reader's country. A bare day means its end."""
    from dateutil.parser import parse

    text = re.sub(r"^(\d\d?)[/.-](\d\d?)\.?$", rf"\1/\2/{since.year}", text)
    orders = (False,) if re.match(r"\d{4}-", text) else (False, True)
    try:
        timed = parse(text, default=since) == parse(text, default=since.replace(hour=1))
        default = since if timed else since.replace(hour=23, minute=59)
        return {int(parse(text, default=default, dayfirst=order).timestamp()) for order in orders}
    except (ValueError, OverflowError):
        return set()
