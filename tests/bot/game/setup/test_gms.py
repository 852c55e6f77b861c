"""Who runs a fight, and what a server decides."""

import discord


def moderator(club):
    role = club.guild.create_role("Mods", permissions=discord.Permissions(manage_guild=True))
    return club.member("mod", roles=[role])


async def test_a_co_gm_and_a_handover(club):
    eve = club.bystander
    await club.duel()
    await club.do(club.gm, "gm share", member=eve)
    await club.do(eve, "gm next")
    await club.do(eve, "gm next")
    assert len(club.pings(eve)) == len(club.pings(club.gm)) == 1
    await club.do(club.gm, "gm share", member=eve, role="hand-over")
    assert "Only this fight's GM" in await club.refusal(club.gm, "gm npcs")
    assert "200" not in await club.do(club.gm, "status", name="Ogre")


async def test_a_moderator_rescues_a_fight_but_cannot_run_it_unseen(club):
    mod = moderator(club)
    await club.duel()
    await club.do(club.ana, "pass")
    await club.do(club.ben, "pass")
    assert "Only this fight's GM" in await club.refusal(mod, "gm next")
    assert not (await club.do(mod, "gm share", member=club.bystander, role="hand-over")).private
    assert "your turn as Ogre" in club.pings(club.bystander)[0]


async def test_a_character_is_given_to_another_player_in_mid_turn(club):
    await club.duel()
    prompt = club.last("Pass")
    await club.do(club.gm, "gm set", name="Vex", player=club.bystander)
    assert "your turn as Vex" in club.pings(club.bystander)[0]
    assert "no character" in await club.refusal(club.ana, "pass")
    assert "moved on" in await club.refused_press(club.ana, prompt, "Pass")
    await club.do(club.gm, "gm set", name="Vex", npc=True)
    assert "Vex" in await club.do(club.gm, "gm npcs")


async def test_a_gm_role_and_server_defaults(club):
    mod, role = moderator(club), club.guild.create_role("Referees")
    referee = club.member("ref", roles=[role])
    await club.env.settle()
    await club.do(
        mod, "server settings", gm_role=role, system="Matched", turns="sides", deadline="2 days"
    )
    assert "takes the GM role" in await club.refusal(club.gm, "fight start")
    assert "sides turns" in await club.do(referee, "fight start")
    assert "Deadline: 2 days a turn" in await club.do(referee, "gm settings")
    assert (await club.loaded()).row.system == "matched"
    assert "anyone" in await club.do(mod, "server settings", gm_role=club.guild.default_role)
    await club.do(club.gm, "fight start", club.thread(), system="corleo")


async def test_a_slip_in_an_npcs_name_is_pointed_out(club):
    await club.do(club.gm, "fight start")
    assert "If you meant “Raider”" in await club.do(club.gm, "gm add", name="Raiders")
    for name in ("raider", "Swamp Thing"):
        assert "If you meant" not in await club.do(club.gm, "gm add", name=name)
    await club.do(club.ana, "join", character="Vex")
    assert "🔷 Players · 🔺 Enemies" in await club.tracker()


async def test_a_fight_in_a_thread_is_named_after_it(club):
    assert "⚔️ The siege" in await club.do(club.gm, "fight start", club.thread("The siege"))
