"""Turns that nobody has to wait for: queued actions, NPCs, and the orders of absent players."""

from collections.abc import Callable
from typing import Literal

from bot.game.sitting import Sitting
from rules.actions import PASS, Act
from rules.codec import dump_action
from rules.engine import plan, step
from rules.errors import RuleError
from rules.events import Event
from rules.state import Combatant

Why = Literal["npcs", "away", "late", "orders"]

MAX_FOLLOW_UPS = 120
"""More than a round of the largest fight. Past it, people are asked."""
MAX_STEPS_A_TURN = 8


def follow_up(table: Sitting) -> None:
    """Play each turn that has just opened and needs nobody, until one needs somebody."""
    if table.hands_off or table.desk.paused:
        return
    _release_held_turns(table)
    for _ in range(MAX_FOLLOW_UPS):
        fresh = [one for one in table.up if one.id not in table.desk.turns]
        if queued := [one for one in fresh if _has_queued(table, one)]:
            _play_queued(table, queued[0])
            continue
        reasons = [why for one in fresh if (why := why_automatic(table, one))]
        if not reasons or not _anyone_present(table):
            return
        play_for(table, reasons[0], _matching(table, reasons[0]))


def play_for(table: Sitting, why: Why, chosen: Callable[[Combatant], bool]) -> None:
    """Play, as one entry, one turn each of the chosen who are up or who come up meanwhile."""
    fight, dice = table.fight, table.dice()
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
    table.record(action, events, fight, dice.rolled)


def _release_held_turns(table: Sitting) -> None:
    """Once somebody is there they open anew, to be played or, if their player is back, pinged."""
    turns = table.desk.turns
    held = [table.fight.combatants[id_] for id_, turn in turns.items() if turn.held]
    if not (held and _anyone_present(table)):
        return
    for one in held:
        if not (turns[one.id].late and why_automatic(table, one)):
            del turns[one.id]


def _has_queued(table: Sitting, one: Combatant) -> bool:
    return one.id in table.desk.queued and not table.desk.queued[one.id].refusal


def _play_queued(table: Sitting, one: Combatant) -> None:
    queued = table.desk.queued.pop(one.id)
    if queued.seat != one.controller and queued.seat not in table.desk.gms:
        return  # It has changed hands since.
    try:
        entry = table.play(queued.act)
    except RuleError as error:
        table.desk.queued[one.id] = queued.model_copy(update={"refusal": str(error)})
        return
    entry.action["why"] = "queued"
    entry.seat = entry.narrator = queued.seat
    entry.narration = queued.narration


def why_automatic(table: Sitting, one: Combatant) -> Why | None:
    if table.player_of(one):
        return "away" if table.away_until(one) else None
    return "npcs" if table.desk.settings.auto_npcs else None


def _matching(table: Sitting, why: Why) -> Callable[[Combatant], bool]:
    return lambda one: (
        why_automatic(table, one) == why
        and one.id not in table.desk.turns
        and not _has_queued(table, one)
    )


def _anyone_present(table: Sitting) -> bool:
    """A fight must not play itself out while nobody is there."""
    takers = (one for one in table.fight.combatants.values() if one.master is None)
    return any(one.standing and not why_automatic(table, one) for one in takers)
