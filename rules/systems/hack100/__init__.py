"""Hack100 plays opposed percentile rolls, where the tens die is the damage."""

from dataclasses import replace
from types import MappingProxyType

from rules.engine import turns
from rules.engine.acts.checks import Trial
from rules.engine.changes import set_status
from rules.engine.scene import Scene
from rules.engine.system import System
from rules.model.actions import ATTACK, Choice
from rules.systems.hack100 import powers, tasks
from rules.systems.hack100.attack import TYPICAL, Attack, FreeAttack, has_last_action
from rules.systems.hack100.growth import Experience
from rules.systems.hack100.melee import disengage, engaged_with, names
from rules.systems.hack100.movement import (
    RUN,
    WITHDRAW,
    GetAway,
    Metres,
    MoveByMetres,
    falling,
    move_choices,
)
from rules.systems.hack100.order import Delay, delay_choices, place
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
from rules.text.errors import listed

INITIATIVE_DIE = 10


class Hack100(System[Fight, Fighter]):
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
    typical = TYPICAL
    sheet_model = Sheet
    status_model = Status
    orders_model = Orders
    options_model = Options
    circumstances_model = Circumstances
    abilities = (
        Attack(),
        MoveByMetres(),
        Delay(),
        GetAway(WITHDRAW, "leave melee safely, which takes the whole turn"),
        GetAway(RUN, "go up to twice your movement; each engaged foe gets a free attack"),
        tasks.FirstAid(),
        *powers.POWERS,
    )
    reactions = (FreeAttack(),)
    movement = Metres()
    simultaneous = True
    defense_bonus = 20

    def objection(self, fight: Fight, actor: Fighter, verb: str) -> str:
        if not actor.standing and verb != ATTACK:
            return falling(actor)
        return super().objection(fight, actor, verb)

    def check(self, scene: Scene[Fight], one: Fighter, trial: Trial) -> bool:
        return tasks.check(scene, one, trial)

    def choices(self, fight: Fight, actor: Fighter) -> list[Choice]:
        own = super().choices(fight, actor)
        attacks = [choice for choice in own if choice.act.verb == ATTACK]
        may_move = actor.standing and actor.moved < actor.sheet.metres(fight.options)
        may_cast = not self.objection(fight, actor, powers.CAST)
        return [
            *attacks,
            *(
                Choice("Attack, then move", choice.label, replace(choice.act, hold=True))
                for choice in (attacks if may_move else ())
            ),
            *move_choices(fight, actor),
            *delay_choices(fight, actor),
            *(powers.power_choices(fight, actor) if may_cast else ()),
            *own[len(attacks) :],
        ]

    def roll_initiative(self, scene: Scene[Fight], one: Fighter) -> tuple[int, ...]:
        return (scene.roll_initiative(one, INITIATIVE_DIE, bonus(one.sheet.agility)),)

    def rank(self, fight: Fight, one: Fighter) -> tuple[int, ...]:
        return place(one)

    def start_round(self, scene: Scene[Fight]) -> None:
        fight = scene.fight
        # The first round's initiative was rolled as the fight began.
        reroll = fight.round > 1 and fight.options.initiative == "each_round"
        for one in fight.combatants.values():
            if one.status.delayed_to:
                scene.apply(set_status(one, delayed_to=()))
            if reroll and one.standing and fight.turns == "initiative":
                one.initiative = self.roll_initiative(scene, one)

    def settle(self, scene: Scene[Fight]) -> None:
        fight = scene.fight
        # One who is brought round must not wake up engaged.
        scene.apply_all(disengage(fight, *(c for c in fight.combatants.values() if not c.standing)))
        for one in map(fight.get, fight.up):
            if not (one.standing or has_last_action(fight, one)):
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
            "has attacked": is_up and one.acted,
            f"moved {one.moved}{allowance} m": is_up and one.moved,
            f"engaged with {listed(names(foes), 'and', 3)}": foes,
            f"+{status.empowered} damage": status.empowered,
            f"+{status.warded} armor": status.warded,
        }
        return [note for note, applies in notes.items() if applies]
