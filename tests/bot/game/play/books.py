"""Fights in the example rulebooks, for the tests of whole turns."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[4] / "docs" / "examples"


async def add_book(club, name, more=""):
    text = (EXAMPLES / f"{name}.toml").read_text("utf-8") + more
    preview = await club.do(club.gm, "rulebook import", file=("a.toml", text.encode()))
    await club.press(club.gm, preview, "Import")


async def three_actions(club, *, more="", ogre="hp=500", count=1):
    """Begin a fight that runs Vex (Ana's), Mara (Ben's), then the hidden Ogre."""
    await add_book(club, "three-actions", more)
    await club.do(club.gm, "fight start", system="trio")
    for member, name, presence in ((club.ana, "Vex", 90), (club.ben, "Mara", 45)):
        stats = f"hp=500 attack=50 hardness=2 presence={presence}"
        await club.do(club.gm, "gm add", name=name, stats=stats, player=member)
    await club.do(club.gm, "gm add", name="Ogre", stats=ogre, count=count)
    await club.do(club.gm, "gm begin")
