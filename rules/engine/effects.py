"""Timed effects as a GM types them, and what they do to an attack in any system."""

from pydantic import Field

from rules.model.sheets import Amount, Modifier, Typed
from rules.model.state import Combatant, Effect
from rules.text.errors import RuleError
from rules.text.names import clean_name, fold
from rules.text.stats import Stats

MAX_TURNS = 99
STUNNED = Effect("stunned", turns=1, stun=True)
BURNING = Effect("burning", turns=2, damage=2)


class EffectRules(Typed):
    noun = "effect rule"

    damage: Amount = Field(0, description="HP lost as each of its turns starts")
    heal: Amount = Field(0, description="HP regained as each of its turns starts")
    stun: bool = Field(False, description="it loses its turns")
    attack: Modifier = Field(0, description="added to its attacks")
    defense: Modifier = Field(0, description="taken off attacks on it")


def make_effect(name: str, turns: int | None, rules: Stats, known: tuple[Effect, ...]) -> Effect:
    """A known effect with any changes, or a new one. With no rules it is only a reminder."""
    base = next((e for e in known if e.name == fold(name)), Effect(clean_name(name, "effect name")))
    given = EffectRules.parse(rules)
    values = {key: getattr(given if key in rules else base, key) for key in EffectRules.fields()}
    effect = Effect(base.name, base.turns if turns is None else turns, **values)
    if effect.turns is not None and not 1 <= effect.turns <= MAX_TURNS:
        raise RuleError(f"An effect lasts from 1 to {MAX_TURNS} turns.")
    if effect.stun and effect.turns is None:
        raise RuleError("A stun has to end. Give it a number of turns.")
    return effect


def effect_modifier(attacker: Combatant, target: Combatant) -> int:
    """What effects add to the `mod` of an attack. Effects are public, so this is too."""
    if not (attacker.effects or target.effects):
        return 0
    return sum(e.attack for e in attacker.effects) - sum(e.defense for e in target.effects)


def effect_warning(attacker: Combatant, target: Combatant) -> str:
    """The end of a button's label, if effects count against the attack."""
    modifier = effect_modifier(attacker, target)
    return f" · −{-modifier} effects" if modifier < 0 else ""


def describe_effect(effect: Effect) -> str:
    """`burning (2 damage, 1 turn)`"""
    parts = (
        effect.damage and f"{effect.damage} damage",
        effect.heal and f"heals {effect.heal}",
        effect.attack and f"attack {effect.attack:+}",
        effect.defense and f"defense {effect.defense:+}",
        effect.turns == 0 and "last turn",
        effect.turns and f"{effect.turns} turn{'s' if effect.turns > 1 else ''}",
    )
    details = ", ".join(str(part) for part in parts if part)
    return f"{effect.name} ({details})" if details else effect.name
