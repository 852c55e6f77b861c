"""Messages that ask someone to do something. Each is made from the fight as it is when sent."""

from collections.abc import Collection, Sequence
from typing import Any

from discord import ButtonStyle
from discord.ui import Button

from bot.game.fight.loaded import LoadedFight
from bot.game.log.story import recap
from bot.game.play.turns import PASS_BUTTON, choices, fingerprint
from bot.render import text
from bot.render.post import Post, button, panel
from bot.render.tracker import health
from bot.store.log import Entry
from bot.store.outbox import Owed
from rules.model.state import Combatant
from rules.text.errors import listed
from rules.view import PUBLIC, view_combatant, view_fight

MAX_OFFERED = 8
"""For more combatants than this, a prompt leaves their buttons to a private menu."""
RECAP_LINES = 6

Block = tuple[str, list[int]]
"""Markdown, and whom it pings."""


def prompt(loaded: LoadedFight, owed: Owed, entries: dict[int, Entry]) -> list[Post]:
    """Calls up the turns that still hold this token."""
    called = _open(loaded, [id_ for id_, t in loaded.meta.turns.items() if t.token == owed.entry])
    if not called:
        return []
    blocks: list[Block] = []
    if len(called) > 1:
        blocks.append((f"**Round {loaded.fight.round}** · waiting on:", []))
    for users, played in _by_player(loaded, called).items():
        lines = [_call(loaded, users, played, alone=len(called) == 1)]
        for one in played[:MAX_OFFERED]:
            lines += _news(loaded, one, entries)
        pinged = any(one.id in owed.about for one in played)
        blocks.append(("\n".join(lines), list(users) if pinged else []))
    if (view := view_fight(loaded.fight, PUBLIC)).drawing:
        blocks.append((text.drawing(view.drawing, view.legend), []))
    return _posts(blocks, _turn_buttons(loaded, owed.entry, called))


def reminder(loaded: LoadedFight, owed: Owed) -> list[Post]:
    """For a reminder, and for the one catch-up message after the bot was away."""
    blocks: list[Block] = []
    for users, played in _by_player(loaded, _still_open(loaded, owed)).items():
        waiting = f"{_names(played)}{text.due(loaded.due(played))}"
        blocks.append((f"⏰ {_mentions(users)}: still waiting on {waiting}", [*users]))
    if blocks and owed.kind == "catch_up":
        blocks.insert(0, ("Fracas was offline, and has given back the time that it took.", []))
    return _posts(blocks, [_take_turn(loaded, 0), _status(loaded)]) if blocks else []


def late(loaded: LoadedFight, owed: Owed, departed: Collection[int]) -> list[Post]:
    if not (overdue := _still_open(loaded, owed)):
        return []
    why = f"the deadline has passed for {_names(overdue)}."
    if all(map(loaded.away_until, overdue)):
        why = f"it is the turn of {_names(overdue)}, whose player is away."
    lines = [f"⌛ {_mentions(loaded.gms)}: {why}"]
    if gone := [one for one in overdue if loaded.player_of(one) in departed]:
        lines.append(f"The player of {_names(gone)} has left the server. /gm set can hand over.")
    buttons = [
        button("Skip the turn", "late", loaded.row.id, owed.entry, 0),
        button("Follow standing orders", "late", loaded.row.id, owed.entry, 1),
    ]
    return _posts([("\n".join(lines), loaded.gms)], buttons)


def request(loaded: LoadedFight, number: int, *, for_gm: bool = False) -> list[Post]:
    asked = loaded.meta.requests.get(number)
    if not asked or not (asker := loaded.user_in(asked.seat)):
        return []
    fight, place = loaded.fight, (loaded.row.id, number)
    wish = "to use a changed sheet" if asked.replaces else f"to join {text.escape(asked.side)}"
    post = Post(f"{_mentions(loaded.gms)}: {text.mention(asker)} asks {wish}.")
    post.pings = [] if for_gm else loaded.gms[:100]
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


