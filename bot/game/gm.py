"""What a GM does to the game by hand."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from bot.game import automatic, shelf
from bot.game.access import sit_as_gm
from bot.game.call import Call
from bot.game.seating import seat_player
from bot.game.sitting import Sitting
from bot.game.turns import STALE
from bot.records import with_gear
from bot.store import shelves
from rules.actions import Add, Afflict, Assign, Begin, Change, Lift, Remove, SetField, SetHp, Skip
from rules.effects import make_effect
from rules.errors import RuleError, listed, quoted
from rules.names import fold
from rules.state import ENEMIES, PLAYERS, Combatant
from rules.stats import Stats, merge_stats, parse_stats


@dataclass(frozen=True, kw_only=True)
class Alterations:
    """What is None or empty stays as it is."""

    stats: str = ""
    name: str | None = None
    side: str | None = None
    hidden: bool | None = None
    initiative: int | None = None
    player: int | None = None
    npc: bool = False


async def add(
    call: Call,
    name: str,
    stats: str,
    count: int,
    side: str,
    player: int | None,
    hidden: bool | None,
) -> tuple[Sitting, Combatant, str]:
    """Typed stats go on top of those of a library NPC, or else a ready-made one, of that name.

    Also returns the first who was added, and a remark if the name may be a slip.
    """
    async with sit_as_gm(call) as table:
        name, base, remark = await _template(table, name)
        first = table.fight.next_id
        table.play(
            Add(
                name,
                await _merged(table, base, stats),
                count,
                side.strip() or (PLAYERS if player else ENEMIES),
                controller=await seat_player(table, player) if player else None,
                hidden=not player if hidden is None else hidden,
            )
        )
    return table, table.fight.get(first), remark


async def alter(call: Call, name: str, changes: Alterations) -> Sitting:
    async with sit_as_gm(call) as table:
        one = table.fight.named(name)
        if changes.player and changes.npc:
            raise RuleError("Choose either a player or npc:True, not both.")
        stats = await _merged(table, one.stats, changes.stats) if changes.stats.strip() else None
        change = Change(
            one.id, stats, changes.name, changes.side, changes.hidden, changes.initiative
        )
        handing_over = changes.player or changes.npc
        if change != Change(one.id) or not handing_over:
            table.play(change)
        if handing_over:
            seat = await seat_player(table, changes.player) if changes.player else None
            table.play(Assign(one.id, seat))
    return table


async def set_hp(call: Call, name: str, typed: str) -> Sitting:
    """`12` sets it, `+5` and `-5` change it, and `max` restores it."""
    async with sit_as_gm(call) as table:
        one, text = table.fight.named(name), fold(typed).replace(" ", "")
        if text in ("max", "full"):
            hp = one.sheet.max_hp
        elif number := re.fullmatch(r"(=?)([+-]?)\d{1,6}", text):
            hp = int(text.lstrip("=")) + (one.hp if number[2] and not number[1] else 0)
        else:
            raise RuleError(f"{quoted(typed)} is not HP. Type 12 to set it, +5, -5, or max.")
        table.play(SetHp(one.id, hp))
    return table


async def affect(
    call: Call, name: str, effect: str, turns: int | None, rules: str, *, lift: bool
) -> Sitting:
    async with sit_as_gm(call) as table:
        one, known = table.fight.named(name), table.fight.system.effects
        if lift:
            table.play(Lift(one.id, effect))
        else:
            table.play(Afflict(one.id, make_effect(effect, turns, parse_stats(rules), known)))
    return table


async def set_field(call: Call, settings: str) -> Sitting:
    async with sit_as_gm(call) as table:
        table.play(SetField(parse_stats(settings)))
    return table


async def remove(call: Call, name: str) -> Sitting:
    async with sit_as_gm(call) as table:
        table.play(Remove(table.fight.named(name).id))
    return table


async def begin(call: Call, fight_id: int | None = None) -> Sitting:
    async with sit_as_gm(call, fight_id) as table:
        table.play(Begin())
    return table


async def next_turn(call: Call, name: str, *, by_orders: bool) -> Sitting:
    """End the turn of one who is up, or of all who are."""
    async with sit_as_gm(call) as table:
        _move_past(table, table.fight.all_named(name) or table.up, by_orders=by_orders)
    return table


async def settle_late(call: Call, fight_id: int, entry: int, *, by_orders: bool) -> Sitting:
    """End the turns that were reported late at this entry, if they are still open."""
    async with sit_as_gm(call, fight_id) as table:
        late = [id_ for id_, turn in table.desk.turns.items() if turn.late and turn.opened <= entry]
        if not late:
            raise RuleError(STALE)
        _move_past(table, [table.fight.get(id_) for id_ in late], by_orders=by_orders)
    return table


async def play_npcs(call: Call, fight_id: int | None = None, token: int | None = None) -> Sitting:
    async with sit_as_gm(call, fight_id) as table:
        npcs = [one for one in table.up if not table.player_of(one)]
        tokens = {table.desk.turns[one.id].token for one in npcs if one.id in table.desk.turns}
        if token and token not in tokens:
            raise RuleError(STALE)
        if not npcs:
            waiting = listed((one.name for one in table.up), "and")
            raise RuleError(
                f"No NPC is up. The fight is waiting on {waiting}."
                if waiting
                else "Nobody is up. /status shows how the fight stands."
            )
        queued = table.desk.queued.keys() - {one.id for one in npcs}
        automatic.play_for(
            table, "npcs", lambda one: not (table.player_of(one) or one.id in queued)
        )
    return table


def _move_past(table: Sitting, chosen: list[Combatant], *, by_orders: bool) -> None:
    ids = tuple(one.id for one in chosen)
    if by_orders and chosen and all(one in table.up for one in chosen):
        automatic.play_for(table, "orders", lambda one: one.id in ids)
    else:
        table.play(Skip(ids))  # The rules say why, if it is not their turn.


async def _template(table: Sitting, typed: str) -> tuple[str, Stats, str]:
    npcs = await shelf.contents(table.connection, table.call, ("npc",), table.row.system)
    if label := shelf.exactly(npcs, typed):
        return label.name, (await shelves.read(table.connection, [label.id]))[0].stats, ""
    catalog = table.fight.system.catalog
    if ready_made := catalog.ready_made(typed):
        return typed, parse_stats(ready_made), ""
    known = {fold(name): name for name in (*npcs, *catalog.enemies)}
    near = [name for name in known if name.startswith(f"{fold(typed)} (")]
    if near := near or get_close_matches(fold(typed[:100]), known, n=1, cutoff=0.75):
        slip = f"If you meant {quoted(known[near[0]])}, use /gm undo and add that."
        return (
            typed,
            {},
            f"No NPC is called {quoted(typed)}, so it starts from the defaults. {slip}",
        )
    return typed, {}, ""


async def _merged(table: Sitting, base: Stats, typed: str) -> Stats:
    gear = await shelf.gear_of(table.connection, table.call, table.row.system)
    return merge_stats(base, with_gear(parse_stats(typed), gear))
