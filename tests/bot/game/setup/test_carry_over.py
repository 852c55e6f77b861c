"""A character is one and the same in a fight and outside it, in a library or in a campaign."""

from itertools import permutations

import pytest

from bot.game.fight import participants
from bot.store.queries import fights

STATS = "hp=40 item.Medkit=2 heal 5"


class Table:
    """Ana plays Vex, whose sheet is kept in her library or in a campaign."""

    def __init__(self, club, in_campaign):
        self.club, self.in_campaign = club, in_campaign

    async def gm(self, command, channel=None, /, **options):
        return await self.club.do(self.club.gm, command, channel, **options)

    async def start(self, channel=None):
        await self.gm("fight start", channel)
        if not self.in_campaign:
            await self.club.do(self.club.ana, "join", channel)

    async def hurt(self, amount, channel=None):
        await self.gm("gm hp", channel, name="Vex", amount=f"{-amount:+}")

    async def end(self, channel=None):
        return await self.gm("gm end", channel, carry_over=True)

    async def rest(self, healed=40):
        if self.in_campaign:
            await self.gm("campaign rest", heal=str(healed))
        else:
            await self.club.do(self.club.ana, "sheet edit", name="Vex", stats=f"wounds=-{healed}")

    async def next_hp(self):
        """The HP that Vex starts another fight with."""
        await self.start(thread := self.club.thread("next"))
        (vex,) = (await self.club.loaded(thread)).fight.combatants.values()
        await self.gm("gm end", thread, carry_over=False)
        return vex.hp


@pytest.fixture(params=[False, True], ids=["library", "campaign"])
async def table(club, request):
    await club.do(club.ana, "sheet create", name="Vex", stats=STATS)
    if request.param:
        await club.do(club.gm, "campaign start", name="Saga")
        await club.do(club.ana, "campaign join")
    table = Table(club, request.param)
    await table.start()
    return table


@pytest.mark.parametrize("to", ["gm", "ben", "ben and gone"])
async def test_one_who_is_taken_over_or_lent_keeps_its_wounds(club, table, to):
    await table.hurt(4)
    await table.gm("gm set", name="Vex", **{"npc": True} if to == "gm" else {"player": club.ben})
    assert "in the fight already" in await club.refusal(club.ana, "join")
    await table.hurt(6)
    if to == "ben and gone":
        await club.do(club.ben, "leave")
    await table.end()
    assert await table.next_hp() == 30
    assert "Vex" not in await club.do(club.ben, "sheet list")


async def test_one_who_was_down_can_be_healed_in_full(table):
    await table.hurt(45)
    await table.end()
    assert await table.next_hp() == 1
    await table.start()
    await table.gm("gm hp", name="Vex", amount="max")
    await table.end()
    assert await table.next_hp() == 40


async def test_a_sheet_with_more_wounds_than_hp_can_be_healed_in_full(club):
    await club.do(club.ana, "sheet create", name="Vex", stats="hp=40 wounds=55")
    await (table := Table(club, in_campaign=False)).start()
    await table.gm("gm hp", name="Vex", amount="max")
    await table.end()
    assert await table.next_hp() == 40


async def test_a_plain_end_after_a_reopen_carries_over_again(table):
    if table.in_campaign:
        await table.gm("gm settings", carry_over=False)
    await table.hurt(10)
    await table.end()
    await table.gm("gm reopen")
    assert await table.next_hp() == 40
    await table.gm("gm end")
    assert await table.next_hp() == 30


@pytest.mark.parametrize(("healed", "hp"), [(10, 38), (4, 32)])
async def test_a_reopen_brings_back_no_wounds_that_were_rested_off(table, healed, hp):
    await table.hurt(10)
    await table.end()
    await table.rest(healed)
    assert "stays as they are" in await table.gm("gm reopen")
    await table.hurt(2)
    await table.gm("gm end")
    assert await table.next_hp() == hp


async def test_nor_those_that_were_too_many_to_keep(club, table):
    await table.start(other := club.thread())
    for channel in (other, None):
        await table.hurt(30, channel)
        await table.end(channel)
    await table.rest(20)
    await table.gm("gm reopen")
    await table.gm("gm end")
    assert await table.next_hp() == 21


async def test_one_who_is_removed_and_rejoins_comes_back_as_it_left_and_counts_once(club, table):
    for hp in (30, 20):
        await table.hurt(10)
        await table.gm("gm remove", name="Vex")
        await club.do(club.ana, "join")
        assert (await club.loaded()).fight.named("Vex").hp == hp
    assert "in the fight already" in await club.refusal(club.ana, "join")
    assert (await table.end()).text.count("Vex") == 1
    assert await table.next_hp() == 20


@pytest.mark.parametrize(("undone", "hp"), [(1, 25), (2, 30), (3, 30), (4, 30), (5, 40)])
async def test_undo_goes_back_through_leaving_and_rejoining(club, table, undone, hp):
    await table.hurt(10)
    await club.do(club.ana, "leave")
    await club.do(club.ana, "join")
    await table.hurt(5)
    await club.do(club.ana, "leave")
    await club.undo(to=(await club.loaded()).row.last_entry - undone + 1)
    await table.end()
    assert await table.next_hp() == hp


