"""Walks the real command tree and every button, so that a new one cannot be left out."""

import discord
from discord import AppCommandOptionType as Type
from discord.app_commands import Command

from bot.commands.interactions.components import HANDLERS

FOR_ANYONE = {
    "help", "roll", "rolls save", "rolls list", "away", "sheet create", "sheet list",
    "sheet import", "library npc", "library gear", "library list", "library import", "fight list",
    "privacy about", "privacy export", "privacy delete",
}  # fmt: skip
FOR_ONLOOKERS = {"status", "join", "odds", "fight log", "fight export"}
FOR_PLAYERS = {"orders", "leave"}
"""Every other command is refused to all three: it is the GM's, an author's, or not their turn."""

OPTIONS = {
    "name": "Ogre", "target": "Ogre", "action": "attack", "to": "1", "amount": "1", "dice": "d6",
    "effect": "stunned", "set": "range=close", "until": "off", "stats": "weapon=1x1",
}  # fmt: skip
SPECIAL = {
    "join": {"character": "Juno"},
    "odds": {"target": "Ogre", "actor": "Vex"},
    "rolls forget": {"name": "mine"},
    "sheet create": {"name": "New"},
    "library npc": {"name": "New"},
    "library gear": {"name": "New gear"},
}


def options_for(club, command):
    values = {Type.user: club.bystander, Type.attachment: ("a.csv", b"name,hp\nKit,3\n")}
    required = {
        option.name: values.get(option.type) or OPTIONS[option.name]
        for option in command.parameters
        if option.required
    }
    return required | SPECIAL.get(command.qualified_name, {})


async def prepare(club):
    await club.do(club.gm, "library npc", name="Ogre")
    await club.do(club.gm, "sheet create", name="Ogre")
    await club.do(club.gm, "rolls save", name="mine", dice="d4")
    await club.duel()
    elsewhere = club.env.create_guild("Elsewhere")
    channel = elsewhere.create_text_channel("general")
    # The same person as the GM, so that only the server tells them apart.
    stranger = elsewhere.add_member(club.gm.user)
    await club.env.settle()
    return stranger, channel


async def test_every_command_as_a_player_a_bystander_and_a_stranger(club):
    stranger, elsewhere = await prepare(club)
    for stored in club.env.backend.commands[None].values():
        stored["default_member_permissions"] = None  # A server can override these.
    commands = [one for one in club.bot.tree.walk_commands() if isinstance(one, Command)]
    assert {one.qualified_name for one in commands} >= FOR_ANYONE | FOR_ONLOOKERS | FOR_PLAYERS
    for member, channel, allowed in (
        (club.ben, club.channel, FOR_ANYONE | FOR_ONLOOKERS | FOR_PLAYERS),
        (club.bystander, club.channel, FOR_ANYONE | FOR_ONLOOKERS),
        (stranger, elsewhere, FOR_ANYONE | {"fight start"}),
    ):
        for command in sorted(commands, key=lambda one: one.qualified_name in allowed):
            name, options = command.qualified_name, options_for(club, command)
            options = {k: member if v is club.bystander else v for k, v in options.items()}
            if name in allowed:
                await club.do(member, name, channel, **options)
            else:
                await club.refusal(member, name, channel, **options)
    assert "no such fight" in await club.refusal(stranger, "fight export", elsewhere, fight="#1")


READING = {"status", "details", "log", "join"}
PERSONAL = {"help", "fights", "rolls", "shelf", "erase"}


async def collect_buttons(club):
    """A real button of each kind, all of them Ana's or the GM's. Returns ids by handler."""
    gm, ana, found = club.gm, club.ana, []
    await club.do(gm, "gm settings", deadline="1h")
    await club.do(gm, "gm add", name="Rat", stats="initiative=-50")
    found.append(await club.do(gm, "pass", actor="Rat", queue=True))
    for member in (ana, club.ben):
        await club.do(member, "pass")
    await club.do(gm, "gm npcs")
    await club.do(club.member("late"), "join", character="Juno")
    await club.wait(3600)
    found += [
        await club.press(ana, club.last("Attack"), "Attack"),
        await club.do(ana, "sheet create", name="Kit"),
        await club.do(ana, "sheet create", name="Kat"),
        await club.do(ana, "join"),
        await club.do(ana, "sheet import", file=("a.csv", b"name,hp\nKit,3\n")),
        await club.do(ana, "fight log"),
        await club.do(gm, "gm undo"),
    ]
    ids = [id_ for seen in [*found, *club.posts()] for id_ in list(seen.buttons.values())]
    by_name = {id_.split(":")[1]: id_ for id_ in ids if "Kit" not in id_}
    by_name["join_as"] = found[4].buttons["Kit"]
    by_name["preview"] = by_name["import"].replace("import", "preview") + ":0"
    by_name["edited"] = by_name["edit"].replace("edit", "edited").removesuffix(":0")
    by_name["narrate"] = club.last("Vex passes").buttons["Narrate"]
    by_name["narrated"] = by_name["narrate"].replace("narrate", "narrated")
    by_name["unnarrate"] = by_name["narrate"].replace("narrate", "unnarrate")
    by_name["request"] = by_name["consent"].replace("consent", "request").removesuffix(":0")
    by_name["menu"] = club.last("Attack").buttons["Pass"]
    by_name["unqueue"] = by_name["cancel"].replace("cancel", "unqueue").rpartition(":")[0]
    plain = ("begin", "end", "reopen", "go_on", "ask_reveal", "reveal")
    return by_name | {name: f"v1:{name}:1" for name in plain}


async def forge(club, member, channel, custom_id):
    """Send any id as if its button or form had been shown to this member."""
    boxes = [
        {"component": {"type": 4, "custom_id": key, "value": "x"}, "type": 18} for key in ("words",)
    ]
    if ":edited:" in custom_id:
        boxes = [
            {"component": {"type": 4, "custom_id": key, "value": "hp=1"}, "type": 18}
            for key in ("name", "stats")
        ]
    is_form = custom_id.split(":")[1] in ("narrated", "edited")
    data = {"custom_id": custom_id} | ({"components": boxes} if is_form else {"component_type": 2})
    kind = discord.InteractionType.modal_submit if is_form else discord.InteractionType.component
    result = await member._dispatch_interaction(kind.value, channel, data)
    assert result.response.ephemeral
    return result.response.content or ""


async def test_every_button_as_a_player_a_bystander_and_a_stranger(club):
    stranger, elsewhere = await prepare(club)
    buttons = await collect_buttons(club)
    assert buttons.keys() | PERSONAL >= HANDLERS.keys()
    before = await club.dump()
    for name in buttons.keys() - PERSONAL:
        for member, channel in ((club.ben, club.channel), (club.bystander, club.channel)):
            reply = await forge(club, member, channel, buttons[name])
            assert reply.startswith("⚠️") == (name not in READING), (name, reply)
            assert "does not know" not in reply
        assert (await forge(club, stranger, elsewhere, buttons[name])).startswith("⚠️"), name
    assert await club.dump() == before
