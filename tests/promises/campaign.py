"""A campaign with every kind of entry, and fights whose carry-over is under way.

`campaign-of-release-2` holds the database that release 2.0 was left with after `play_campaign`,
and what it then exported and showed.
"""


async def play_campaign(club):
    """Return the channels and the buttons that are left waiting."""
    gm, ana, ben = club.gm, club.ana, club.ben
    road, ring, yard = club.thread("road"), *map(club.guild.create_text_channel, ("ring", "yard"))
    for member, name in ((ana, "Vex"), (ben, "Kit")):
        await club.do(member, "sheet create", name=name, stats="hp=40 item.Medkit=2 heal 5")

    for channel in (ring, yard):  # No campaign: Kit leaves hurt, and Vex is taken over.
        await club.do(gm, "fight start", channel)
        for member in (ana, ben):
            await club.do(member, "join", channel)
        await club.do(gm, "gm hp", channel, name="Players", amount="-4")
    await club.do(ben, "leave", yard)
    await club.do(gm, "gm set", yard, name="Vex", npc=True)

    await club.do(gm, "campaign start", name="Saga")
    for member in (ana, ben):
        await club.do(member, "campaign join")
    await club.do(gm, "gm end", ring, carry_over=True)
    await club.do(gm, "fight start", name="The ford")
    await club.do(ana, "orders", set="spend=yes")
    await club.do(gm, "gm hp", name="Vex", amount="-9")
    await club.do(gm, "gm end")
    await club.do(gm, "campaign award", xp=5, stats="weapon=Shotgun", to="Vex", say="Spoils.")
    await club.do(gm, "campaign award", stats="weapon=Vibroblade", to="Vex")
    await club.do(ana, "campaign advance", stat="attack")
    gift = await club.do(ben, "campaign give", item="Medkit", to="Vex")
    await club.press(gm, gift, "Take back")
    await club.do(ana, "use", item="Medkit")
    await club.do(ana, "say", text="We make camp.")
    await club.do(ben, "roll", dice="1d1+6")
    await club.do(ben, "roll", dice="1d1+776", to="gm")
    await club.do(gm, "campaign award", club.thread("aside", private=True), xp=1, say="A whisper.")
    await club.do(gm, "campaign share", member=club.bystander)
    await club.do(ben, "campaign sheet", stats="evasion=2")
    await club.do(gm, "campaign check", skill="attack", vs=4321, secret=True)
    await club.press(ana, club.last("a secret number"), "Roll")

    await club.do(gm, "fight start", road, name="The road", without="Vex")
    await club.do(gm, "gm hp", road, name="Kit", amount="-6")
    await club.do(ben, "leave", road)
    await club.wait()
    return {"camp": club.channel, "road": road, "ring": ring, "yard": yard}
