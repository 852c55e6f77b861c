"""Decides what a map's picture shows: which part of the map, and how each token is marked."""

import re
from collections import Counter
from unicodedata import east_asian_width

from bot.worker.maps.scene import Scene, Token, Window
from rules import map_view
from rules.grid.cells import Cell
from rules.map_view import MapView

LEAST_SHOWN, MOST_SHOWN = 12, 16
"""A picture shows this many cells each way. On a phone, more would be too small to read."""


def scene_of(view: MapView, *, whole: bool = False, focus: int = 0) -> Scene:
    """Build a map's scene. Unless `whole`, a large one is cropped around `focus` or who is up."""
    everything = Window(range(view.rows), range(view.columns))
    marks = initials(view)

    def token(one: map_view.Token, *, in_reserve: bool = False) -> Token:
        who = one.who
        exact = who.hp / who.max_hp if who.hp is not None and who.max_hp else None
        return Token(
            cell=one.cell,
            mark=marks[who.id],
            spare_mark=one.mark,
            side=one.side,
            health=one.health / 4 if exact is None else min(max(exact, 0), 1),
            exact=exact is not None,
            standing=who.standing or in_reserve,
            up=who.up,
            in_reserve=in_reserve,
            portrait=who.portrait,
            size=one.size,
        )

    return Scene(
        whole=everything,
        window=everything if whole else _cropped(view, focus),
        walls=frozenset(view.walls),
        cover=frozenset(view.cover),
        corpses=frozenset(view.corpses),
        tokens=(*map(token, view.tokens), *(token(one, in_reserve=True) for one in view.reserves)),
        last_move=view.last_move,
        reachable=frozenset(view.reachable),
        background=view.background,
        difficult=frozenset(view.difficult),
        thin_walls=view.thin_walls,
        shut_doors=view.shut_doors,
        open_doors=view.open_doors,
        last_area=frozenset(view.last_area),
        zones=tuple(frozenset(zone.cells) for zone in view.zones),
    )


def initials(view: MapView) -> dict[int, str]:
    """Give each combatant unique initials. A reserve's never change what others see."""
    marks: dict[int, str] = {}
    used: Counter[str] = Counter()
    for tokens in (view.tokens, view.reserves):
        for one in sorted(tokens, key=lambda one: one.who.id):
            mark = wanted = _initials(one.who.name) or one.mark
            while mark in marks.values():
                used[wanted[0]] += 1
                mark = f"{wanted[0]}{used[wanted[0]] + 1}"
            marks[one.who.id] = mark
    return marks


def _initials(name: str) -> str:
    """Abbreviate a name: Ve for Vex, IJ for Iron Jaw, R2 for Raider 2, and 孫 for 孫悟空."""
    words: list[str] = re.findall(r"[^\W_]+", name)
    first, *rest = words or [""]
    if rest and rest[-1].isdecimal():
        return first[0].upper()[0] + rest[-1][-2:]
    if first and east_asian_width(first[0]) == "W":  # Two would be too small to read.
        return first[0]
    return (first[0] + rest[-1][0]).upper()[:2] if rest else first[:2].title()[:2]


def _cropped(view: MapView, focus: int) -> Window:
    """Choose the part of a map to show, taking in the most telling cells first while they fit."""
    standing = [one for one in view.tokens if one.who.standing]
    wanted = [
        *(cell for one in view.tokens if one.who.id == focus for cell in one.space.corners),
        *view.reachable,
        *(cell for one in standing if one.who.up for cell in one.space.corners),
        *view.last_move[::-1],
        *view.last_area,
    ]
    start = [*wanted, *(one.cell for one in (*standing, *view.tokens)), Cell(0, 0)][0]
    others = [cell for one in (*standing, *view.reserves) for cell in one.space.corners]
    others.sort(key=lambda cell: max(abs(cell.row - start.row), abs(cell.column - start.column)))
    low = high = start
    for cell in (*wanted, *others):
        lower, higher = Cell(*map(min, low, cell)), Cell(*map(max, high, cell))
        if max(higher.row - lower.row, higher.column - lower.column) < MOST_SHOWN:
            low, high = lower, higher
    return Window(_span(low.row, high.row, view.rows), _span(low.column, high.column, view.columns))


def _span(low: int, high: int, length: int) -> range:
    if length <= MOST_SHOWN:
        return range(length)
    shown = min(max(high - low + 3, LEAST_SHOWN), MOST_SHOWN)
    first = min(max((low + high + 1 - shown) // 2, 0), length - shown)
    return range(first, first + shown)
