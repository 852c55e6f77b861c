"""Corleo: a healer's heal, whole or split."""

from math import ceil

from rules.model.actions import Act
from rules.model.events import who
from rules.systems.corleo.cards import Healed
from rules.systems.corleo.model import formulas
from rules.systems.corleo.model.formulas import gap_between, powers, stm_left
from rules.systems.corleo.model.sheet import Circumstances, CorleoFight, CorleoScene, Fighter
from rules.text.errors import RuleError, listed
from rules.text.sums import total_of

HEAL = "heal"


def wounded(fight: CorleoFight, healer: Fighter) -> list[Fighter]:
    """Those whom it could usefully heal, itself included."""
    if healer.sheet.element != "sacred":
        return []
    allies = fight.allies_of(healer)
    return [one for one in allies if one.master is None and _missing(one)]


def heal(scene: CorleoScene, healer: Fighter, act: Act) -> None:
    fight = scene.fight
    first, *others = _patients(fight, healer, act.targets or (healer.id,))
    second = others[0] if others else None
    mod, weak = Circumstances.parse(act.extra).mod, not stm_left(healer)
    formula = formulas.healing(powers(fight, healer), gap_between(healer, first), weak=weak)

    face = scene.dice.roll(formula.sides)
    total = max(0, face + total_of(formula.terms) + mod)
    amount, second_amount = (ceil(total * 2 / 3), ceil(total / 2)) if second else (total, 0)

    healer.status.stm_spent += not weak
    scene.tell(
        Healed(
            healer=who(healer),
            target=who(first),
            amount=amount,
            restored=min(amount, _missing(first)),
            second=who(second or first),
            second_amount=second_amount,
            second_restored=min(second_amount, _missing(second or first)),
            face=face,
            sides=formula.sides,
            bonus=total_of(formula.terms),
            mod=mod,
            terms=formula.terms,
            terrain=formulas.terrain_changes(fight, healer),
            stm_left=stm_left(healer),
        )
    )
    scene.set_hp(first, first.hp + amount)
    if second:
        scene.set_hp(second, second.hp + second_amount)


def _patients(fight: CorleoFight, healer: Fighter, ids: tuple[int, ...]) -> list[Fighter]:
    if healer.sheet.element != "sacred":
        raise RuleError("Only a healer, whose element is sacred, can heal.")
    patients = [fight.get(id_) for id_ in dict.fromkeys(ids)]
    for one in patients:
        if one.side != healer.side or one.master is not None:
            raise RuleError(f"A heal is for the healer or a living ally, which {one.name} is not.")
        if not one.standing:
            raise RuleError(f"{one.name} is out of the fight, and past a healer's help.")
    together = healer.id in ids and not any(gap_between(healer, one) for one in patients)
    if len(patients) > 2 or (len(patients) == 2 and not together):
        raise RuleError(
            "A heal is split only between the healer and one ally in close range. "
            "Name those two, the one who gets more first."
        )
    if not any(map(_missing, patients)):
        names = listed((one.name for one in patients), "and")
        raise RuleError(
            f"{names} {'are' if len(patients) > 1 else 'is'} unhurt, so a heal would restore "
            "nothing. Name someone who is hurt, or take another action."
        )
    return patients


def _missing(one: Fighter) -> int:
    return one.sheet.max_hp - one.hp
