"""The commands that get a member past a refusal by the rules."""

from collections.abc import Mapping

from rules.text.errors import RuleError
from rules.text.ways_out import BlockedError, WayOut

WITH_A_GM = {
    WayOut.BEGIN: "The GM starts it with /gm begin.",
    WayOut.SEE_TURN: "/status shows whose turn it is.",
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
    WayOut.REVIVE: "To bring them back, give the sheet dead=default, as with /sheet edit.",
}
WITHOUT_A_GM = {
    WayOut.BEGIN: "The opponent presses Accept, and then the challenger Begin.",
    WayOut.SEE_TURN: WITH_A_GM[WayOut.SEE_TURN],
    WayOut.REVIVE: WITH_A_GM[WayOut.REVIVE],
}


def refusal_text(error: RuleError, ways_out: Mapping[WayOut, str] = WITH_A_GM) -> str:
    """A refusal as a member reads it."""
    if isinstance(error, BlockedError):
        return error.worded(ways_out.get(error.way_out, "")).strip()
    return str(error)
