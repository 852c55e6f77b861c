"""Finds the map at the start of each round, by going through the log's images of the state."""

from contextlib import suppress
from dataclasses import replace

from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.model.views import EntryView, RoundMap
from bot.store.errors import DamagedRowError
from bot.store.formats import checking
from rules.codec import dump_fight, load_fight, restore
from rules.map_view import view_map
from rules.view import PUBLIC


class RoundMaps:
    """Follows a fight's state through one pass over its log, which begins at the first entry."""

    def __init__(self, call: Call, loaded: LoadedFight, *, public: bool) -> None:
        self._call = call
        self._row = loaded.row
        self._system = loaded.fight.system
        self._viewer = PUBLIC if public else loaded.viewer(call.user_id)
        self._state = dump_fight(self._system.new_fight())
        self._drawn = 0
        """This is the last round that has its map."""

    async def add_to(self, views: list[EntryView], first: int, last: int) -> list[EntryView]:
        """Return the views of the next entries, with a map on each one that begins a round."""
        shown = {view.number: view for view in views}
        async with self._call.read() as store:
            entries = await store.log.with_images(self._row.id, first, last)
        for entry in entries:
            with suppress(DamagedRowError), checking("images"):
                self._state = restore(self._state, entry.after)
                view, round_ = shown.get(entry.number), self._state["turn"]["round"]
                if view and not view.undone_by and round_ > self._drawn:
                    shown[view.number] = await self._with_map(view, round_)
        return list(shown.values())

    async def _with_map(self, view: EntryView, round_: int) -> EntryView:
        if "map" not in self._state:
            return view
        self._drawn = round_
        seen = view_map(load_fight(self._system, self._state), self._viewer)
        assert seen
        keys = {seen.background, *(one.who.portrait for one in (*seen.tokens, *seen.reserves))}
        async with self._call.read() as store:
            images = await store.images.read(self._row.guild_id, keys - {""})
        return replace(view, round_map=RoundMap(round_, seen, images))
