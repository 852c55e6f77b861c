"""Builds the buttons of a turn."""

from collections.abc import Sequence

from bot.game.fight.choices import PASS_BUTTON, choices, fingerprint, goes_without_saying, key_of
from bot.game.fight.loaded import LoadedFight
from bot.views import Offer, TurnMenu
from rules.model.actions import Choice
from rules.model.state import Combatant
from rules.view import view_drawing

ON_A_PROMPT = 3
"""A prompt has this many offers. The others of its five buttons are Pass and More."""


def groups_of(
    loaded: LoadedFight, one: Combatant, buttons: int | None = None
) -> dict[str, list[Choice]]:
    """Group a combatant's choices by the key of the button that each is under."""
    groups: dict[str, list[Choice]] = {}
    for choice in choices(loaded, one, buttons):
        groups.setdefault(choice.button, []).append(choice)
    return {fingerprint(label): group for label, group in groups.items()}


def actions_menu(loaded: LoadedFight, one: Combatant, *, everyday: bool = False) -> TurnMenu:
    """Build a menu with a button for each kind of act. One that would act at once says how."""
    offers = []
    for key, group in groups_of(loaded, one, ON_A_PROMPT if everyday else None).items():
        first = group[0]
        if everyday and first.more:
            continue
        if len(group) > 1 or goes_without_saying(loaded, group):
            offers.append(Offer(first.button, key, plays=False))
        else:
            named = first.label.casefold().startswith(first.button.casefold())
            label = first.label if named else f"{first.button}: {first.label}"
            offers.append(Offer(label, key_of(first), plays=True))
    return _menu(loaded, one, offers)


def options_menu(loaded: LoadedFight, one: Combatant, group: Sequence[Choice]) -> TurnMenu:
    return _menu(loaded, one, [Offer(c.label, key_of(c), plays=True) for c in group])


def shared_menu(loaded: LoadedFight, token: int, ones: Sequence[Combatant]) -> TurnMenu:
    """Build the menu for several who are up together: their usual act, and Pass."""
    firsts = (choices(loaded, one, 1)[0].button for one in ones)  # Costly, so no more than needed.
    main = next((label for label in firsts if label != PASS_BUTTON), PASS_BUTTON)
    usual = dict.fromkeys([main, PASS_BUTTON] if ones else [])
    drawing, legend = view_drawing(loaded.fight)
    return TurnMenu(
        fight_id=loaded.row.id,
        token=token,
        actor_id=0,
        offers=[Offer(label, fingerprint(label), plays=False) for label in usual],
        drawing=drawing,
        legend=legend,
    )


def actors_menus(loaded: LoadedFight, ones: Sequence[Combatant]) -> list[TurnMenu]:
    """Build menus that only name each combatant, for asking who acts."""
    turns = loaded.meta.turns
    return [
        TurnMenu(
            fight_id=loaded.row.id,
            token=turns[one.id].token,
            actor_id=one.id,
            name=one.name,
            offers=[],
        )
        for one in ones
    ]


def _menu(loaded: LoadedFight, one: Combatant, offers: list[Offer]) -> TurnMenu:
    drawing, legend = view_drawing(loaded.fight)
    return TurnMenu(
        fight_id=loaded.row.id,
        token=loaded.meta.turns[one.id].token,
        actor_id=one.id,
        name=one.name,
        offers=offers,
        has_map=loaded.fight.open_map is not None,
        drawing=drawing,
        legend=legend,
    )