def decided(loaded: LoadedFight) -> list[Post]:
    if loaded.row.ended_at or not loaded.fight.decided:
        return []
    words = f"{_mentions(loaded.gms)}: the fight is decided. End it, or /gm add more foes."
    end = button("End the fight", "end", loaded.row.id, style=ButtonStyle.primary)
    return _posts([(words, loaded.gms)], [end])


def stalled(loaded: LoadedFight) -> list[Post]:
    words = f"{_mentions(loaded.gms)}: the table has gone quiet. Use /gm resume when it is back."
    return _posts([(words, loaded.gms)], []) if loaded.meta.paused else []


def action_buttons(
    loaded: LoadedFight, token: int, actor_id: int, offered: Sequence[Combatant]
) -> list[Button[Any]]:
    """One for each kind of thing that these combatants can do."""
    labels = dict.fromkeys(choice.button for one in offered for choice in choices(loaded, one))
    buttons = [
        button(label, "menu", loaded.row.id, token, actor_id, fingerprint(label), 0)
        for label in sorted(labels, key=lambda label: label == PASS_BUTTON)
    ]
    if buttons:
        buttons[0].style = ButtonStyle.primary
    return buttons


def _turn_buttons(loaded: LoadedFight, token: int, called: list[Combatant]) -> list[Button[Any]]:
    # What a hidden NPC can do may give away its sheet.
    offered = [one for one in called if not one.hidden][:MAX_OFFERED]
    buttons = action_buttons(loaded, token, called[0].id if len(called) == 1 else 0, offered)
    crowded = len(called) > 1 and len(buttons) > 2
    if crowded:  # The usual two stay, and the rest are a tap away.
        del buttons[1:-1]
    if not all(map(loaded.player_of, called)):
        label = "Play the NPCs"
        buttons.append(button(label, "npcs", loaded.row.id, token, style=ButtonStyle.primary))
    if crowded or len(offered) < len(called):
        buttons.append(_take_turn(loaded, token))
    return [*buttons, _status(loaded)]


def _call(
    loaded: LoadedFight, users: tuple[int, ...], played: list[Combatant], *, alone: bool
) -> str:
    who, due = _mentions(users) or "GM", text.due(loaded.due(played))
    if not alone:
        return f"{who}: {_names(played)}{due}"
    notes = text.escape(" · ".join(view_combatant(loaded.fight, played[0], PUBLIC).notes))
    when = f"Round {loaded.fight.round}{due}"
    return f"{who}, your turn as {_names(played)}\n{when}\n{notes}".strip()


def _news(loaded: LoadedFight, one: Combatant, entries: dict[int, Entry]) -> list[str]:
    lines = []
    if happened := recap(loaded, entries, one.id)[-RECAP_LINES:]:
        now = health(view_combatant(loaded.fight, one, PUBLIC))
        lines += [f"What happened to {text.escape(one.name)} (now {text.escape(now)}):"]
        lines += [f"• {text.escape(line)}" for line in happened]
    if (queued := loaded.meta.queued.get(one.id)) and queued.refusal:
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


def _open(loaded: LoadedFight, ids: Collection[int]) -> list[Combatant]:
    return [one for one in loaded.up if one.id in ids]


def _still_open(loaded: LoadedFight, owed: Owed) -> list[Combatant]:
    turns = loaded.meta.turns
    return _open(loaded, [i for i in owed.about if i in turns and turns[i].opened <= owed.entry])


def _by_player(
    loaded: LoadedFight, ones: list[Combatant]
) -> dict[tuple[int, ...], list[Combatant]]:
    groups: dict[tuple[int, ...], list[Combatant]] = {}
    for one in ones:
        groups.setdefault(tuple(loaded.answering_for(one)), []).append(one)
    return groups


def _mentions(users: Sequence[int]) -> str:
    return " ".join(map(text.mention, users))


def _names(ones: Sequence[Combatant]) -> str:
    return listed((text.bold(one.name) for one in ones), "and", 6)


def _take_turn(loaded: LoadedFight, token: int) -> Button[Any]:
    return button("Take the turn", "menu", loaded.row.id, token, 0, "", 0)


def _status(loaded: LoadedFight) -> Button[Any]:
    return button("Status", "status", loaded.row.id, 0)
