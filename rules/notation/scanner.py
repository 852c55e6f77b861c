"""Scans tidied text, and reports places in the text as it was typed."""

import re
import unicodedata

from rules.notation.faults import MAX_DIGITS, MAX_LENGTH, NotationError, Place
from rules.text.links import LINK

_LOOKALIKES = {
    "-": "−–—‐‑‒➖",
    "+": "➕",
    "*": "×✕✖·⋅∗",
    "/": "÷➗∕",
    ">=": "≥",
    "<=": "≤",
    "!=": "≠",
    "'": "‘’",
    '"': "“”„«»",
    "": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff",
}
_PLAIN = str.maketrans(
    {fancy: plain for plain, fancies in _LOOKALIKES.items() for fancy in fancies}
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # Full-width forms.
)
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]")

END_OF_WORD = r"(?![^\W\d])"
DIE = rf"d *(?:\d|%|f{END_OF_WORD})"
"""This matches the start of `d6`, `d%` or `dF`."""
OTHER_DIE = r"[wкд](?=[\d%])"
"""These are the German and Russian letters for `d`. Unlike `d`, they are words when spaced."""

_LINK_LETTER = "ʘ"  # Stands for a whole link, which then reads as a word and never as notation.


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", _SPACE_OR_CONTROL.sub(" ", text))


def fold(text: str) -> str:
    """Convert a text to lower case, and a phone's signs and quotes to a keyboard's."""
    return text.translate(_PLAIN).casefold()


class Scanner:
    def __init__(self, text: str, saved_as: str = "") -> None:
        if len(text) > MAX_LENGTH:
            place = Place(one_line(text[: 2 * MAX_LENGTH]), MAX_LENGTH, saved_as)
            raise NotationError(place, f"A roll has at most {MAX_LENGTH:,} characters. Shorten it.")
        self._typed = one_line(text)
        self._saved_as = saved_as
        folded = [fold(character) for character in self._typed]
        for link in LINK.finditer(self._typed):
            folded[link.start() : link.end()] = [_LINK_LETTER] + [""] * (len(link[0]) - 1)
        self._origins = [index for index, piece in enumerate(folded) for _ in piece]
        self._origins.append(len(self._typed))
        self.text = "".join(folded)
        self.at = 0

    @property
    def next(self) -> int:
        """Return the position of the next character that is not a space."""
        return len(self.text) - len(self.text[self.at :].lstrip())

    @property
    def after_space(self) -> bool:
        return self.text[self.next - 1 : self.next] == " "

    def peek(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.next)

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.at = match.end()
        return match

    def adopt_die_letter(self) -> None:
        """Read the letter of a die such as `3w20` as `d` from here on, if such a die is next."""
        if match := self.peek(rf"\d*({OTHER_DIE})"):
            die = rf"(?<![^\W\d]){match[1]}(?=[\d%])"
            self.text = self.text[: self.at] + re.sub(die, "d", self.text[self.at :])

    def integer(self, match: re.Match[str], group: int | str) -> int:
        """Return the digits of a matched number as an integer, ignoring its decimal point."""
        digits = match[group].removeprefix("0.").replace(".", "")
        if len(digits) > MAX_DIGITS:
            problem = f"A number has at most {MAX_DIGITS} digits. Use a shorter one."
            raise self.fault(problem, match.start(group))
        return int(digits)

    def typed(self, start: int, end: int) -> str:
        """Return the user's own words between two positions."""
        return " ".join(self._typed[self._origins[start] : self._origins[end]].split())

    def place(self, at: int | None = None) -> Place:
        return Place(self._typed, self._origins[self.next if at is None else at], self._saved_as)

    def fault(self, problem: str, at: int | None = None) -> NotationError:
        return NotationError(self.place(at), problem)
