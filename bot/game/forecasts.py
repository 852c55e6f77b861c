"""Odds and simulations, as far as the asker may know them."""

import secrets
from dataclasses import dataclass

from bot.game import shelf
from bot.game.access import look
from bot.game.call import Call
from bot.game.preferences import system_for
from bot.game.turns import Intent, resolve
from bot.records import with_gear
from bot.store import shelves
from bot.store.database import Connection
from bot.worker import Charted, Worker
from rules import duel
from rules.errors import RuleError
from rules.odds import Forecast
from rules.simulation import Simulation
from rules.stats import WEAPON, Stats
from rules.systems import get_system
from rules.view import GM


@dataclass(frozen=True)
class Question:
    attack: Intent
    attacker: str = ""
    defender: str = ""
    system: str = ""


async def odds(call: Call, worker: Worker, asked: Question) -> Charted[Forecast]:
    """About a target in the channel's fight, or else about two who are only described."""
    attack = asked.attack
    if not attack.target.strip():
        return await _imagined(call, worker, asked)
    if asked.attacker.strip():
        raise RuleError("Against a target in the fight, name who attacks with the actor option.")
    table = await look(call)
    named = attack.actor.strip()
    actor = table.fight.named(named) if named else table.actor(call.user_id, "")
    async with call.read() as connection:
        described = await _described(connection, call, table.row.system, asked.defender)
    act, viewer = resolve(table, actor, attack), table.viewer(call.user_id)
    return await worker.odds(table.fight, act, viewer, described or None)


async def simulate(call: Call, worker: Worker, runs: int) -> Charted[Simulation]:
    table = await look(call)
    table.require_gm(call.user_id)
    if table.fight.decided:
        raise RuleError(
            "The fight is decided, so there is nothing to simulate. Add more to it first."
        )
    return await worker.simulate(table.fight, runs, secrets.randbits(32))


async def _imagined(call: Call, worker: Worker, asked: Question) -> Charted[Forecast]:
    if not (asked.attacker.strip() or asked.defender.strip()):
        raise RuleError("Name a target in this fight, or describe an attacker and a defender.")
    async with call.read() as connection:
        system = get_system(await system_for(connection, call, asked.system))
        attacker = await _described(connection, call, system.id, asked.attacker)
        defender = await _described(connection, call, system.id, asked.defender or system.typical)
    given = {
        **asked.attack.circumstances(),
        **({WEAPON: asked.attack.weapon} if asked.attack.weapon else {}),
    }
    return await worker.odds(*duel.stage(system, attacker, defender, given), GM)


async def _described(connection: Connection, call: Call, system: str, typed: str) -> Stats:
    """Stats as typed, or those of the asker's sheet or NPC, or of a ready-made one, by name."""
    named = await shelf.contents(connection, call, ("character", "npc"), system)
    if label := shelf.exactly(named, typed):
        return (await shelves.read(connection, [label.id]))[0].stats
    stats = duel.read_stats(get_system(system), typed)
    return with_gear(stats, await shelf.gear_of(connection, call, system))
