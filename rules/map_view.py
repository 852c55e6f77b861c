"""The projection of a battle map."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from rules.grid.cells import NOWHERE, Cell
from rules.grid.masks import cells_in
from rules.model.state import ENEMIES, PLAYERS, Combatant, Fight, health_level
from rules.view import CombatantView, Viewer, view_combatant

_LETTERS = ascii_lowercase
_MARK_NUMBERS = f"123456789{ascii_uppercase}"


@dataclass(frozen=True)
class Token:
    who: CombatantView
    cell: Cell
    mark: str
    """Two characters that stand for it in text."""
    side: int
    """0 for the players, 1 for the enemies, and then the others as they joined."""
    health: int
    """From 0 for down to 4 for unhurt, which everyone may know."""


@dataclass(frozen=True)
class MapView:
    rows: int
    columns: int
    walls: tuple[Cell, ...]
    cover: tuple[Cell, ...]
    corpses: tuple[Cell, ...]
    tokens: tuple[Token, ...]
    """Those who are down come first, as someone may stand in the same cell."""
    reserves: tuple[Token, ...]
    """Those with a cell to come in at. Empty for all but the GM."""
    last_move: tuple[Cell, ...]
    background: str
    """The key of a picture, which means nothing to the rules. Empty if there is none."""
    reachable: tuple[Cell, ...] = ()

    def text(self, rows: range | None = None, columns: range | None = None) -> list[str]:
        """Draw all or part of it for a fixed-width font, 3 characters a cell, without names."""
        rows, columns = rows or range(self.rows), columns or range(self.columns)
        marks = dict.fromkeys(self.reachable, "o") | dict.fromkeys(self.cover, "::")
        marks |= dict.fromkeys(self.corpses, "+") | dict.fromkeys(self.walls, "##")
        marks |= {token.cell: "?" for token in self.reserves}
        marks |= {t.cell: t.mark if t.who.standing else t.mark.lower() for t in self.tokens}
        return [
            " " + "".join(f"{column + 1:>3}" for column in columns),
            *(
                _LETTERS[row] + "".join(f"{marks.get(Cell(row, c), '.'):>3}" for c in columns)
                for row in rows
            ),
        ]


def view_map(fight: Fight, viewer: Viewer, mover: int | None = None) -> MapView | None:
    """Project the map, if there is one, with the cells that `mover` can reach unless secret."""
    movement = fight.system.movement
    if not (ground := fight.map):
        return None
    present = [one for one in fight.combatants.values() if one.out != "fled"]
    reserves = [one for one in fight.reserves.values() if viewer.is_gm and one.cell != NOWHERE]
    sides = list(dict.fromkeys((PLAYERS, ENEMIES, *(one.side for one in (*present, *reserves)))))
    marks = _marks([*fight.combatants.values(), *reserves])

    def token(one: Combatant) -> Token:
        return Token(
            who=view_combatant(fight, one, viewer),
            cell=one.cell,
            mark=movement.mark(one) or marks[one.id],
            side=sides.index(one.side),
            health=health_level(one),
        )

    tokens = map(token, sorted(present, key=lambda one: one.standing))
    moving = fight.combatants.get(mover or 0)
    return MapView(
        rows=ground.rows,
        columns=ground.columns,
        walls=tuple(cells_in(ground.walls)),
        cover=tuple(cells_in(ground.cover)),
        corpses=tuple(movement.corpses(fight)),
        tokens=tuple(token for token in tokens if ground.holds(token.cell)),
        reserves=tuple(map(token, reserves)),
        last_move=fight.last_move if all(map(ground.holds, fight.last_move)) else (),
        background=fight.background,
        reachable=reachable(fight, moving) if moving and viewer.knows(moving) else (),
    )


def reachable(fight: Fight, one: Combatant) -> tuple[Cell, ...]:
    """Return where it can move now or, if it is not up, in its next turn."""
    if not (one.standing and one.takes_turns):
        return ()
    return tuple(fight.system.movement.destinations(fight, one))


def _marks(ones: Iterable[Combatant]) -> dict[int, str]:
    """Give marks: P1 to PZ to players, E to enemies and T to others, and past those Q to V."""
    counts: Counter[str] = Counter()
    marks = {}
    for one in ones:
        letters = {PLAYERS: "P", ENEMIES: "E"}.get(one.side, "T") + "QRSUV"
        letter = next(letter for letter in letters if counts[letter] < len(_MARK_NUMBERS))
        marks[one.id] = letter + _MARK_NUMBERS[counts[letter]]
        counts[letter] += 1
    return marks
