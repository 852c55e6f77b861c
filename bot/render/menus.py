"""Private menus of buttons: who acts, what they do, whom to join as, and confirmations."""

from collections.abc import Sequence
from typing import Any

from discord import ButtonStyle
from discord.ui import Button

from bot.game.fight.loaded import LoadedFight
from bot.game.log.story import headline
from bot.game.play.turns import fingerprint
from bot.game.setup.seating import Candidate
from bot.render import text
from bot.render.post import Post, button, notice, pager, panel
from bot.render.prompts import action_buttons
from bot.store.log import Entry
from rules.model.actions import Choice
from rules.model.state import Combatant
from rules.view import PUBLIC, view_fight

PER_PAGE = 20


def actors(
    loaded: LoadedFight, ones: Sequence[Combatant], token: int, group: str, page: int
) -> Post:
    fight_id = loaded.row.id
    buttons = [
        button(one.name, "menu", fight_id, loaded.meta.turns[one.id].token, one.id, group, 0)
        for one in ones
    ]
    return _menu("Who acts?", buttons, page, "menu", fight_id, token, 0, group)


def actions(loaded: LoadedFight, one: Combatant) -> Post:
    buttons = action_buttons(loaded, loaded.meta.turns[one.id].token, one.id, [one])
    return Post(_over_field(loaded, f"What does {text.bold(one.name)} do?"), buttons=buttons)


def options(loaded: LoadedFight, one: Combatant, offered: Sequence[Choice], page: int) -> Post:
    place = loaded.row.id, loaded.meta.turns[one.id].token, one.id
    buttons = [button(choice.label, "do", *place, fingerprint(choice.act)) for choice in offered]
    question = _over_field(loaded, f"{text.bold(one.name)} · {text.escape(offered[0].button)}")
    return _menu(question, buttons, page, "menu", *place, fingerprint(offered[0].button))


def characters(loaded: LoadedFight, offered: Sequence[Candidate], page: int) -> Post:
    buttons = [button(one.name, "join_as", loaded.row.id, one.key) for one in offered]
    for one, candidate in zip(buttons, offered, strict=True):
        one.style = ButtonStyle.primary if candidate.sheet_id else ButtonStyle.secondary
    own = [text.escape(one.name) for one in offered if one.sheet_id]
    question = (
        f"Join as whom? {'Your own sheets come first; the rest' if own else 'These'} are "
        f"ready-made. To make one, use /sheet create with the {loaded.row.system} system."
    )
    return _menu(question, buttons, page, "join", loaded.row.id)


def confirm_undo(loaded: LoadedFight, entries: Sequence[Entry]) -> Post:
    lines = [text.escape(headline(loaded, entry)) for entry in entries]
    place = loaded.row.id, entries[-1].number, loaded.row.last_entry
    return Post(
        embeds=[panel("Undo this?", text.fit(lines, 3500, "before those"))],
        buttons=[button("Undo", "undo", *place, style=ButtonStyle.danger)],
    )


def confirm_reveal(loaded: LoadedFight) -> Post:
    return notice(
        "Revealing the secret lets anyone check every roll of this fight. It also exposes the "
        "dice of hidden NPCs and of rolls made for the GM, from which their stats can be worked "
        "out. It cannot be taken back.",
        button("Reveal the secret", "reveal", loaded.row.id, style=ButtonStyle.danger),
    )


def _menu(
    question: str, buttons: list[Button[Any]], page: int, name: str, *arguments: int | str
) -> Post:
    count = -(-len(buttons) // PER_PAGE)
    page = max(0, min(page, count - 1))
    shown = buttons[page * PER_PAGE : (page + 1) * PER_PAGE]
    return Post(question, buttons=shown + pager(page, count, name, *arguments))


def _over_field(loaded: LoadedFight, question: str) -> str:
    view = view_fight(loaded.fight, PUBLIC)
    field = text.drawing(view.drawing, view.legend)
    return f"{question}\n{field}" if 0 < text.size(field) < 1500 else question
