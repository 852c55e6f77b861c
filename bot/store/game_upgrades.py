"""Brings the rules' own parts of a row, a fight's state and its events, from format 1 to 2."""

from typing import Any

Values = dict[str, Any]

_NOWHERE = [-1, -1]
_OPEN_EFFECTS = ("prone", "defending", "guarded")


def state_from_1(parts: Values) -> Values:
    """Upgrade a whole state, or an undo image, where None stands for a part that is absent."""
    new = dict(parts)
    for name, part in parts.items():
        if part and name.startswith("combatant:"):
            new[name] = _combatant(part)
        elif name == "board" and "lanes" in part:  # Corleo's field became the common map.
            new[name] = board = dict(part)
            size = f"{board.pop('lanes')}x{board.pop('length')}"
            new["map"] = {"size": size, "walls": board.pop("obstacles"), "cover": ""}
    return new


def events_from_1(events: list[Values]) -> list[Values]:
    return [_delta_attack(one) if one["kind"] == "delta.attack" else one for one in events]


def _combatant(old: Values) -> Values:
    """Move what systems kept of a place and a turn into the fields that all of them now share."""
    status = dict(old["status"])
    new = old | {"status": status, "effects": [_effect(one) for one in old["effects"]]}
    if "mark" in status:
        start, cell = old.get("cell", _NOWHERE), status.pop("cell")
        new |= {"cell": start if old["id"] < 0 else cell, "placed": start != _NOWHERE}
        new |= {"moved": int(status.pop("moved")), "acted": status.pop("acted")}
        status["fate"] = None if status["fate"] == "left" else status["fate"]
    elif "attacked" in status:
        new |= {"moved": status.pop("moved"), "acted": status.pop("attacked")}
    elif "moves" in status:
        new["moved"] = status.pop("moves") or old.get("moved", 0)
    elif "engaging" in status:
        status["struck"] = status.get("struck") or status["engaging"]
    return new


def _effect(old: Values) -> Values:
    """Mark any bonus that is not the rules' own as secret, since its giver was not stored."""
    has_bonus = any(old.get(name) for name in ("heal", "temp_hp", "attack", "defense"))
    return old | {"secret": has_bonus and old["name"] not in _OPEN_EFFECTS}


def _delta_attack(old: Values) -> Values:
    having = {"pierce": old["pierced"], "bypass": old["bypassed"], "scaling": old["scaled"]}
    return old | {"traits": [name for name, applies in having.items() if applies]}
