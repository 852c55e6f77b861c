"""Names the commands that get a member past a refusal by the rules."""

from collections.abc import Mapping

from rules.text.errors import RuleError
from rules.text.ways_out import BlockedError, WayOut

_FOR_PLAYERS = {
    WayOut.SEE_TURN: "/status shows whose turn it is.",
    WayOut.SEE_MAP: "/map shows the cells in reach.",
    WayOut.MOVE_FIRST: "Move first with /move, or choose another target.",
    WayOut.CHANGE_RANGE: "Use another weapon, or /act {verb} with {target} as target.",
    WayOut.OTHER_ACTION: "Close in for melee, or use /act.",
    WayOut.RAISE_FIRST: "Use /act raise first.",
    WayOut.RELEASE: "Stay near it, or use /act release.",
    WayOut.ORDER_VERTIGO: "To answer attacks with it, use /orders set:vertigo=self.",
    WayOut.REVIVE: "To bring them back, give the sheet dead=default, as with /sheet edit.",
}
WITH_A_GM = _FOR_PLAYERS | {
    WayOut.BEGIN: "The GM starts it with /gm begin.",
    WayOut.ADD_ANYONE: "Players use /join, and the GM /gm add.",
    WayOut.ADD_SIDE: "Players press Join first, or the GM adds another side with /gm add.",
    WayOut.ADD_FOES: "Add some foes with /gm add.",
    WayOut.ADD_PARTY: "The party is missing: wait for players to join, or add stand-ins, "
    "as in /gm add name:{example} side:Players.",
    WayOut.ADD_OR_END: "The GM can add more foes, or use /gm end.",
    WayOut.MAKE_ROOM: "The GM can make room with /gm remove.",
    WayOut.REMOVE: "To take them out, use /gm remove.",
    WayOut.RAISE_MAXIMUM: "To raise the maximum, use /gm set stats:hp={hp}.",
    WayOut.WIDEN_FIELD: "The GM can give it more lanes or length with /gm field.",
    WayOut.PLACE_CORPSES: "The GM places corpses with /gm field.",
    WayOut.LAY_MAP: "The GM lays one out with /gm map.",
    WayOut.ENLARGE_MAP: "Make it larger with /gm map.",
    WayOut.PLACE_INSTEAD: "Move someone with /gm map instead.",
    WayOut.AWARD: "The GM can /campaign award another.",
}
WITHOUT_A_GM = _FOR_PLAYERS | {
    WayOut.BEGIN: "The opponent presses Accept, and then the challenger Begin.",
}


def refusal_text(error: RuleError, ways_out: Mapping[WayOut, str] = WITH_A_GM) -> str:
    """Word a refusal as a member reads it."""
    if isinstance(error, BlockedError):
        return error.worded(ways_out.get(error.way_out, "")).strip()
    return str(error)
