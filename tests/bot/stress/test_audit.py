"""The audit finds each kind of loss and of repeat, when one is planted."""

import sqlite3
from contextlib import closing
from copy import deepcopy

import pytest

from bot.store.maintenance import snapshots
from tests.bot.process.payloads import Message
from tests.bot.process.scene import query
from tests.bot.stress import ledgers
from tests.bot.stress.audit import Audit
from tests.bot.stress.mix import groups, read

_HP, _CHARACTER = '$."combatant:1".hp', '$."character:1".state'
_XP, _MEDKIT = f"{_CHARACTER}.xp", f'{_CHARACTER}.stats."item.Medkit"'
_CAMPAIGN = "(SELECT id FROM fights WHERE kind = 'campaign')"
_AN_ACT = "(SELECT max(rowid) FROM entries WHERE action ->> 'verb' = 'attack')"
_MORE_XP = f"json_set(state, '{_XP}', coalesce(state ->> '{_XP}', 0) + 3)"
IN_THE_DATABASE = {
    "is not what its log makes it": (
        "UPDATE fights SET state = json_set(state, '$.next_id', 99) WHERE id = 1"
    ),
    "does not start where|is not what its log": (
        f"UPDATE fights SET state = json_set(state, '{_HP}', 1) WHERE id = 1"
    ),
    "a gap in a log": f"DELETE FROM entries WHERE rowid = {_AN_ACT}",
    "other dice": f"UPDATE entries SET dice = '[]' WHERE rowid = {_AN_ACT}",
    "no card for": f"UPDATE entries SET card_id = NULL WHERE rowid = {_AN_ACT}",
    "a gap in a story": f"DELETE FROM entries WHERE number = 2 AND fight_id = {_CAMPAIGN}",
    "the XP of": f"UPDATE fights SET state = {_MORE_XP} WHERE id = {_CAMPAIGN}",
    "the items of": (
        f"UPDATE fights SET state = json_set(state, '{_MEDKIT}', '7') WHERE id = {_CAMPAIGN}"
    ),
    "the result of duel": "DELETE FROM duel_results",
    "was not pinged": "DELETE FROM posted",
    "never shown": "DELETE FROM speech_messages",
}


@pytest.fixture
async def played(live, discord):
    mix = groups(discord, live.file, kinds=["prose", "duel", "campaign"])
    wanted = {
        "prose": "SELECT 1 FROM speeches, entries WHERE action ->> 'verb' = 'attack'",
        "duel": "SELECT 1 FROM duel_results",
        "campaign": "SELECT 1 FROM entries WHERE action ->> 'kind' = 'award'",
    }
    for name, sql in wanted.items():
        while not (read(live.file, sql) and _waits_on_a_player(mix[name], name)):
            await mix[name].step()
            await live.idle()
    await live.wait()
    return mix


def _waits_on_a_player(group, name):
    return name != "prose" or [one["name"] in group.players for one in group.fight().up] == [True]


async def test_each_planted_fault_is_found(live, discord, played, tmp_path):
    """In one test, as the play that they are planted in takes seconds."""
    await live.stop()
    snapshots.copy(live.file, sound := tmp_path / "sound.db")
    async with Audit(discord, live.file) as first:
        assert (await first.check())["log entries"]

    async def finds(words):
        async with Audit(discord, live.file) as audit:
            audit._first_items = first._first_items
            with pytest.raises(AssertionError, match=words):
                await audit.check()
        with closing(sqlite3.connect(sound)) as old, closing(sqlite3.connect(live.file)) as new:
            old.backup(new)

    for words, sql in IN_THE_DATABASE.items():
        query(live.file, sql)
        await finds(words)

    channel = played["prose"].channel
    card, tracker = channel.holding("Narrate")[-1], channel.holding("as of #")[-1]
    for message, change, words in (
        (card, {"description": "A miss"}, "a card says"),
        (tracker, {"footer": {"text": "Delta · as of #1"}}, "a tracker is behind"),
    ):
        body = deepcopy(message.body)
        message.body["embeds"][0] |= change
        await finds(words)
        message.body = body
    post = next(one for one in channel.messages.values() if one.webhook)
    channel.messages[1] = Message(1, channel.id, post.body, post.webhook)
    await finds("is left twice")
    channel.messages[1] = Message(1, channel.id, card.body)
    async with Audit(discord, live.file) as audit:
        assert (await audit.check())["cards posted twice"] == 1
    channel.messages[1].body = {"embeds": [{"description": "A hit", "footer": {"text": "#99"}}]}
    await finds("no entry for")

    await live.start()
    assert ledgers.check_party(played["campaign"])["awards"]
    assert await ledgers.check_ladder(played["duel"]) == {"duels rated": 1}
    query(live.file, IN_THE_DATABASE["the XP of"])
    with pytest.raises(AssertionError, match="awards, but"):
        ledgers.check_party(played["campaign"])
    query(live.file, "UPDATE duel_results SET outcome = iif(outcome = 'win', 'loss', 'win')")
    with pytest.raises(AssertionError, match="the ladder has"):
        await ledgers.check_ladder(played["duel"])


async def test_only_a_fight_that_a_member_deleted_may_leave_cards_behind(live, discord):
    channel, gm, ana = discord.channel(), discord.member("gm"), discord.member("ana")

    async def do(member, command, **options):
        reply = await discord.slash(member, channel, command, **options)
        await live.wait()
        return reply

    await do(gm, "campaign start", name="Saga")
    await do(ana, "campaign join", character="Vex")
    for name in ("Lost", "Deleted"):
        await do(gm, "fight start", name=name)
        await do(gm, "gm set", name="Vex", stats=f"item.Medkit={len(name)}")
        await do(gm, "gm end")
    async with Audit(discord, live.file) as audit:
        await audit.check()
        listed = await discord.press(gm, await do(gm, "fight list"), "Storage")
        (label,) = (one for one, id_ in listed.buttons.items() if id_ == "v1:discard:3:0")
        asked = await discord.press(gm, listed, label)
        await discord.press(gm, asked, "Delete for good")
        await live.wait()
        for _ in range(2):
            assert (await audit.check())["messages of deleted games"]

        lost = "SELECT id FROM fights WHERE name = 'Lost'"
        with closing(sqlite3.connect(live.file)) as connection, connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute(f"DELETE FROM fights WHERE id = ({lost})")
        with pytest.raises(AssertionError, match=r"the items of|no entry for"):
            await audit.check()
