"""Who may do what in a fight, and who is told what. Nothing else reads a fight's list of GMs."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto

from bot.game.call import Call
from bot.game.fight.meta import FightMeta
from rules.text.errors import RuleError


class Role(Flag):
    ANYONE = auto()
    SEATED = auto()
    """Has taken part at some time."""
    PLAYER = auto()
    """Plays someone who is in the fight now."""
    OWNER = auto()
    """Of the combatant or the words in question. What has no member is the GM's."""
    GM = auto()
    MODERATOR = auto()
    STAND_IN = auto()
    """A moderator, while the fight has no GM."""


class Right(Enum):
    TAKE_PART = auto()
    RUN = auto()
    """Change the game by hand, set its pace, undo, end and reopen it."""
    DECIDE = auto()
    """Answer requests, and do without asking what others must ask for."""
    APPOINT = auto()
    REVEAL_DICE = auto()
    SEE_SECRETS = auto()
    PLAY = auto()
    """Act, narrate and give orders for a combatant."""
    PLAY_WHILE_PAUSED = auto()
    GIVE_PERSONAL_ORDERS = auto()
    ROLL_FOR_GM = auto()
    ADD_OWN_POST = auto()
    EDIT_WORDS = auto()
    """Put a post into the log, or take words out."""


class News(Enum):
    TURN = auto()
    FALL = auto()
    ANSWER = auto()
    REQUEST = auto()
    LATE = auto()
    STANDSTILL = auto()
    PRIVATE_ROLL = auto()
    CUE_NOTE = auto()
    END = auto()
    RESTORE = auto()


@dataclass(frozen=True)
class Policy:
    may: Mapping[Right, tuple[Role, str]]
    """Who has each right, and what anyone else is told. `{name}` is the combatant in question."""
    told: Mapping[News, Role]


PAUSED = "The fight is paused. The GM goes on with /gm resume."
_GM_ONLY = "Only this fight's GM can do that. Ask them, or have them add you with /gm share."

REFEREED = Policy(
    may={
        Right.TAKE_PART: (Role.ANYONE, ""),
        Right.RUN: (Role.GM, _GM_ONLY),
        Right.DECIDE: (Role.GM, _GM_ONLY),
        Right.APPOINT: (Role.GM | Role.MODERATOR, _GM_ONLY),
        Right.REVEAL_DICE: (Role.GM | Role.STAND_IN, _GM_ONLY),
        Right.SEE_SECRETS: (Role.GM, _GM_ONLY),
        Right.PLAY: (
            Role.OWNER | Role.GM,
            "{name} is not your character. Act as your own, or ask the GM to give it to you "
            "with /gm set.",
        ),
        Right.PLAY_WHILE_PAUSED: (Role.GM, PAUSED),
        Right.GIVE_PERSONAL_ORDERS: (Role.OWNER, "Only {name}'s player can set that. Ask them."),
        Right.ROLL_FOR_GM: (
            Role.SEATED,
            "A roll for the GM takes a place in this fight. Enter it with /join.",
        ),
        Right.ADD_OWN_POST: (Role.PLAYER | Role.GM, _GM_ONLY),
        Right.EDIT_WORDS: (Role.OWNER | Role.GM, _GM_ONLY),
    },
    told={
        News.TURN: Role.OWNER,
        News.FALL: Role.OWNER,
        News.ANSWER: Role.OWNER,
        News.REQUEST: Role.GM,
        News.LATE: Role.GM,
        News.STANDSTILL: Role.GM,
        News.PRIVATE_ROLL: Role.GM,
        News.CUE_NOTE: Role.GM,
        News.END: Role.PLAYER | Role.GM,
        News.RESTORE: Role.PLAYER | Role.GM,
    },
)


class Rights:
    """The policy, applied to one fight. `owner` is always the seat of the thing in question."""

    def __init__(self, meta: FightMeta, playing: Callable[[], Collection[int | None]]) -> None:
        self._meta = meta
        self._playing = playing
        self._policy = REFEREED

    def allows(
        self,
        user_id: int | None,
        right: Right,
        owner: int | None = None,
        *,
        moderator: bool = False,
    ) -> bool:
        roles, _ = self._policy.may[right]
        if Role.ANYONE in roles or user_id in self.users(roles, owner):
            return True
        standing_in = Role.STAND_IN in roles and not self.users(Role.GM)
        return moderator and (Role.MODERATOR in roles or standing_in)

    def require(self, call: Call, right: Right, owner: int | None = None, name: str = "") -> None:
        if not self.allows(call.user_id, right, owner, moderator=call.moderator):
            raise RuleError(self._policy.may[right][1].format(name=name))

    def told(self, news: News, owner: int | None = None) -> tuple[int, ...]:
        return self.users(self._policy.told[news], owner)

    def users(self, roles: Role, owner: int | None = None) -> tuple[int, ...]:
        """The members who have any of these roles in the fight."""
        members, gms = self._meta.seats, self._meta.gms
        seats: list[int | None] = [*gms] if Role.GM in roles else []
        if Role.OWNER in roles:
            seats += [owner] if owner is not None and members[owner] else gms
        if Role.PLAYER in roles:
            seats += self._playing()
        if Role.SEATED in roles:
            seats += range(len(members))
        users = (members[seat] for seat in seats if seat is not None)
        return tuple(dict.fromkeys(filter(None, users)))

    def appoint(self, seat: int, *, alone: bool) -> None:
        self._meta.gms = [seat] if alone else [*self._meta.gms, seat]

    def dismiss(self, seat: int) -> None:
        self._meta.gms = [other for other in self._meta.gms if other != seat]
