"""Damage, healing and an effect, as an improvised act or an item gives them."""

from dataclasses import dataclass

from rules.engine.amounts import check_amount, roll_amount
from rules.engine.effects import read_effect
from rules.engine.scene import Scene
from rules.engine.supplies import numbers_of
from rules.engine.targets import require_present, require_standing
from rules.model.events import Rolled, who
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError

MAX_TARGETS = 20


@dataclass(frozen=True)
class Outcome:
    """Each part as typed, and empty if there is none. No armor or resistance applies."""

    damage: str = ""
    heal: str = ""
    effect: str = ""
    turns: int | None = None

    def check(self, fight: Fight, actor: Combatant, ids: tuple[int, ...]) -> list[Combatant]:
        """Refuse what could not be applied. Returns whom it is for: with no target, the actor."""
        for word, typed in (("damage", self.damage), ("heal", self.heal)):
            if typed:
                check_amount(word, typed, numbers_of(actor))
        if self.effect:
            read_effect(self.effect, self.turns, fight.system.effects)
        if self.damage and not ids:
            raise RuleError("Damage needs a target. Name one.")
        if len(ids) > MAX_TARGETS:
            raise RuleError(f"That takes at most {MAX_TARGETS} targets. Name fewer.")
        targets = [fight.get(id_) for id_ in dict.fromkeys(ids)] or [actor]
        for one in targets:
            require_present(one)
            if self.heal and fight.system.is_dead(one):
                raise RuleError(f"{one.name} is dead, and past healing. Choose another target.")
            if not self.heal and (self.damage or self.effect):
                require_standing(one)
        return targets

    def apply(self, scene: Scene, actor: Combatant, targets: list[Combatant]) -> None:
        """Dice are rolled once, for all the targets."""
        damage = _roll(scene, actor, "Damage", self.damage)
        healing = _roll(scene, actor, "Healing", self.heal)
        for one in targets:
            if self.damage and one.standing:
                scene.say(f"{one.name} takes {damage} damage", one)
                scene.hurt(one, damage)
            if self.heal:
                scene.heal(one, healing)
            if self.effect and one.standing:
                known = scene.fight.system.effects
                scene.afflict(one, read_effect(self.effect, self.turns, known, one.effects), actor)


def _roll(scene: Scene, actor: Combatant, label: str, typed: str) -> int:
    if not typed:
        return 0
    total = roll_amount(scene.dice, typed, numbers_of(actor))
    if total.working or label == "Healing":  # What is regained may be less than was chosen.
        scene.tell(Rolled(roller=who(actor), label=label, total=total.value, working=total.working))
    return max(0, total.value)
