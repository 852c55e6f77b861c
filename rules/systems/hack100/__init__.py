"""Opposed percentile rolls, where the tens die is the damage."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

from rules.engine import turns
from rules.engine.scene import Scene
from rules.engine.system import Chances, StepsLeft, System, Then, Trial
from rules.engine.targets import attack_targets
from rules.grid.cells import Cell
from rules.grid.sight import IN_SIGHT, Reach
from rules.model.actions import ATTACK, MOVE, Act, Choice
from rules.systems.hack100 import movement, on_map, powers, tactics, tasks
from rules.systems.hack100.attack import attack, odds
from rules.systems.hack100.engagement import engaged_with, release_the_fallen
from rules.systems.hack100.growth import Experience
from rules.systems.hack100.order import DELAY, delay, delay_choices, place
from rules.systems.hack100.sheet import (
    CATALOG,
    Circumstances,
    Fight,
    Fighter,
    Options,
    Orders,
    Sheet,
    Status,
    bonus,
    is_dead,
)
from rules.text.errors import RuleError

INITIATIVE_DIE = 10
_CIRCUMSTANCES = {
    ATTACK: ("mod", "defense", "defense_mod"),
    tasks.FIRST_AID: ("mod",),
    **dict.fromkeys(powers.SPELLS, ("mod", "health")),
    powers.INFLUENCE: ("mod", "health", "defense_mod"),
}


class Hack100(System[Sheet, Status, Orders, Options]):
    id = "hack100"
    title = "Hack100"
    credit = "After “Combat in Hack100” and other posts at hack100rpg.com"
    primer = (
        "Roll d100 at or under an ability to succeed; a double is a critical or a fumble. A "
        "missile needs only a success. In melee the defender rolls too, to parry or dodge: the "
        "better tier wins, and within a tier the higher roll. Damage is the attack's tens die + "
        "weapon − armor. A turn is one action and a move, split as you like, or a double move. "
        "Initiative is rolled each round, ties act simultaneously, and you may delay. "
        "Leave melee by withdrawing, or run and take free attacks. Powers are paid in Health."
    )
    catalog = CATALOG
    growth = Experience()
    aliases = MappingProxyType(
        {
            "str": "strength",
            "agi": "agility",
            "move": "movement",
            "wpn": "weapon",
            "shields": "shield",
            "hand_to_hand": "melee",
        }
    )
    typical = tactics.TYPICAL
    sheet_model = Sheet
    status_model = Status
    orders_model = Orders
    options_model = Options
    circumstances_model = Circumstances
    verbs = MappingProxyType(
        {
            ATTACK: "attack with a weapon; hold keeps the turn for the rest of your move",
            MOVE: "move some metres; going past your movement gives up the action",
            DELAY: "act later this round: after the target, or else at its end",
            movement.WITHDRAW: "leave melee safely, which takes the whole turn",
            movement.RUN: "go up to twice your movement; each engaged foe gets a free attack",
            tasks.FIRST_AID: "give first aid, to yourself or the target",
            powers.BLAST: "Power: 1 damage past armor for each health= paid",
            powers.HEAL: "Power: restore 2 HP to another for each health= paid",
            powers.EMPOWER: "Power: +1 weapon damage this fight for each 2 health= paid",
            powers.WARD: "Power: +1 armor this fight for each 2 health= paid",
            powers.INFLUENCE: "Power: sway the target, against its willpower",
            powers.CAST: "Power: anything lesser, such as a light, at +20",
        }
    )
    simultaneous = True
    splits_moves = True
    defense_bonus = 20

    @property
    def attacks(self) -> tuple[str, ...]:
        return ATTACK, powers.BLAST

    def act(self, scene: Scene, actor: Fighter, act: Act) -> Then:
        _check_circumstances(act)
        if act.verb == DELAY:
            return delay(scene, actor, act.targets)
        if not actor.standing and act.verb != ATTACK:
            raise RuleError(f"{actor.name} is falling, and has only a last attack. Attack or pass.")
        if act.verb == MOVE:
            return movement.move(scene, actor, act.to)
        if not self.has_action(scene.fight, actor):
            raise RuleError(f"{actor.name} has no action left this turn. Move or pass.")
        if act.verb in (movement.WITHDRAW, movement.RUN):
            return _get_away(scene, actor, act.verb)
        actor.status.attacked = True
        if act.verb == ATTACK:
            [target] = attack_targets(scene.fight, actor, act.targets)
            attack(scene, actor, target, act)
        elif act.verb == tasks.FIRST_AID:
            tasks.first_aid(scene, actor, act.targets, Circumstances.parse(act.extra).mod)
        else:
            powers.use_power(scene, actor, act)
        for target in map(scene.fight.get, act.targets):
            if act.verb in (ATTACK, powers.BLAST) and _has_last_action(scene.fight, target):
                scene.say(f"Tied initiative: {target.name} still acts", target)
        return movement.after_action(scene.fight, actor)

    def check_ahead(self, fight: Fight, actor: Fighter, act: Act) -> None:
        super().check_ahead(fight, actor, act)
        _check_circumstances(act)
        if act.verb in powers.SPELLS:
            powers.require_power(actor)
        most = 2 * actor.sheet.metres(fight.options)
        if act.verb == MOVE and movement.read_move(act.to)[0] > most:
            raise RuleError(f"{actor.name} moves at most {most} m in a turn. Give fewer.")

    def unused(self, fight: Fight, act: Act) -> list[str]:
        leaves = act.verb in (movement.WITHDRAW, movement.RUN)
        takes_the_turn = leaves or act.verb == DELAY or act.verb not in self.verbs
        idle = {
            "hold": act.hold and takes_the_turn,
            "target": act.targets and (leaves or act.verb == powers.CAST),
        }
        return [name for name, is_idle in idle.items() if is_idle]

    def check(self, scene: Scene, one: Fighter, trial: Trial) -> bool:
        return tasks.check(scene, one, trial)

    def has_action(self, fight: Fight, one: Fighter) -> bool:
        return movement.has_action(fight, one)

    def flee(self, scene: Scene, one: Fighter) -> None:
        one.status.attacked = True
        movement.break_away(scene, one)

    def choices(self, fight: Fight, actor: Fighter) -> list[Choice]:
        may_act = self.has_action(fight, actor)
        attacks = super().choices(fight, actor) if may_act else []
        if actor.standing and actor.status.moved < actor.sheet.metres(fight.options):
            attacks += [
                Choice("Attack, then move", choice.label, replace(choice.act, hold=True))
                for choice in attacks
            ]
        moves = (
            on_map.choices(fight, fight.map, actor)
            if fight.map
            else movement.move_choices(fight, actor)
        )
        offered = [*attacks, *moves, *delay_choices(fight, actor)]
        if may_act and actor.standing:
            offered += [*powers.power_choices(fight, actor), *tasks.aid_choices(fight, actor)]
        return offered

    def plan(self, fight: Fight, actor: Fighter) -> Act | None:
        return tactics.plan(fight, actor) if self.has_action(fight, actor) else None

    def odds(self, fight: Fight, act: Act) -> Chances | None:
        if act.verb == powers.BLAST:
            return None
        return odds(fight, fight.get(act.actor), fight.get(act.targets[0]), act)

    def steps_left(self, fight: Fight, one: Fighter) -> StepsLeft:
        return on_map.steps_left(fight, one)

    def before_move(self, scene: Scene, one: Fighter, path: Sequence[Cell]) -> Then:
        return on_map.before_move(scene, one, path)

    def reach(self, fight: Fight, actor: Fighter, act: Act) -> Reach | None:
        if act.verb in (ATTACK, tasks.FIRST_AID):
            return super().reach(fight, actor, act)
        return IN_SIGHT if act.verb in powers.SPELLS else None

    def describe_distance(self, cells: int) -> str:
        return f"{cells * on_map.METRES_A_CELL} m"

    def roll_initiative(self, scene: Scene, one: Fighter) -> tuple[int, ...]:
        return (scene.roll_initiative(one, INITIATIVE_DIE, bonus(one.sheet.agility)),)

    def rank(self, fight: Fight, one: Fighter) -> tuple[int, ...]:
        return place(one)

    def start_round(self, scene: Scene) -> None:
        fight = scene.fight
        # The first round's initiative was rolled as the fight began.
        reroll = fight.round > 1 and fight.options.initiative == "each_round"
        for one in fight.combatants.values():
            one.status.delayed_to = ()
            if reroll and one.standing and fight.turns == "initiative":
                one.initiative = self.roll_initiative(scene, one)

    def start_turn(self, scene: Scene, one: Fighter) -> bool:
        one.status.moved, one.status.attacked = 0, False
        return True

    def end_turn(self, scene: Scene, one: Fighter) -> None:
        if scene.fight.map:  # The map and the odds look ahead to its next turn.
            one.status.moved, one.status.attacked = 0, False

    def settle(self, scene: Scene) -> None:
        fight = scene.fight
        release_the_fallen(fight)
        for one in map(fight.get, fight.up):
            if not (one.standing or _has_last_action(fight, one)):
                turns.end_turn(scene, one)

    def lowest_hp(self, one: Fighter) -> int:
        return -one.sheet.hardiness

    def is_dead(self, one: Fighter) -> bool:
        return is_dead(one)

    def health(self, one: Fighter) -> str:
        if not one.down:
            return super().health(one)
        return "Dead" if is_dead(one) else "Unconscious"

    def badges(self, fight: Fight, one: Fighter, known: bool) -> list[str]:
        status = one.status
        if not one.standing:
            return ["last action"] if one.id in fight.up else []
        foes, is_up = engaged_with(fight, one), one.id in fight.up
        allowance = f"/{one.sheet.metres(fight.options)}" if known else ""
        notes = {
            "delaying": status.delayed_to and not is_up and one.id not in fight.done,
            "has attacked": is_up and status.attacked,
            f"moved {status.moved}{allowance} m": is_up and status.moved,
            f"engaged with {movement.names(foes)}": foes,
            f"+{status.empowered} damage": status.empowered,
            f"+{status.warded} armor": status.warded,
        }
        return [note for note, applies in notes.items() if applies]


def _get_away(scene: Scene, actor: Fighter, verb: str) -> Then:
    if scene.fight.map:
        return on_map.get_away(scene, scene.fight.map, actor, verb)
    actor.status.attacked = True
    (movement.run if verb == movement.RUN else movement.withdraw)(scene, actor)
    return Then.END


def _check_circumstances(act: Act) -> None:
    allowed = _CIRCUMSTANCES.get(act.verb, ())
    if act.extra and not allowed:
        raise RuleError(f"Circumstances belong to an attack. Leave them out to {act.verb}.")
    for key in Circumstances.parse(act.extra).typed() if act.extra else ():
        if key not in allowed:
            raise RuleError(f"{key} does not apply to {act.verb}. Leave it out.")


def _has_last_action(fight: Fight, one: Fighter) -> bool:
    """Whether it fell in its own simultaneous step, with an attack to make and a foe to strike."""
    fell_in_step = one.down and one.id in fight.up and fight.turns == "initiative"
    return fell_in_step and movement.has_action(fight, one) and bool(fight.foes_of(one))
