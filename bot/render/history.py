"""The list of fights, and a page of one's log."""

from collections.abc import Sequence

from bot.game.history import LOG_PAGE, Overview
from bot.game.story import Told
from bot.game.table import Table
from bot.render import cards, text
from bot.render.post import Post, button, paged, panel
from bot.store.fights import FightHeader
from rules.errors import listed


def fight_list(overview: Overview, user_id: int, page: int) -> Post:
    waiting = [table for table in overview.own if table.waiting_on(user_id)]
    sections = {
        "Waiting on you": [_waiting(table, user_id) for table in waiting],
        "Your other fights": [_link(t.row) for t in overview.own if t not in waiting],
        "Going on": [_link(fight) for fight in overview.others if not fight.ended_at],
        "Ended": [_link(fight) for fight in overview.others if fight.ended_at],
    }
    lines = [line for name, ones in sections.items() if ones for line in (f"\n**{name}**", *ones)]
    return paged("Fights", lines or ["None yet. Start one with /fight start."], page, "fights")


def log_page(table: Table, entries: Sequence[Told], last: int) -> Post:
    """The entries up to number `last`. Each is cut to its share of the page."""
    share = (text.MAX_DESCRIPTION - 300) // LOG_PAGE
    blocks = []
    for told in entries:
        lines = [f"`{cards.footer(told)}` {text.timestamp(told.at)}"]
        lines += (line for line in cards.blocks(told, 0) if not line.startswith("```"))
        if told.narration:
            lines.insert(2, f"> {text.shorten(text.escape(' '.join(told.narration.split())), 120)}")
        blocks.append(text.fit(lines, share - 2, "in the export"))
    first, row = max(1, last - LOG_PAGE + 1), table.row
    buttons = [button("◀ Earlier", "log", row.id, first - 1)] if first > 1 else []
    if last < row.last_entry:
        buttons.append(button("Later ▶", "log", row.id, min(last + LOG_PAGE, row.last_entry)))
    footer = f"#{first} to #{last} of {row.last_entry} · /fight export has it all in full"
    return Post(embeds=[panel(f"Log of {row.name}", "\n\n".join(blocks), footer)], buttons=buttons)


def _waiting(table: Table, user_id: int) -> str:
    ones = table.waiting_on(user_id)
    due = text.due(table.due(ones))
    return f"{_link(table.row)}\n↳ {listed((text.escape(one.name) for one in ones), 'and', 3)}{due}"


def _link(fight: FightHeader) -> str:
    return f"{text.escape(fight.name)} `#{fight.id}` in <#{fight.channel_id}>"
