"""Finds and erases a member's own words inside stored JSON.

Words that the game has to carry along, such as a cue's or a `/do`'s, are signed: the object that
holds them has its writer's user id as `author`. Every copy keeps that, in a fight's state, its log
and undo images, a campaign or somebody else's encounter, so no list of those places is needed.
"""

from collections.abc import Iterator
from typing import Any

AUTHOR = "author"
_WORDS = ("text", "say", "note", "what", "roll", "damage", "heal")
"""These keys hold signed text. The last three are a `/do`'s dice, which can end in a comment."""
_CUE_EFFECTS = ("bring", "say", "note", "stats", "hp", "rename")


def words_by(author: int, stored: Any) -> Iterator[str]:
    """Yield each text in a JSON value that this member has signed."""
    if isinstance(stored, dict):
        if stored.get(AUTHOR) == author:
            yield from (stored[key] for key in _worded_keys(stored))
        stored = list(stored.values())
    if isinstance(stored, list):
        for inner in stored:
            yield from words_by(author, inner)


def without_words_by(author: int, stored: Any) -> Any:
    """Return a JSON value with this member's words emptied, less any cue that was only words."""
    if isinstance(stored, list):
        return [without_words_by(author, inner) for inner in stored]
    if not isinstance(stored, dict):
        return stored
    rest = {key: without_words_by(author, inner) for key, inner in stored.items()}
    if rest.get(AUTHOR) == author:
        rest |= dict.fromkeys(_worded_keys(rest), "")
        rest[AUTHOR] = None
    if rest.get("cues") != stored.get("cues"):
        rest["cues"] = [cue for cue in rest["cues"] if any(map(cue.get, _CUE_EFFECTS))]
    return rest


def _worded_keys(signed: dict[str, Any]) -> list[str]:
    return [key for key in _WORDS if signed.get(key) and isinstance(signed[key], str)]


def unsigned(stored: Any) -> Any:
    """Return a JSON value without its authors' ids, for a file that leaves the bot."""
    if isinstance(stored, list):
        return [unsigned(inner) for inner in stored]
    if not isinstance(stored, dict):
        return stored
    return {
        key: unsigned(inner)
        for key, inner in stored.items()
        if key != AUTHOR or isinstance(inner, str)  # A stat may have that name.
    }
