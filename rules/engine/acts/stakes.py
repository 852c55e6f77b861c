"""Deals damage, healing and an effect, as an improvised act or an item gives them."""

from collections.abc import Iterator
from dataclasses import dataclass

from rules.engine import turns
from rules.engine.amounts import check_amount, roll_amount
from rules.engine.changes import Damage, Heal
from rules.engine.dice import Dice
from rules.engine.effects import read_effect
from rules.engine.resolve.abilities import Ability, Use
from rules.engine.scene import Step
from rules.engine.supplies import numbers_of
from rules.engine.targets import require_present, require_standing
from rules.model.events import Totalled, who
from rules.model.state import Combatant
from rules.text.errors import RuleError

MAX_TARGETS = 20


class Plain(Ability[Use]):
    """Serves as the base of the common abilities, which take no weapon, place or circumstances."""

    def check_ahead(self, use: Use) -> None:
        act = use.act
        turns.require_able(use.actor)
        if act.targets and not self.takes_targets:
            raise RuleError(f"To {act.verb} takes no target. Leave that out.")
        if act.extra or act.weapon or act.to:
            raise RuleError(f"To {act.verb} takes no weapon, place or mod. Leave that out.")


@dataclass(frozen=True)
class Stakes:
    """Holds damage, healing and an effect as typed. No armor or resistance applies to them."""

    damage: str = ""
    heal: str = ""
    effect: str = ""
    turns: int | None = None

    def targets(self, use: Use) -> list[Combatant]:
        """Return whom they are for, or refuse them. With no target, they are for the actor."""
        fight, ids = use.fight, use.act.targets
        for word, typed in (("damage", self.damage), ("heal", self.heal)):
            if typed:
                check_amount(word, typed, numbers_of(use.actor))
        if self.effect:
            read_effect(self.effect, self.turns, fight.system.effects)
        if self.damage and not ids:
            raise RuleError("Damage needs a target. Name one.")
        if len(ids) > MAX_TARGETS:
            raise RuleError(f"That takes at most {MAX_TARGETS} targets. Name fewer.")
        targets = [fight.get(id_) for id_ in dict.fromkeys(ids)] or [use.actor]
        for one in targets:
            require_present(one)
            if self.heal and fight.system.is_dead(one):
                raise RuleError(f"{one.name} is dead, and past healing. Choose another target.")
            if not self.heal and (self.damage or self.effect):
                require_standing(one)
        return targets

    def steps(self, use: Use, dice: Dice) -> Iterator[Step]:
        """Roll the dice once, and yield the changes to each target."""
        damage = _roll(use.actor, "roll.damage", self.damage or "0", dice)
        healing = _roll(use.actor, "roll.healing", self.heal or "0", dice)
        if damage.working:
            yield damage
        if self.heal:  # Even a plain number is told, as what is regained may be less.
            yield healing
        for one in use.targets:
            if self.damage and one.standing:
                yield Damage(amount=max(0, damage.total), **use.origin(one))
            if self.heal:
                yield Heal(amount=max(0, healing.total), **use.origin(one))
            if self.effect:
                known = use.fight.system.effects
                yield use.inflict(read_effect(self.effect, self.turns, known, one.effects), one)


def _roll(actor: Combatant, purpose: str, typed: str, dice: Dice) -> Totalled:
    total = roll_amount(dice, typed, numbers_of(actor))
    return Totalled(roller=who(actor), purpose=purpose, total=total.value, working=total.working)
