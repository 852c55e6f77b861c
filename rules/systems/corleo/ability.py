"""Defines what all of Corleo's abilities have in common."""

from rules.engine.resolve.abilities import Ability, Targeting
from rules.systems.corleo.model.sheet import CALLINGS, LONE_CIRCUMSTANCES, CorleoUse
from rules.text.errors import RuleError, listed


class CorleoAbility(Ability[CorleoUse]):
    """Serves as the base of Corleo's abilities, each of which checks its own reach by gaps."""

    circumstances: tuple[str, ...] = LONE_CIRCUMSTANCES
    elements: tuple[str, ...] = ()
    """Only combatants of these elements can use it. Empty means everyone."""

    def targeting(self, use: CorleoUse) -> Targeting:
        return Targeting(reach=None)

    def check_ahead(self, use: CorleoUse) -> None:
        if lone := [key for key in use.act.extra if key in LONE_CIRCUMSTANCES]:
            raise RuleError(f"In a fight, {lone[0]} comes from the fight itself. Leave it out.")
        if self.elements and use.actor.sheet.element not in self.elements:
            able = listed(f"a {CALLINGS[element]} ({element})" for element in self.elements)
            raise RuleError(f"Only {able} can use {self.name}. Choose another action.")
