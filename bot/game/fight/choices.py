"""Decides what the buttons of a turn offer, and to whom."""

import hashlib
import json

from bot.game.common.rights import Right
from bot.game.fight.loaded import LoadedFight
from rules.engine.acts.choices import choices as legal_acts
from rules.model.actions import PASS, Act, Choice
from rules.model.state import Combatant
from rules.text.errors import RuleError, listed

PASS_BUTTON = "Pass"
STALE = "That button belongs to a turn that has moved on. /status has the buttons for this one."


class NotOfferedError(RuleError):
    """A button's turn is still open, but its choice is not among those on offer."""


def choices(loaded: LoadedFight, actor: Combatant, buttons: int | None = None) -> list[Choice]:
    """List a turn's choices. The everyday ones come first, and end with passing."""
    passing = Choice(PASS_BUTTON, PASS_BUTTON, Act(actor.id, PASS))
    return sorted(
        [*legal_acts(loaded.fight, actor, buttons), passing], key=lambda choice: choice.more
    )


def goes_without_saying(loaded: LoadedFight, group: list[Choice]) -> bool:
    """Tell whether the name of a group is enough to know what its button would do."""
    first, actor = group[0], loaded.fight.get(group[0].act.actor)
    fight = loaded.fight
    only_foe = first.act.verb == fight.system.attack_verb and len(fight.foes_of(actor)) == 1
    if fight.open_map and len(first.act.targets) > 1:  # Only its label says who is in the area.
        return False
    return len(group) == 1 and (first.label == first.button or only_foe)


def fingerprint(words: str) -> str:
    """Return a short name for these words, to fit the 100 characters of a button's id."""
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:12]


def key_of(choice: Choice) -> str:
    """Return what a choice's button carries. It stands for what the player read, and for whom."""
    return fingerprint(f"{choice.button}: {choice.label} {choice.act.targets}")


def holders(loaded: LoadedFight, user_id: int, token: int, actor_id: int) -> list[Combatant]:
    """Return whom a member may play with a turn button. 0 stands for any token or actor."""
    loaded.require_not_ended()
    if loaded.meta.paused:
        raise loaded.rights.refusal(Right.PLAY_WHILE_PAUSED)
    turns = loaded.meta.turns
    live = [
        one
        for one in loaded.called_up
        if token in (0, turns[one.id].token) and actor_id in (0, one.id)
    ]
    if not live:
        raise RuleError(STALE)
    own = [one for one in live if user_id in loaded.answering_for(one)]
    allowed = own or [c for c in live if loaded.rights.allows(user_id, Right.PLAY, c.controller)]
    if not allowed:
        names = listed((one.name for one in live), "and")
        raise RuleError(f"That button is for {names}, not for you. You are pinged on your turn.")
    return allowed
