"""A server's ladders, one for each system."""

from bot.game.call import Call
from bot.game.duels.ratings import standings
from bot.game.systems import systems_of
from bot.views import Ladder, Ranking
from bot.worker import Worker
from rules.text.names import fold


async def ladders(call: Call, worker: Worker, typed_system: str) -> list[Ladder]:
    """That of one system, or else of each that has results."""
    async with call.read() as store:
        systems = await systems_of(store, call.guild_id)
        ids = await store.ladder.systems(call.guild_id)
    if wanted := fold(typed_system):
        ids = [wanted if wanted in ids else systems.id_of(typed_system)]
    found = []
    for id_ in ids:
        async with call.read() as store:
            # Plain tuples, as thousands of anything else take several times as long to pickle.
            showings = [*map(tuple, await store.ladder.showings(call.guild_id, id_))]
        rows = await worker.run(call.user_id, standings, showings) if showings else []
        found.append(Ladder(system_id=id_, rankings=[Ranking(**row._asdict()) for row in rows]))
    return found
