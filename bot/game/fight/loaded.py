"""A stored fight, loaded: its game, what the bot keeps about it, and which member plays whom."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from bot import numbering
from bot.game.call import Call
from bot.game.fight.meta import FightMeta
from bot.game.fight.participants import Participants
from bot.game.fight.rights import News, Right, Rights
from bot.game.systems import system_of
from bot.store.errors import DamagedRowError
from bot.store.formats import checking
from bot.store.queries.fights import FightRow
from rules.codec import load_fight
from rules.engine.dice import fingerprint
from rules.engine.turns import in_order
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed, quoted
from rules.view import PUBLIC, Viewer, named

_MENTION = re.compile(r"<@!?(\d+)>")
NARRATOR = "Narrator"
MAX_ENTRIES = 50_000
"""In one fight's log. What ends the fight, and what follows from its end, may go past it."""


class DamagedFightError(DamagedRowError):
    def __init__(self, row: FightRow, fault: str) -> None:
        way_out = "" if row.ended_at else "/gm end or /fight start frees its channel. "
        super().__init__(
            fault,
            f"The bot's stored copy of {quoted(row.name)} is damaged, so the fight is set aside "
            f"and kept. {way_out}The bot's host may be able to mend it: see fracas doctor.",
        )
        self.row = row


class LoadedFight:
    """Raises DamagedFightError if the row cannot be read, at the latest on the use of `fight`."""

    def __init__(self, row: FightRow, now: int) -> None:
        self.row = row
        self.now = now
        with self._checking("desk"):
            if row.fault:
                raise DamagedRowError(row.fault)
            self.meta = FightMeta.model_validate(row.desk)

    @cached_property
    def fight(self) -> Fight:
        with self._checking("state"):
            system, state = system_of(self.row), self.row.state
            if not (state.fight and state.fight.system is system):
                state.fight = load_fight(system, state)
            fight = state.fight
            seats = {one.controller for one in fight.combatants.values()}
            known = {*fight.up, *self.meta.turns} <= fight.combatants.keys() and fight.round >= 0
            if not (known and seats <= {None, *range(len(self.meta.seats))}):
                raise DamagedRowError("its state refers to someone who is not in it")
        return fight

    @cached_property
    def participants(self) -> Participants:
        return Participants(self.row.state)

    @contextmanager
    def _checking(self, column: str) -> Iterator[None]:
        try:
            with checking(column):
                yield
        except DamagedRowError as error:
            raise DamagedFightError(self.row, error.fault) from error

    @property
    def log_length(self) -> int:
        return self.row.last_entry - sum(len(one.lost) for one in self.meta.restores)

    @property
    def log_is_full(self) -> bool:
        return self.log_length + self.meta.hidden_entries >= MAX_ENTRIES

    @property
    def latest(self) -> int:
        """The number of the latest entry, which unlike `row.last_entry` may be a hidden one."""
        return max(self.row.last_entry, self.meta.last_hidden, key=numbering.position)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.row.secret)

    @property
    def rights(self) -> Rights:
        return Rights(self.meta, lambda: [c.controller for c in self.fight.combatants.values()])

    @property
    def up(self) -> list[Combatant]:
        """Whom the fight is waiting on."""
        if self.fight.decided or self.row.ended_at or self.has_verdict:
            return []
        return [one for one in in_order(self.fight) if one.id in self.fight.up]

    @property
    def has_verdict(self) -> bool:
        """Whether it is a duel that is over, even if it is not yet ended."""
        return bool(self.meta.duel and self.meta.duel.verdict)

    @property
    def called_up(self) -> list[Combatant]:
        """Those who are up and have a turn token. The rest are about to be played automatically."""
        return [one for one in self.up if one.id in self.meta.turns]

    def open_requests(self) -> set[int]:
        """Return the entries that ask for an answer which can still be given."""
        if self.row.ended_at:
            return set()
        offers = self.meta.duel.offers.values() if self.meta.duel else ()
        acts = self.meta.queued.items()
        return {
            *self.meta.requests,
            *(one.asked for id_, one in acts if one.asked and id_ in self.fight.combatants),
            *(one.entry for one in offers if not one.answered),
        }

    def require_not_ended(self) -> None:
        if self.row.ended_at:
            raise RuleError(f"That fight has ended. {after_the_end(self.row)}")

    def seat_of(self, user_id: int) -> int | None:
        return self.meta.seats.index(user_id) if user_id in self.meta.seats else None

    def user_in(self, seat: int | None) -> int | None:
        return None if seat is None else self.meta.seats[seat]

    def player_of(self, one: Combatant) -> int | None:
        """None for one that is the GM's to play."""
        return self.user_in(one.controller)

    def answering_for(self, one: Combatant) -> tuple[int, ...]:
        """Whom to ping about a combatant's turn."""
        return self.rights.told(News.TURN, one.controller)

    def speaker_of(self, actors: Iterable[int], seat: int | None) -> str:
        """Words on a card are its character's only if its own player wrote them."""
        ones = [self.fight.combatants.get(id_) for id_ in set(actors)]
        if len(ones) == 1 and (one := ones[0]) and self.user_in(seat) in self.answering_for(one):
            return one.name
        return NARRATOR

    def away_until(self, one: Combatant) -> int | None:
        until = 0 if one.controller is None else self.meta.away.get(one.controller, 0)
        return until if until > self.now else None

    def due(self, ones: Iterable[Combatant]) -> int | None:
        """The earliest deadline of their open turns."""
        turns = (self.meta.turns.get(one.id) for one in ones)
        return min((turn.due for turn in turns if turn and turn.due), default=None)

    def viewer(self, user_id: int) -> Viewer:
        controls = frozenset(one.id for one in self.characters_of(user_id))
        return Viewer(self.rights.allows(user_id, Right.SEE_SECRETS), controls)

    def characters_of(self, user_id: int) -> list[Combatant]:
        return [one for one in self.fight.combatants.values() if self.player_of(one) == user_id]

    def own(self, user_id: int) -> list[Combatant]:
        """Those whose turns this member is expected to take."""
        not_others = (one for one in in_order(self.fight) if self.player_of(one) in (user_id, None))
        return [one for one in not_others if user_id in self.answering_for(one)]

    def may_play(self, user_id: int) -> bool:
        """Whether a member could act for anyone here."""
        return bool(self.own(user_id)) or self.rights.allows(user_id, Right.PLAY)

    def waiting_on(self, user_id: int) -> list[Combatant]:
        return [one for one in self.called_up if user_id in self.answering_for(one)]

    def named(self, user_id: int, typed: str, *, or_reserve: bool = False) -> Combatant:
        """The combatant that a member means by a name, or by a mention of its player."""
        viewer = self.viewer(user_id) if or_reserve else PUBLIC
        return named(self.fight, self.without_mentions(typed), viewer)

    def all_named(self, user_id: int, typed: str) -> list[Combatant]:
        return self.fight.all_named(self.without_mentions(typed))

    def without_mentions(self, typed: str, *, between: str = ",") -> str:
        """The text with each mention of a player replaced by their character's name."""

        def character(mention: re.Match[str]) -> str:
            if any(mention[0] in one.name for one in self.fight.combatants.values()):
                return mention[0]  # It is part of a name.
            played = [one.name for one in self.own(int(mention[1])) if self.player_of(one)]
            if not played:
                raise RuleError("That member plays nobody in this fight. Type a combatant's name.")
            if len(played) > 1:
                raise RuleError(f"That member plays {listed(played, 'and')}. Type one's name.")
            return played[0] + between

        # Discord puts a space, and no comma, between mentions.
        return _MENTION.sub(character, typed).rstrip(", ") if "<@" in typed else typed

    def actor(self, call: Call, typed: str) -> Combatant:
        """The combatant that a member names, or else the only one that they can mean."""
        if typed.strip():
            one = self.named(call.user_id, typed)
            self.rights.require(call, Right.PLAY, one.controller, one.name)
            return one
        own = self.own(call.user_id)
        if not (own or self.may_play(call.user_id)):
            self.rights.require(call, Right.JOIN)
            raise RuleError("You have no character in this fight. Enter it with /join.")
        meant = [one for one in own if one.id in self.fight.up] or own
        if len(meant) != 1:
            names = listed(one.name for one in meant or in_order(self.fight))
            raise RuleError(f"Say who acts with the actor option: {names or 'add someone first'}.")
        return meant[0]


def after_the_end(row: FightRow) -> str:
    final = isinstance(row.desk, dict) and (row.desk.get("duel") or row.desk.get("revealed"))
    reopening = "" if final else ", and a GM can /gm reopen it"
    return f"/fight log and /fight export still show it{reopening}."
