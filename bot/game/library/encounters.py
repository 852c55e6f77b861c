"""Saved encounters: taking one from a fight, and putting one into a fight."""

import asyncio
import re
from dataclasses import replace

from bot.entries import Batch
from bot.game.call import Call
from bot.game.fight.access import edit_fight, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.fight.trial import tried
from bot.game.library import collection
from bot.records import Member, Record, changes_field, checked, laying_out, placing
from rules.engine.cues.text import read_cue, write_cue
from rules.grid.cells import NOWHERE
from rules.model.actions import Action, AddCue, PlanSurprise, SetField
from rules.model.cues import CueText
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, quoted
from rules.text.names import numbered


async def save(call: Call, name: str, surprise: str = "") -> tuple[Record, Record | None]:
    """Keep the NPCs, rules, field and map of the GM's fight. Also gives what that replaced."""
    loaded = await read_fight(call, needs=Right.RUN)
    fight = loaded.fight
    record = Record(
        kind="encounter",
        name=name,
        system=fight.system.id,
        members=_members(loaded),
        options=fight.options.typed(),
        field=fight.board.typed(),
        map=_map(fight),
        turns=fight.turns,
        cues=_cues(loaded),
        surprise=surprise.strip() or fight.side_to_surprise,
    )
    record = await asyncio.to_thread(checked, record, fight.system)  # It sets up the whole fight.
    return record, await collection.overwrite(call, record)


async def reinforce(call: Call, name: str) -> FightTransaction:
    """Add an encounter's members to the fight that is here."""
    async with edit_fight(call, needs=Right.RUN) as tx:
        _, record = await collection.fetch(tx.store, call, ("encounter",), name)
        placed = any(one.cell != NOWHERE for one in tx.fight.combatants.values())
        if tx.fight.round or tx.fight.map or placed:  # The ground that the fight is on stays.
            unplaced = tuple(one.model_copy(update={"cells": ""}) for one in record.members)
            record = record.model_copy(update={"map": {}, "members": unplaced})
        deploy(tx, record.model_copy(update={"field": {}}) if tx.fight.round else record)
    return tx


def deploy(tx: FightTransaction, record: Record) -> None:
    """Log a whole encounter as one entry, so that it is one card and one undo."""
    if record.system != tx.row.system:
        raise RuleError(
            f"{quoted(record.name)} is for {record.system}, and this fight is {tx.row.system}. "
            "Choose another encounter."
        )
    cues = map(AddCue, _fitted(record, tx.fight))
    acts = _setting_up(record, tx.fight)
    if any(member.cells for member in record.members):
        acts += placing(record.members, [one.name for one in _with_members(record, tx.fight)[1]])
    surprise = [PlanSurprise(record.surprise)] if record.surprise and not tx.fight.round else []
    tx.play_all(Batch(kind="encounter", acts=(*acts, *cues, *surprise)))


def _setting_up(record: Record, fight: Fight) -> list[Action]:
    field = [SetField(record.field)] if changes_field(fight, record.field) else []
    return [*field, *laying_out(record, fight), *(member.addition() for member in record.members)]


def _fitted(record: Record, fight: Fight) -> list[CueText]:
    """Its cues for this fight, where its members may be numbered and some rounds have gone by."""
    if not record.cues:
        return []
    alone, saved = _with_members(record, fight.system.new_fight(fight.options.typed()))
    cues = [read_cue(alone, typed, 0) for typed in record.cues]
    for one, added in zip(saved, _with_members(record, fight)[1], strict=True):
        one.name = added.name
    fitted = []
    for cue in cues:
        trigger = cue.trigger
        lost = sum(not one.standing for one in fight.turn_takers() if one.side == trigger.side)
        earlier = {"round": fight.round, "losses": lost * bool(trigger.number)}.get(trigger.kind, 0)
        later = replace(trigger, number=trigger.number + earlier)
        fitted.append(write_cue(alone, replace(cue, trigger=later)))
    return fitted


def _with_members(record: Record, fight: Fight) -> tuple[Fight, list[Combatant]]:
    """The fight as it would be with an encounter's members, and those who would be new."""
    earlier = {*fight.combatants, *fight.reserves}
    for action in _setting_up(record, fight):
        fight = tried(fight, action)
    everyone = fight.combatants | fight.reserves
    return fight, [one for id_, one in everyone.items() if id_ not in earlier]


def _map(fight: Fight) -> dict[str, str]:
    parts = dict(fight.map.typed if fight.map else {}) | {"background": fight.background}
    return {key: value for key, value in parts.items() if value}


def _members(loaded: LoadedFight) -> tuple[Member, ...]:
    """Raider 1 and Raider 2 become two of Raider, if they are alike."""
    fight = loaded.fight
    groups: dict[tuple[str, str, bool], list[Member]] = {}
    for one in (*fight.turn_takers(), *fight.reserves.values()):
        if not loaded.player_of(one):
            member = Member(
                name=one.name, stats=dict(one.stats), side=one.side, hidden=one.hidden,
                reserve=one.in_reserve, orders=one.orders.typed(),
                cells=str(one.cell) * (one.standing and one.cell != NOWHERE),
            )  # fmt: skip
            shared = re.sub(r" \d+$", "", one.name)
            groups.setdefault((shared, one.side, one.in_reserve), []).append(member)
    members = []
    for (name, _, _), group in groups.items():
        alike = all((one.stats, one.hidden) == (group[0].stats, group[0].hidden) for one in group)
        alike &= all(one.orders == group[0].orders for one in group)
        alike &= len({bool(one.cells) for one in group}) == 1
        cells = " ".join(one.cells for one in group).strip()
        # Cues go by names, so those must come out the same again.
        same_names = [one.name for one in group] == numbered(name, len(group), ())
        merged = group[0].model_copy(update={"name": name, "count": len(group), "cells": cells})
        members += (
            [merged] if alike and len(group) > 1 and (same_names or not fight.cues) else group
        )
    return tuple(members)


def _cues(loaded: LoadedFight) -> tuple[CueText, ...]:
    fight = loaded.fight
    for cue in fight.cues:
        for one in map(fight.anyone, filter(None, (cue.trigger.watched, cue.target))):
            if loaded.player_of(one):
                raise RuleError(
                    f"Cue {cue.number} is about {one.name}, and an encounter keeps no player's "
                    f"character. Delete it first, with /gm cue delete:{cue.number}."
                )
    return tuple(write_cue(fight, cue) for cue in fight.cues)
