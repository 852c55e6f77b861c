"""Decides who may do what in a game, and who is told what. Nothing else reads its list of GMs."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum, Flag, auto

from bot.game.call import Call
from bot.game.common.meta import CHALLENGER, OPPONENT, Seating
from bot.game.common.ways_out import WITH_A_GM, WITHOUT_A_GM
from rules.text.errors import RuleError
from rules.text.ways_out import WayOut


class Role(Flag):
    NOBODY = 0
    ANYONE = auto()
    SEATED = auto()
    """The member has taken part at some time."""
    PLAYER = auto()
    """The member plays someone who is in the fight now."""
    OWNER = auto()
    """The member owns the combatant or the words in question. What has no member is the GM's."""
    OPPONENT = auto()
    """The member plays someone, and is not the owner."""
    DUELIST = auto()
    GM = auto()
    MODERATOR = auto()
    STAND_IN = auto()
    """The member is a moderator, and the fight has no GM."""


class Right(Enum):
    TAKE_PART = auto()
    JOIN = auto()
    RUN = auto()
    """This allows changing the game by hand, setting its pace, undoing, ending and reopening it."""
    DECIDE = auto()
    """This allows answering what the owner has asked for."""
    SKIP_ASKING = auto()
    GO_ON = auto()
    """This allows letting a fight in which nobody can act play on by itself."""
    AGREE = auto()
    """This allows accepting a challenge, or beginning it, for the owner's seat."""
    OFFER = auto()
    ANNUL = auto()
    APPOINT = auto()
    REVEAL_DICE = auto()
    SEE_SECRETS = auto()
    PLAY = auto()
    """This allows acting, narrating and giving orders for a combatant."""
    PLAY_WHILE_PAUSED = auto()
    GIVE_PERSONAL_ORDERS = auto()
    ROLL_FOR_GM = auto()
    ADD_OWN_POST = auto()
    EDIT_WORDS = auto()
    """This allows putting a post into the log, or taking words out."""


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
    """This says who has each right, and what others are told.

    `{name}` is the combatant concerned.
    """
    told: Mapping[News, Role]
    decider: str
    """Messages use this word for whoever answers requests."""
    strict: bool
    """If true, all that could favor oneself needs consent, and one's deadline runs meanwhile."""
    how_it_ends: str
    ways_out: Mapping[WayOut, str]


_NO_DUEL = "That is for duels, and this fight has a GM. Ask them."
_GM_ONLY = "Only this fight's GM can do that. Ask them, or have them add you with /gm share."