async def test_a_changed_sheet_heals_nothing_for_one_who_rejoined(club):
    await club.do(club.ana, "sheet create", name="Vex", stats=STATS)
    await (table := Table(club, in_campaign=False)).start()
    await table.hurt(10)
    await club.do(club.ana, "leave")
    await club.do(club.ana, "join")
    await club.do(club.ana, "sheet edit", name="Vex", stats="attack=3 wounds=2")
    await club.do(club.ana, "join")
    assert (await club.loaded()).fight.named("Vex").hp == 28
    await table.end()
    assert await table.next_hp() == 28


async def test_a_hidden_npc_that_a_player_had_for_a_while_gets_no_sheet(club):
    await club.duel()
    for options in ({"player": club.ana}, {"npc": True}):
        await club.do(club.gm, "gm set", name="Ogre", **options)
    await club.do(club.gm, "gm hp", name="Ogre", amount="-3")
    assert "No damage to carry over" in await club.do(club.gm, "gm end", carry_over=True)


STEPS = ("join", "campaign join", "allow", "campaign leave")


@pytest.mark.parametrize("order", [*permutations(STEPS)][::2], ids=", ".join)
async def test_any_order_of_joining_and_leaving_seats_the_partys_one_vex(club, order):
    gm, ana = club.gm, club.ana
    await club.do(ana, "sheet create", name="Vex", stats=STATS)
    await club.do(gm, "campaign start", name="Saga")
    await club.duel()
    await club.do(gm, "gm remove", name="Vex")
    for step in (*order, "join", "allow"):
        if step != "allow":
            await club.ask(ana, step)
        for number in (await club.loaded()).meta.requests if step == "allow" else ():
            await club.press(gm, club.last("Allow"), "Allow")
            assert number not in (await club.loaded()).meta.requests
    assert [one.name for one in (await club.loaded()).characters_of(ana.id)] == ["Vex"]
    await club.do(gm, "gm hp", name="Vex", amount="-7")
    ended = await club.do(gm, "gm end")
    assert "Vex: HP 40 → 33/40\nNot in the party: Mara\n" in ended


async def test_one_who_left_the_party_rejoins_a_fight_with_the_campaigns_sheet(club):
    gm, ana = club.gm, club.ana
    await club.do(ana, "sheet create", name="Vex", stats=STATS)
    await club.do(gm, "campaign start", name="Saga")
    await club.do(ana, "campaign join")
    await club.do(gm, "campaign sheet", character="Vex", stats="hp=77", rename="Vexa")
    await club.do(ana, "campaign leave")
    assert "Vex" not in await club.suggest(ana, "campaign join", "character")
    await club.do(gm, "fight start")
    await club.do(ana, "join")
    assert (await club.loaded()).fight.named("Vexa").hp == 77
    assert "Vexa" in await club.do(gm, "campaign show")


async def test_a_guest_who_then_joins_the_party_is_seated_once_and_carries_over(club):
    gm, ana = club.gm, club.ana
    await club.do(gm, "campaign start", name="Saga")
    await club.do(gm, "fight start")
    await club.do(ana, "join", character="Vex", side="Neutral")
    await club.do(gm, "gm hp", name="Vex", amount="-3")
    await club.do(ana, "campaign join", character="Vex")
    assert "in the fight already" in await club.refusal(ana, "join")
    assert "Vex: HP 30 → 27/30" in await club.do(gm, "gm end")


async def test_joining_and_leaving_again_and_again_makes_a_fight_no_larger(club, table):
    sizes = []
    await table.hurt(1)
    for _ in range(12):
        await club.do(club.ana, "leave")
        await club.do(club.ana, "join")
        loaded = await club.loaded()
        sizes.append(len(f"{loaded.meta.model_dump_json()}{loaded.row.state}"))
    assert max(sizes) - min(sizes) < 20  # Ids gain a digit.


async def test_a_fight_refuses_more_characters_than_it_can_remember(club, monkeypatch):
    monkeypatch.setattr(participants, "MAX_PARTICIPANTS", 2)
    await club.do(club.gm, "fight start")
    for name, hurt in (("Okoro", False), ("Vex", True), ("Mara", True)):
        await club.do(club.ana, "join", character=name)
        if hurt:
            await club.do(club.gm, "gm hp", name=name, amount="-1")
        await club.do(club.ana, "leave")
    assert "its limit" in await club.refusal(club.ana, "join", character="Juno")
    await club.do(club.ana, "join", character="Vex")


async def test_no_campaign_command_reads_the_state_of_its_fights(club, monkeypatch):
    gm, ana = club.gm, club.ana
    await club.do(gm, "campaign start", name="Saga")
    for member, name in ((ana, "Vex"), (club.ben, "Mara")):
        await club.do(member, "campaign join", character=name)
    await club.do(gm, "campaign award", stats="item.Rope=1")
    await club.do(gm, "fight start", thread := club.thread())
    await club.wait()
    read, load = [], fights.load_fight_row
    monkeypatch.setattr(fights, "load_fight_row", lambda *row: read.append(load(*row)) or read[-1])
    assert f"fighting in <#{thread.id}>" in await club.do(gm, "campaign show")
    assert "fighting in" in await club.do(ana, "campaign sheet")
    assert "still open" in await club.refusal(gm, "campaign end")
    assert "Wait for its end" in await club.refusal(ana, "campaign give", item="Rope", to="Mara")
    assert thread.id not in [row.channel_id for row in read]
