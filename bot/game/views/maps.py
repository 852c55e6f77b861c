"""Builds the view of a fight's map for one member."""

from dataclasses import replace

from bot.game.call import Call
from bot.game.fight.access import read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.pictures import if_allowed
from bot.model.views import MapPage
from rules.map_view import MapView, Token, view_map
from rules.text.errors import RuleError
from rules.view import PUBLIC, named

NO_MAP = "This fight has no map. Its GM can lay one out, as in /gm map size:8x10."


def map_of(
    loaded: LoadedFight, user_id: int | None = None, mover: int | None = None
) -> MapView | None:
    """Return the map as a member, or else everyone, may know it. After the end, nobody is up."""
    fight = replace(loaded.fight, up=()) if loaded.row.ended_at else loaded.fight
    view = view_map(fight, loaded.viewer(user_id) if user_id else PUBLIC, mover)
    if not (view and loaded.meta.no_uploads):  # Only uploads are drawn on a map.
        return view

    def allowed(token: Token) -> Token:
        portrait = if_allowed(loaded, token.who.portrait, token.who.controller)
        return replace(token, who=replace(token.who, portrait=portrait))

    background = if_allowed(loaded, view.background, None)
    return replace(view, background=background, tokens=tuple(map(allowed, view.tokens)))


async def page(call: Call, fight_id: int | None = None, actor: str | int = 0) -> MapPage:
    """Return the map with the reach of `actor` (a name or id), or of the caller's next mover."""
    loaded, user_id = await read_fight(call, fight_id), call.user_id
    fight, viewer = loaded.fight, loaded.viewer(user_id)
    if isinstance(actor, str) and actor.strip():
        actor = named(fight, actor, viewer).id
    asked = [one for one in fight.combatants.values() if one.id == actor]
    own = [*loaded.waiting_on(user_id), *loaded.characters_of(user_id)]
    able = (one for one in asked or own if one.standing and viewer.knows(one))
    mover = None if loaded.row.ended_at else next(able, None)
    if not (view := map_of(loaded, user_id, mover.id if mover else None)):
        raise RuleError("This duel has no map. /status shows it." if loaded.meta.duel else NO_MAP)
    return MapPage(
        fight_id=loaded.row.id,
        name=loaded.row.name,
        map=view,
        mover=mover.name if mover else "",
        mover_id=mover.id if mover else 0,
        your_turn=bool(loaded.waiting_on(user_id)),
    )
