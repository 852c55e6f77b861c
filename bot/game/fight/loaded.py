"""Loads a stored fight, which is a game whose state is the rules' `Fight`."""

from collections.abc import Iterable
from functools import cached_property

from bot.game.call import Call
from bot.game.common.loaded import NARRATOR, LoadedGame
from bot.game.common.rights import DUEL, REFEREED, Policy, Right
from bot.game.fight.meta import FightMeta
from bot.game.fight.participants import Participants
from bot.store.errors import DamagedRowError
from bot.store.queries.fights import GameRow
from rules.codec import load_fight
from rules.engine.turns import in_order
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError
from rules.view import PUBLIC, named


class LoadedFight(LoadedGame[FightMeta, Combatant]):
    meta_model = FightMeta

    @cached_property
    def fight(self) -> Fight:
        with self._checking("state"):
            system, state = self.system, self.row.state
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

    @property
    def cast(self) -> list[Combatant]:
        return [*self.fight.combatants.values()]

    @property
    def policy(self) -> Policy:
        return DUEL if self.meta.duel else REFEREED

    @property
    def up(self) -> list[Combatant]:
        """Return whom the fight is waiting on."""
        if self.fight.decided or self.row.ended_at or self.has_verdict:
            return []
        return [one for one in in_order(self.fight) if one.id in self.fight.up]

    @property
    def has_verdict(self) -> bool:
        """Tell whether it is a duel that is over, even if it is not yet ended."""
        return bool(self.meta.duel and self.meta.duel.verdict)

    @property
    def called_up(self) -> list[Combatant]:
        """Return those who are up and have a turn token. The rest will play automatically."""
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

    def speaker_of(self, actors: Iterable[int], seat: int | None) -> str:
        """Return whose words a card shows: its character's if their player wrote them.

        Anyone else's words go under the narrator's name.
        """
        ones = [self.fight.combatants.get(id_) for id_ in set(actors)]
        if len(ones) == 1 and (one := ones[0]) and self.user_in(seat) in self.answering_for(one):
            return one.name
        return NARRATOR

    def away_until(self, one: Combatant) -> int | None:
        until = 0 if one.controller is None else self.meta.away.get(one.controller, 0)
        return until if until > self.now else None

    def due(self, ones: Iterable[Combatant]) -> int | None:
        """Return the earliest deadline of these combatants' open turns."""
        turns = (self.meta.turns.get(one.id) for one in ones)
        return min((turn.due for turn in turns if turn and turn.due), default=None)

    def own(self, user_id: int) -> list[Combatant]:
        """Return those whose turns this member is expected to take."""
        not_others = (one for one in in_order(self.fight) if self.player_of(one) in (user_id, None))
        return [one for one in not_others if user_id in self.answering_for(one)]

    def waiting_on(self, user_id: int) -> list[Combatant]:
        return [one for one in self.called_up if user_id in self.answering_for(one)]

    def named(self, user_id: int, typed: str, *, or_reserve: bool = False) -> Combatant:
        """Return the combatant that a member means by a name, or by a mention of its player."""
        viewer = self.viewer(user_id) if or_reserve else PUBLIC
        return named(self.fight, self.without_mentions(typed), viewer)

    def all_named(self, user_id: int, typed: str) -> list[Combatant]:
        return self.fight.all_named(self.without_mentions(typed))

    def _is_likely_actor(self, one: Combatant) -> bool:
        return one.id in self.fight.up

    def _outsider_refusal(self, call: Call) -> RuleError:
        if not self.rights.allows(call.user_id, Right.JOIN):
            return self.rights.refusal(Right.JOIN)
        return RuleError("You have no character in this fight. Enter it with /join.")


def after_the_end(row: GameRow) -> str:
    final = isinstance(row.meta, dict) and (row.meta.get("duel") or row.meta.get("revealed"))
    reopening = "" if final else ", and a GM can /gm reopen it"
    return f"/fight log and /fight export still show it{reopening}."
