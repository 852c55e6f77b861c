"""Private menus of buttons: who acts, what they do, whom to join as, and confirmations."""

from collections.abc import Sequence
from typing import Any

from discord import ButtonStyle
from discord.ui import Button

from bot.game.seating import Candidate
from bot.game.story import headline
from bot.game.table import Table
from bot.game.turns import fingerprint
from bot.render import text
from bot.render.post import Post, button, notice, pager, panel
from bot.render.prompts import action_buttons
from bot.store.log import Entry
from rules.actions import Choice
from rules.state import Combatant
from rules.view import PUBLIC, view_fight

PER_PAGE = 20


def actors(table: Table, ones: Sequence[Combatant], token: int, group: str, page: int) -> Post:
    fight_id = table.row.id
    buttons = [
        button(one.name, "menu", fight_id, table.desk.turns[one.id].token, one.id, group, 0)
        for one in ones
    ]
    return _menu("Who acts?", buttons, page, "menu", fight_id, token, 0, group)


def actions(table: Table, one: Combatant) -> Post:
    buttons = action_buttons(table, table.desk.turns[one.id].token, one.id, [one])
    return Post(_over_field(table, f"What does {text.bold(one.name)} do?"), buttons=buttons)


def options(table: Table, one: Combatant, offered: Sequence[Choice], page: int) -> Post:
    place = table.row.id, table.desk.turns[one.id].token, one.id
    buttons = [button(choice.label, "do", *place, fingerprint(choice.act)) for choice in offered]
    question = _over_field(table, f"{text.bold(one.name)} · {text.escape(offered[0].button)}")
    return _menu(question, buttons, page, "menu", *place, fingerprint(offered[0].button))


def characters(table: Table, offered: Sequence[Candidate], page: int) -> Post:
    buttons = [button(one.name, "join_as", table.row.id, one.key) for one in offered]
    for one, candidate in zip(buttons, offered, strict=True):
        one.style = ButtonStyle.primary if candidate.sheet_id else ButtonStyle.secondary
    own = [text.escape(one.name) for one in offered if one.sheet_id]
    question = (
        f"Join as whom? {'Your own sheets come first; the rest' if own else 'These'} are "
        f"ready-made. To make one, use /sheet create with the {table.row.system} system."
    )
    return _menu(question, buttons, page, "join", table.row.id)


def confirm_undo(table: Table, entries: Sequence[Entry]) -> Post:
    lines = [text.escape(headline(table, entry)) for entry in entries]
    place = table.row.id, entries[-1].number, table.row.last_entry
    return Post(
        embeds=[panel("Undo this?", text.fit(lines, 3500, "before those"))],
        buttons=[button("Undo", "undo", *place, style=ButtonStyle.danger)],
    )


def confirm_reveal(table: Table) -> Post:
    return notice(
        "Revealing the secret lets anyone check every roll of this fight. It also exposes the "
        "dice of hidden NPCs and of rolls made for the GM, from which their stats can be worked "
        "out. It cannot be taken back.",
        button("Reveal the secret", "reveal", table.row.id, style=ButtonStyle.danger),
    )


def _menu(
    question: str, buttons: list[Button[Any]], page: int, name: str, *arguments: int | str
) -> Post:
    count = -(-len(buttons) // PER_PAGE)
    page = max(0, min(page, count - 1))
    shown = buttons[page * PER_PAGE : (page + 1) * PER_PAGE]
    return Post(question, buttons=shown + pager(page, count, name, *arguments))


def _over_field(table: Table, question: str) -> str:
    view = view_fight(table.fight, PUBLIC)
    field = text.drawing(view.drawing, view.legend)
    return f"{question}\n{field}" if 0 < text.size(field) < 1500 else question
