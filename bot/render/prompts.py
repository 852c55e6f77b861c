"""Messages that ask someone to do something. Each is made from the fight as it is when sent."""

from collections.abc import Collection, Sequence
from typing import Any

from discord import ButtonStyle
from discord.ui import Button

from bot.game.story import recap
from bot.game.table import Table
from bot.game.turns import PASS_BUTTON, choices, fingerprint
from bot.render import text
from bot.render.post import Post, button, panel
from bot.render.tracker import health
from bot.store.log import Entry
from bot.store.outbox import Owed
from rules.errors import listed
from rules.state import Combatant
from rules.view import PUBLIC, view_combatant, view_fight

MAX_OFFERED = 8
"""For more combatants than this, a prompt leaves their buttons to a private menu."""
RECAP_LINES = 6

Block = tuple[str, list[int]]
"""Markdown, and whom it pings."""


def prompt(table: Table, owed: Owed, entries: dict[int, Entry]) -> list[Post]:
    """Calls up the turns that still hold this token."""
    called = _open(table, [id_ for id_, t in table.desk.turns.items() if t.token == owed.entry])
    if not called:
        return []
    blocks: list[Block] = []
    if len(called) > 1:
        blocks.append((f"**Round {table.fight.round}** · waiting on:", []))
    for users, played in _by_player(table, called).items():
        lines = [_call(table, users, played, alone=len(called) == 1)]
        for one in played[:MAX_OFFERED]:
            lines += _news(table, one, entries)
        pinged = any(one.id in owed.about for one in played)
        blocks.append(("\n".join(lines), list(users) if pinged else []))
    if (view := view_fight(table.fight, PUBLIC)).drawing:
        blocks.append((text.drawing(view.drawing, view.legend), []))
    return _posts(blocks, _turn_buttons(table, owed.entry, called))


def reminder(table: Table, owed: Owed) -> list[Post]:
    """For a reminder, and for the one catch-up message after the bot was away."""
    blocks: list[Block] = []
    for users, played in _by_player(table, _still_open(table, owed)).items():
        waiting = f"{_names(played)}{text.due(table.due(played))}"
        blocks.append((f"⏰ {_mentions(users)}: still waiting on {waiting}", [*users]))
    if blocks and owed.kind == "catch_up":
        blocks.insert(0, ("Fracas was offline, and has given back the time that it took.", []))
    return _posts(blocks, [_take_turn(table, 0), _status(table)]) if blocks else []


def late(table: Table, owed: Owed, departed: Collection[int]) -> list[Post]:
    if not (overdue := _still_open(table, owed)):
        return []
    why = f"the deadline has passed for {_names(overdue)}."
    if all(map(table.away_until, overdue)):
        why = f"it is the turn of {_names(overdue)}, whose player is away."
    lines = [f"⌛ {_mentions(table.gms)}: {why}"]
    if gone := [one for one in overdue if table.player_of(one) in departed]:
        lines.append(f"The player of {_names(gone)} has left the server. /gm set can hand over.")
    buttons = [
        button("Skip the turn", "late", table.row.id, owed.entry, 0),
        button("Follow standing orders", "late", table.row.id, owed.entry, 1),
    ]
    return _posts([("\n".join(lines), table.gms)], buttons)


def request(table: Table, number: int, *, for_gm: bool = False) -> list[Post]:
    asked = table.desk.requests.get(number)
    if not asked or not (asker := table.user_in(asked.seat)):
        return []
    fight, place = table.fight, (table.row.id, number)
    wish = "to use a changed sheet" if asked.replaces else f"to join {text.escape(asked.side)}"
    post = Post(f"{_mentions(table.gms)}: {text.mention(asker)} asks {wish}.")
    post.pings = [] if for_gm else table.gms[:100]
    replaced = fight.combatants.get(asked.replaces or 0)
    if replaced and not (for_gm or PUBLIC.knows(replaced)):
        post.buttons = [button("See the sheet", "request", *place)]
        return [post]
    sheet = fight.system.describe_sheet(fight.system.sheet_model.parse(asked.stats), fight.options)
    post.embeds = [
        panel(asked.name, text.shorten(text.escape("\n".join(sheet)), 3500), f"#{number}")
    ]
    post.buttons = [
        button("Allow", "consent", *place, 1, style=ButtonStyle.success),
        button("Decline", "consent", *place, 0),
    ]
    return [post]


