"""A d12 against an evasion die: the difference is the number of hits."""

from rules.engine.effects import BURNING, STUNNED
from rules.engine.system import Chances, System, Then
from rules.model.actions import Act, Choice
from rules.model.events import who
from rules.model.sheets import Orders
from rules.systems.delta import tactics
from rules.systems.delta.attack import IONIZED, PRONE, attack, odds, take_aim
from rules.systems.delta.cards import Recharged
from rules.systems.delta.gear import ARMOR_SETS, CATALOG
from rules.systems.delta.sheet import (
    Board,
    Circumstances,
    DeltaFight,
    DeltaScene,
    Fighter,
    Options,
    Sheet,
    Status,
)
from rules.systems.delta.tables import TABLES
from rules.text.stats import format_stats


class Delta(System[Sheet, Status, Orders, Options, Board]):
    id = "delta"
    title = "D12 delta"
    credit = "After “Designing a TTRPG Combat System”, hooby.blog/posts/combat (CC BY 4.0)"
    primer = (
        "The attacker rolls a d12 and the target its armor's evasion die, and the better rating "
        "earns a bonus. The difference, the delta (Δ), is how many of the weapon's shots hit. "
        "Each hit drains any shield first, and the armor's reduction comes off the rest. "
        "A weapon such as 5x7+rifle+ion has 5 shots of 7 damage, and may add a damage type "
        "(energy, kinetic) and traits: pierce, bypass, ion, stun, knockdown, burn, area, scaling."
    )
    catalog = CATALOG
    tables = TABLES
    typical = format_stats(tactics.TYPICAL)
    sheet_model = Sheet
    status_model = Status
    options_model = Options
    board_model = Board
    circumstances_model = Circumstances
    effects = (STUNNED, BURNING, IONIZED, PRONE)

    def act(self, scene: DeltaScene, actor: Fighter, act: Act) -> Then:
        aim = take_aim(scene.fight, actor, act)
        attack(scene, actor, scene.targets(actor, act.targets, aim.weapon.most_targets), aim)
        return Then.END

    def choices(self, fight: DeltaFight, actor: Fighter) -> list[Choice]:
        return tactics.choices(fight, actor)

    def plan(self, fight: DeltaFight, actor: Fighter) -> Act | None:
        return tactics.plan(fight, actor)

    def odds(self, fight: DeltaFight, act: Act) -> Chances:
        attacker, target = fight.get(act.actor), fight.get(act.targets[0])
        return odds(fight, attacker, target, take_aim(fight, attacker, act))

    def start_turn(self, scene: DeltaScene, one: Fighter) -> bool:
        full = one.sheet.shield
        gained = min(one.sheet.recharge, full - one.status.shield)
        if gained and not any(effect.name == IONIZED.name for effect in one.effects):
            one.status.shield += gained
            scene.tell(
                Recharged(target=who(one), gained=gained, shield=one.status.shield, max_shield=full)
            )
        return True

    def check_sheet(self, sheet: Sheet, options: Options) -> None:
        sheet.armor.protection(options.armor_set)

    def equip(self, scene: DeltaScene, one: Fighter, old: Sheet | None) -> None:
        drained = old.shield - one.status.shield if old else 0
        one.status.shield = max(0, one.sheet.shield - drained)

    def badges(self, fight: DeltaFight, one: Fighter, known: bool) -> list[str]:
        if known and one.sheet.shield:
            return [f"shield {one.status.shield}/{one.sheet.shield}"]
        return []

    def describe_sheet(self, sheet: Sheet, options: Options) -> list[str]:
        *lines, armor = super().describe_sheet(sheet, options)
        numbers = ARMOR_SETS[options.armor_set].get(sheet.armor.category or "")
        return [*lines, f"{armor}, {numbers}" if numbers else armor]
