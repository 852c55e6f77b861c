"""What is stored comes back the same, to its own server only, and under an id of its own."""

from dataclasses import replace

import pytest
from sqlalchemy import delete, update

from bot.game import history, lifecycle, pace, preferences, rolls, shelf, undo
from bot.store import drafts, fights, formats, log, outbox, schema
from bot.store.errors import StorageError
from bot.store.shards import Shards
from rules.errors import RuleError
from tests.bot.store.hall import ANA, CHANNEL, GM, GUILD, NOW, dump

LARGEST = 2**63 - 1
AWKWARD = "Zoë 🧙🏽‍♀️ 竜 '); -- %s :a $1 \\u0000"


async def test_ids_are_never_reused(hall, url, connect):
    async def fill_and_empty(hall):
        await hall.start()
        await shelf.create(hall.call(), "character", "Vex", "delta", "")
        async with hall.database.write() as connection:
            await drafts.keep(connection, GUILD, GM, NOW, {})
        rows = await dump(hall.database)
        numbered = [table for table in schema.metadata.sorted_tables if "id" in table.c]
        async with hall.database.write() as connection:
            for table in numbered:
                await connection.execute(delete(table))
        assert not any((await dump(hall.database)).values())  # Children go with their parents.
        return {table.name: [row.id for row in rows[table.name]] for table in numbered}

    old = await fill_and_empty(hall)
    await hall.database.close()
    new = await fill_and_empty(replace(hall, database=connect(url)))
    assert all(min(new[name]) > max(old[name]) for name in old)


async def test_the_largest_snowflakes_and_times_after_2038_fit(hall):
    hall = replace(hall, guild_id=LARGEST, channel_id=LARGEST - 1, player=LARGEST - 2, now=2**33)
    fight_id = await hall.duel()
    await pace.configure(hall.call(), {"deadline": 3600}, "", None, "")
    await rolls.save(hall.call(hall.player), "swing", "d6")
    await shelf.create(hall.call(), "npc", "Imp", "delta", "")
    await shelf.share(hall.call(), "Imp", hall.player, shared=True)
    async with hall.database.write(LARGEST) as connection:
        await fights.set_tracker(connection, fight_id, LARGEST - 3)
        await log.annotate(connection, fight_id, 1, card_id=LARGEST - 4, prompt_id=LARGEST - 5)

    (table,) = (await history.overview(hall.call(hall.player))).own
    row, first = table.row, (await hall.entries(fight_id))[0]
    stored = row.guild_id, row.channel_id, row.desk["seats"][1], row.tracker_id
    assert [*stored, first.card_id, first.prompt_id] == [LARGEST - n for n in range(6)]
    assert (first.at, row.wake_at) == (2**33, 2**33 + 2700)
    assert await rolls.saved(hall.call(hall.player)) == {"swing": "d6"}
    assert list(await shelf.browse(hall.call(hall.player), shelf.LIBRARY)) == ["Imp (shared)"]


async def test_awkward_text_comes_back_as_typed_less_what_is_invisible(hall):
    typed = f"\0{AWKWARD}\0\ud83d"
    fight_id = await hall.duel(name=typed)
    await hall.attack(say=typed)
    await shelf.create(hall.call(), "character", typed, "delta", "")

    assert (await hall.table()).row.name == AWKWARD
    assert (await hall.entries(fight_id))[-1].narration == AWKWARD
    label, record, _ = await shelf.show(hall.call(), shelf.SHEETS, typed.upper())
    assert label.name == record.name == AWKWARD


async def test_text_that_is_kept_unchecked_keeps_even_a_nul(database):
    body = {"stats": f"\0{AWKWARD}\n", "\0": LARGEST, "a": 1}
    async with database.write() as connection:
        draft_id = await drafts.keep(connection, GUILD, GM, NOW, body)
    async with database.read() as connection:
        stored = await drafts.read(connection, GUILD, GM, draft_id)
    assert list(stored.items()) == list(body.items())


async def test_a_nul_in_a_private_roll_s_comment_is_not_a_database_error(hall):
    fight_id = await hall.duel()
    await rolls.roll_for_gm(hall.call(ANA), "d20 sneak\0in")
    assert (await hall.entries(fight_id))[-1].narration.startswith("sneak in: ")


