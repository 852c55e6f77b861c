"""Lists the fights that a member can see, and picks one by name."""

import asyncio
import re
from dataclasses import replace
from itertools import compress

from bot.game.call import Call
from bot.game.common import unreadable_rows
from bot.game.fight.access import NO_FIGHT, may_see, read_fight_history
from bot.game.fight.loaded import LoadedFight
from bot.model.views import FightLink
from bot.store.queries.fights import GameHeader
from rules.text.errors import RuleError
from rules.text.names import look_up, whole_name

LISTED = 200


async def overview(call: Call) -> list[FightLink]:
    """Return the member's open fights, and then the others that they may see."""
    async with call.read() as store:
        fight_ids = await store.fights.open_ids_of(call.guild_id, call.user_id)
    own = {}
    for fight_id in fight_ids:  # One at a time, so that many large fights hold up nobody.
        async with call.read() as store:
            row = await store.fights.by_id(call.guild_id, fight_id)
        if not (row and await may_see(call, row, seated=True)):
            continue
        async with unreadable_rows.passed_over(call):
            loaded = LoadedFight(row, call.now)
            waiting = loaded.waiting_on(call.user_id)
            names, due = [one.name for one in waiting], loaded.due(waiting)
            own[row.id] = replace(_link(row), yours=True, waiting_on=names, due=due)
    return [*own.values(), *(_link(one) for one in await visible(call) if one.id not in own)]


async def visible(call: Call) -> list[GameHeader]:
    """Return those of the server's latest fights that the caller may see."""
    async with call.read() as store:
        latest = await store.fights.latest(call.guild_id, LISTED)
        seats = await store.fights.ids_of_member(call.user_id)
    seen = await asyncio.gather(*(may_see(call, one, seated=one.id in seats) for one in latest))
    return list(compress(latest, seen))


def label(fight: GameHeader) -> str:
    return f"{fight.name} #{fight.id}"


async def pick(call: Call, typed: str) -> LoadedFight:
    """Load a fight to read, by its name or number. With neither, load this channel's latest."""
    if typed.strip():
        seen = await visible(call)
        named = {label(fight): fight for fight in seen}
        name = whole_name(typed, {fight.name for fight in seen})
        same = [fight for fight in seen if fight.name == name]
        if len(same) == 1:
            return await read_fight_history(call, same[0].id)
        if number := re.search(r"(?:^|#)(\d{1,9})$", typed.strip()):
            return await read_fight_history(call, int(number[1]))
        return await read_fight_history(
            call, look_up(typed, named, "fight called", "See /fight list.").id
        )
    async with call.read() as store:
        here = await store.fights.latest(call.guild_id, LISTED, within=call.channel_id)
    for fight in here:
        if fight.channel_id == call.channel_id:
            return await read_fight_history(call, fight.id)
    raise RuleError(f"{NO_FIGHT} To read another channel's, name it with the fight option.")


def _link(fight: GameHeader) -> FightLink:
    ended = bool(fight.ended_at)
    return FightLink(id=fight.id, name=fight.name, channel_id=fight.channel_id, ended=ended)
