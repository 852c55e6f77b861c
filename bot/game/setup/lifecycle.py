"""Starting and ending a fight."""

import secrets

from bot.game.call import Call
from bot.game.fight.access import edit_fight_as_gm, finish_edit
from bot.game.fight.meta import FightMeta
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection, encounters
from bot.game.log import audit
from bot.game.preferences import server_of
from bot.game.systems import systems_of
from bot.store.fights import FightRow
from rules.codec import dump_fight
from rules.model.state import TurnMode
from rules.text.errors import RuleError, listed, quoted
from rules.text.names import clean_name
from rules.text.stats import merge_stats, parse_stats


async def start(
    call: Call, system_id: str, name: str, turns: TurnMode | None, options: str, encounter: str
) -> FightTransaction:
    async with call.write() as store:
        server = await server_of(store, call.guild_id)
        if server.gm_role and server.gm_role not in call.roles and not call.moderator:
            raise RuleError("Starting a fight here takes the GM role. Ask a moderator for it.")
        if running := await store.fights.open_in(call.guild_id, call.channel_id):
            raise RuleError(
                f"This channel already has a fight, {quoted(running.name)}. "
                "Its GM can use /gm end, or you can start yours in a thread."
            )
        saved = None
        if encounter.strip():
            _, saved = await collection.fetch(store, call, ("encounter",), encounter)
        systems = await systems_of(store, call.guild_id)
        system = systems.named(system_id.strip() or (saved.system if saved else server.system))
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
            desk=FightMeta(seats=[call.user_id], gms=[0], settings=server.settings).model_dump(),
            state=dump_fight(fight),
        )
        row.id = await store.fights.create(row)
        tx = FightTransaction(row, call, store)
        tx.note(
            "start",
            f"⚔️ {row.name}",
            f"{system.title} rules, {fight.turns} turns",
            f"Dice fingerprint: {audit.fingerprint(row.secret)}",
        )
        if saved:
            encounters.deploy(tx, saved)
        await finish_edit(tx)
    return tx


async def end(
    call: Call, carry_over: bool | None = None, fight_id: int | None = None
) -> FightTransaction:
    async with edit_fight_as_gm(call, fight_id) as tx:
        if fight_id and not tx.fight.decided:
            raise RuleError("The fight is no longer decided. To end it anyway, use /gm end.")
        carrying = tx.meta.settings.carry_over if carry_over is None else carry_over
        wounded = await _carry_wounds(tx) if carrying else []
        await _close(tx, *([f"Damage stays on: {listed(wounded, 'and')}"] if wounded else []))
    return tx


async def abandon(call: Call, channel_id: int) -> None:
    """End the fights of a channel that was deleted. Their members can still export them."""
    async with call.write() as store:
        for header in await store.fights.latest(call.guild_id, 10_000, within=channel_id):
            if not header.ended_at and (row := await store.fights.by_id(call.guild_id, header.id)):
                tx = FightTransaction(row, call, store)
                await _close(tx, "Its channel was deleted")
                tx.owed.clear()
                await store.outbox.forget(row.id)
                await finish_edit(tx)


async def _close(tx: FightTransaction, *remarks: str) -> None:
    fight, count = tx.fight, tx.row.last_entry
    winner = next(iter(fight.standing_sides()), None) if fight.decided else None
    seal = audit.seal(await tx.store.log.dice(tx.row.id))
    tx.row.ended_at = tx.now
    tx.meta.requests.clear()
    tx.meta.queued.clear()
    tx.note(
        "end",
        f"🏁 {tx.row.name} is over",
        *([f"{winner} won in round {fight.round}"] if winner else []),
        *remarks,
        f"Dice seal of {count} entries: {seal}",
        seal=seal,
    )


async def _carry_wounds(tx: FightTransaction) -> list[str]:
    """Write each character's lost HP to its sheet, if that is its player's. Returns who has any."""
    wounded = []
    for id_, sheet_id in tx.meta.sheets.items():
        one = tx.fight.combatants.get(id_)
        if not one or not (player := tx.player_of(one)):
            continue
        own = await tx.store.records.labels(tx.row.guild_id, player, collection.SHEETS)
        ids = [label.id for label in own if label.id == sheet_id]
        for record in await tx.store.records.read(ids):
            most = tx.fight.system.sheet_model.parse(record.stats).max_hp
            lost = min(one.sheet.max_hp - one.hp, most)
            stats = merge_stats(record.stats, {"wounds": str(lost or "default")})
            await tx.store.records.replace(sheet_id, record.model_copy(update={"stats": stats}))
            wounded += [one.name] * bool(lost)
    return wounded
