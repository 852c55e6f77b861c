"""Opposed percentile rolls, where the tens die is the damage."""

from dataclasses import replace
from types import MappingProxyType

from rules.engine import turns
from rules.engine.scene import Scene
from rules.engine.system import Chances, System, Then, pick_target
from rules.model.actions import ATTACK, MOVE, Act, Choice
from rules.systems.hack100.attack import attack, chances
from rules.systems.hack100.movement import after_action, has_action, move, move_choices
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
    Weapon,
    bonus,
)
from rules.text.errors import RuleError

INITIATIVE_DIE = 10


class Hack100(System[Sheet, Status, Orders, Options]):
    id = "hack100"
    title = "Hack100"
    credit = "After “Combat in Hack100” and other posts at hack100rpg.com"
    primer = (
        "Roll d100 at or under an ability to succeed; a double is a critical or a fumble. A "
        "missile needs only a success. In melee the defender rolls too, to parry or dodge: the "
        "better tier wins, and within a tier the higher roll. Damage is the attack's tens die + "
        "weapon − armor. A turn is one action and a move, split as you like, or a double move. "
        "Initiative is rolled each round, ties act simultaneously, and you may delay."
    )
    catalog = CATALOG
    typical = "melee=40 agility=40 toughness=40 weapon=one-handed armor=leather"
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
        }
    )
    simultaneous = True

    def act(self, scene: Scene, actor: Fighter, act: Act) -> Then:
        if act.verb != ATTACK and act.extra:
            raise RuleError(f"Circumstances belong to an attack. Leave them out to {act.verb}.")
        if act.verb == MOVE:
            return move(scene, actor, act.to)
        if act.verb == DELAY:
            return delay(scene, actor, act.targets)
        if not has_action(actor):
            raise RuleError(f"{actor.name} has no action left this turn. Move or pass.")
        [target] = scene.targets(actor, act.targets)
        attack(scene, actor, target, act)
        actor.status.attacked = True
        if _has_last_action(scene.fight, target):
            scene.say(f"Tied initiative: {target.name} still acts", target)
        return after_action(actor)

    def choices(self, fight: Fight, actor: Fighter) -> list[Choice]:
        attacks = super().choices(fight, actor) if has_action(actor) else []
        if actor.standing and actor.status.moved < actor.sheet.movement:
            attacks += [
                Choice("Attack, then move", choice.label, replace(choice.act, hold=True))
                for choice in attacks
            ]
        return [*attacks, *move_choices(actor), *delay_choices(fight, actor)]

    def plan(self, fight: Fight, actor: Fighter) -> Act | None:
        foe = pick_target(fight, actor, fight.foes_of(actor))
        if not (foe and has_action(actor)):
            return None
        weapon = max(actor.sheet.weapons, key=lambda weapon: _promise(actor.sheet, weapon))
        return Act(actor.id, ATTACK, (foe.id,), weapon.label)

    def odds(self, fight: Fight, act: Act) -> Chances:
        return chances(fight, fight.get(act.actor), fight.get(act.targets[0]), act)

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

    def settle(self, scene: Scene) -> None:
        fight = scene.fight
        for one in map(fight.get, fight.up):
            if not (one.standing or _has_last_action(fight, one)):
                turns.end_turn(scene, one)

    def lowest_hp(self, one: Fighter) -> int:
        return -one.sheet.hardiness

    def health(self, one: Fighter) -> str:
        if one.standing:
            return super().health(one)
        return "Dead" if one.hp <= self.lowest_hp(one) else "Unconscious"

    def badges(self, fight: Fight, one: Fighter, known: bool) -> list[str]:
        status = one.status
        if one.id not in fight.up:
            waiting = status.delayed_to and one.standing and one.id not in fight.done
            return ["delaying"] if waiting else []
        if not one.standing:
            return ["last action"]
        badges = ["has attacked"] if status.attacked else []
        if status.moved:
            badges.append(f"moved {status.moved}{f'/{one.sheet.movement}' if known else ''} m")
        return badges


def _has_last_action(fight: Fight, one: Fighter) -> bool:
    """Whether it fell in its own simultaneous step, with an attack to make and a foe to strike."""
    fell_in_step = not one.standing and one.id in fight.up and fight.turns == "initiative"
    return fell_in_step and has_action(one) and bool(fight.foes_of(one))


def _promise(sheet: Sheet, weapon: Weapon) -> int:
    """A measure of mean damage: the chance to succeed, by the tens die of a middling success."""
    ability = sheet.ability_with(weapon)
    return ability * (ability + 20 * weapon.modifier)
