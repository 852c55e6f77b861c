"""The list of fights, and a page of one's log."""

from collections.abc import Sequence

from bot.game.fight.loaded import LoadedFight
from bot.game.log.history import LOG_PAGE, Overview
from bot.game.log.story import EntryView
from bot.render import cards, text
from bot.render.post import Post, button, paged, panel
from bot.store.fights import FightHeader
from rules.text.errors import listed


def fight_list(overview: Overview, user_id: int, page: int) -> Post:
    waiting = [loaded for loaded in overview.own if loaded.waiting_on(user_id)]
    sections = {
        "Waiting on you": [_waiting(loaded, user_id) for loaded in waiting],
        "Your other fights": [_link(t.row) for t in overview.own if t not in waiting],
        "Going on": [_link(fight) for fight in overview.others if not fight.ended_at],
        "Ended": [_link(fight) for fight in overview.others if fight.ended_at],
    }
    lines = [line for name, ones in sections.items() if ones for line in (f"\n**{name}**", *ones)]
    return paged("Fights", lines or ["None yet. Start one with /fight start."], page, "fights")


def log_page(loaded: LoadedFight, entries: Sequence[EntryView], last: int) -> Post:
    """The entries up to number `last`. Each is cut to its share of the page."""
    share = (text.MAX_DESCRIPTION - 300) // LOG_PAGE
    blocks = []
    for shown in entries:
        lines = [f"`{cards.footer(shown)}` {text.timestamp(shown.at)}"]
        lines += (line for line in cards.blocks(shown, 0) if not line.startswith("```"))
        if shown.narration:
            lines.insert(
                2, f"> {text.shorten(text.escape(' '.join(shown.narration.split())), 120)}"
            )
        blocks.append(text.fit(lines, share - 2, "in the export"))
    first, row = max(1, last - LOG_PAGE + 1), loaded.row
    buttons = [button("◀ Earlier", "log", row.id, first - 1)] if first > 1 else []
    if last < row.last_entry:
        buttons.append(button("Later ▶", "log", row.id, min(last + LOG_PAGE, row.last_entry)))
    footer = f"#{first} to #{last} of {row.last_entry} · /fight export has it all in full"
    return Post(embeds=[panel(f"Log of {row.name}", "\n\n".join(blocks), footer)], buttons=buttons)


def _waiting(loaded: LoadedFight, user_id: int) -> str:
    ones = loaded.waiting_on(user_id)
    due = text.due(loaded.due(ones))
    return (
        f"{_link(loaded.row)}\n↳ {listed((text.escape(one.name) for one in ones), 'and', 3)}{due}"
    )


def _link(fight: FightHeader) -> str:
    return f"{text.escape(fight.name)} `#{fight.id}` in <#{fight.channel_id}>"
