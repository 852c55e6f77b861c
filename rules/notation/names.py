"""A member's saved rolls, and which names can be told apart from dice."""

import re
from collections.abc import Mapping

from rules.notation.faults import MAX_NAME
from rules.notation.modifiers import LOOKS_LIKE_MODIFIER, SPELLINGS
from rules.notation.scanner import DIE, Scanner, fold, one_line
from rules.text.errors import RuleError, quoted

BUILT_IN = {"dndstats": "6x 4d6kh3"}
EDGE_WORD = r"(?:adv(?:antage)?|dis(?:adv(?:antage)?)?)\b"
DICE_OR_SUM = rf"(?<![^\W\d])(?:\d+ *)?{DIE}|[-+*/] *[\d(]|\b{LOOKS_LIKE_MODIFIER}"
"""Notation in the midst of words."""

_RESERVED = {*SPELLINGS, *BUILT_IN, "x", "s", "nr", "ul"}


def _key(name: str) -> str:
    return " ".join(fold(one_line(name)).split())


def check_name(name: str) -> None:
    """Refuse a name for a saved roll that a roll could not use, or would read as notation."""
    key = _key(name[: 2 * MAX_NAME])
    if len(name.strip()) > MAX_NAME:
        raise RuleError(f"A saved roll's name has at most {MAX_NAME} characters. Shorten it.")
    if not re.fullmatch(r'[^\W\d_][^+*/%<>=!#;,()\[\]"]*', key):
        raise RuleError(
            f"{quoted(one_line(name))} cannot name a roll. Start with a letter, and leave out "
            "signs, brackets, commas and quotes."
        )
    if key in _RESERVED or re.search(rf"{DICE_OR_SUM}|\b{EDGE_WORD}|^x *\d", key):
        raise RuleError(
            f"{quoted(one_line(name))} could be read as dice. Choose a name without dice, "
            "modifiers, adv or dis in it, such as “fireball”."
        )


class SavedRolls:
    def __init__(self, saved: Mapping[str, str]) -> None:
        self.own = {key: text for name, text in saved.items() if (key := _key(name))}
        self._texts = BUILT_IN | self.own
        longest_first = sorted(self._texts, key=len, reverse=True)
        names = (" +".join(map(re.escape, name.split())) for name in longest_first)
        self.pattern = rf"(?:{'|'.join(names)})(?![\w'])"

    def take(self, scanner: Scanner) -> tuple[str, str] | None:
        """The name and text of the saved roll that comes next, if one does."""
        if match := scanner.take(self.pattern):
            name = " ".join(match[0].split())
            return name, self._texts[name]
        return None
