import discord
import pytest


class Duelists:
    """Ana's Vex challenges Ben's Mara, and in delta acts first."""

    def __init__(self, club):
        self.club = club
        role = club.guild.create_role("mods", permissions=discord.Permissions(manage_guild=True))
        self.moderator = club.member("mod", roles=[role])

    async def make_sheets(self):
        for member, name, bonus in ((self.club.ana, "Vex", 90), (self.club.ben, "Mara", 0)):
            stats = f"hp=200 initiative={bonus}"
            await self.club.do(member, "sheet create", name=name, stats=stats)

    async def begin(self, **options):
        club = self.club
        await club.do(club.ana, "duel", opponent=club.ben, **options)
        await club.press(club.ben, club.last("Accept"), "Accept")
        await club.press(club.ana, club.last("Begin"), "Begin")

    async def has_ended(self):
        return (await self.club.dump())["fights"][-1].ended_at is not None


@pytest.fixture
async def duelists(club):
    duelists = Duelists(club)
    await club.env.settle()
    await duelists.make_sheets()
    return duelists
