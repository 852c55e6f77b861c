"""Turns that nobody has to wait for: queued actions, NPCs, and the orders of absent players."""

from collections.abc import Callable
from typing import Literal

from bot.game.fight.transaction import FightTransaction
from rules.codec import dump_action
from rules.engine.step import plan, step
from rules.model.actions import PASS, Act
from rules.model.events import Event
from rules.model.state import Combatant
from rules.text.errors import RuleError

Why = Literal["npcs", "away", "late", "orders"]

MAX_FOLLOW_UPS = 120
"""More than a round of the largest fight. Past it, people are asked."""
MAX_STEPS_A_TURN = 8


def follow_up(tx: FightTransaction) -> None:
    """Play each turn that has just opened and needs nobody, until one needs somebody."""
    if tx.automatic_turns_off or tx.meta.paused:
        return
    _release_held_turns(tx)
    for _ in range(MAX_FOLLOW_UPS):
        fresh = [one for one in tx.up if one.id not in tx.meta.turns]
        if queued := [one for one in fresh if _has_queued(tx, one)]:
            _play_queued(tx, queued[0])
            continue
        reasons = [why for one in fresh if (why := why_automatic(tx, one))]
        if not reasons or not _anyone_present(tx):
            return
        play_for(tx, reasons[0], _matching(tx, reasons[0]))


def play_for(tx: FightTransaction, why: Why, chosen: Callable[[Combatant], bool]) -> None:
    """Play, as one entry, one turn each of the chosen who are up or who come up meanwhile."""
    fight, dice = tx.fight, tx.dice()
    acts: list[Act] = []
    events: list[Event] = []
    played: set[int] = set()
    while not fight.decided:
        waiting = (fight.combatants[id_] for id_ in fight.up if id_ not in played)
        if not (one := next(filter(chosen, waiting), None)):
            break
        played.add(one.id)
        passing = why != "npcs" and one.orders.missed == "pass"
        turn_of = fight.round
        for steps_left in reversed(range(MAX_STEPS_A_TURN)):
            acts.append(Act(one.id, PASS) if passing or not steps_left else plan(fight, one.id))
            fight, more = step(fight, acts[-1], dice)
            events += more
            if one.id not in fight.up or fight.round != turn_of or fight.decided:
                break
    action = {"kind": "automatic", "why": why, "acts": [dump_action(act) for act in acts]}
    tx.record(action, events, fight, dice.rolled)


def _release_held_turns(tx: FightTransaction) -> None:
    """Once somebody is there they open anew, to be played or, if their player is back, pinged."""
    turns = tx.meta.turns
    held = [tx.fight.combatants[id_] for id_, turn in turns.items() if turn.held]
    if not (held and _anyone_present(tx)):
        return
    for one in held:
        if not (turns[one.id].late and why_automatic(tx, one)):
            del turns[one.id]


def _has_queued(tx: FightTransaction, one: Combatant) -> bool:
    return one.id in tx.meta.queued and not tx.meta.queued[one.id].refusal


def _play_queued(tx: FightTransaction, one: Combatant) -> None:
    queued = tx.meta.queued.pop(one.id)
    if queued.seat != one.controller and queued.seat not in tx.meta.gms:
        return  # It has changed hands since.
    try:
        entry = tx.play(queued.act)
    except RuleError as error:
        tx.meta.queued[one.id] = queued.model_copy(update={"refusal": str(error)})
        return
    entry.action["why"] = "queued"
    entry.seat = entry.narrator = queued.seat
    entry.narration = queued.narration


def why_automatic(tx: FightTransaction, one: Combatant) -> Why | None:
    if tx.player_of(one):
        return "away" if tx.away_until(one) else None
    return "npcs" if tx.meta.settings.auto_npcs else None


def _matching(tx: FightTransaction, why: Why) -> Callable[[Combatant], bool]:
    return lambda one: (
        why_automatic(tx, one) == why and one.id not in tx.meta.turns and not _has_queued(tx, one)
    )


def _anyone_present(tx: FightTransaction) -> bool:
    """A fight must not play itself out while nobody is there."""
    takers = (one for one in tx.fight.combatants.values() if one.master is None)
    return any(one.standing and not why_automatic(tx, one) for one in takers)
