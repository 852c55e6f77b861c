"""Who is in a fight: adding, changing and removing combatants."""

from typing import Any

from rules.engine import turns
from rules.engine.scene import Scene
from rules.model.actions import Add, Change
from rules.model.events import Changed, who
from rules.model.state import ENEMIES, MAX_COMBATANTS, PLAYERS, Combatant, Fight
from rules.text.errors import RuleError, listed, quoted
from rules.text.names import clean_name, fold, numbered
from rules.text.stats import Stats, format_stats

_USUAL_SIDES = {"player": PLAYERS, "players": PLAYERS, "enemy": ENEMIES, "enemies": ENEMIES}


def add(scene: Scene, order: Add) -> None:
    fight = scene.fight
    sheet = read_sheet(fight, order.stats)
    side = _side(fight, order.side)
    newcomers = []
    for name in free_names(fight, clean_name(order.name), order.count):
        one = enlist(fight, name, side, order.stats, sheet)
        one.controller, one.hidden = order.controller, order.hidden
        newcomers.append(one)
    verb = "joins" if order.count == 1 else "join"
    scene.say(f"{listed((one.name for one in newcomers), 'and')} {verb} the fight ({side})")
    for one in newcomers:
        fight.system.equip(scene, one, None)
        if fight.round:
            turns.enter(scene, one)


def free_names(fight: Fight, name: str, count: int = 1) -> list[str]:
    room = MAX_COMBATANTS - len(fight.combatants)
    if count < 1:
        raise RuleError("Add at least one.")
    if count > room:
        raise RuleError(
            f"A fight holds {MAX_COMBATANTS} combatants, and this one has room for {room} more. "
            "The GM can make room with /gm remove."
        )
    return numbered(name, count, (one.name for one in fight.combatants.values()))


def enlist(fight: Fight, name: str, side: str, stats: Stats, sheet: Any) -> Combatant:
    """Put a combatant into the fight, unannounced. Systems use it for what they summon."""
    system = fight.system
    hp = max(1, sheet.max_hp - sheet.wounds)
    one: Combatant = Combatant(
        fight.next_id, name, side, stats, sheet, system.status_model(), system.orders_model(), hp
    )
    fight.combatants[one.id] = one
    fight.next_id += 1
    return one


def dismiss(fight: Fight, one: Combatant) -> None:
    """Take a combatant out of the fight, unannounced."""
    del fight.combatants[one.id]
    turns.forget(fight, one.id)


def change(scene: Scene, order: Change) -> None:
    fight = scene.fight
    one = fight.get(order.target)
    # Hiding comes first, so that what changes with it is already secret.
    if order.hidden is not None and order.hidden != one.hidden:
        one.hidden = order.hidden
        scene.say(f"{one.name} is {'hidden' if one.hidden else 'revealed'}")
    if order.name is not None:
        _rename(scene, one, clean_name(order.name))
    if order.side is not None:
        one.side = _side(fight, order.side)
        scene.say(f"{one.name} now fights for {one.side}", one)
    if order.stats is not None:
        _replace_sheet(scene, one, order.stats)
    if order.initiative is not None:
        if not one.initiative:
            raise RuleError(f"{one.name} has no place in the order yet. Use /gm begin first.")
        one.initiative = (order.initiative, *one.initiative[1:])
        scene.say(f"{one.name}'s initiative is now {order.initiative}", one)
    if not scene.events:
        raise RuleError(f"That would change nothing about {one.name}. Give a new value.")


def read_sheet(fight: Fight, stats: Stats) -> Any:
    sheet = fight.system.sheet_model.parse(stats)
    fight.system.check_sheet(sheet, fight.options)
    return sheet


def _rename(scene: Scene, one: Combatant, name: str) -> None:
    if any(fold(c.name) == fold(name) for c in scene.fight.combatants.values() if c is not one):
        raise RuleError(f"Someone in this fight is already called {quoted(name)}. Choose another.")
    scene.say(f"{one.name} is now called {name}")
    one.name = name


def _replace_sheet(scene: Scene, one: Combatant, stats: Stats) -> None:
    if one.master is not None:
        raise RuleError(f"{one.name} was summoned, and has no sheet to change.")
    differences = {key: "default" for key in one.stats if key not in stats} | {
        key: value for key, value in stats.items() if one.stats.get(key) != value
    }
    if not differences:
        return
    old, one.sheet, one.stats = one.sheet, read_sheet(scene.fight, stats), stats
    if one.standing:  # The damage taken stays, but a new sheet drops nobody.
        gained = one.sheet.max_hp - old.max_hp + old.wounds - one.sheet.wounds
        one.hp = min(max(1, one.hp + gained), one.sheet.max_hp)
    scene.tell(Changed(target=who(one), change=format_stats(differences)))
    scene.fight.system.equip(scene, one, old)


def _side(fight: Fight, typed: str) -> str:
    name = clean_name(typed, "side")
    name = _USUAL_SIDES.get(fold(name), name)
    side = next((side for side in fight.sides if fold(side) == fold(name)), name)
    if side not in fight.sides:
        fight.sides += (side,)
    return side
