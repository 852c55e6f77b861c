"""Duels and team battles on lanes, with classes, psionics, healers and necromancers."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

from rules.engine.system import TIEBREAK_DIE, Chances, System, Then
from rules.grid.cells import Cell
from rules.model.actions import ATTACK, MOVE, Act, Choice
from rules.model.catalog import Catalog
from rules.model.sheets import Gear, Options
from rules.systems.corleo import adrenaline, attack, labels, tactics, thralls, turn
from rules.systems.corleo.choices import choices
from rules.systems.corleo.field import layout, places
from rules.systems.corleo.field.as_map import Lanes
from rules.systems.corleo.healing import HEAL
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
from rules.systems.corleo.necromancy import COMMAND, GOLEM, RAISE, RELEASE
from rules.systems.corleo.vertigo import VERTIGO
from rules.text.stats import Stats

SPEEDSTER_INITIATIVE = 5


class Corleo(System[Sheet, Status, Orders, Options, Board]):
    id = "corleo"
    title = "Corleo"
    credit = "After the battle rules of the Corleo role-playing forum (2013)"
    primer = (
        "Fighters stand on lanes of cells, and the gap is the cells between two of them. "
        "A turn is a move or an action; a speedster may act and move 1 cell. "
        "Melee needs a gap of 0, and its dice go by class. Psionics reach anywhere for 1 STM, "
        "but weaken beyond your RNG or once your STM is gone; one shot in round 1 or 2 is free. "
        "Healers (sacred) heal and necromancers (dark) control corpses instead, and both cast "
        "Vertigo. Going first with Adrenaline and answering with Vertigo are set in /orders. "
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
    own_field = Lanes()
    verbs = MappingProxyType(
        {
            ATTACK: "attack with melee, psionic or adrenaline as the weapon",
            MOVE: "go to a cell such as b3, or forward, forward 2, back, up, down, forward up",
            HEAL: "heal yourself or an ally; name both to split it (healers)",
            VERTIGO: "take a d12 off a foe's attack this round, and fell their golem",
            RAISE: "raise corpses in range, which then attack (necromancers)",
            GOLEM: "combine corpses of one element into a golem, which then attacks",
            COMMAND: "have each of your corpses and golems attack",
            RELEASE: "let your corpses and golems fall, which takes no action",
        }
    )

    def act(self, scene: CorleoScene, actor: Fighter, act: Act) -> Then:
        return turn.play(scene, actor, act)

    def check_ahead(self, fight: CorleoFight, actor: Fighter, act: Act) -> None:
        turn.check_ahead(fight, actor, act)

    def unused(self, fight: CorleoFight, act: Act) -> list[str]:
        may_hold = fight.get(act.actor).sheet.is_speedster and act.verb in self.verbs
        idle = {
            "hold": act.hold and not may_hold,
            "target": act.targets and act.verb == RELEASE,
            "action": act.weapon and "action" in act.extra,  # The weapon says it instead.
        }
        return [name for name, is_idle in idle.items() if is_idle]

    def weapon_of(self, fight: CorleoFight, actor: Fighter, act: Act) -> Gear | None:
        if act.verb != ATTACK or not act.targets:
            return None
        style = attack.style_of(fight, actor, fight.get(act.targets[0]), act)
        return labels.NaturalWeapon(name=style)

    def has_action(self, fight: CorleoFight, actor: Fighter) -> bool:
        return not (actor.status.acted or adrenaline.committed_cells(fight, actor))

    def choices(self, fight: CorleoFight, actor: Fighter) -> list[Choice]:
        return choices(fight, actor)

    def plan(self, fight: CorleoFight, actor: Fighter) -> Act | None:
        return tactics.plan(fight, actor)

    def odds(self, fight: CorleoFight, act: Act) -> Chances:
        turn.check_circumstances(act)
        attacker, target = fight.get(act.actor), fight.get(act.targets[0])
        return attack.odds(fight, attacker, target, attack.take_aim(fight, attacker, target, act))

    def stage(self, fight: CorleoFight, act: Act) -> Act:
        given = Circumstances.parse(act.extra)
        attacker, target = fight.get(act.actor), fight.get(act.targets[0])
        fight.board = fight.board.model_copy(
            update={"length": given.gap + 2, "terrain": given.terrain}
        )
        attacker.status.cell, target.status.cell = Cell(0, 0), Cell(0, given.gap + 1)
        attacker.status.dizzy = given.dizzy
        if given.weak:
            attacker.status.stm_spent, attacker.status.free_shot_used = attacker.sheet.stm, True
        attacker.hp = min(attacker.hp, adrenaline.MAX_HP)  # So that Adrenaline can be asked for.
        extra = {key: value for key, value in act.extra.items() if key not in LONE_CIRCUMSTANCES}
        return replace(act, extra=extra)

    def roll_initiative(self, scene: CorleoScene, one: Fighter) -> tuple[int, ...]:
        bonus = SPEEDSTER_INITIATIVE * one.sheet.is_speedster
        return scene.roll_initiative(one, 100, bonus), scene.dice.roll(TIEBREAK_DIE)

    def rank(self, fight: CorleoFight, one: Fighter) -> tuple[int, ...]:
        return adrenaline.priority(one), *one.initiative, -one.id

    def start_round(self, scene: CorleoScene) -> None:
        for one in scene.fight.combatants.values():
            turn.clear(one)
            one.status.dizzy, one.status.rush_hp = False, 0

    def start_turn(self, scene: CorleoScene, one: Fighter) -> bool:
        return turn.start(scene, one)

    def end_turn(self, scene: CorleoScene, one: Fighter) -> None:
        turn.clear(one)

    def settle(self, scene: CorleoScene) -> None:
        turn.settle_fates(scene)
        thralls.settle(scene)
        adrenaline.settle(scene)

    def equip(self, scene: CorleoScene, one: Fighter, old: Sheet | None) -> None:
        if not one.status.mark:
            places.admit(scene.fight, one)

    def set_field(self, scene: CorleoScene, settings: Stats) -> None:
        layout.set_field(scene, settings)

    def weapons(self, sheet: Sheet) -> Sequence[Gear]:
        return labels.attacks_of(sheet)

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

    def draw(self, fight: CorleoFight) -> list[str]:
        return places.draw(fight)

    def mark(self, one: Fighter) -> str:
        return one.status.mark
