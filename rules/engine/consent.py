"""Guards the orders that only a character's own player may give, such as consent to its death."""

from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed
from rules.text.stats import Stats


def hand_over(one: Combatant, controller: int | None) -> None:
    """Give a combatant to a seat. Its first player stays its own, and personal orders lapse."""
    own = one.controller if one.away_from is None else one.away_from
    one.controller, one.away_from = controller, None if controller == own else own
    _keep_only(one, {})


def give_orders(one: Combatant, orders: Stats) -> None:
    one.orders = one.orders.changed(orders)
    if one.away_from is not None and (personal := _personal_orders(one)):
        raise RuleError(
            f"Only {one.name}'s own player can set {listed(personal)}. "
            "The character has to be handed back to them first."
        )


def without_old_consent(restored: Fight, now: Fight) -> Fight:
    """Return a fight that undo or redo restored, with only the personal orders given now.

    An image must not bring back a consent that was withdrawn, or that someone else gave.
    """
    restored = restored.copy()
    for one in restored.combatants.values():
        if one.orders.personal and (one.controller, one.away_from) != (None, None):
            same = now.combatants.get(one.id)
            with_own_player = same and same.controller == one.controller and one.away_from is None
            _keep_only(one, _personal_orders(same) if same and with_own_player else {})
    return restored


def _personal_orders(one: Combatant) -> dict[str, str]:
    return {key: value for key, value in one.orders.typed().items() if key in one.orders.personal}


def _keep_only(one: Combatant, personal: Stats) -> None:
    one.orders = one.orders.changed({**dict.fromkeys(one.orders.personal, "default"), **personal})
