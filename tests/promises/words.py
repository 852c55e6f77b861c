"""Play in which two members' words are copied to every place that they can reach.

`words-of-release-2` is the database that release 2.0 was left with after `leave_words`.
"""

ANAS = {"qx1z", "qx2z", "qx3z", "qx4z", "qx5z", "qx6z", "qx7z", "qx8z", "qx9z"}
BENS = {"qx11z", "qx12z", "qx13z", "qx14z", "qx15z", "qx16z", "qx17z", "qx18z"}
THE_MODERATORS = {"qx19z"}
THE_GMS = {"qx21z", "qx22z"}


async def leave_words(club, moderator):
    """Return the channels: a fight's, a campaign's and a duel's."""
    channels = club.channel, *map(club.guild.create_text_channel, ("road", "ring"))
    await _in_a_fight(club)
    await _in_a_campaign(club, channels[1])
    await _in_a_duel(club, channels[2], moderator)
    await club.wait()
    return channels


async def _in_a_fight(club):
    gm, ana, ben = club.gm, club.ana, club.ben
    await club.duel()
    await club.do(gm, "gm share", member=ben)
    await club.do(gm, "gm add", name="Archer", reserve=True)
    await club.do(ben, "gm cue", when="round 2", say="qx11z " + "la " * 40, note="qx12z")
    await club.do(ben, "gm cue", when="round 3", say="qx13z")
    await club.do(ben, "gm cue", when="round 3", say="qx14z", bring="Archer")
    await club.do(gm, "gm cue", when="round 3", say="qx21z")
    await club.do(ben, "gm cue", when="round 9", note="qx15z")
    await club.do(gm, "gm cue", delete=5)
    await club.do(ben, "gm cue", when="round 9", say="qx16z")
    await club.undo()
    await club.do(ben, "gm cue", when="now", say="qx17z", note="qx18z")
    await club.undo()
    await club.do(ana, "do", what="qx1z", free=True)
    await club.undo()
    await club.do(gm, "gm redo")
    await club.do(gm, "do", what="qx22z", actor="Vex", free=True)
    await club.do(gm, "gm settings", improvise="ask")
    await club.do(ana, "do", what="qx2z")
    await club.press(gm, club.last("Allow"), "Allow")
    for _ in range(2):
        await club.do(gm, "gm next")
    await club.do(ana, "do", what="qx3z")


async def _in_a_campaign(club, channel):
    gm, ana = club.gm, club.ana
    await club.do(gm, "campaign start", channel, name="The road")
    await club.do(ana, "campaign join", channel, character="Vex")
    await club.do(gm, "campaign settings", channel, improvise="ask")
    await club.do(ana, "do", channel, what="qx4z")
    await club.do(ana, "do", channel, what="qx5z", target="Vex", damage="1")
    await club.press(gm, club.last("Allow", channel), "Allow")
    await club.do(ana, "do", channel, what="qx6z", target="Vex", damage="1")
    await club.do(ana, "roll", channel, dice="d6[qx7z] # qx7z: twice")
    await club.do(ana, "roll", channel, dice="d6 # qx8z", to="gm")


async def _in_a_duel(club, channel, moderator):
    ana, ben = club.ana, club.ben
    await club.do(ben, "sheet create", channel, name="Mara")
    await club.do(ana, "duel", channel, opponent=ben, system="delta", character="Vex")
    await club.press(ben, club.last("Accept", channel), "Accept")
    await club.press(ana, club.last("Begin", channel), "Begin")
    loaded = await club.loaded(channel)
    if loaded.player_of(loaded.up[0]) == ben.id:
        await club.do(ben, "pass", channel)
    await club.do(ana, "do", channel, what="qx9z", free=True)
    await club.do(ben, "offer", channel, what="undo")
    await club.do(moderator, "annul", channel, reason="qx19z")
