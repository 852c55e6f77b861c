"""A move on a map, alone or before an act."""

from collections.abc import Sequence

from rules.engine.map.walking import Walker
from rules.engine.scene import Scene
from rules.engine.system import Then
from rules.grid.cells import Cell, as_cell
from rules.grid.maps import BattleMap
from rules.grid.sight import ADJACENT
from rules.model.actions import AWAY, CLOSER, COVER, MOVE, Act
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError
from rules.text.names import fold

_WAYS = {
    **dict.fromkeys((AWAY, "back", "back away", "retreat"), AWAY),
    **dict.fromkeys((COVER, "take cover"), COVER),
    **dict.fromkeys((CLOSER, "close in", "forward", "advance"), CLOSER),
}
_HELP = "Give a cell such as c4, a name to close in on, away or cover."


def is_move(fight: Fight, act: Act) -> bool:
    return bool(fight.map) and (act.verb == MOVE or act.verb in fight.system.map_moves)


def check_ahead(fight: Fight, ground: BattleMap, act: Act) -> None:
    """Refuse what no turn could allow. Who stands where may change until then."""
    if isinstance(goal := _goal(fight, act), Cell):
        ground.require_floor(goal)


def move(scene: Scene, ground: BattleMap, actor: Combatant, act: Act, *, acting: bool) -> Then:
    """If it is `acting` next, the move must leave it its action."""
    walker = Walker(scene.fight, ground, actor)
    goal = _goal(scene.fight, act)
    if not walker.steps_left.most:
        raise RuleError(f"{actor.name} has no movement left this turn. Act or pass.")
    path = walker.path_to(goal if isinstance(goal, Cell) else _cell_for(walker, goal))
    if acting and len(path) - 1 > walker.steps_left.free:
        raise RuleError(f"That move leaves {actor.name} no action. Move alone, or not so far.")
    return follow(scene, actor, path, scene.fight.system.before_move(scene, actor, path))


def follow(scene: Scene, one: Combatant, path: Sequence[Cell], then: Then) -> Then:
    if not one.standing:
        return Then.END
    one.cell, one.moved, scene.fight.last_move = path[-1], one.moved + len(path) - 1, tuple(path)
    far = scene.fight.system.describe_distance(len(path) - 1)
    scene.say(f"{one.name} moves from {path[0]} to {path[-1]} ({far})")
    return then


def _goal(fight: Fight, act: Act) -> Cell | Combatant | str:
    moving = is_move(fight, act)
    if moving and (act.extra or act.weapon):
        raise RuleError("A move takes no weapon or circumstances. Leave that out.")
    text = fold(act.to) or fight.system.map_moves.get(act.verb, "")
    if cell := as_cell(text):
        return cell
    if moving and act.targets and _WAYS.get(text or CLOSER) == CLOSER:
        return fight.get(act.targets[0])
    if not text:
        raise RuleError(_HELP)
    try:
        return _WAYS.get(text) or fight.named(act.to)
    except RuleError as error:
        raise RuleError(f"{error} {_HELP}") from None


def _cell_for(walker: Walker, goal: Combatant | str) -> Cell:
    if goal == AWAY:
        cell, fault = (
            walker.away(walker.steps_left.free or walker.steps_left.most),
            "get further away",
        )
    elif goal == COVER:
        cell, fault = walker.shelter(), "get into better cover"
    else:
        other = goal if isinstance(goal, Combatant) else next(iter(walker.nearest_foes), None)
        if other is None or other is walker.one:
            raise RuleError(f"There is nobody to close in on. {_HELP}")
        cell, fault = walker.toward(other, ADJACENT), f"get nearer to {other.name}"
    if cell is None:
        raise RuleError(f"{walker.one.name} cannot {fault} this turn. Give a cell, or stay.")
    return cell