REFEREED = Policy(
    may={
        Right.TAKE_PART: (Role.ANYONE, ""),
        Right.JOIN: (Role.ANYONE, ""),
        Right.SKIP_ASKING: (Role.GM, _GM_ONLY),
        Right.GO_ON: (Role.GM, _GM_ONLY),
        Right.AGREE: (Role.NOBODY, _NO_DUEL),
        Right.OFFER: (Role.NOBODY, _NO_DUEL),
        Right.ANNUL: (Role.NOBODY, "Only a duel can be annulled. /gm share rescues this fight."),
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
        Right.PLAY_WHILE_PAUSED: (Role.GM, "The fight is paused. The GM goes on with /gm resume."),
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
    decider="the GM",
    strict=False,
    how_it_ends="Its GM can use /gm end",
    ways_out=WITH_A_GM,
)

_CAMPAIGN_GM_ONLY = (
    "Only this campaign's GM can do that. Ask them, or have them add you with /campaign share."
)
_NOT_IN_THE_PARTY = "You have no character in this campaign. Enter it with /campaign join."

CAMPAIGN = replace(
    REFEREED,
    may={
        **{
            right: (roles, _CAMPAIGN_GM_ONLY if refusal == _GM_ONLY else refusal)
            for right, (roles, refusal) in REFEREED.may.items()
        },
        Right.PLAY: (Role.OWNER | Role.GM, "{name} is not your character. Ask its player."),
        Right.ROLL_FOR_GM: (Role.PLAYER | Role.GM, _NOT_IN_THE_PARTY),
        Right.ADD_OWN_POST: (Role.PLAYER | Role.GM, _NOT_IN_THE_PARTY),
    },
    how_it_ends="Its GM can use /campaign end",
)

_NO_GM = (
    "A duel has no GM. /offer asks your opponent for an undo, a pause or a draw, and "
    "/act action:yield gives up."
)
_NOT_YOURS = "Only the duelists can do that. Challenge someone with /duel."

DUEL = Policy(
    may={
        Right.TAKE_PART: (Role.ANYONE, ""),
        Right.JOIN: (Role.NOBODY, "A duel is for two, with the sheets that they agreed on."),
        Right.SKIP_ASKING: (Role.NOBODY, _NO_GM),
        Right.GO_ON: (Role.DUELIST, _NOT_YOURS),
        Right.AGREE: (Role.OWNER, "That button is for {name}."),
        Right.OFFER: (Role.DUELIST, _NOT_YOURS),
        Right.ANNUL: (Role.MODERATOR, "That takes the Manage Server permission. Ask a moderator."),
        Right.RUN: (Role.NOBODY, _NO_GM),
        Right.DECIDE: (Role.OPPONENT, "That is for the other duelist to answer."),
        Right.APPOINT: (Role.NOBODY, "A duel cannot be given a GM. A moderator can /annul it."),
        Right.REVEAL_DICE: (Role.NOBODY, "A duel reveals its dice by itself, as it ends."),
        Right.SEE_SECRETS: (Role.NOBODY, _NO_GM),
        Right.PLAY: (Role.OWNER, "{name} is not your character. Act as your own."),
        Right.PLAY_WHILE_PAUSED: (Role.NOBODY, "The duel is paused. Use /offer what:resume."),
        Right.GIVE_PERSONAL_ORDERS: (Role.OWNER, "Only {name}'s player can set that."),
        Right.ROLL_FOR_GM: (Role.NOBODY, "A duel has no GM. Roll for everyone, or for yourself."),
        Right.ADD_OWN_POST: (Role.DUELIST, _NOT_YOURS),
        Right.EDIT_WORDS: (Role.OWNER, "Those words are someone else's."),
    },
    told={
        News.TURN: Role.OWNER,
        News.FALL: Role.OWNER,
        News.ANSWER: Role.OWNER,
        News.REQUEST: Role.OPPONENT,
        News.LATE: Role.NOBODY,
        News.STANDSTILL: Role.DUELIST,
        News.PRIVATE_ROLL: Role.NOBODY,
        News.END: Role.DUELIST,
        News.CUE_NOTE: Role.NOBODY,
        News.RESTORE: Role.DUELIST,
    },
    decider="your opponent",
    strict=True,
    how_it_ends="It is a duel, which ends by itself. A moderator can /annul it",
    ways_out=WITHOUT_A_GM,
)


class Rights:
    """Applies a policy to one game. `owner` is always the seat of the thing in question."""

    def __init__(
        self, meta: Seating, policy: Policy, playing: Callable[[], Collection[int | None]]
    ) -> None:
        self._meta = meta
        self._playing = playing
        self.policy = policy

    def allows(
        self,
        user_id: int | None,
        right: Right,
        owner: int | None = None,
        *,
        moderator: bool = False,
    ) -> bool:
        roles, _ = self.policy.may[right]
        if Role.ANYONE in roles or user_id in self.users(roles, owner):
            return True
        standing_in = Role.STAND_IN in roles and not self.users(Role.GM)
        return moderator and (Role.MODERATOR in roles or standing_in)

    def require(self, call: Call, right: Right, owner: int | None = None, name: str = "") -> None:
        if not self.allows(call.user_id, right, owner, moderator=call.moderator):
            raise self.refusal(right, name)

    def refusal(self, right: Right, name: str = "") -> RuleError:
        return RuleError(self.policy.may[right][1].format(name=name))

    def told(self, news: News, owner: int | None = None) -> tuple[int, ...]:
        return self.users(self.policy.told[news], owner)

    def users(self, roles: Role, owner: int | None = None) -> tuple[int, ...]:
        """Return the members who have any of these roles in the fight."""
        members, gms = self._meta.seats, self._meta.gms
        seats: list[int | None] = [*gms] if Role.GM in roles else []
        if Role.OWNER in roles:
            seats += [owner] if owner is not None and members[owner] else gms
        if Role.PLAYER in roles:
            seats += self._playing()
        if Role.DUELIST in roles:
            seats += (CHALLENGER, OPPONENT)
        if Role.OPPONENT in roles and owner is not None:
            seats += (seat for seat in self._playing() if seat != owner)
        if Role.SEATED in roles:
            seats += range(len(members))
        users = (members[seat] for seat in seats if seat is not None)
        return tuple(dict.fromkeys(filter(None, users)))

    def appoint(self, seat: int, *, alone: bool) -> None:
        self._meta.gms = [seat] if alone else [*self._meta.gms, seat]

    def dismiss(self, seat: int) -> None:
        self._meta.gms = [other for other in self._meta.gms if other != seat]
