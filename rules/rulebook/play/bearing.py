"""Finds a combatant's features and effects, and the modifiers that they bring to an act."""

from collections.abc import Collection, Iterator

from rules.model.state import Combatant
from rules.rulebook.book import PHASES, Modifier, Quality, Role, Rulebook
from rules.text.names import fold


def borne(book: Rulebook, one: Combatant) -> dict[str, int]:
    """Return the value of each feature and effect that it has, with all that those include."""
    found = {fold(effect.name): effect.value for effect in one.effects}
    if not book.qualities:
        return found
    found = {**getattr(one.sheet, "feature_values", {}), **found}
    waiting, immune = list(found), immunities(book, found)
    for name in waiting:
        for included in book.qualities[name].includes if name in book.qualities else ():
            if included not in found and included not in immune:
                found[included] = next(e.value for e in book.effects if e.name == included)
                waiting.append(included)
    return found


def immunities(book: Rulebook, names: Collection[str]) -> set[str]:
    qualities = (book.qualities[name] for name in names if name in book.qualities)
    return {effect for quality in qualities for effect in quality.immune}


def qualities_of(book: Rulebook, one: Combatant) -> Iterator[tuple[Quality, int]]:
    """Yield what it bears that has modifiers, grants or the like, each with its value."""
    for name, value in borne(book, one).items() if book.qualities else ():
        if quality := book.qualities.get(name):
            yield quality, value


def modifiers_for(
    book: Rulebook, names: Collection[str], actor: Combatant, target: Combatant
) -> list[tuple[Modifier, Quality, int]]:
    """List those that apply to an action with these names, in the order that they apply."""
    parties: tuple[tuple[Role, Combatant], ...] = (("me", actor), ("target", target))
    found = [
        (modifier, quality, value)
        for role, one in parties
        for quality, value in qualities_of(book, one)
        for modifier in quality.modifiers
        if modifier.role == role and (not modifier.of or not modifier.of.isdisjoint(names))
    ]
    return sorted(found, key=lambda each: PHASES.index(each[0].phase))
