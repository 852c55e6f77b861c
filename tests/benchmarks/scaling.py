"""Costs at ten times the size: `python -m tests.benchmarks.scaling [ROUNDS [STORED]]`.

Two bots play the real mix by turns. One has ten times the stored fights, the log in each fight
that is played, and the story and the past fights in each campaign.
"""

import asyncio
import sys
from collections import defaultdict
from statistics import geometric_mean, median

from tests.benchmarks.load import begin_mix, lengthen, name_of
from tests.benchmarks.rig import PAUSE, on_the_bots_core, running, settled, stock, verdict
from tests.bot.process.loopback import until
from tests.bot.process.scene import query
from tests.bot.stress.mix import KINDS, Duelists, Party, refused

STORED, ENTRIES, PAST_FIGHTS, FACTOR = 1000, 100, 10, 10
WARM_UP, ROUNDS, MOST = 5, 120, 1.05
PARTY_STEPS = 6
"""In each round, so that a campaign's many commands are each seen often enough."""
UNHURRIED = [kind for kind, (_, options) in KINDS.items() if "missed" not in options]
"""A deadline's group would mostly wait, and then play during another's timed command."""
BUSY = """SELECT 1 FROM outbox WHERE lane = 'send'
    UNION ALL SELECT 1 FROM fights WHERE wake_at <= unixepoch() LIMIT 1"""


class Side:
    """One of the two bots, and its times by what was measured, the group and the command."""

    def __init__(self, launcher, factor):
        self.launcher, self.factor = launcher, factor
        self.times = defaultdict(lambda: defaultdict(list))

    async def prepare(self, stored):
        launcher = self.launcher
        await stock(launcher, stored * self.factor)
        self.groups = await begin_mix(launcher, 1, UNHURRIED)
        for group in self.groups:
            if isinstance(group, Party):
                await group.discord.slash(group.gm, group.channel, "gm end")
            elif not isinstance(group, Duelists):
                group.length = sys.maxsize
        await settled(launcher)
        await launcher.processes[0].stop()
        channels = [group.channel.id for group in self.groups]
        sizes = ENTRIES * self.factor, PAST_FIGHTS * self.factor
        await asyncio.to_thread(lengthen, launcher.database, channels, *sizes)
        with on_the_bots_core():
            await launcher.start()

    async def step(self, place):
        group = self.groups[place]
        if sent := group.send():
            what = "A campaign's commands" if isinstance(group, Party) else "Other commands"
            await self._time("/attack" if name_of(sent) == "/attack" else what, place, sent)

    async def look_back(self, place):
        """What reads the log, and the autocomplete. A redo leaves the fight as it was."""
        group = self.groups[place]
        discord, gm, channel = group.discord, group.gm, group.channel
        await self._time("Autocomplete", place, discord.suggest(gm, channel, "attack", "target"))
        if isinstance(group, Duelists | Party) or not group.fight():
            return
        for command in ("fight log", "recap"):
            await self._time("Log and recap", place, discord.slash(gm, channel, command))
        asked = await self._time("Undo and redo", place, discord.slash(gm, channel, "gm undo"))
        if asked.buttons:
            confirm = discord.press(gm, asked, next(iter(asked.buttons)))
            await self._time("Undo and redo", place, confirm)
            await self._time("Undo and redo", place, discord.slash(gm, channel, "gm redo"))

    async def _time(self, what, place, sent):
        reply = await sent
        assert not (reply and "Something went wrong" in reply.text)
        if not refused(sent):
            self.times[what][place, name_of(sent)].append(sent.waited * 1000)
        await asyncio.sleep(PAUSE / 2)
        await until(lambda: not query(self.launcher.database, BUSY))
        return reply


def compare(what, small, large):
    """Like with like: the medians of each command in each group, weighted by their number."""
    usual, tenfold = [], []
    for key in small.keys() & large.keys():
        count = min(len(small[key]), len(large[key]))
        usual += [median(small[key])] * count
        tenfold += [median(large[key])] * count
    before, after = geometric_mean(usual), geometric_mean(tenfold)
    figures = f"{before:.2f} ms, then {after:.2f} ms ({after / before - 1:+.1%})"
    return verdict(
        f"{what}, {len(usual)}: {figures}, within {MOST - 1:.0%}", after <= before * MOST
    )


async def main(rounds=ROUNDS, stored=STORED):
    async with running() as small, running() as large:
        sides = [Side(small, 1), Side(large, FACTOR)]
        for side in sides:
            await side.prepare(stored)
        for round_ in range(-WARM_UP, rounds):
            for place, group in enumerate(sides[0].groups):
                in_turn = sides[:: 1 if (round_ + place) % 2 else -1]
                for side in in_turn * (PARTY_STEPS if isinstance(group, Party) else 1):
                    await side.step(place)
                for side in in_turn if (round_ + place) % WARM_UP == 0 else ():
                    await side.look_back(place)
            for side in sides if round_ == -1 else ():
                side.times.clear()
    usual, tenfold = (side.times for side in sides)
    met = [compare(what, usual[what], tenfold[what]) for what in sorted(usual)]
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(*map(int, sys.argv[1:]))))
