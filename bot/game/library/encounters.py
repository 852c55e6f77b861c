"""Saved encounters: taking one from a fight, and putting one into a fight."""

import asyncio
import re

from bot.entries import Batch
from bot.game.call import Call
from bot.game.fight.access import edit_fight, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection
from bot.records import Member, Record, changes_field, checked
from rules.model.actions import Action, Add, SetField
from rules.text.errors import RuleError, quoted


async def save(call: Call, name: str) -> tuple[Record, Record | None]:
    """Keep the NPCs, rules and field of the GM's fight. Also gives what that replaced."""
    loaded = await read_fight(call, needs=Right.RUN)
    fight = loaded.fight
    record = Record(
        kind="encounter",
        name=name,
        system=fight.system.id,
        members=_members(loaded),
        options=fight.options.typed(),
        field=fight.board.typed(),
        turns=fight.turns,
    )
    record = await asyncio.to_thread(checked, record, fight.system)  # It sets up the whole fight.
    return record, await collection.overwrite(call, record)


async def reinforce(call: Call, name: str) -> FightTransaction:
    """Add an encounter's members to the fight that is here."""
    async with edit_fight(call, needs=Right.RUN) as tx:
        _, record = await collection.fetch(tx.store, call, ("encounter",), name)
        deploy(tx, record.model_copy(update={"field": {}}) if tx.fight.round else record)
    return tx


def deploy(tx: FightTransaction, record: Record) -> None:
    """Log a whole encounter as one entry, so that it is one card and one undo."""
    if record.system != tx.row.system:
        raise RuleError(
            f"{quoted(record.name)} is for {record.system}, and this fight is {tx.row.system}. "
            "Choose another encounter."
        )
    actions: list[Action] = (
        [SetField(record.field)] if changes_field(tx.fight, record.field) else []
    )
    actions += [Add(m.name, m.stats, m.count, m.side, hidden=m.hidden) for m in record.members]
    tx.play_all(Batch(kind="encounter", acts=tuple(actions)))


def _members(loaded: LoadedFight) -> tuple[Member, ...]:
    """Raider 1 and Raider 2 become two of Raider, if they are alike."""
    groups: dict[tuple[str, str], list[Member]] = {}
    for one in loaded.fight.combatants.values():
        if one.takes_turns and not loaded.player_of(one):
            member = Member(name=one.name, stats=dict(one.stats), side=one.side, hidden=one.hidden)
            groups.setdefault((re.sub(r" \d+$", "", one.name), one.side), []).append(member)
    members = []
    for (name, _), group in groups.items():
        alike = all((one.stats, one.hidden) == (group[0].stats, group[0].hidden) for one in group)
        merged = group[0].model_copy(update={"name": name, "count": len(group)})
        members += [merged] if alike and len(group) > 1 else group
    return tuple(members)
