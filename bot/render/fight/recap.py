"""A recap, in a phone's screen or two."""

from collections.abc import Sequence

from bot.render import text
from bot.render.buttons import take_turn_button
from bot.render.fight.tracker import health
from bot.render.post import Post, button, panel
from bot.views import CatchUp, Happening
from rules.text.errors import listed

LINE = 110
MOST = {"Played for you": 3, "What happened": 8, "What was said": 3}


def recap(view: CatchUp) -> Post:
    sections = {
        "Played for you": [one for one in view.deeds if one.yours],
        "What happened": [one for one in view.deeds if not one.yours],
        "What was said": view.words,
    }
    lines = _totals(view)
    for title, happenings in sections.items():
        lines += _section(title, happenings)
    if view.up:
        names = listed(map(text.bold, view.up), "and", 4)
        lines += ["", f"{'Your turn' if view.your_turn else 'Up now'}: {names}{text.due(view.due)}"]
    buttons = [button("Full log", "log", view.fight_id, 0)]
    if view.your_turn:
        buttons.insert(0, take_turn_button(view.fight_id, yours=True))
    body = text.fit(lines, text.MAX_DESCRIPTION - 300, "in the log")
    return Post(embeds=[panel(f"Recap of {view.name}", body)], buttons=buttons)


def _totals(view: CatchUp) -> list[str]:
    first, last = view.rounds
    rounds = f"round {last}" if first >= last else f"rounds {first} to {last}"
    since = f"Since you last acted (#{view.since})" if view.since else "Since the start"
    counts = (
        f"{text.counted(len(view.deeds), 'action')} and {text.counted(len(view.words), 'post')}"
    )
    lines = [f"{since}: {'at least ' * view.cut_short}{counts}" + f", {rounds}" * bool(last)]
    for one, before in view.own[:3]:
        was = f"{before} → " if before not in (None, one.hp) else ""
        standing = " · ".join((f"{was}{health(one)}", *one.notes, *one.supplies))
        lines.append(text.shorten(f"{text.bold(one.name)}: {text.escape(standing)}", 2 * LINE))
    lines += [f"Damage dealt for you: {view.dealt}"] * bool(view.dealt)
    for title, names in (("Out of the fight", view.fallen), ("Arrived", view.arrived)):
        lines += [f"{title}: {listed(map(text.escape, names), 'and', 5)}"] * bool(names)
    return lines + ["Only the latest entries are told here. The log has all."] * view.cut_short


def _section(title: str, happenings: Sequence[Happening]) -> list[str]:
    if not happenings:
        return []
    shown = happenings[-MOST[title] :]
    left_out = len(happenings) - len(shown)
    lines = ["", f"**{title}**" + f" ({left_out} earlier left out)" * bool(left_out)]
    for one in shown:
        where = f"[#{one.number}]({one.link})" if one.link else f"#{one.number}"
        lines.append(f"• {text.shorten(text.escape(one.text), LINE)} ({where})")
    return lines
