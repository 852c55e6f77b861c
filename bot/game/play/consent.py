"""Requests that wait for the GM: an act that is not its player's alone to decide, or a join."""

from bot.entries import Note
from bot.game.call import Call
from bot.game.fight import automatic, clocks
from bot.game.fight.access import edit_fight, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import News, Right
from bot.game.fight.transaction import FightTransaction
from bot.game.setup import seating
from rules.model.actions import Act
from rules.model.state import Combatant
from rules.text.errors import RuleError

DECLINED = "The GM did not allow it."


def needed(loaded: LoadedFight, act: Act) -> list[str]:
    """The parts of an act that are someone else's to decide."""
    return []


def ask(tx: FightTransaction, actor: Combatant) -> None:
    """Put a combatant's queued act to the GM. Its deadline stops until the answer."""
    entry = tx.note("request", f"{actor.name} asks the GM to allow an action", announce=False)
    tx.meta.queued[actor.id].asked = entry.number
    if actor.id in tx.meta.turns:
        clocks.start_clock(tx, actor.id)
    tx.owe("request")


def asked_at(loaded: LoadedFight, number: int) -> Combatant | None:
    """The combatant whose act this entry asked about, if that still waits."""
    waiting = (id_ for id_, queued in loaded.meta.queued.items() if queued.asked == number)
    return loaded.fight.combatants.get(next(waiting, 0))


async def review(call: Call, fight_id: int, number: int) -> LoadedFight:
    loaded = await read_fight(call, fight_id, needs=Right.DECIDE)
    _require_pending(loaded, number)
    return loaded


async def answer(call: Call, fight_id: int, number: int, *, allowed: bool) -> FightTransaction:
    async with edit_fight(call, fight_id, needs=Right.DECIDE) as tx:
        _require_pending(tx, number)
        if actor := asked_at(tx, number):
            (_allow if allowed else _decline)(tx, actor)
            return tx
        request = tx.meta.requests.pop(number)
        words = f"the GM has {'allowed' if allowed else 'declined'} your request"
        pings = tx.pings(News.ANSWER, words, request.seat)
        if allowed:
            seating.admit(tx, request, pings)
        else:
            declined = Note(kind="declined", pings=pings)
            tx.note(declined, f"The GM declines the request for {request.name}")
    return tx


def _allow(tx: FightTransaction, actor: Combatant) -> None:
    queued = tx.meta.queued[actor.id]
    queued.asked = 0
    pings = tx.pings(News.ANSWER, "the GM has allowed your action", queued.seat)
    if not (actor.id in tx.meta.turns or (tx.up and tx.fight.turns == "open")):
        tx.note(Note(kind="allowed", pings=pings), f"The GM allows {actor.name}'s queued action")
        return
    automatic.play_queued(tx, actor, "allowed", pings)
    if actor.id in tx.meta.queued:  # The fight has changed since it was asked.
        tx.note("allowed", f"The GM allows {actor.name}'s action, but it is no longer possible")
    tx.meta.turns.pop(actor.id, None)  # Whatever is left of the turn opens anew, with its clock.


def _decline(tx: FightTransaction, actor: Combatant) -> None:
    queued = tx.meta.queued[actor.id]
    queued.asked, queued.refusal = 0, DECLINED
    prompted = tx.meta.turns.pop(actor.id, None)
    pings = {} if prompted else tx.pings(News.ANSWER, "the GM declined your action", queued.seat)
    tx.note(Note(kind="declined", pings=pings), f"The GM declines {actor.name}'s action")


def _require_pending(loaded: LoadedFight, number: int) -> None:
    if number not in loaded.meta.requests and not asked_at(loaded, number):
        raise RuleError("That request has been answered or replaced already.")
