"""Saved encounters: taking one from a fight, and putting one into a fight."""

import re

from bot.game import shelf
from bot.game.access import sit_as_gm
from bot.game.call import Call
from bot.game.sitting import Sitting
from bot.game.table import Table
from bot.records import Member, Record, checked
from bot.store import shelves
from rules.actions import Action, Add, SetField
from rules.codec import dump_action
from rules.engine import step
from rules.errors import RuleError, quoted
from rules.events import Event


async def save(call: Call, name: str) -> Record:
    """Keep the NPCs, rules and field of the GM's fight, in place of an encounter of that name."""
    async with sit_as_gm(call) as table:
        fight = table.fight
        record = checked(
            Record(
                kind="encounter",
                name=name,
                system=fight.system.id,
                members=_members(table),
                options=fight.options.typed(),
                field=fight.board.typed(),
                turns=fight.turns,
            )
        )
        own = await shelf.owned(table.connection, call, [record])
        if old := own.get(shelf.identity(record)):
            await shelves.replace(table.connection, old.id, record)
        else:
            await shelves.add(table.connection, call.guild_id, call.user_id, [record])
    return record


async def reinforce(call: Call, name: str) -> Sitting:
    """Add an encounter's members to the fight that is here."""
    async with sit_as_gm(call) as table:
        _, record = await shelf.fetch(table.connection, call, ("encounter",), name)
        deploy(table, record.model_copy(update={"field": {}}) if table.fight.round else record)
    return table


def deploy(table: Sitting, record: Record) -> None:
    """Log a whole encounter as one entry, so that it is one card and one undo."""
    if record.system != table.row.system:
        raise RuleError(
            f"{quoted(record.name)} is for {record.system}, and this fight is {table.row.system}. "
            "Choose another encounter."
        )
    actions: list[Action] = [SetField(record.field)] if record.field else []
    actions += [Add(m.name, m.stats, m.count, m.side, hidden=m.hidden) for m in record.members]
    fight, dice = table.fight, table.dice()
    events: list[Event] = []
    for action in actions:
        fight, more = step(fight, action, dice)
        events += more
    steps = [dump_action(action) for action in actions]
    table.record({"kind": "encounter", "acts": steps}, events, fight, dice.rolled)


def _members(table: Table) -> tuple[Member, ...]:
    """Raider 1 and Raider 2 become two of Raider, if they are alike."""
    groups: dict[tuple[str, str], list[Member]] = {}
    for one in table.fight.combatants.values():
        if one.master is None and not table.player_of(one):
            member = Member(name=one.name, stats=dict(one.stats), side=one.side, hidden=one.hidden)
            groups.setdefault((re.sub(r" \d+$", "", one.name), one.side), []).append(member)
    members = []
    for (name, _), group in groups.items():
        alike = all((one.stats, one.hidden) == (group[0].stats, group[0].hidden) for one in group)
        merged = group[0].model_copy(update={"name": name, "count": len(group)})
        members += [merged] if alike and len(group) > 1 else group
    return tuple(members)
