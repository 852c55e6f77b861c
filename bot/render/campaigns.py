"""Renders a campaign's pages: its party, and one character."""

from bot.model.campaign_views import CampaignView, CharacterPage, CharacterView
from bot.render import text
from bot.render.post import Post, button, fit_or_attach, paged, panel
from rules.text.sums import counted

MAX_WAITING = 20


def overview(shown: CampaignView, page: int) -> Post:
    run_by = text.mentions(shown.run_by)
    fights = counted(shown.fights, "fight")
    ended = f" · ended {text.timestamp(shown.ended_at, 'D')}" if shown.ended_at else ""
    run = f"GM {run_by}" if run_by else "No GM: a moderator can use /campaign share"
    party = [_glance(one) for one in shown.party] or ["Nobody yet. Enter with /campaign join."]
    notes = (
        " · ".join(shown.settings),
        f"XP · {shown.advancement}",
        f"Days of rest · {shown.recovery}",
        f"Dice fingerprint: {shown.fingerprint}",
    )
    blocks = [
        f"{text.escape(shown.system_title)} · {run} · {fights}{ended}\n",
        *party,
        "",
        *(f"-# {text.escape(note)}" for note in notes),
    ]
    post = paged(f"🗺️ {shown.name}", blocks, page, "camp_show", shown.id)
    waiting = [*shown.waiting.items()][:MAX_WAITING]
    post.buttons += [button(title, "details", shown.id, number, 0) for number, title in waiting]
    return post


def character(shown: CharacterPage) -> Post:
    prices = " · ".join(f"{name} {price}" for name, price in shown.prices.items())
    effects = " · ".join(shown.character.effects)
    more = effects and f"Effects: {effects}", prices and f"XP for the next step: {prices}"
    lines = [*shown.sheet, *filter(None, more), shown.advancement]
    glance = _glance(shown.character, brief=True)
    sheet, files = fit_or_attach(lines, text.MAX_DESCRIPTION - 200 - text.size(glance), "sheet.txt")
    return Post(embeds=[panel("In the campaign", f"{glance}\n{sheet}")], files=files)


def _glance(one: CharacterView, *, brief: bool = False) -> str:
    health = "dead" if one.dead else f"{one.hp}/{one.max_hp} HP"
    fighting = "".join(f" · fighting in <#{id_}>" for id_ in one.fighting_in[:5])
    line = f"{text.bold(one.name)} {text.mention(one.player)} · {health} · {one.xp} XP{fighting}"
    carried = (
        "" if brief else text.shorten(text.escape(" · ".join((*one.effects, *one.supplies))), 400)
    )
    return f"{line}\n{carried}".strip()
