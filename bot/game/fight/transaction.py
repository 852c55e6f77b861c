"""A fight inside a write transaction: what is done to it is logged, and its messages owed."""

from collections.abc import Iterable, Sequence
from typing import Any

from bot.game.call import NOBODY, Call
from bot.game.fight.loaded import LoadedFight
from bot.store.fights import FightRow
from bot.store.log import Entry
from bot.store.outbox import EDITS, Kind, Owed
from bot.store.unit import UnitOfWork
from rules.codec import Parts, dump_action, dump_event, dump_fight, images, only_orders
from rules.engine.dice import DerivedDice
from rules.engine.step import step
from rules.model.actions import Action
from rules.model.events import Event, Said, Who
from rules.model.state import Fight

RECAP_ENTRIES = 6
EDIT_DELAY = 2
"""Seconds that an edit waits, so that a burst of changes costs one."""


class FightTransaction(LoadedFight):
    def __init__(self, row: FightRow, call: Call, store: UnitOfWork) -> None:
        super().__init__(row, call.now)
        self.call = call
        self.store = store
        self.entries: list[Entry] = []
        self.owed: list[Owed] = []
        self.renewed: set[int] = set()
        """Combatants whose open turn needs a new token, as its choices may have changed."""
        self.automatic_turns_off = False
        """Set so that the turns this sitting opens are not played automatically."""
        self._cause = call.cause or f"timer-{row.last_entry}"
        self._seated = len(self.meta.seats) if row.last_entry else 0

    def seat(self, user_id: int) -> int:
        """A member's seat, which they are given if they have none."""
        if user_id not in self.meta.seats:
            self.meta.seats.append(user_id)
        return self.meta.seats.index(user_id)

    def dice(self) -> DerivedDice:
        """The dice of the next entry."""
        return DerivedDice(self.row.secret, self.row.last_entry + 1, self._next_cause())

    def play(self, action: Action, *, announce: bool = True) -> Entry:
        dice = self.dice()
        after, events = step(self.fight, action, dice)
        return self.record(dump_action(action), events, after, dice.rolled, announce=announce)

    def note(self, kind: str, *lines: str, announce: bool = True, **details: Any) -> Entry:
        """Log something that leaves the game as it is."""
        events = [Said(text=line) for line in lines]
        return self.record({"kind": kind, **details}, events, announce=announce)

    def record(
        self,
        action: dict[str, Any],
        events: Sequence[Event],
        after: Fight | None = None,
        dice: Iterable[tuple[int, int]] = (),
        *,
        announce: bool = True,
    ) -> Entry:
        state = dump_fight(after) if after else self.row.state
        before_image, after_image = images(self.row.state, state)
        entry = Entry(
            fight_id=self.row.id,
            number=self.row.last_entry + 1,
            at=self.now,
            seat=None if self.call.user_id == NOBODY else self.seat(self.call.user_id),
            cause=self._next_cause(),
            action=action,
            dice=list(dice),
            events=[dump_event(event) for event in events],
            before=before_image,
            after=after_image,
            undoable=_is_undoable(action["kind"], after_image),
        )
        self.entries.append(entry)
        self.row.last_entry, self.row.state, self.fight = entry.number, state, after or self.fight
        if entry.undoable:
            self.meta.redo.clear()
        self._close_spent_turns()
        if self.fight.round:
            self._remember_targets(events)
        if announce:
            self.owe("card")
        return entry

    def owe(self, kind: Kind, entry: int | None = None, about: Iterable[int] = ()) -> None:
        edit = kind in EDITS
        self.owed.append(
            Owed(
                fight_id=self.row.id,
                guild_id=self.row.guild_id,
                lane="edit" if edit else "send",
                kind=kind,
                entry=entry or self.row.last_entry,
                cause="" if self.owed else self.call.cause,
                about=list(about),
                due_at=self.now + EDIT_DELAY * edit,
            )
        )

    async def save(self) -> None:
        self.row.desk = self.meta.model_dump(mode="json")
        await self.store.fights.save(self.row)
        newcomers = filter(None, self.meta.seats[self._seated :])
        await self.store.fights.add_members(self.row.id, newcomers)
        if self.entries:
            await self.store.log.append(self.entries)
        if self.owed:
            await self.store.outbox.add(self.owed)

    def _next_cause(self) -> str:
        return f"{self._cause}+{len(self.entries)}" if self.entries else self._cause

    def _close_spent_turns(self) -> None:
        up = {one.id: one.controller for one in self.up}
        self.meta.turns = {
            id_: turn
            for id_, turn in self.meta.turns.items()
            if id_ in up and (turn.round, turn.seat) == (self.fight.round, up[id_])
        }

    def _remember_targets(self, events: Sequence[Event]) -> None:
        targets = (getattr(event, "target", None) for event in events)
        for id_ in {target.id for target in targets if isinstance(target, Who)}:
            if id_ in self.fight.combatants and self.fight.combatants[id_].controller is not None:
                earlier = self.meta.touched.get(id_, [])[1 - RECAP_ENTRIES :]
                self.meta.touched[id_] = [*earlier, self.row.last_entry]


def _is_undoable(kind: str, image: Parts) -> bool:
    """A miss is, though it may change nothing. Standing orders are not the GM's to undo."""
    return kind == "act" or not (kind in ("undo", "redo") or only_orders(image))
