"""Writes docs/commands.md from the real command tree and the real command line."""

from pathlib import Path

import typer
from discord.app_commands import Command, ContextMenu, Group

from bot.commands.tree import COMMANDS
from bot.host.cli import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
HEAD = """\
# Commands

Generated from the bot by `python -m tests.docs.reference`. Options in **bold** are required.
"""


def slash_commands():
    for command in COMMANDS:
        if isinstance(command, Group):
            yield from command.walk_commands()
        elif isinstance(command, Command):
            yield command


def shell_commands():
    return typer.main.get_command(app).commands


def reference():
    blocks = [HEAD, "## In Discord\n"]
    for command in slash_commands():
        rows = [(o.display_name, o.required, _values(o), o.description) for o in command.parameters]
        blocks.append(_section(f"/{command.qualified_name}", f"{command.description}.", rows))
    menus = (one for one in COMMANDS if isinstance(one, ContextMenu))
    blocks += (f"### {menu.name}\n\nIn a message's menu, under Apps.\n" for menu in menus)
    blocks.append(
        "## In the shell\n\nIn a clone of the repository, `fracas` is `./run`. "
        "`fracas --version` prints the version.\n"
    )
    for name, command in shell_commands().items():
        rows = [(_spelling(p), p.required, "", getattr(p, "help", "")) for p in command.params]
        blocks.append(_section(f"fracas {name}", command.help.split("\n\n")[0], rows))
    return "\n".join(blocks)


def _section(title, description, rows):
    lines = [f"### {title}", "", description]
    if rows:
        lines += ["", "| option | meaning |", "|---|---|"]
    for name, required, values, meaning in rows:
        shown = f"**`{name}`**" if required else f"`{name}`"
        lines.append(f"| {shown} | {meaning or ''}{f' ({values})' if values else ''} |")
    return "\n".join(lines) + "\n"


def _values(option):
    return ", ".join(f"`{choice.name}`" for choice in option.choices)


def _spelling(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    return ", ".join([*parameter.opts, *parameter.secondary_opts])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
