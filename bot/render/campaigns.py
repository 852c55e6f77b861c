"""A campaign's cards and pages."""

import discord
from discord import ButtonStyle

from bot.campaign_views import CampaignView, CharacterPage, CharacterView, StoryCard
from bot.render import text
from bot.render.fight.speech import narration_embeds
from bot.render.post import ACCENT, Button, Post, button, fit_or_attach, paged, panel

MAX_WAITING = 20


def card(shown: StoryCard) -> Post:
    narration, _ = narration_embeds(shown.narration, "Narration")
    room = text.MAX_EMBEDS_TEXT - sum(text.size(one.description or "") for one in narration) - 200
    lines, buttons = _blocks(shown), _buttons(shown)
    body = text.fit(lines, min(room, text.MAX_DESCRIPTION), "in Details")
    if body != "\n".join(lines):
        buttons.append(button("Details", "camp_entry", shown.id, 0))
    colour = discord.Colour.light_grey() if shown.undone_by else ACCENT
    embed = discord.Embed(description=body, colour=colour).set_footer(text=_footer(shown))
    mentions = text.mentions(shown.pings)
    content = mentions and f"{mentions}: {shown.called_for}"
    return Post(content, [embed, *narration], buttons, shown.pings)


def details(shown: StoryCard, page: int, handler: str) -> Post:
    post = paged(_footer(shown), _blocks(shown), page, handler, shown.id)
    post.buttons += _buttons(shown)
    return post


def overview(shown: CampaignView, page: int) -> Post:
    run_by = text.mentions(shown.run_by)
    fights = text.counted(shown.fights, "fight")
    ended = f" · ended {text.timestamp(shown.ended_at, 'D')}" if shown.ended_at else ""
    run = f"GM {run_by}" if run_by else "No GM: a moderator can use /campaign share"
    party = [_glance(one) for one in shown.party] or ["Nobody yet. Enter with /campaign join."]
    notes = (
        " · ".join(shown.settings),
        f"XP · {shown.advancement}",
        f"Days of rest · {shown.recovery}",
    )
    blocks = [
        f"{text.escape(shown.system_title)} · {run} · {fights}{ended}\n",
        *party,
        "",
        *(f"-# {text.escape(note)}" for note in notes),
    ]
    post = paged(f"🗺️ {shown.name}", blocks, page, "camp_show", shown.id)
    waiting = [*shown.waiting.items()][:MAX_WAITING]
    post.buttons += [button(title, "camp_entry", id_, 0) for id_, title in waiting]
    return post


def character(shown: CharacterPage) -> Post:
    prices = " · ".join(f"{name} {price}" for name, price in shown.prices.items())
    lines = [*shown.sheet, *[f"XP for the next step: {prices}"] * bool(prices), shown.advancement]
    glance = _glance(shown.character, brief=True)
    sheet, files = fit_or_attach(lines, text.MAX_DESCRIPTION - 200 - text.size(glance), "sheet.txt")
    return Post(embeds=[panel("In the campaign", f"{glance}\n{sheet}")], files=files)


def _glance(one: CharacterView, *, brief: bool = False) -> str:
    health = "dead" if one.dead else f"{one.hp}/{one.max_hp} HP"
    fighting = "".join(f" · fighting in <#{id_}>" for id_ in one.fighting_in[:5])
    line = f"{text.bold(one.name)} {text.mention(one.player)} · {health} · {one.xp} XP{fighting}"
    carried = "" if brief else text.shorten(text.escape(" · ".join(one.supplies)), 400)
    return f"{line}\n{carried}".strip()


def _blocks(shown: StoryCard) -> list[str]:
    first, *rest = shown.lines
    if shown.undone_by:
        return ["**Taken back**", *(f"~~{text.escape(line)}~~" for line in shown.lines)]
    return [text.bold(first), *map(text.escape, rest)]


def _footer(shown: StoryCard) -> str:
    return f"Campaign #{shown.number}" + f" · undone by #{shown.undone_by}" * bool(shown.undone_by)


def _buttons(shown: StoryCard) -> list[Button]:
    every = {
        "take back": [button("Take back", "camp_undo", shown.id)],
        "decide": [
            button("Allow", "camp_answer", shown.id, 1, style=ButtonStyle.success),
            button("Decline", "camp_answer", shown.id, 0),
        ],
        "roll": [
            button("Roll", "camp_roll", shown.id, style=ButtonStyle.primary),
            button("GM: roll the rest", "camp_roll_all", shown.id),
        ],
        "secrets": [button("GM: see the number", "camp_secrets", shown.id, 0)],
    }
    return [one for name in shown.buttons for one in every[name]]
