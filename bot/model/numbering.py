"""Numbers the log entries.

Entries that everyone can see count up from 1. One that shows the players nothing, such as adding a
reserve, must leave no gap among them. So the second such entry after #7 is shown to the GM as #7.2,
and is stored as -7002.
"""

_SCALE = 1000


def is_public(number: int) -> bool:
    return number >= 0


def position(number: int) -> int:
    """Return a key that sorts both kinds of number in the order of their entries."""
    return number * _SCALE if is_public(number) else -number


def preceding(number: int) -> int:
    """Return the number itself if it is public, or else that of the last public entry before it."""
    return position(number) // _SCALE


def next_hidden(latest: int) -> int | None:
    """Return the hidden number that follows the latest entry, or None if they have run out."""
    following = position(latest) + 1
    return -following if following % _SCALE and following < 2**31 else None


def hidden_between(first: int, last: int) -> tuple[int, int]:
    """Return the lowest and highest hidden number among entries `first` to `last` and after it."""
    end = position(last + 1) - 1 if is_public(last) else position(last)
    return -min(end, 2**31 - 1), -min(max(1, position(first)), 2**31 - 1)


def label(number: int) -> str:
    return f"#{number}" if is_public(number) else "#{}.{}".format(*divmod(-number, _SCALE))
