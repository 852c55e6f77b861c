"""Rolls a system's check, in a fight or between fights."""

from dataclasses import dataclass
from random import SystemRandom

from bot.game import permissions
from bot.game.call import Call
from bot.game.fight.access import edit_fight
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection
from bot.game.log.narration import clean_narration
from bot.game.systems import system_for, system_named, systems_of
from rules.engine.acts.checks import roll_alone
from rules.engine.dice import RandomDice
from rules.engine.system import System
from rules.model.actions import Check
from rules.model.events import Event
from rules.text.errors import RuleError, listed


@dataclass(frozen=True, kw_only=True)
class Task:
    """Holds a check, as it was typed."""

    skill: str
    vs: int | None = None
    mod: int = 0
    actor: str = ""
    against: str = ""
    say: str = ""


async def in_fight(call: Call, task: Task) -> tuple[FightTransaction, bool]:
    """Roll and log a check with the fight's dice. Also return whether the roller is hidden."""
    async with edit_fight(call) as tx:
        actor = tx.actor(call, task.actor)
        against = tx.named(call.user_id, task.against).id if task.against.strip() else None
        check = Check(actor.id, task.skill, task.vs, task.mod, against)
        if words := clean_narration(task.say):  # A check is no turn, so its words are a post.
            await permissions.count_against_slowmode(tx.store, call)
        tx.play(check, narration=words)
    return tx, actor.hidden


async def alone(call: Call, task: Task) -> tuple[str, list[Event]]:
    """Roll a check outside any game, and return the roller's name and the events."""
    if task.against.strip():
        raise RuleError("An opposed check needs both in a fight. Give vs instead, or /join.")
    system, name, stats = await own_sheet(call, task.actor)
    check = Check(1, task.skill, task.vs, task.mod)
    _, events = roll_alone(system, name, stats, check, RandomDice(SystemRandom()))
    if clean_narration(task.say):
        await permissions.count_unlogged(call)
    return name, events


async def own_sheet(call: Call, typed: str) -> tuple[System, str, dict[str, str]]:
    """Return the system, name and stats of the named sheet, the caller's only one, or a blank."""
    async with call.read() as store:
        system = await system_for(store, call, "")
        sheets = await collection.contents(store, call, collection.SHEETS)
        fitting = [one for one in sheets.values() if system.plays(one.system)] or [*sheets.values()]
        if len(fitting) > 1 and not typed.strip():
            names = listed(one.name for one in fitting)
            raise RuleError(f"Say which of your sheets rolls, with the actor option: {names}.")
        name, stats = "Someone", dict[str, str]()
        if which := typed.strip() or (fitting[0].id if fitting else ""):
            _, record = await collection.fetch(store, call, collection.SHEETS, which)
            name, stats = record.name, record.stats
            system = await system_named(await systems_of(store, call.guild_id), record.system)
    return system, name, stats
