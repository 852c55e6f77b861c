"""Corleo: a GM's changes to the field."""

from rules.grid.cells import NOWHERE, Cell, nearest, read_places
from rules.grid.masks import cells_in
from rules.grid.walks import largest_region
from rules.systems.corleo.field import places
from rules.systems.corleo.model.corpses import MAX_LEVEL, Corpse, CorpseRequest, read_requests
from rules.systems.corleo.model.sheet import Board, CorleoFight, CorleoScene
from rules.systems.corleo.model.terrain import ELEMENTS
from rules.text.errors import RuleError
from rules.text.names import fold
from rules.text.stats import Stats


def set_field(scene: CorleoScene, settings: Stats) -> None:
    fight, old = scene.fight, scene.fight.board
    shape = {key: value for key, value in settings.items() if key not in ("corpses", "place")}
    if "lanes" in shape:
        shape.setdefault("grow", "default" if fold(shape["lanes"]) == "default" else "no")
    fight.board = old.changed(shape)
    _check_ground(fight.board)
    resized = (old.lanes, old.length) != (fight.board.lanes, fight.board.length)
    wanted = {fight.named(name).id: cell for name, cell in read_places(settings.get("place", ""))}
    _arrange(fight, wanted, resized and not fight.round)
    if "corpses" in settings:
        typed = settings["corpses"]
        corpses = _lay_out(scene, [] if fold(typed) == "default" else read_requests(typed))
        fight.board = fight.board.model_copy(update={"corpses": corpses})
    for corpse in fight.board.corpses:
        _check_cell(fight.board, corpse.cell, "a corpse")
    places.show(scene, f"The field is now: {places.describe(fight)}", places.key_lines(fight))


def _check_ground(board: Board) -> None:
    for cell in board.obstacles:
        _check_on_field(board, cell, "an obstacle")
    ground = board.ground()
    if not ground.floor or largest_region(ground) != ground.floor:
        raise RuleError(
            "Those obstacles leave no way around them. Add a lane, or take an obstacle away."
        )


def _check_on_field(board: Board, cell: Cell, what: str) -> None:
    if not board.ground().holds(cell):
        last = Cell(board.lanes - 1, board.length - 1)
        raise RuleError(f"The field runs from a1 to {last}, so {what} cannot be at {cell}.")


def _check_cell(board: Board, cell: Cell, what: str) -> None:
    _check_on_field(board, cell, what)
    if cell in board.obstacles:
        raise RuleError(f"An obstacle is at {cell}, so {what} cannot be. Choose another cell.")


def _arrange(fight: CorleoFight, wanted: dict[int, Cell], afresh: bool) -> None:
    """Place those named, and send whoever has lost their cell back to their side's end."""
    ground = fight.board.ground()
    for one in fight.combatants.values():
        if afresh or one.id in wanted or not ground.is_floor(one.status.cell):
            one.status.cell = NOWHERE
    for one in (fight.combatants | fight.reserves).values():
        if (afresh and not one.in_reserve) or not ground.is_floor(one.cell):
            one.cell = NOWHERE
    for id_, cell in wanted.items():
        one = fight.get(id_)
        _check_cell(fight.board, cell, one.name)
        if other := places.occupants(fight).get(cell):
            raise RuleError(f"{other.name} is at {cell}. Place them too, or choose another cell.")
        one.status.cell = cell
        if not fight.round:
            one.cell = cell
    for one in fight.combatants.values():
        if one.status.cell == NOWHERE:
            places.give_cell(fight, one)


def _lay_out(scene: CorleoScene, requests: list[CorpseRequest]) -> tuple[Corpse, ...]:
    """Roll what was not chosen: every element first, then every level."""
    board = scene.fight.board
    faces = [0 if request.element else scene.dice.roll(4) for request in requests]
    levels = [request.level or scene.dice.roll(MAX_LEVEL) for request in requests]
    middle = Cell(0, (board.length - 1) // 2)
    named = {request.cell for request in requests}
    spare = [cell for cell in cells_in(board.ground().floor) if cell not in named]
    corpses = []
    for request, face, level in zip(requests, faces, levels, strict=True):
        cell = request.cell or nearest(spare, middle)
        if cell is None:
            raise RuleError("The field has too few cells for those corpses. Ask for fewer.")
        spare = [other for other in spare if other != cell]
        # The d4's last face stands for two elements, and an even level picks the second.
        element = request.element or ELEMENTS[face - 1 + (face == 4 and level % 2 == 0)]
        corpses.append(Corpse(level, element, cell))
    return tuple(corpses)
