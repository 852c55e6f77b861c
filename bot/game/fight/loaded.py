"""A stored fight, opened: the game, the desk, and who is who."""

from collections.abc import Iterable
from functools import cached_property

from bot.game.fight.meta import FightMeta
from bot.game.systems import system_of
from bot.store.fights import FightRow
from rules.codec import load_fight
from rules.engine.turns import in_order
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed
from rules.view import Viewer


class LoadedFight:
    def __init__(self, row: FightRow, now: int) -> None:
        self.row = row
        self.now = now
        self.meta = FightMeta.model_validate(row.desk)

    @cached_property
    def fight(self) -> Fight:
        return load_fight(system_of(self.row), self.row.state)

    @property
    def up(self) -> list[Combatant]:
        """Whom the fight is waiting on."""
        if self.fight.decided or self.row.ended_at:
            return []
        return [one for one in in_order(self.fight) if one.id in self.fight.up]

    @property
    def gms(self) -> list[int]:
        return [user_id for seat in self.meta.gms if (user_id := self.meta.seats[seat])]

    def seat_of(self, user_id: int) -> int | None:
        return self.meta.seats.index(user_id) if user_id in self.meta.seats else None

    def user_in(self, seat: int | None) -> int | None:
        return None if seat is None else self.meta.seats[seat]

    def player_of(self, one: Combatant) -> int | None:
        """None for one that is the GM's to play."""
        return self.user_in(one.controller)

    def answering_for(self, one: Combatant) -> list[int]:
        """Whom to ping about a combatant."""
        player = self.player_of(one)
        return [player] if player else self.gms

    def away_until(self, one: Combatant) -> int | None:
        until = 0 if one.controller is None else self.meta.away.get(one.controller, 0)
        return until if until > self.now else None

    def due(self, ones: Iterable[Combatant]) -> int | None:
        """The earliest deadline of these open turns."""
        return min(filter(None, (self.meta.turns[one.id].due for one in ones)), default=None)

    def viewer(self, user_id: int) -> Viewer:
        controls = (
            one.id for one in self.fight.combatants.values() if self.player_of(one) == user_id
        )
        return Viewer(is_gm=user_id in self.gms, controls=frozenset(controls))

    def own(self, user_id: int) -> list[Combatant]:
        """Those whose turns this member is expected to take."""
        return [one for one in in_order(self.fight) if user_id in self.answering_for(one)]

    def waiting_on(self, user_id: int) -> list[Combatant]:
        up = [] if self.meta.paused else self.up
        return [one for one in up if user_id in self.answering_for(one)]

    def require_gm(self, user_id: int) -> None:
        if user_id not in self.gms:
            raise RuleError(
                "Only this fight's GM can do that. Ask them, or have them add you with /gm share."
            )

    def require_control(self, user_id: int, one: Combatant) -> None:
        if user_id != self.player_of(one) and user_id not in self.gms:
            raise RuleError(
                f"{one.name} is not your character. Act as your own, or ask the GM to give it "
                "to you with /gm set."
            )

    def actor(self, user_id: int, typed: str) -> Combatant:
        """The combatant that a member names, or else the only one that they can mean."""
        if typed.strip():
            one = self.fight.named(typed)
            self.require_control(user_id, one)
            return one
        own = self.own(user_id)
        if not own and user_id not in self.gms:
            raise RuleError("You have no character in this fight. Enter it with /join.")
        meant = [one for one in own if one.id in self.fight.up] or own
        if len(meant) != 1:
            names = listed(one.name for one in meant or self.fight.combatants.values())
            raise RuleError(f"Say who acts with the actor option: {names or 'add someone first'}.")
        return meant[0]
