"""Owes the messages of a change besides its cards and prompts: requests, and direct ones."""

from dataclasses import replace

from bot.game.fight.transaction import FightTransaction
from bot.game.preferences import member_of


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


def owe_requests(tx: FightTransaction) -> None:
    """Owe a message for each request that is new, or that is open again, as after an undo."""
    for number in sorted(tx.open_requests() - tx.asked):
        tx.owe("request", number)
