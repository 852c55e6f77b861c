"""What became of one slice of a queue, and putting that on record in one transaction."""

from dataclasses import dataclass, field

from bot.store.queries.outbox import Owed, Queue
from bot.store.unit import UnitOfWork


@dataclass
class Outcome:
    queue: Queue
    done: list[tuple[Owed, list[int]]] = field(default_factory=list)
    """Each that is owed no more, with the messages that it was posted as."""
    failure: Exception | None = None
    retry_at: int | None = None
    """After a failure. None leaves the queue until something changes."""
    through: int | None = None
    """The last id that the failure puts off, if later rows deserve a try of their own."""

    async def record(self, store: UnitOfWork) -> None:
        posted = []
        for owed, message_ids in self.done:
            if owed.kind == "campaign" and message_ids:
                await store.campaigns.annotate(owed.details["entry"], card_id=message_ids[0])
            if owed.fight_id is None:
                continue
            if owed.kind == "retract":
                await store.posted.forget(owed.fight_id, owed.entry)
            elif owed.kind == "tracker" and message_ids:
                await store.fights.set_tracker(owed.fight_id, message_ids[0])
            elif owed.kind == "card" and message_ids:
                await store.log.annotate(owed.fight_id, owed.entry, card_id=message_ids[0])
            else:
                posted += [(owed.id, message_id) for message_id in message_ids]
        await store.posted.add(posted)
        if self.done:
            await store.outbox.remove([owed.id for owed, _ in self.done])
        if self.failure:
            await store.outbox.put_off(self.queue, self.retry_at, self.through)
