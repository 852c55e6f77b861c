"""What a combatant takes out of an act between fights."""

from dataclasses import replace

from rules.campaign import character
from rules.model.state import Combatant, Fight


def state_of(fight: Fight, one: Combatant) -> character.CharacterState:
    state = character.lasting(fight.system, character.state_of(fight.system, one))
    return replace(state, effects=())
