"""Starting a fight, ending it, and taking an end back."""

import secrets
from collections.abc import Sequence

from bot.entries import Ended, Kept
from bot.game.call import Call
from bot.game.fight.access import edit_fight, find, finish_edit
from bot.game.fight.meta import FightMeta
from bot.game.fight.rights import News, Right
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection, encounters
from bot.game.log import audit
from bot.game.preferences import server_of
from bot.game.setup import results
from bot.game.systems import systems_of
from bot.store.fights import FightRow
from rules.codec import dump_fight
from rules.model.state import TurnMode
from rules.text.errors import RuleError, quoted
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
    async with edit_fight(call, fight_id, needs=Right.RUN) as tx:
        if fight_id and not tx.fight.decided:
            raise RuleError("The fight is no longer decided. To end it anyway, use /gm end.")
        result = results.result_of(tx)
        carrying = tx.meta.settings.carry_over if carry_over is None else carry_over
        kept, lines = await results.carry_over(tx, result) if carrying else ([], [])
        await _close(tx, result, lines, kept)
    return tx


async def reopen(call: Call, fight_id: int | None = None) -> FightTransaction:
    """Take back the end of a fight, or of the channel's latest, with what that carried over."""
    call.require_can_post()
    async with call.write() as store:
        latest = await store.fights.last_in(call.guild_id, call.channel_id)
        row = await find(call, store, fight_id or (latest.id if latest else None))
        tx = FightTransaction(row, call, store)
        tx.rights.require(call, Right.RUN)
        if not row.ended_at:
            raise RuleError("This fight has not ended. /status shows how it stands.")
        if tx.meta.revealed:
            raise RuleError("Its dice have been revealed, so it stays ended. Use /fight start.")
        if not latest or latest.id != row.id:
            raise RuleError("Another fight has started here since, so that one stays ended.")
        ending = await store.log.last_of_kind(row.id, "end")
        assert isinstance(ending.action, Ended)
        await results.take_back(tx, ending.action.kept)
        row.ended_at, tx.automatic_turns_off = None, True
        taken_back = ["What it carried over to sheets is taken back"] * bool(ending.action.kept)
        tx.note("reopen", f"⚔️ {row.name} is open again", *taken_back)
        await store.fights.reopen(row)
        await store.log.mark_undone(row.id, [ending.number], row.last_entry)
        tx.owe("recard", ending.number)
        tx.owe("pin")
        await finish_edit(tx)
    return tx


async def abandon(call: Call, channel_id: int) -> None:
    """End the fights of a channel that was deleted. Their members can still export them."""
    async with call.read() as store:
        headers = await store.fights.latest(call.guild_id, 10_000, within=channel_id)
    for header in (one for one in headers if not one.ended_at):
        async with call.write() as store:
            row = await store.fights.by_id(call.guild_id, header.id)
            if row and not row.ended_at:
                tx = FightTransaction(row, call, store)
                await _close(tx, results.result_of(tx), ["Its channel was deleted"])
                tx.owed.clear()
                await store.outbox.forget(row.id)
                await finish_edit(tx)


async def _close(
    tx: FightTransaction, result: results.FightResult, remarks: list[str], kept: Sequence[Kept] = ()
) -> None:
    """What is queued or asked for stays, in case the fight is reopened."""
    count, seal = tx.row.last_entry, audit.seal(await tx.store.log.dice(tx.row.id))
    tx.row.ended_at = tx.now
    tx.note(
        Ended(seal=seal, kept=tuple(kept), pings=tx.pings(News.END, "the fight is over")),
        f"🏁 {tx.row.name} is over",
        *([f"{result.winner} won in round {result.rounds}"] if result.winner else []),
        *remarks,
        f"Dice seal of {count} entries: {seal}",
    )
