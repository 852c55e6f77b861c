"""Corleo plays duels and team battles on lanes, with psionics, healers and necromancers."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

from rules.engine.changes import set_status
from rules.engine.system import TIEBREAK_DIE, System
from rules.grid.cells import Cell
from rules.grid.maps import BattleMap
from rules.model.actions import ATTACK, Act, Choice
from rules.model.catalog import Catalog
from rules.model.sheets import Gear, Options
from rules.systems.corleo import adrenaline, labels, thralls
from rules.systems.corleo.attack import Attack, attacks_of
from rules.systems.corleo.choices import choices
from rules.systems.corleo.field import layout, places
from rules.systems.corleo.healing import Heal
from rules.systems.corleo.lanes import Lanes, Move
from rules.systems.corleo.model.levels import Levels
from rules.systems.corleo.model.sheet import (
    LONE_CIRCUMSTANCES,
    Board,
    Circumstances,
    CorleoFight,
    CorleoScene,
    Fighter,
    Orders,
    Sheet,
    Status,
)
from rules.systems.corleo.necromancy import COMMAND, GOLEM, RAISE, Control, Release
from rules.systems.corleo.vertigo import Vertigo, VertigoInAnswer
from rules.text.stats import Stats

SPEEDSTER_INITIATIVE = 5


class Corleo(System[CorleoFight, Fighter, Sheet]):
    id = "corleo"
    title = "Corleo"
    credit = "After the battle rules of the Corleo role-playing forum (2013)"
    primer = (
        "Fighters stand on lanes of cells, and the gap is the cells between two of them. "
        "A turn is a move or an action; a speedster may act and move 1 cell. "
        "Melee needs a gap of 0, and its dice go by class. Psionics reach anywhere for 1 STM, "
        "but weaken beyond your RNG or once your STM is gone; one shot in round 1 or 2 is free. "
        "Healers (sacred) heal and necromancers (dark) control corpses instead, and both cast "
        "Vertigo. Going first with Adrenaline and answering with Vertigo are standing orders. "
        "At 0 HP you are defeated, and die only if you agreed to beforehand."
    )
    catalog = Catalog.beside(__package__)
    aliases = MappingProxyType({"lvl": "level", "lv": "level", "mst": "stm", "shanak": "element"})
    typical = "level=4 class=balancer"
    growth = Levels()
    sheet_model = Sheet
    status_model = Status
    orders_model = Orders
    board_model = Board
    circumstances_model = Circumstances
    defense_bonus = 6
    abilities = (
        Attack(),
        Move(),
        Heal(),
        Vertigo(),
        Control(RAISE, "raise corpses in range, which then attack (necromancers)"),
        Control(GOLEM, "combine corpses of one element into a golem, which then attacks"),
        Control(COMMAND, "have each of your corpses and golems attack"),
        Release(),
    )
    reactions = (VertigoInAnswer(), thralls.Upkeep())
    movement = Lanes()

    def objection(self, fight: CorleoFight, actor: Fighter, verb: str) -> str:
        if actor.acted:
            return f"{actor.name} has used this round's action. Move 1 cell, or pass."
        is_committed = verb != ATTACK and adrenaline.committed_cells(fight, actor)
        return adrenaline.COMMITTED if is_committed else ""

    def choices(self, fight: CorleoFight, actor: Fighter) -> list[Choice]:
        return choices(fight, actor)

    def stage(self, fight: CorleoFight, act: Act) -> Act:
        given = Circumstances.parse(act.extra)
        attacker, target = fight.get(act.actor), fight.get(act.targets[0])
        fight.map = BattleMap(1, given.gap + 2)
        fight.board = fight.board.model_copy(update={"terrain": given.terrain})
        attacker.cell, target.cell = Cell(0, 0), Cell(0, given.gap + 1)
        attacker.status.dizzy = given.dizzy
        if given.weak:
            attacker.status.stm_spent, attacker.status.free_shot_used = attacker.sheet.stm, True
        attacker.hp = min(attacker.hp, adrenaline.MAX_HP)  # So that Adrenaline can be asked for.
        extra = {key: value for key, value in act.extra.items() if key not in LONE_CIRCUMSTANCES}
        return replace(act, extra=extra)

    def roll_initiative(self, scene: CorleoScene, one: Fighter) -> tuple[int, ...]:
        bonus = SPEEDSTER_INITIATIVE if one.sheet.is_speedster else 0
        return scene.roll_initiative(one, 100, bonus), scene.dice.roll(TIEBREAK_DIE)

    def rank(self, fight: CorleoFight, one: Fighter) -> tuple[int, ...]:
        return adrenaline.priority(one), *one.initiative, -one.id

    def start_round(self, scene: CorleoScene) -> None:
        for one in scene.fight.combatants.values():
            if one.status.dizzy or one.status.rush_hp:
                scene.apply(set_status(one, dizzy=False, rush_hp=0))

    def start_turn(self, scene: CorleoScene, one: Fighter) -> bool:
        is_spent = one.acted and not self.movement.can_move(scene.fight, one)
        if is_spent:
            scene.say("corleo.turn_spent", one)
        return not is_spent

    def settle(self, scene: CorleoScene) -> None:
        _settle_fates(scene)
        thralls.settle(scene)
        adrenaline.settle(scene)

    def typed_field(self, fight: CorleoFight) -> dict[str, str]:
        return layout.typed_field(fight)

    def set_field(self, scene: CorleoScene, settings: Stats) -> None:
        layout.set_field(scene, settings)

    def weapons(self, sheet: Sheet) -> Sequence[Gear]:
        return attacks_of(sheet)

    def is_dead(self, one: Fighter) -> bool:
        return one.status.fate == "dead"

    def health(self, one: Fighter) -> str:
        if not one.down:
            return super().health(one)
        return "Dead" if one.status.fate == "dead" else "Defeated"

    def badges(self, fight: CorleoFight, one: Fighter, known: bool) -> list[str]:
        return labels.badges(fight, one, known)

    def describe_sheet(self, sheet: Sheet, options: Options) -> list[str]:
        return labels.describe_sheet(sheet)

    def describe_field(self, fight: CorleoFight) -> str:
        return places.describe(fight)


def _settle_fates(scene: CorleoScene) -> None:
    """Note how each has fallen. Consent to death counts as it stood at the fall."""
    for one in scene.fight.combatants.values():
        if not one.down:
            if one.status.fate:
                scene.apply(set_status(one, fate=None))
        elif one.status.fate is None and one.takes_turns:
            scene.apply(set_status(one, fate="dead" if one.orders.death else "defeated"))
            if one.orders.death:
                scene.say("corleo.dies", one)
