"""A campaign that release 2.0 kept in tables of its own opens whole, and is played on."""

import json
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from bot.game import games
from bot.game.call import ORDINARY, Call
from bot.game.campaigns import checks, requests, rewards, running, views
from bot.game.campaigns.transaction import read_campaign
from bot.game.library import collection
from bot.game.log import audit, exports, history, revealing
from bot.game.setup import lifecycle
from bot.host.doctor.rows import check_rows
from bot.render import transcripts
from bot.store.maintenance.migrations import migrate
from bot.worker import Worker
from rules.text.errors import RuleError
from tests.promises.frozen import facts_of, thaw

STORED = Path(__file__).with_name("campaign-of-release-2")
FACTS = facts_of(STORED)


@pytest.fixture
async def call(url, connect):
    async def anywhere(_place):
        return ORDINARY

    await thaw(STORED, url)
    await migrate(database := connect(url))
    base = Call(
        database=database, now=FACTS["now"], guild_id=FACTS["guild"], permissions_in=anywhere
    )
    causes, channels = count(), FACTS["channels"]
    return lambda who, where="camp": replace(
        base,
        user_id=FACTS[who],
        channel_id=channels[where],
        parent_id=channels["camp"] if where == "road" else None,
        cause=f"later-{next(causes)}",
    )


async def exported(call, path, *, public):
    worker, campaign = Worker(), await read_campaign(call)
    try:
        write = partial(transcripts.write, "json")
        file = await exports.transcript(call, worker, campaign, write, path, public=public)
    finally:
        await worker.close()
    return json.loads(file.read_bytes())["entries"]


async def number_of(call, words):
    story = await history.read(call, await read_campaign(call))
    return next(entry.number for entry in story if words in "\n".join(entry.lines()))


async def test_its_story_is_exported_as_it_was(call, tmp_path):
    def told(entries):
        keys = ("number", "at", "lines", "narration", "undone_by")
        return [{key: entry[key] for key in keys} for entry in entries]

    then = json.loads((STORED / "campaign.json").read_bytes())["entries"]
    now = await exported(call("ana"), tmp_path / "public.json", public=True)
    assert told(now) == told(then)
    whole = str(await exported(call("gm"), tmp_path / "whole.json", public=False))
    secrets = ("number is 4321", "rolls: 777", "A whisper")
    assert [(one in str(now), one in whole) for one in secrets] == [(False, True)] * 3
    assert [one.verdict async for one in check_rows(call("gm").database)] == ["ok"]


async def test_its_party_and_all_that_waits_go_on(call):
    shown = await views.overview(call("gm"), "")
    assert [(one.name, one.hp, one.xp) for one in shown.party] == [("Vex", 36, 5), ("Kit", 40, 1)]
    assert (len(shown.run_by), shown.fights) == (2, 2)
    assert shown.party[1].fighting_in == [FACTS["channels"]["road"]]
    with pytest.raises(RuleError, match="Wait for its end"):
        await rewards.give(call("ben"), "Medkit", "Vex", 1, "")
    check, request = shown.waiting
    async with call("gm").read() as store:
        renewed = {owed.entry for owed in await store.outbox.owed(shown.id, "edit")}
    assert {check, request} <= renewed

    _, entry = await checks.roll(call("ben"), shown.id, check, for_all=False)
    assert len(entry.action.answers) == 2
    await requests.answer(call("gm"), shown.id, request, allowed=True)
    await requests.take_back(call("gm"), shown.id, await number_of(call("gm"), "XP 5 → "))
    await requests.take_back(call("gm"), shown.id, await number_of(call("gm"), "gains Shotgun"))
    await lifecycle.end(call("gm", "road"))
    vex, kit = (one.state for one in (await read_campaign(call("gm"))).cast)
    assert (vex.stats["weapon"], vex.orders) == ("Assault Rifle, Vibroblade", {"spend": "yes"})
    assert (kit.stats["evasion"], kit.stats["wounds"]) == ("2", "6")

    await running.end(call("gm"))
    ended = await games.reveal(call("gm"), shown.id)
    file = await revealing.dice_audit(call("ana"), ended)
    assert audit.faults(file) == []
    assert any(entry.dice for entry in file.entries)


async def test_what_its_other_fights_owe_to_sheets_is_carried_over_and_taken_back(call):
    async def wounds():
        sheets = [
            (await collection.show(call(who), collection.SHEETS, name))[1]
            for who, name in (("ana", "Vex"), ("ben", "Kit"))
        ]
        return [one.stats.get("wounds") for one in sheets]

    assert await wounds() == ["4", "4"]
    await lifecycle.end(call("gm", "yard"), carrying=True)
    assert await wounds() == ["8", "8"]
    await lifecycle.reopen(call("gm", "ring"))
    assert await wounds() == ["4", "4"]
    await lifecycle.end(call("gm", "ring"))
    assert await wounds() == ["8", "8"]
