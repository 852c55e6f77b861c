"""The messages around a prompt: a direct one for those who want it, and none left once spent."""

from dataclasses import replace

from bot.game.fight.transaction import FightTransaction
from bot.game.preferences import member_of

_OF_A_TURN = ("reminder", "catch_up", "late", "idle")


async def note_preferences(tx: FightTransaction) -> None:
    for seat, user_id in tx.newcomers().items():
        if (await member_of(tx.store, tx.row.guild_id, user_id)).direct:
            tx.meta.direct.add(seat)


def owe_direct_messages(tx: FightTransaction) -> None:
    wanting = {tx.user_in(seat) for seat in tx.meta.direct} - {tx.call.user_id}
    for prompt in [owed for owed in tx.owed if wanting and owed.kind == "prompt"]:
        called = (tx.fight.combatants[id_] for id_ in prompt.about)
        for user_id in {user for one in called for user in tx.answering_for(one)} & wanting:
            tx.owed.append(replace(prompt, kind="direct", channel_id=user_id or 0, cause=""))


def retract_spent(tx: FightTransaction) -> None:
    """Have every message deleted that speaks only of turns which are over.

    The ping of a turn that is still open stays, as its player may not have seen it. If a later
    prompt has taken its place, it loses its buttons.
    """
    meta, turns = tx.meta, tx.meta.turns.values()
    meta.reminders |= {owed.entry for owed in tx.owed if owed.kind in _OF_A_TURN}
    tokens, pings = {turn.token for turn in turns}, {turn.opened for turn in turns}
    for number in sorted((tx.prompted - tokens) & pings):
        meta.reminders.add(number)
        tx.owe("disarm", number)
    live = {n for n in meta.reminders if tx.fight.pending or any(t.opened <= n for t in turns)}
    retracted = {owed.entry for owed in tx.owed if owed.kind == "retract"}
    for number in sorted((tx.prompted | meta.reminders) - tokens - live - retracted):
        tx.owe("retract", number)
    meta.reminders = live


def disarm_answered(tx: FightTransaction) -> None:
    """Have the buttons taken off each question that this has answered, or made moot."""
    for number in sorted(tx.asked - tx.meta.open_requests()):
        tx.disarm("request", number)
    was_decided = any(entry.before.get("turn", {}).get("decided") for entry in tx.entries)
    if was_decided and not tx.fight.decided:
        tx.disarm("decided")
