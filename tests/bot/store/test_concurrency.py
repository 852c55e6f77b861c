"""Many members acting at once, through two sets of connections, as two processes would."""

import asyncio
from dataclasses import replace

import pytest

from bot.game import lifecycle, rolls, shelf, turns, undo
from bot.store.errors import RepeatedCauseError
from rules.errors import RuleError
from tests.bot.store.hall import ANA, HP, dump


@pytest.fixture
def halls(hall, url, connect):
    return [hall, replace(hall, database=connect(url))]


async def one_wins(attempts, refusal):
    """The others' errors."""
    results = await asyncio.gather(*attempts, return_exceptions=True)
    lost = [result for result in results if isinstance(result, Exception)]
    assert [type(error) for error in lost] == [refusal] * (len(results) - 1)
    return lost


async def test_simultaneous_attacks_lose_no_update(hall, halls):
    fight_id = await hall.duel()
    before = len(await hall.entries(fight_id))
    tables = await asyncio.gather(*(one.attack() for one in halls * 20))

    shown = [table.entries[0] for table in tables]
    damage = sum(entry.events[0]["damage"] for entry in shown)
    assert damage > 0
    assert await hall.ogre_hp() == HP - damage
    logged = (await hall.entries(fight_id))[before:]
    assert [entry.number for entry in logged] == list(range(before + 1, before + 41))
    assert {e.number: e.events for e in logged} == {e.number: e.events for e in shown}


async def test_fights_on_many_servers_run_side_by_side(halls):
    servers = [replace(one, guild_id=n, channel_id=n) for n, one in enumerate(halls * 4, 1)]
    ids = await asyncio.gather(*(server.duel() for server in servers))
    tables = await asyncio.gather(*(server.attack() for server in servers * 3))
    for fight_id, server in zip(ids, servers, strict=True):
        own = [table.entries[0] for table in tables if table.row.id == fight_id]
        assert len(own) == 3
        assert await server.ogre_hp() == HP - sum(entry.events[0]["damage"] for entry in own)


async def test_a_race_to_start_opens_one_fight(hall, halls):
    lost = await one_wins((one.start() for one in halls * 5), RuleError)
    assert all("already has a fight" in str(error) for error in lost)
    assert len((await dump(hall.database))["fights"]) == 1

    await lifecycle.end(hall.call())
    await one_wins((one.start() for one in halls * 5), RuleError)
    assert len((await dump(hall.database))["fights"]) == 2


async def test_an_interaction_delivered_many_times_at_once_acts_once(hall, halls):
    fight_id = await hall.duel()
    await one_wins((one.attack(cause="77") for one in halls * 4), RepeatedCauseError)
    *_, begun, attack = await hall.entries(fight_id)
    assert (begun.action["kind"], attack.cause) == ("begin", "77")
    assert await hall.ogre_hp() == HP - attack.events[0]["damage"]


async def test_a_turn_s_button_pressed_many_times_at_once_acts_once(hall, halls):
    fight_id = await hall.duel(turns="initiative")
    table = await hall.table()
    vex = table.fight.named("Vex")
    button = table.desk.turns[vex.id].token, vex.id
    choice = turns.fingerprint(turns.choices(table, vex)[0].act)
    await one_wins(
        (turns.choose(h.call(ANA), fight_id, *button, choice) for h in halls * 4), RuleError
    )
    assert (await hall.table()).row.last_entry == table.row.last_entry + 1


async def test_an_undo_confirmed_many_times_at_once_takes_back_one_attack(hall, halls):
    fight_id = await hall.duel()
    await hall.attack()
    hp, last = await hall.ogre_hp(), (await hall.attack()).row.last_entry
    await one_wins((undo.undo(one.call(), fight_id, last, last) for one in halls * 3), RuleError)
    assert await hall.ogre_hp() == hp


async def test_a_race_for_a_sheet_s_name_has_one_winner(halls):
    attempts = (shelf.create(one.call(), "character", "Vex", "delta", "") for one in halls * 3)
    assert all("already have" in str(error) for error in await one_wins(attempts, RuleError))


async def test_a_member_s_first_document_survives_a_race_to_create_it(hall, halls):
    await asyncio.gather(
        *(rolls.save(h.call(), f"swing{n}", "d6") for n, h in enumerate(halls * 4))
    )
    assert (await rolls.saved(hall.call())).keys() == {f"swing{n}" for n in range(8)}
