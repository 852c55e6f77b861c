"""Who is in a fight or waits to enter it: adding, changing and removing combatants."""

from collections.abc import Mapping
from typing import Any

from rules.engine import supplies, turns
from rules.engine.amounts import check_amount
from rules.engine.effects import read_effect
from rules.engine.map import placing
from rules.engine.scene import Scene
from rules.engine.targets import side_named
from rules.grid.cells import NOWHERE
from rules.model.actions import Add, Change
from rules.model.events import Changed, who
from rules.model.state import ENEMIES, MAX_COMBATANTS, PLAYERS, Combatant, Fight, Out
from rules.text.errors import RuleError, listed, quoted, unknown
from rules.text.names import clean_name, fold, numbered
from rules.text.stats import NOTE, Stats, format_stats
from rules.text.ways_out import BlockedError, NoChangeError, WayOut


def add(scene: Scene, order: Add) -> None:
    fight, name = scene.fight, clean_name(order.name)
    sheet = read_sheet(fight, order.stats)
    if sheet.dead:
        raise BlockedError(f"{name} is dead.", WayOut.REVIVE)
    if order.reserve and order.controller is not None:
        raise RuleError("Only an NPC can be a reserve. Add a player's character when it arrives.")
    side = side_named(fight, order.side)
    newcomers = []
    for free in free_names(fight, name, order.count, reserve=order.reserve):
        one = enlist(fight, free, side, order.stats, sheet, reserve=order.reserve)
        one.controller, one.hidden, one.spent = order.controller, order.hidden, order.spent
        if order.orders:
            one.orders = one.orders.changed(order.orders)
        newcomers.append(one)
    if order.reserve:
        scene.tell_gm(f"In reserve ({side}): {listed((one.name for one in newcomers), 'and')}")
    else:
        _admit(scene, newcomers, acts_this_round=False)


def bring_in(scene: Scene, ids: tuple[int, ...]) -> dict[int, int]:
    """Reserves enter the fight, and act in this round. Returns each one's new id by its old."""
    fight = scene.fight
    _require_room(len(fight.combatants), len(ids))
    arrivals = {id_: fight.reserves.pop(id_) for id_ in ids}
    for one in arrivals.values():
        one.id, fight.next_id = fight.next_id, fight.next_id + 1
        fight.combatants[one.id] = one
    for side in dict.fromkeys(one.side for one in arrivals.values()):
        _admit(scene, [one for one in arrivals.values() if one.side == side], acts_this_round=True)
    return {old: one.id for old, one in arrivals.items()}


def free_names(fight: Fight, name: str, count: int = 1, *, reserve: bool = False) -> list[str]:
    """Reserves count only against other reserves, or a name or a refusal would give them away."""
    if count < 1:
        raise RuleError("Add at least one.")
    present = [*fight.combatants.values(), *(fight.reserves.values() if reserve else ())]
    _require_room(len(present), count)
    return numbered(name, count, (one.name for one in present))


def enlist(
    fight: Fight, name: str, side: str, stats: Stats, sheet: Any, *, reserve: bool = False
) -> Combatant:
    """Put a combatant into the fight, unannounced. Systems use it for what they summon."""
    system = fight.system
    id_ = min(fight.reserves, default=0) - 1 if reserve else fight.next_id
    hp = max(1, sheet.max_hp - sheet.wounds)
    one: Combatant = Combatant(
        id_, name, side, stats, sheet, system.status_model(), system.orders_model(), hp
    )
    if reserve:
        fight.reserves[id_] = one
    else:
        fight.combatants[id_] = one
        fight.next_id += 1
        _rename_namesake_in_reserve(fight, name)
    return one


def dismiss(fight: Fight, one: Combatant) -> None:
    """Take a combatant or a reserve away, unannounced."""
    del (fight.reserves if one.in_reserve else fight.combatants)[one.id]
    turns.forget(fight, one.id)


def set_out(scene: Scene, one: Combatant, out: Out | None) -> None:
    """It flees or yields, or with None is back in the fight."""
    if out is None and not one.out:
        raise NoChangeError(f"{one.name} has neither fled nor yielded.")
    if out and not (one.standing and one.takes_turns):
        raise NoChangeError(f"{one.name} is not fighting, and so cannot give up.")
    one.out = out
    one.effects = tuple(effect for effect in one.effects if effect.turns != 0)
    words = {"fled": "flees the fight", "yielded": "yields", None: "is back in the fight"}
    scene.say(f"{one.name} {words[out]}", one)
    if one.id in scene.fight.up:
        turns.end_turn(scene, one)


def change(scene: Scene, one: Combatant, order: Change) -> None:
    fight, before = scene.fight, len(scene.events)
    # Hiding comes first, so that what changes with it is already secret.
    if order.hidden is not None and order.hidden != one.hidden:
        one.hidden = order.hidden
        scene.say(f"{one.name} is {'hidden' if one.hidden else 'revealed'}")
    if order.name is not None and clean_name(order.name) != one.name:
        _rename(scene, one, clean_name(order.name))
    if order.side is not None and side_named(fight, order.side) != one.side:
        one.side = side_named(fight, order.side)
        _note_side(fight, one)
        if not (fight.round or one.placed or one.in_reserve):
            one.cell = NOWHERE
            placing.give_cell(fight, one)
        scene.say(f"{one.name} now fights for {one.side}", one)
    if order.stats is not None:
        _replace_sheet(scene, one, order.stats, one.spent)
    if order.edits:
        _edit(scene, one, order.edits)
    if order.initiative is not None and (order.initiative,) != one.initiative[:1]:
        if not one.initiative:
            raise BlockedError(
                f"{one.name} has no place in the order until their fight begins.", WayOut.BEGIN
            )
        one.initiative = (order.initiative, *one.initiative[1:])
        scene.say(f"{one.name}'s initiative is now {order.initiative}", one)
    if len(scene.events) == before:
        raise NoChangeError(f"That would change nothing about {one.name}. Give a new value.")


