"""Odds and simulations, as far as the asker may know them."""

import secrets
from dataclasses import dataclass

from bot.game.call import Call
from bot.game.fight.access import read_fight
from bot.game.fight.rights import Right
from bot.game.library import collection
from bot.game.play.turns import Intent, resolve
from bot.game.preferences import system_for
from bot.records import with_gear
from bot.store.unit import UnitOfWork
from bot.worker import Charted, Worker
from rules.analysis import staging
from rules.analysis.odds import Forecast
from rules.analysis.simulation import Simulation
from rules.engine.system import System
from rules.text.errors import RuleError
from rules.text.stats import WEAPON, Stats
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
    loaded = await read_fight(call)
    named = attack.actor.strip()
    actor = loaded.named(call.user_id, named) if named else loaded.actor(call, "")
    async with call.read() as store:
        described = await _described(store, call, loaded.fight.system, asked.defender)
    act, viewer = resolve(loaded, call.user_id, actor, attack), loaded.viewer(call.user_id)
    return await worker.odds(loaded.fight, act, viewer, described or None)


async def simulate(call: Call, worker: Worker, runs: int) -> Charted[Simulation]:
    loaded = await read_fight(call, needs=Right.SEE_SECRETS)
    if loaded.fight.decided:
        raise RuleError(
            "The fight is decided, so there is nothing to simulate. Add more to it first."
        )
    return await worker.simulate(loaded.fight, runs, secrets.randbits(32))


async def _imagined(call: Call, worker: Worker, asked: Question) -> Charted[Forecast]:
    if not (asked.attacker.strip() or asked.defender.strip()):
        raise RuleError("Name a target in this fight, or describe an attacker and a defender.")
    async with call.read() as store:
        system = await system_for(store, call, asked.system)
        attacker = await _described(store, call, system, asked.attacker)
        defender = await _described(store, call, system, asked.defender or system.typical)
    given = {
        **asked.attack.circumstances(),
        **({WEAPON: asked.attack.weapon} if asked.attack.weapon else {}),
    }
    return await worker.odds(*staging.stage(system, attacker, defender, given), GM)


async def _described(store: UnitOfWork, call: Call, system: System, typed: str) -> Stats:
    """Stats as typed, or those of the asker's sheet or NPC, or of a ready-made one, by name."""
    named = await collection.contents(store, call, ("character", "npc"), system.id)
    if label := collection.exactly(named, typed):
        return (await store.records.read([label.id]))[0].stats
    stats = staging.read_stats(system, typed)
    return with_gear(stats, await collection.gear_of(store, call, system.id))
