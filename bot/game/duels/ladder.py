"""A server's ladders, one for each system."""

from bot.game.call import Call
from bot.game.duels.ratings import standings
from bot.game.job import Job
from bot.game.systems import systems_of
from bot.views import Ladder, Ranking
from bot.worker import Worker
from rules.systems import SYSTEMS
from rules.text.names import fold


async def ladders(call: Call, worker: Worker, typed_system: str) -> list[Ladder]:
    """That of one system, or else of each that has results."""
    async with call.read() as store:
        systems = await systems_of(store, call.guild_id)
        ids = await store.ladder.systems(call.guild_id)
    if wanted := fold(typed_system):
        ids = [wanted if wanted in ids else systems.id_of(typed_system)]
    return await worker.run(call.user_id, _ranked, Job.of(call), ids) if ids else []


def _ranked(job: Job, system_ids: list[str]) -> list[Ladder]:
    with job.opened() as (call, runner):
        return [runner.run(_ladder(call, id_)) for id_ in system_ids]


async def _ladder(call: Call, system_id: str) -> Ladder:
    async with call.read() as store:
        rows = standings(await store.ladder.showings(call.guild_id, system_id))
        own = await store.rulebooks.on_server(call.guild_id)
    system = own.get(system_id) or SYSTEMS.get(system_id)  # Neither, if it has been deleted.
    return Ladder(
        system_id=system_id,
        system_title=system.title if system else system_id,
        rankings=[Ranking(**row._asdict()) for row in rows],
    )