def read_sheet(fight: Fight, stats: Stats) -> Any:
    return playable(fight, fight.system.sheet_model.parse(stats))


def playable(fight: Fight, sheet: Any) -> Any:
    """The same sheet, unless this fight's rules or its own items rule it out."""
    fight.system.check_sheet(sheet, fight.options)
    numbers = sheet.numbers() if sheet.supplies else {}
    for item in sheet.supplies:
        for word, typed in (("heal", item.heal), ("damage", item.damage)):
            if typed:
                check_amount(f"{item.name}'s {word}", typed, numbers)
        if item.effect:
            read_effect(item.effect, None, fight.system.effects)
    return sheet


def plan_surprise(scene: Scene, typed: str) -> None:
    fight = scene.fight
    if fight.round:
        raise BlockedError("The fight has already begun.", WayOut.SEE_TURN)
    everyone = (fight.combatants | fight.reserves).values()
    sides = dict.fromkeys((PLAYERS, ENEMIES, *(one.side for one in everyone)))
    if (side := side_named(fight, typed)) not in sides:
        raise unknown("side", typed, sides)
    fight.side_to_surprise = side
    scene.tell_gm(f"To be surprised when the fight begins: {side}")


def _admit(scene: Scene, newcomers: list[Combatant], *, acts_this_round: bool) -> None:
    fight, verb = scene.fight, "joins" if len(newcomers) == 1 else "join"
    names = listed((one.name for one in newcomers), "and")
    scene.say(f"{names} {verb} the fight ({newcomers[0].side})")
    for one in newcomers:
        _note_side(fight, one)
        placing.give_cell(fight, one)
        fight.system.equip(scene, one, None)
        if fight.round:
            turns.enter(scene, one, acts_this_round=acts_this_round)


def _require_room(present: int, count: int) -> None:
    if count > (room := max(0, MAX_COMBATANTS - present)):
        raise BlockedError(
            f"A fight holds {MAX_COMBATANTS} combatants, and this one has room for {room} more.",
            WayOut.MAKE_ROOM,
        )


def _note_side(fight: Fight, one: Combatant) -> None:
    if not one.in_reserve and one.side not in fight.sides:
        if len(fight.sides) >= MAX_COMBATANTS:  # Changing sides must not grow the list for ever.
            present = {other.side for other in fight.combatants.values()}
            fight.sides = tuple(side for side in fight.sides if side in present)
        fight.sides += (one.side,)


def _rename(scene: Scene, one: Combatant, name: str) -> None:
    fight = scene.fight
    rivals = [*fight.combatants.values(), *(fight.reserves.values() if one.in_reserve else ())]
    if any(fold(other.name) == fold(name) for other in rivals if other is not one):
        raise RuleError(f"Someone in this fight is already called {quoted(name)}. Choose another.")
    scene.say(f"{one.name} is now called {name}")
    one.name = name
    if not one.in_reserve:
        _rename_namesake_in_reserve(fight, name)


def _rename_namesake_in_reserve(fight: Fight, name: str) -> None:
    for one in fight.reserves.values():
        if fold(one.name) == fold(name):
            taken = (other.name for other in (fight.combatants | fight.reserves).values())
            [one.name] = numbered(name.rstrip("0123456789 ") or name, 1, taken)


def _edit(scene: Scene, one: Combatant, edits: Stats) -> None:
    system = scene.fight.system
    if stats := {key: value for key, value in edits.items() if key not in system.live_stats}:
        _replace_sheet(scene, one, *supplies.edited(one, stats, keep_full=bool(scene.fight.round)))
    for key in system.live_stats:
        if key in edits:
            system.set_live(scene, one, key, edits[key])


def _replace_sheet(scene: Scene, one: Combatant, stats: Stats, spent: Mapping[str, int]) -> None:
    if not one.takes_turns:
        raise RuleError(f"{one.name} was summoned, and has no sheet to change.")
    old, before = one.sheet, supplies.current_stats(one)
    one.sheet, one.stats, one.spent = read_sheet(scene.fight, stats), stats, spent
    after = supplies.current_stats(one)
    differences = {key: "default" for key in before if key not in after} | {
        key: value for key, value in after.items() if before.get(key) != value
    }
    if not one.down:  # A higher maximum keeps the damage taken, and a lower one only caps.
        gained = max(0, one.sheet.max_hp - old.max_hp) + old.wounds - one.sheet.wounds
        one.hp = min(max(1, one.hp + gained), one.sheet.max_hp)
    if one.controller is None and NOTE in differences:
        del differences[NOTE]
        scene.tell_gm(f"{one.name}'s note is now: {one.sheet.note or 'empty'}")
    if differences:
        one.shown = {}
        scene.tell(Changed(target=who(one), change=format_stats(differences)))
        if not one.in_reserve:
            scene.fight.system.equip(scene, one, old)
