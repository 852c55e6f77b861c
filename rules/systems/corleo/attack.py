"""Corleo: an attack, rolled or as exact odds."""

from collections import Counter
from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple, get_args

from rules.engine.effects import effect_modifier
from rules.engine.system import Chances
from rules.engine.targets import attack_targets
from rules.model.actions import Act
from rules.model.events import who
from rules.systems.corleo import adrenaline, vertigo
from rules.systems.corleo.cards import Attacked
from rules.systems.corleo.model import formulas
from rules.systems.corleo.model.formulas import Formula, gap_between, powers, stm_left
from rules.systems.corleo.model.sheet import Circumstances, CorleoFight, CorleoScene, Fighter, Style
from rules.systems.corleo.thralls import is_golem
from rules.text.errors import RuleError
from rules.text.names import look_up
from rules.text.sums import counted, total_of

DODGE_DIE = 6
LAST_FREE_ROUND = 2
NO_PSIONICS = "Healers and necromancers have no psionic attack. Close in for melee, or use /act."
_STYLES: dict[str, Style] = {style: style for style in get_args(Style)} | {"psionics": "psionic"}


class Aim(NamedTuple):
    """What is settled about an attack before any die is rolled."""

    formula: Formula
    mod: int = 0
    free: bool = False

    @property
    def costs_stm(self) -> bool:
        return self.formula.kind == "psionic" and not self.free


def has_free_shot(fight: CorleoFight, one: Fighter) -> bool:
    return one.sheet.is_psion and fight.round <= LAST_FREE_ROUND and not one.status.free_shot_used


def objection(attacker: Fighter, target: Fighter, style: Style) -> str | None:
    """Why this kind of attack cannot be made, if it cannot."""
    if style == "psionic":
        return None if attacker.sheet.is_psion else NO_PSIONICS
    if style == "adrenaline" and not adrenaline.is_desperate(attacker):
        return f"Adrenaline is for a speedster at {adrenaline.MAX_HP} HP or less."
    if style == "adrenaline" and not adrenaline.is_exposed(target):
        return "Adrenaline works only against a powerhouse or a speedster."
    if distance := gap_between(attacker, target):
        return (
            f"Melee needs close range, and the gap to {target.name} is "
            f"{counted(distance, 'cell')}. Move closer."
        )
    return None


def style_asked(act: Act) -> Style | None:
    if act.weapon:
        return _STYLES.get(act.weapon) or look_up(act.weapon, _STYLES, "attack called")
    return Circumstances.parse(act.extra).action


def style_of(fight: CorleoFight, attacker: Fighter, target: Fighter, act: Act) -> Style:
    if style := style_asked(act):
        return style
    if adrenaline.committed_cells(fight, attacker):
        return "adrenaline"
    return "psionic" if gap_between(attacker, target) else "melee"


def take_aim(fight: CorleoFight, attacker: Fighter, target: Fighter, act: Act) -> Aim:
    given = Circumstances.parse(act.extra)
    style = style_of(fight, attacker, target, act)
    if reason := objection(attacker, target, style):
        raise RuleError(reason)
    available = style == "psionic" and has_free_shot(fight, attacker)
    if given.free and not available:
        raise RuleError("The free shot is one psionic attack, in round 1 or 2. Leave free out.")
    free = available and given.free is not False
    return Aim(formula_for(fight, attacker, target, style, free), given.mod, free)


def formula_for(
    fight: CorleoFight, attacker: Fighter, target: Fighter, style: Style, free: bool
) -> Formula:
    if style == "melee":
        return formulas.melee(attacker.sheet)
    if style == "adrenaline":
        return formulas.adrenaline(attacker.sheet)
    weak = not (free or stm_left(attacker))
    return formulas.psionic(powers(fight, attacker), gap_between(attacker, target), weak=weak)


def attack(scene: CorleoScene, attacker: Fighter, act: Act) -> None:
    (target,) = attack_targets(scene.fight, attacker, act.targets)
    aim = take_aim(scene.fight, attacker, target, act)
    if aim.formula.kind != "adrenaline" and adrenaline.committed_cells(scene.fight, attacker):
        raise RuleError(adrenaline.COMMITTED)
    attacker.status.free_shot_used |= aim.free
    attacker.status.stm_spent += aim.costs_stm
    vertigo.answer(scene, attacker, target)
    strike(scene, attacker, target, aim, attacker)


def strike(scene: CorleoScene, attacker: Fighter, target: Fighter, aim: Aim, mind: Fighter) -> None:
    """Roll an attack. `mind` is whose Vertigo counts: the attacker's, or a thrall's master's."""
    formula = aim.formula
    faces = scene.roll(formula.dice, formula.sides)
    dizziness = scene.dice.roll(vertigo.VERTIGO_DIE) if mind.status.dizzy else 0
    dodge = scene.dice.roll(DODGE_DIE) if _dodges(target) else 0
    mind.status.dizzy = False

    critical, terms = formula.is_critical(faces), formula.terms_for(faces)
    bonus, effects = total_of(terms), effect_modifier(attacker, target)
    result = sum(faces) + bonus + aim.mod + effects - dizziness - dodge
    damage = _harm(target, result, critical and formula.kind == "psionic")

    by_psionics = formula.kind in ("psionic", "weak")
    scene.tell(
        Attacked(
            attacker=who(attacker),
            target=who(target),
            hit=result > 0,
            damage=damage,
            style=formula.kind,
            faces=faces,
            sides=formula.sides,
            critical=critical,
            bonus=bonus,
            mod=aim.mod,
            effects=effects,
            vertigo=dizziness,
            dodge=dodge,
            free=aim.free,
            thrall=_thrall_kind(target),
            terms=terms,
            terrain=formulas.terrain_changes(scene.fight, attacker) if by_psionics else (),
            stm_left=stm_left(attacker) if aim.costs_stm else None,
        )
    )
    if target.master is None:
        scene.hurt(target, damage)
    else:
        target.hp -= damage


def odds(fight: CorleoFight, attacker: Fighter, target: Fighter, aim: Aim) -> Chances:
    formula, edge = aim.formula, aim.mod + effect_modifier(attacker, target)
    rolled = Counter(
        (sum(faces) + total_of(formula.terms_for(faces)) + edge, formula.is_critical(faces))
        for faces in product(range(1, formula.sides + 1), repeat=formula.dice)
    )
    dizzy = attacker.status.dizzy or vertigo.guardian(fight, attacker, target) is not None
    reducing = [vertigo.VERTIGO_DIE] * dizzy + [DODGE_DIE] * _dodges(target)
    reduced = Counter(map(sum, product(*(range(1, sides + 1) for sides in reducing))))
    ways: Counter[tuple[bool, int]] = Counter()
    for (total, critical), count in rolled.items():
        for less, times in reduced.items():
            damage = _harm(target, total - less, critical and formula.kind == "psionic")
            ways[total > less, damage] += count * times
    return {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()}


def _dodges(target: Fighter) -> bool:
    return target.sheet.class_ == "cormini"


def _thrall_kind(one: Fighter) -> Literal["corpse", "golem"] | None:
    if one.master is None:
        return None
    return "golem" if is_golem(one) else "corpse"


def _harm(target: Fighter, result: int, psionic_critical: bool) -> int:
    """The HP that a result takes. A thrall's HP are the hits that it can still bear."""
    if result <= 0 or target.master is None:
        return max(0, result)
    return int(psionic_critical) if is_golem(target) else 1
