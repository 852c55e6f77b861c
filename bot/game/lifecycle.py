"""Starting and ending a fight."""

import secrets

from bot.game import audit, encounters, shelf
from bot.game.access import rise, sit_as_gm
from bot.game.call import Call
from bot.game.desk import Desk
from bot.game.preferences import server_of
from bot.game.sitting import Sitting
from bot.store import fights, log, outbox, shelves
from bot.store.fights import FightRow
from rules.codec import dump_fight
from rules.errors import RuleError, listed, quoted
from rules.names import clean_name
from rules.state import TurnMode
from rules.stats import merge_stats, parse_stats
from rules.systems import get_system


async def start(
    call: Call, system_id: str, name: str, turns: TurnMode | None, options: str, encounter: str
) -> Sitting:
    async with call.write() as connection:
        server = await server_of(connection, call.guild_id)
        if server.gm_role and server.gm_role not in call.roles and not call.moderator:
            raise RuleError("Starting a fight here takes the GM role. Ask a moderator for it.")
        if running := await fights.open_in(connection, call.guild_id, call.channel_id):
            raise RuleError(
                f"This channel already has a fight, {quoted(running.name)}. "
                "Its GM can use /gm end, or you can start yours in a thread."
            )
        saved = None
        if encounter.strip():
            _, saved = await shelf.fetch(connection, call, ("encounter",), encounter)
        system = get_system(system_id.strip() or (saved.system if saved else server.system))
        usual = server.turns if server.turns in system.turn_modes else system.turn_modes[0]
        fight = system.new_fight(
            merge_stats(saved.options if saved else {}, parse_stats(options)),
            turns or (saved.turns if saved else None) or usual,
        )
        row = FightRow(
            guild_id=call.guild_id,
            channel_id=call.channel_id,
            parent_id=call.parent_id,
            private=call.private,
            name=clean_name(name.strip() or f"{system.title} fight"),
            system=system.id,
            started_at=call.now,
            secret=secrets.token_bytes(32),
            desk=Desk(seats=[call.user_id], gms=[0], settings=server.settings).model_dump(),
            state=dump_fight(fight),
        )
        row.id = await fights.create(connection, row)
        table = Sitting(row, call, connection)
        table.note(
            "start",
            f"⚔️ {row.name}",
            f"{system.title} rules, {fight.turns} turns",
            f"Dice fingerprint: {audit.fingerprint(row.secret)}",
        )
        if saved:
            encounters.deploy(table, saved)
        await rise(table)
    return table


async def end(call: Call, carry_over: bool | None = None, fight_id: int | None = None) -> Sitting:
    async with sit_as_gm(call, fight_id) as table:
        if fight_id and not table.fight.decided:
            raise RuleError("The fight is no longer decided. To end it anyway, use /gm end.")
        carrying = table.desk.settings.carry_over if carry_over is None else carry_over
        wounded = await _carry_wounds(table) if carrying else []
        await _close(table, *([f"Damage stays on: {listed(wounded, 'and')}"] if wounded else []))
    return table


async def abandon(call: Call, channel_id: int) -> None:
    """End the fights of a channel that was deleted. Their members can still export them."""
    async with call.write() as connection:
        for header in await fights.latest(connection, call.guild_id, 10_000, within=channel_id):
            if not header.ended_at and (
                row := await fights.by_id(connection, call.guild_id, header.id)
            ):
                table = Sitting(row, call, connection)
                await _close(table, "Its channel was deleted")
                table.owed.clear()
                await outbox.forget(connection, row.id)
                await rise(table)


async def _close(table: Sitting, *remarks: str) -> None:
    fight, count = table.fight, table.row.last_entry
    winner = next(iter(fight.standing_sides()), None) if fight.decided else None
    seal = audit.seal(await log.dice(table.connection, table.row.id))
    table.row.ended_at = table.now
    table.desk.requests.clear()
    table.desk.queued.clear()
    table.note(
        "end",
        f"🏁 {table.row.name} is over",
        *([f"{winner} won in round {fight.round}"] if winner else []),
        *remarks,
        f"Dice seal of {count} entries: {seal}",
        seal=seal,
    )


async def _carry_wounds(table: Sitting) -> list[str]:
    """Write each character's lost HP to its sheet, if that is its player's. Returns who has any."""
    wounded = []
    for id_, sheet_id in table.desk.sheets.items():
        one = table.fight.combatants.get(id_)
        if not one or not (player := table.player_of(one)):
            continue
        own = await shelves.labels(table.connection, table.row.guild_id, player, shelf.SHEETS)
        ids = [label.id for label in own if label.id == sheet_id]
        for record in await shelves.read(table.connection, ids):
            most = table.fight.system.sheet_model.parse(record.stats).max_hp
            lost = min(one.sheet.max_hp - one.hp, most)
            stats = merge_stats(record.stats, {"wounds": str(lost or "default")})
            await shelves.replace(
                table.connection, sheet_id, record.model_copy(update={"stats": stats})
            )
            wounded += [one.name] * bool(lost)
    return wounded
