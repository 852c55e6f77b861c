"""The fight at a glance: the pinned tracker, and what /status shows one member."""

from discord import ButtonStyle

from bot.game.fight.loaded import LoadedFight
from bot.game.pace.controls import describe_settings
from bot.render import text
from bot.render.post import Post, button, paged, panel
from rules.engine.effects import describe_effect
from rules.model.sheets import as_typed, help_for
from rules.model.state import ENEMIES, PLAYERS, Combatant
from rules.text.errors import listed
from rules.text.stats import format_stats
from rules.view import PUBLIC, CombatantView, FightView, view_combatant, view_fight, view_sheet

_SIDE_MARKS = "🔷🔺🟢🟨⭐🟣"
"""Of different shapes, so that sides can be told apart without color."""


def tracker(loaded: LoadedFight) -> Post:
    view, row = view_fight(loaded.fight, PUBLIC), loaded.row
    body = text.fit(_lines(loaded, view), text.MAX_DESCRIPTION - 300, "in Status")
    buttons = [button("Status", "status", row.id, 0)]
    if not row.ended_at:
        style = ButtonStyle.secondary if view.round else ButtonStyle.primary
        buttons.insert(0, button("Join", "join", row.id, 0, style=style))
    if not (row.ended_at or view.round):
        buttons.append(button("Begin", "begin", row.id))
    embed = panel(f"⚔️ {row.name}", body, f"{view.title} · as of #{row.last_entry}")
    return Post(_run_by(loaded), [embed], buttons)


def status(loaded: LoadedFight, user_id: int, page: int) -> Post:
    lines = _lines(loaded, view_fight(loaded.fight, loaded.viewer(user_id)))
    post = paged(f"⚔️ {loaded.row.name}", lines, page, "status", loaded.row.id)
    post.content = _run_by(loaded)
    if loaded.waiting_on(user_id):
        take_turn = button("Take my turn", "menu", loaded.row.id, 0, 0, "", 0)
        take_turn.style = ButtonStyle.primary
        post.buttons.insert(0, take_turn)
    if user_id in loaded.gms:
        for number, asked in list(loaded.meta.requests.items())[:10]:
            post.buttons.append(button(f"Request: {asked.name}", "request", loaded.row.id, number))
    return post


def combatant(
    loaded: LoadedFight, user_id: int, one: Combatant, *, with_orders: bool = True
) -> Post:
    """Its sheet if the viewer may know it, and its orders if they may give them."""
    viewer = loaded.viewer(user_id)
    view, sheet = view_combatant(loaded.fight, one, viewer), view_sheet(loaded.fight, one, viewer)
    player = loaded.player_of(one)
    lines = [text.escape(" · ".join((view.side, health(view), *view.notes)))]
    lines += map(text.escape, sheet.lines if sheet else ["Its sheet is hidden."])
    buttons = []
    if with_orders and sheet and sheet.orders is not None:
        lines += ["", "**Standing orders**", *_orders(one)]
        if queued := loaded.meta.queued.get(one.id):
            targets = (c.name for i in queued.act.targets if (c := loaded.fight.combatants.get(i)))
            what = " ".join(filter(None, (queued.act.verb, listed(targets, "and"), queued.act.to)))
            lines += [
                "",
                f"**{'Handed back' if queued.refusal else 'Queued'}:** {text.escape(what)}",
            ]
            lines += [text.narration(queued.narration)] * bool(queued.narration)
            buttons.append(button("Cancel what is queued", "unqueue", loaded.row.id, one.id))
    embed = panel(one.name, text.shorten("\n".join(lines), text.MAX_DESCRIPTION - 300))
    played_by = f"Played by {text.mention(player)}" if player else ""
    return Post(played_by, [embed.set_thumbnail(url=view.portrait or None)], buttons)


def settings(loaded: LoadedFight) -> Post:
    fight = loaded.fight
    lines = [
        f"Turns: {fight.turns}",
        f"House rules: {format_stats(fight.options.typed()) or 'none'}",
        *describe_settings(loaded.meta.settings),
    ]
    effects = listed(map(describe_effect, fight.system.effects), "and")
    return Post(embeds=[panel("Settings", text.escape("\n".join((*lines, f"Effects: {effects}"))))])


def health(one: CombatantView) -> str:
    if one.hp is None:
        return one.health
    return f"{one.hp}/{one.max_hp} HP" + ("" if one.standing else f", {one.health}")


def _run_by(loaded: LoadedFight) -> str:
    """For a message's own text: in an embed, a phone may show a mention as a number."""
    return (
        f"GM: {listed(map(text.mention, loaded.gms), 'and') or 'none; a moderator can /gm share'}"
    )


def _orders(one: Combatant) -> list[str]:
    values = one.orders.model_dump()
    return [
        f"`{key}={as_typed(values[key])}` {text.escape(help_for(field))}"
        for key, field in one.orders.fields().items()
    ]


def _lines(loaded: LoadedFight, view: FightView) -> list[str]:
    present = [one.side for one in loaded.fight.combatants.values()]
    sides = zip(dict.fromkeys((PLAYERS, ENEMIES, *present)), _SIDE_MARKS, strict=False)
    marks = {side: mark for side, mark in sides if side in present}
    lines = [*_standing(loaded, view), ""]
    lines += [_line(loaded, one, marks.get(one.side)) for one in view.combatants]
    lines += [text.drawing(view.drawing)] if view.drawing else []
    legend = " · ".join(f"{mark} {text.escape(side)}" for side, mark in marks.items())
    footnotes = (
        legend and f"Sides: {legend}",
        view.field and f"Field: {text.escape(view.field)}",
        view.options and f"House rules: {text.escape(format_stats(view.options))}",
        loaded.meta.settings.deadline and describe_settings(loaded.meta.settings)[0],
    )
    return [*lines, *([""] if view.combatants else []), *(str(note) for note in footnotes if note)]


def _standing(loaded: LoadedFight, view: FightView) -> list[str]:
    """Where the fight stands, and what it needs next."""
    if loaded.row.ended_at:
        return [f"Ended {text.timestamp(loaded.row.ended_at, 'f')}"]
    if not view.round:
        ready = len({one.side for one in view.combatants} - {PLAYERS})
        first = "" if ready else "/gm add enemies, then "
        return ["Gathering. Players: press Join.", f"GM: {first}press Begin when all are in."]
    if view.decided:
        outcome = f"{text.escape(view.winner)} won" if view.winner else "Nobody is standing"
        return [f"Round {view.round} · {outcome}. The GM can /gm end."]
    if loaded.meta.paused:
        return [f"Round {view.round} · ⏸️ paused until /gm resume"]
    waiting = listed((text.bold(one.name) for one in view.combatants if one.up), "and", 8)
    due = text.due(loaded.due(loaded.up))
    return [f"Round {view.round} · waiting on {waiting}{due}"]


def _line(loaded: LoadedFight, one: CombatantView, mark: str | None) -> str:
    up = one.up and not loaded.row.ended_at
    name = text.bold(one.name) if up else text.escape(one.name)
    away = loaded.away_until(loaded.fight.combatants[one.id])
    ordered = loaded.fight.turns == "initiative" and one.initiative is not None
    facts = (
        name if one.standing else f"~~{name}~~",
        text.escape(health(one)),
        not mark and text.escape(one.side),
        ordered and f"init {one.initiative}",
        *map(text.escape, one.notes),
        one.hidden and one.hp is not None and "hidden",
        away and f"away until {text.timestamp(away, 'd')}",
    )
    return f"{mark or '▫️'} {' · '.join(str(fact) for fact in facts if fact)}{' ◀' * up}"