async def test_another_server_reaches_nothing(hall):
    fight_id = await hall.duel()
    label, _ = await shelf.create(hall.call(), "npc", "Imp", "delta", "")
    await shelf.share(hall.call(), "Imp", ANA, shared=True)
    await rolls.save(hall.call(), "swing", "d6")
    await preferences.configure_server(hall.call(moderator=True), {}, system="hack100")
    async with hall.database.write() as connection:
        draft_id = await drafts.keep(connection, GUILD, GM, NOW, {"name": "Imp"})
        await outbox.put_off(connection, [1], None)
    before = await dump(hall.database)

    other = replace(hall, guild_id=GUILD + 1)  # The same members, and even the same channel.
    for attempt in (
        other.table,
        other.attack,
        lambda: other.table(fight_id),
        lambda: undo.undo(other.call(), fight_id, 4, 4),
        lambda: shelf.show(other.call(), shelf.LIBRARY, label.id),
        lambda: shelf.delete(other.call(), shelf.LIBRARY, "Imp"),
    ):
        with pytest.raises(RuleError, match=r"no (such )?fight|not yours|Imp"):
            await attempt()
    await lifecycle.abandon(other.call(), CHANNEL)
    assert await history.overview(other.call()) == history.Overview([], [])
    assert await shelf.browse(other.call(ANA), shelf.BOTH) == {}
    assert await rolls.saved(other.call()) == {}
    async with other.database.read() as connection:
        assert (await preferences.server_of(connection, other.guild_id)).system == "delta"
        assert await drafts.read(connection, other.guild_id, GM, draft_id) is None
        assert await outbox.forbidden(connection, other.guild_id) == []
        assert await outbox.forbidden(connection, GUILD, CHANNEL) == [(fight_id, "send")]
    assert await dump(hall.database) == before


async def test_shards_divide_timers_and_messages_by_discord_s_formula(hall):
    # Each is one short of the next shard, where a division in floating point would round it.
    guilds = [LARGEST - (n << 22) for n in range(5)]
    for guild_id in guilds:
        await replace(hall, guild_id=guild_id, channel_id=guild_id).start()
    async with hall.database.write() as connection:
        await connection.execute(update(schema.fights).values(wake_at=NOW))
        for ids in [(0,), (1,), (0, 2), (0, 1, 2)]:
            own = {guild_id for guild_id in guilds if (guild_id >> 22) % 3 in ids}
            waking = await fights.waking(connection, NOW, Shards(3, ids), 50)
            due = await outbox.due(connection, NOW, Shards(3, ids))
            assert {row[0] for row in waking} == {row[0] for row in due} == own


async def test_an_older_row_is_upgraded_step_by_step_as_it_is_read(hall, monkeypatch):
    fight_id = await hall.start("Dock")
    before, today = await dump(hall.database), formats.FORMAT
    monkeypatch.setattr(formats, "FORMAT", today + 3)
    steps = {
        ("fights", today - 1): lambda row: row | {"name": "too old a step"},
        ("fights", today): lambda row: row | {"name": row["name"] + " Nine"},
        ("fights", today + 2): lambda row: row | {"name": row["name"].upper()},
        ("entries", today + 1): lambda row: row | {"narration": "upgraded"},
    }
    monkeypatch.setattr(formats, "UPGRADES", steps)
    assert (await hall.table()).row.name == "DOCK NINE"
    assert (await hall.entries(fight_id))[0].narration == "upgraded"
    assert await dump(hall.database) == before


async def test_a_row_from_a_newer_release_is_refused_untouched(hall):
    fight_id = await hall.duel()
    await shelf.create(hall.call(), "character", "Vex", "delta", "")
    await rolls.save(hall.call(), "swing", "d6")
    async with hall.database.write() as connection:
        for table in schema.metadata.sorted_tables:
            if "format" in table.c:
                await connection.execute(update(table).values(format=formats.FORMAT + 1))
    before = await dump(hall.database)
    for attempt in (
        hall.attack,
        lambda: hall.entries(fight_id),
        lambda: shelf.edit(hall.call(), shelf.SHEETS, "Vex", {"hp": "3"}),
        lambda: rolls.save(hall.call(), "stab", "d4"),
    ):
        with pytest.raises(StorageError, match="newer release"):
            await attempt()
    assert await dump(hall.database) == before