def decided(table: Table) -> list[Post]:
    if table.row.ended_at or not table.fight.decided:
        return []
    words = f"{_mentions(table.gms)}: the fight is decided. End it, or /gm add more foes."
    end = button("End the fight", "end", table.row.id, style=ButtonStyle.primary)
    return _posts([(words, table.gms)], [end])


def stalled(table: Table) -> list[Post]:
    words = f"{_mentions(table.gms)}: the table has gone quiet. Use /gm resume when it is back."
    return _posts([(words, table.gms)], []) if table.desk.paused else []


def action_buttons(
    table: Table, token: int, actor_id: int, offered: Sequence[Combatant]
) -> list[Button[Any]]:
    """One for each kind of thing that these combatants can do."""
    labels = dict.fromkeys(choice.button for one in offered for choice in choices(table, one))
    buttons = [
        button(label, "menu", table.row.id, token, actor_id, fingerprint(label), 0)
        for label in sorted(labels, key=lambda label: label == PASS_BUTTON)
    ]
    if buttons:
        buttons[0].style = ButtonStyle.primary
    return buttons


def _turn_buttons(table: Table, token: int, called: list[Combatant]) -> list[Button[Any]]:
    # What a hidden NPC can do may give away its sheet.
    offered = [one for one in called if not one.hidden][:MAX_OFFERED]
    buttons = action_buttons(table, token, called[0].id if len(called) == 1 else 0, offered)
    crowded = len(called) > 1 and len(buttons) > 2
    if crowded:  # The usual two stay, and the rest are a tap away.
        del buttons[1:-1]
    if not all(map(table.player_of, called)):
        label = "Play the NPCs"
        buttons.append(button(label, "npcs", table.row.id, token, style=ButtonStyle.primary))
    if crowded or len(offered) < len(called):
        buttons.append(_take_turn(table, token))
    return [*buttons, _status(table)]


def _call(table: Table, users: tuple[int, ...], played: list[Combatant], *, alone: bool) -> str:
    who, due = _mentions(users) or "GM", text.due(table.due(played))
    if not alone:
        return f"{who}: {_names(played)}{due}"
    notes = text.escape(" · ".join(view_combatant(table.fight, played[0], PUBLIC).notes))
    when = f"Round {table.fight.round}{due}"
    return f"{who}, your turn as {_names(played)}\n{when}\n{notes}".strip()


def _news(table: Table, one: Combatant, entries: dict[int, Entry]) -> list[str]:
    lines = []
    if happened := recap(table, entries, one.id)[-RECAP_LINES:]:
        now = health(view_combatant(table.fight, one, PUBLIC))
        lines += [f"What happened to {text.escape(one.name)} (now {text.escape(now)}):"]
        lines += [f"• {text.escape(line)}" for line in happened]
    if (queued := table.desk.queued.get(one.id)) and queued.refusal:
        why = "" if one.hidden else f" {text.escape(queued.refusal)}"
        kept = " /orders still has your narration." * bool(queued.narration)
        lines.append(f"↩️ What was queued is handed back.{why}{kept}")
    return lines


def _posts(blocks: list[Block], buttons: list[Button[Any]]) -> list[Post]:
    """As many messages as it takes for every ping to go out, with the buttons on the last."""
    pings = iter([users for _, users in blocks])
    posts = [
        Post("\n".join(page), pings=[*{user for _ in page for user in next(pings)}][:100])
        for page in text.paginate((words for words, _ in blocks), text.MAX_CONTENT)
    ]
    posts[-1].buttons = buttons
    return posts


def _open(table: Table, ids: Collection[int]) -> list[Combatant]:
    return [one for one in table.up if one.id in ids]


def _still_open(table: Table, owed: Owed) -> list[Combatant]:
    turns = table.desk.turns
    return _open(table, [i for i in owed.about if i in turns and turns[i].opened <= owed.entry])


def _by_player(table: Table, ones: list[Combatant]) -> dict[tuple[int, ...], list[Combatant]]:
    groups: dict[tuple[int, ...], list[Combatant]] = {}
    for one in ones:
        groups.setdefault(tuple(table.answering_for(one)), []).append(one)
    return groups


def _mentions(users: Sequence[int]) -> str:
    return " ".join(map(text.mention, users))


def _names(ones: Sequence[Combatant]) -> str:
    return listed((text.bold(one.name) for one in ones), "and", 6)


def _take_turn(table: Table, token: int) -> Button[Any]:
    return button("Take the turn", "menu", table.row.id, token, 0, "", 0)


def _status(table: Table) -> Button[Any]:
    return button("Status", "status", table.row.id, 0)
