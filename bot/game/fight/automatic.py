"""Turns that nobody has to wait for: queued actions, NPCs, and the orders of absent players.

They are played in slices, one a transaction, so that a large fight holds up no other.
"""

from collections.abc import Callable
from enum import Enum, auto
from time import thread_time

from bot.entries import Automatic, Why
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.fight.ways_out import refusal_text
from rules.engine.step import plan, step
from rules.model.actions import PASS, Act, Action
from rules.model.events import Event
from rules.model.state import Combatant
from rules.text.errors import RuleError

UNATTENDED_ROUNDS = 3
"""How many rounds play themselves after the last in which a person did anything."""
MAX_STEPS_A_TURN = 8


class Outcome(Enum):
    DONE = auto()
    """Whoever is up is a person's to play."""
    UNFINISHED = auto()
    """The slice ran out, and the timer goes on."""
    UNATTENDED = auto()
    """Nobody is there to play for."""


class Slice:
    """The work that one transaction may do. What a turn costs varies, so it is timed as well."""

    MOST_EVENTS = 500
    SECONDS = 0.06
    LEAST_TURNS = 6

    def __init__(self) -> None:
        self._until = thread_time() + self.SECONDS
        self._turns = self._events = 0

    def count(self, events: int) -> None:
        self._turns += 1
        self._events += events

    @property
    def spent(self) -> bool:
        overtime = self._turns >= self.LEAST_TURNS and thread_time() > self._until
        return overtime or self._events >= self.MOST_EVENTS


def follow_up(tx: FightTransaction) -> Outcome:
    """Play each turn that has just opened and needs nobody, until one needs somebody."""
    if tx.automatic_turns_off or tx.meta.paused:
        return Outcome.DONE
    _release_held_turns(tx)
    budget = Slice()
    while waiting := [one for one in tx.up if needs_nobody(tx, one)]:
        queued = [one for one in waiting if _has_queued(tx, one)]
        if not (queued or _attended(tx)):
            return Outcome.UNATTENDED
        if budget.spent:
            return Outcome.UNFINISHED
        if queued:
            budget.count(play_queued(tx, queued[0], "queued"))
        else:
            why = why_automatic(tx, waiting[0])
            play_for(tx, why, _matching(tx, why), budget)
    return Outcome.DONE


def play_for(
    tx: FightTransaction, why: Why, chosen: Callable[[Combatant], bool], budget: Slice | None = None
) -> None:
    """Play, as one entry, one turn each of the chosen who are up or who come up meanwhile."""
    fight, dice, budget = tx.fight, tx.dice(), budget or Slice()
    acts: list[Action] = []
    events: list[Event] = []
    played: set[int] = set()
    while not (fight.decided or (played and budget.spent)):
        waiting = (fight.combatants[id_] for id_ in fight.up if id_ not in played)
        if not (one := next(filter(chosen, waiting), None)):
            break
        played.add(one.id)
        passing = why != "npcs" and one.orders.missed == "pass"
        turn_of, events_before = fight.round, len(events)
        for steps_left in reversed(range(MAX_STEPS_A_TURN)):
            acts.append(Act(one.id, PASS) if passing or not steps_left else plan(fight, one.id))
            fight, more = step(fight, acts[-1], dice)
            events += more
            if one.id not in fight.up or fight.round != turn_of or fight.decided:
                break
        budget.count(len(events) - events_before)
    tx.record(Automatic(why=why, acts=tuple(acts)), events, fight, dice.rolled)


def play_queued(
    tx: FightTransaction, one: Combatant, why: Why, pings: dict[int, str] | None = None
) -> int:
    """Play what is queued, or hand it back. Returns how many events that took."""
    queued = tx.meta.queued.pop(one.id)
    if not tx.rights.allows(tx.user_in(queued.seat), Right.PLAY, one.controller):
        return 0  # It has changed hands since.
    try:
        entry = tx.play(queued.act, why, narration=queued.narration, seat=queued.seat, pings=pings)
    except RuleError as error:
        tx.meta.queued[one.id] = queued
        tx.hand_back(one.id, refusal_text(error))
        return 0
    return len(entry.events)


def needs_nobody(tx: FightTransaction, one: Combatant) -> bool:
    """Whether a turn that has just opened plays itself."""
    return one.id not in tx.meta.turns and bool(_has_queued(tx, one) or why_automatic(tx, one))


def why_automatic(loaded: LoadedFight, one: Combatant) -> Why:
    """Empty for one that a person plays."""
    if loaded.player_of(one):
        return "away" if loaded.away_until(one) else ""
    return "npcs" if loaded.meta.settings.auto_npcs else ""


def anyone_present(loaded: LoadedFight) -> bool:
    takers = (one for one in loaded.fight.combatants.values() if one.takes_turns)
    return any(one.standing and not why_automatic(loaded, one) for one in takers)


def is_idle(loaded: LoadedFight) -> bool:
    """Whether it has stopped playing by itself, for want of anyone to play for."""
    held = any(turn.held for turn in loaded.meta.turns.values())
    return held and not _attended(loaded)


def _attended(loaded: LoadedFight) -> bool:
    """A fight must not play itself out while nobody is there, or while nobody gets a turn."""
    recent = loaded.fight.round <= loaded.meta.active_round + UNATTENDED_ROUNDS
    return recent and anyone_present(loaded)


def _release_held_turns(tx: FightTransaction) -> None:
    """Once somebody is there they open anew, to be played or, if their player is back, pinged."""
    turns = tx.meta.turns
    held = [tx.fight.combatants[id_] for id_, turn in turns.items() if turn.held]
    for one in held:
        back = not why_automatic(tx, one)
        if back or (_attended(tx) and not turns[one.id].late):
            del turns[one.id]


def _has_queued(tx: FightTransaction, one: Combatant) -> bool:
    return one.id in tx.meta.queued and tx.meta.queued[one.id].ready


def _matching(tx: FightTransaction, why: Why) -> Callable[[Combatant], bool]:
    return lambda one: (
        why_automatic(tx, one) == why and one.id not in tx.meta.turns and not _has_queued(tx, one)
    )
