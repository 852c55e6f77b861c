"""The words that release 2.0 stored with no author are exported and erased as their writers'."""

from dataclasses import replace
from pathlib import Path

from bot.game.call import Call
from bot.game.fight.access import read_fight
from bot.game.members import erasure, privacy
from bot.store.maintenance.migrations import migrate
from tests.bot.game.members.test_words import in_rows, markers
from tests.bot.store.driver import dump
from tests.promises.frozen import facts_of, thaw
from tests.promises.words import ANAS, BENS, THE_GMS, THE_MODERATORS

STORED = Path(__file__).with_name("words-of-release-2")


async def test_each_member_gets_and_erases_their_own(url, connect):
    await thaw(STORED, url)
    await migrate(database := connect(url))
    facts = facts_of(STORED)
    anyone = Call(database=database, now=facts["now"], guild_id=facts["guild"])
    left = ANAS | BENS | THE_MODERATORS | THE_GMS
    for who, theirs in (("ana", ANAS), ("ben", BENS), ("moderator", THE_MODERATORS)):
        assert in_rows(await dump(database)) == left
        call = replace(anyone, user_id=facts[who])
        assert markers([part async for part in privacy.export(call, everywhere=True)]) == theirs
        await erasure.erase(call, everywhere=True)
        left -= theirs
    assert in_rows(await dump(database)) == THE_GMS
    cues = (await read_fight(replace(anyone, channel_id=facts["channel"]))).fight.cues
    assert [(cue.say, bool(cue.bring)) for cue in cues] == [("", True), ("qx21z", False)]
