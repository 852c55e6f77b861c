"""Finds a member's saved rolls in a text, and checks that their names differ from dice."""

import re
from collections import Counter
from collections.abc import Mapping

from rules.notation.faults import MAX_NAME
from rules.notation.modifiers import LOOKS_LIKE_MODIFIER, SPELLINGS
from rules.notation.scanner import DIE, OTHER_DIE, Scanner, fold, one_line
from rules.text.errors import RuleError, quoted
from rules.text.names import unmarked

BUILT_IN = {"dndstats": "6x 4d6kh3"}
EDGE_WORD = r"(?:adv(?:antage)?|dis(?:adv(?:antage)?)?)\b"
DICE_OR_SUM = rf"(?<![^\W\d])(?:\d+ *)?{DIE}|[-+*/] *[\d(]|\b{LOOKS_LIKE_MODIFIER}"
"""This matches notation in the midst of words."""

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
    if _could_be_notation(key):
        raise RuleError(
            f"{quoted(one_line(name))} could be read as dice. Choose a name without dice, "
            "modifiers, adv or dis in it, such as “fireball”."
        )


def _could_be_notation(key: str) -> bool:
    notation = rf"{DICE_OR_SUM}|\b{EDGE_WORD}|^x *\d|^{OTHER_DIE}"
    return key in _RESERVED or bool(re.search(notation, key))


class SavedRolls:
    def __init__(self, saved: Mapping[str, str]) -> None:
        self.own = {key: text for name, text in saved.items() if (key := _key(name))}
        bare = {key: _key(unmarked(key)) for key in self.own}
        counts = Counter(bare.values())
        self._texts = {
            alias: self.own[key]
            for key, alias in bare.items()
            if alias and counts[alias] == 1 and not _could_be_notation(alias)
        }
        self._texts |= BUILT_IN | self.own
        longest_first = sorted(self._texts, key=len, reverse=True)
        names = (" +".join(map(re.escape, name.split())) for name in longest_first)
        # Kept out of other patterns, since a hundred long names are slow to compile.
        self._pattern = re.compile(rf" *({'|'.join(names)})(?![\w'])")

    def at(self, text: str, position: int) -> str:
        """Return the saved roll's name that starts here after any spaces, or "" if none does."""
        match = self._pattern.match(text, position)
        return match[1] if match else ""

    def after(self, pattern: str, text: str, position: int = 0) -> re.Match[str] | None:
        """Return the first match of `pattern` that is followed by a saved roll's name."""
        matches = re.compile(pattern).finditer(text, position)
        return next((match for match in matches if self.at(text, match.end())), None)

    def take(self, scanner: Scanner) -> tuple[str, str] | None:
        """Take the saved roll that comes next, if one does, and return its name and text."""
        if name := self.at(scanner.text, scanner.at):
            scanner.at = scanner.next + len(name)
            name = " ".join(name.split())
            return name, self._texts[name]
        return None
