"""A d12 against an evasion die: the difference is the number of hits."""

import re
from types import MappingProxyType

from rules.engine.effects import BURNING, STUNNED
from rules.engine.growth import Growth
from rules.engine.map.aiming import struck
from rules.engine.system import Chances, System, Then
from rules.model.actions import ATTACK, AWAY, CLOSER, Act, Choice
from rules.model.events import Changed, who
from rules.model.sheets import Orders
from rules.systems.delta import ranges, tactics
from rules.systems.delta.attack import IONIZED, PRONE, attack, odds, take_aim, weapon_for
from rules.systems.delta.cards import Recharged
from rules.systems.delta.gear import ARMOR_SETS, CATALOG, Weapon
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
from rules.text.errors import RuleError, quoted
from rules.text.stats import Stats, format_stats

_WEAPON_SKILLS = ("pistol", "rifle", "shotgun", "heavy", "melee")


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
    growth = Growth(
        ("attack", "evasion", *_WEAPON_SKILLS, "initiative", "hp"),
        dict.fromkeys(_WEAPON_SKILLS, "attack"),
    )
    aliases = MappingProxyType(
        {
            "atk": "attack",
            "att": "attack",
            "attack_rating": "attack",
            "eva": "evasion",
            "evade": "evasion",
            "evasion_rating": "evasion",
            "init": "initiative",
            "wpn": "weapon",
            "shields": "shield",
        }
    )
    tables = TABLES
    typical = format_stats(tactics.TYPICAL)
    sheet_model = Sheet
    status_model = Status
    options_model = Options
    board_model = Board
    circumstances_model = Circumstances
    verbs = MappingProxyType(
        {
            ATTACK: "attack with a weapon",
            ranges.ADVANCE: "come one range band closer to the target, or to all foes",
            ranges.RETREAT: "go one range band away from the target, or from all foes",
        }
    )
    map_moves = MappingProxyType({ranges.ADVANCE: CLOSER, ranges.RETREAT: AWAY})
    live_stats = ("shield_now",)
    defense_bonus = 3
    check_die = 12
    effects = (STUNNED, BURNING, IONIZED, PRONE)

    def act(self, scene: DeltaScene, actor: Fighter, act: Act) -> Then:
        if act.verb != ATTACK:
            return ranges.move(scene, actor, act)
        aim = take_aim(scene.fight, actor, act)
        targets = struck(scene.fight, actor, act.targets, aim.weapon.reach, aim.weapon.most_targets)
        attack(scene, actor, targets, aim)
        return Then.END

    def weapon_of(self, fight: DeltaFight, actor: Fighter, act: Act) -> Weapon | None:
        return weapon_for(fight, actor, act) if act.verb == ATTACK else None

    def needs_consent(self, fight: DeltaFight, act: Act, *, strict: bool = False) -> Stats:
        asked = dict(super().needs_consent(fight, act, strict=strict))
        if stated := Circumstances.parse(act.extra).range:
            actor = fight.get(act.actor)
            kept = {ranges.between(fight, actor, fight.get(id_)) for id_ in act.targets}
            # Where the fight keeps no range, stating one can only rule out the attacker's weapons.
            if kept - {stated, None}:
                asked["range"] = stated
        return asked

    def choices(self, fight: DeltaFight, actor: Fighter) -> list[Choice]:
        return super().choices(fight, actor) if fight.map else tactics.choices(fight, actor)

    def plan(self, fight: DeltaFight, actor: Fighter) -> Act | None:
        return tactics.plan(fight, actor)

    def odds(self, fight: DeltaFight, act: Act) -> Chances:
        attacker, target = fight.get(act.actor), fight.get(act.targets[0])
        return odds(fight, attacker, target, take_aim(fight, attacker, act))

    def start_turn(self, scene: DeltaScene, one: Fighter) -> bool:
        full = one.sheet.shield
        gained = min(one.sheet.recharge, full - one.status.shield)
        if (
            gained
            and not one.turns_taken
            and not any(effect.name == IONIZED.name for effect in one.effects)
        ):
            one.status.shield += gained
            scene.tell(
                Recharged(target=who(one), gained=gained, shield=one.status.shield, max_shield=full)
            )
        return True

    def end_turn(self, scene: DeltaScene, one: Fighter) -> None:
        one.status.moves = 0

    def set_live(self, scene: DeltaScene, one: Fighter, key: str, typed: str) -> None:
        before, full = one.status.shield, one.sheet.shield
        if one.in_reserve or not full:
            raise RuleError(f"{one.name} has no shield up. Give its full points with shield=10.")
        if not (match := re.fullmatch(r"([+-]?) ?([0-9]{1,6})", typed)):
            raise RuleError(f"{key} is a number such as 5, +3 or -3, not {quoted(typed)}.")
        sign, number = match.groups()
        one.status.shield = min(max(0, int(sign + number) + before * bool(sign)), full)
        if one.status.shield != before:
            scene.tell(Changed(target=who(one), change=f"shield {before} → {one.status.shield}"))

    def set_field(self, scene: DeltaScene, settings: Stats) -> None:
        if whole := {key: value for key, value in settings.items() if key != "between"}:
            super().set_field(scene, whole)
        ranges.set_ranges(scene, settings)

    def check_sheet(self, sheet: Sheet, options: Options) -> None:
        sheet.armor.protection(options.armor_set)

    def equip(self, scene: DeltaScene, one: Fighter, old: Sheet | None) -> None:
        drained = old.shield - one.status.shield if old else 0
        one.status.shield = max(0, one.sheet.shield - drained)

    def badges(self, fight: DeltaFight, one: Fighter, known: bool) -> list[str]:
        shield = f"shield {one.status.shield}/{one.sheet.shield}"
        return [
            *([shield] if known and one.sheet.shield else []),
            *(ranges.badges(fight, one) if one.standing else []),
            *(["has moved"] if one.status.moves else []),
        ]

    def describe_sheet(self, sheet: Sheet, options: Options) -> list[str]:
        *lines, armor = super().describe_sheet(sheet, options)
        numbers = ARMOR_SETS[options.armor_set].get(sheet.armor.category or "")
        return [*lines, f"{armor}, {numbers}" if numbers else armor]
