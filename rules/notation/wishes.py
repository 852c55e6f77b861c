"""Recognizes plain words that ask for something to be done to dice, and suggests the notation."""

import re

_COUNTS = {"one": "1", "two": "2", "three": "3", "four": "4"}
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(_COUNTS)})\b"
_LOW = r"(?:lowest|lower|worst|smallest|bottom|low)\b"
_END = rf"(?:{_LOW}|(?:highest|higher|best|largest|biggest|top|high)\b)"
_DROP = r"(?:drop(?:ping|s)?|discard(?:ing)?|remov(?:e|ing)|ignor(?:e|ing)|minus|without)"
_KEEP = r"(?:keep(?:ing|s)?|tak(?:e|ing))"
# "Take the high ground" is a comment, and "take the high roll" is not.
_OF_DICE = r"(?: +(?:die|dice|rolls?|results?)\b|(?= *(?:$|[,.]|(?:and|of|for)\b)))"

_SORTING = re.compile(
    rf"\b(?:{_DROP}|{_KEEP})[ -]*(?:the +)?(?:{_COUNT} +)?(?:lowest|highest)\b(?: +{_COUNT})?"
    rf"|(?:\b(?:{_DROP}|{_KEEP}) +|^)(?:the +)?(?:{_COUNT} +)?{_END}(?: +{_COUNT})?{_OF_DICE}"
    rf"|\b(?:drop|keep) +{_COUNT}{_OF_DICE}"
)
_LEADING = r"^(?:(?:with|and|then) +)?"
_FACES = r" +(?:(?:on|any|all|a|the) +)*(?:\d+s?|ones|twos|sixes|tens|lowest|max)\b"
_OTHERS = {
    r"re-?roll(?:s|ing)?": "ro1 after the dice to reroll 1s once, or rr1 until none is left",
    r"explod(?:e|es|ing)": "! after the dice, as in 3d6!, or e5 to explode on 5 or more",
    r"count(?:ing)? +(?:successes|hits)": "t7 after the dice to count those of 7 or more",
    r"(?:minimum|maximum)(?= +\d)": "mi2 after the dice for each die's minimum, or ma5",
    r"(?:plus|minus|times|divided +by)(?= +\d)": "a sign: + - * or /",
}


def find_wish(words: str) -> tuple[re.Match[str], str] | None:
    """Find where folded words ask for an operation, and return that with the notation for it."""
    if match := _SORTING.search(words):
        return match, f"{_sorting_modifier(match[0])} right after the dice"
    for pattern, notation in _OTHERS.items():
        if match := re.search(rf"{_LEADING}{pattern}\b|\b{pattern}{_FACES}", words):
            return match, notation
    return None


def _sorting_modifier(wish: str) -> str:
    drops = re.match(_DROP, wish)
    lowest = re.search(_LOW, wish) if re.search(_END, wish) else drops
    count = match[0] if (match := re.search(_COUNT, wish)) else "1"
    return f"{'d' if drops else 'k'}{'l' if lowest else 'h'}{_COUNTS.get(count, count)}"
