"""Defines refusals whose way out depends on where the fight is played, and on who referees it."""

from enum import Enum

from rules.text.errors import RuleError


class WayOut(Enum):
    """Lists what a refused user can do next. Each value is the wording that names no command."""

    BEGIN = "Begin it first."
    SEE_TURN = "Play the turn that is up."
    ADD_ANYONE = "Add some more."
    ADD_SIDE = "Add another side."
    ADD_FOES = "Add some foes."
    ADD_PARTY = "The party is missing: add someone, such as {example}."
    ADD_OR_END = "Add more foes, or end it."
    MAKE_ROOM = "Remove some to make room."
    REMOVE = "To take them out, remove them."
    RAISE_MAXIMUM = "To raise the maximum, set hp={hp}."
    WIDEN_FIELD = "Give it more lanes or length."
    PLACE_CORPSES = "Corpses are placed by a field setting."
    LAY_MAP = "Lay one out first."
    ENLARGE_MAP = "Make it larger."
    SEE_MAP = "Choose a nearer cell."
    MOVE_FIRST = "Move first, or choose another target."
    PLACE_INSTEAD = "Move someone on it instead."
    CHANGE_RANGE = "Use another weapon, or {verb} with {target} as target."
    OTHER_ACTION = "Close in for melee, or take another action."
    RAISE_FIRST = "Raise one first."
    RELEASE = "Stay near it, or release it."
    ORDER_VERTIGO = "To answer attacks with it, give the order vertigo=self."
    AWARD = "The GM can award another."
    REVIVE = "To bring them back, set dead=default."


class BlockedError(RuleError):
    """A request was refused, with a way out that the caller may reword using `details`."""

    def __init__(self, cause: str, way_out: WayOut, details: dict[str, str] | None = None) -> None:
        super().__init__(cause, way_out, details)
        self.cause, self.way_out, self.details = cause, way_out, details or {}

    def worded(self, way_out: str) -> str:
        return f"{self.cause} {way_out.format_map(self.details)}"

    def __str__(self) -> str:
        return self.worded(self.way_out.value)


class NoChangeError(RuleError):
    """The request was refused because it would change nothing."""
