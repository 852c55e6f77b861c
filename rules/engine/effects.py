"""Timed effects as people type and read them, and what they do to an attack in any system."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from rules.engine.amounts import MAX_EFFECT_DICE, check_amount
from rules.model.sheets import MAX_HP, Modifier
from rules.model.state import Combatant, Effect, Ending
from rules.model.typed import Typed
from rules.text.errors import RuleError, quoted
from rules.text.names import clean_name, whole_name
from rules.text.stats import Stats, parse_stats
from rules.text.sums import counted

MAX_TURNS = 99
STUNNED = Effect("stunned", turns=1, stun=True)
BURNING = Effect("burning", turns=2, damage=2)

_FIRST_RULE = re.compile(r"[\s,;:]+(?=\w+ ?[=:])")
_ENDINGS = {
    "end": "",
    "start": "ends as its turn starts",
    "caster_start": "ends as the caster's turn starts",
    "caster_end": "ends with the caster's turn",
}


class EffectRules(Typed):
    noun = "effect rule"

    damage: int | str = Field(0, description="HP lost as each of its turns starts: 2, or 1d6")
    heal: int | str = Field(0, description="HP regained as each of its turns starts")
    stun: bool = Field(False, description="it loses its turns")
    attack: Modifier = Field(0, description="added to its attacks")
    defense: Modifier = Field(0, description="taken off attacks on it")
    temp_hp: int | str = Field(0, description="temporary HP, which damage takes first")
    ends: Ending = Field("end", description="at which point of whose turn it ends")

    @field_validator("damage", "heal", "temp_hp", mode="before")
    @classmethod
    def _read_amount(cls, typed: Any, info: ValidationInfo) -> int | str:
        text = str(typed)
        check_amount(str(info.field_name), text, most=MAX_EFFECT_DICE)
        if not re.fullmatch(r"\+?[0-9]+", text):
            return text
        if int(text) > MAX_HP:
            raise RuleError(f"{info.field_name} must be at most {MAX_HP}, not {quoted(text)}.")
        return int(text)


def make_effect(
    name: str,
    turns: int | None,
    rules: Stats,
    known: Sequence[Effect],
    borne: Sequence[Effect] = (),
) -> Effect:
    """An effect that is `borne` or `known` with any changes, or else a new one."""
    usual, current = _namesake(name, known), _namesake(name, borne)
    base = current or usual or Effect(clean_name(name, "effect name"))
    if turns is None:
        turns = (usual or base).turns
        turns = 1 if turns == 0 else turns
    given = EffectRules.parse(rules)
    effect = replace(base, turns=turns, **{key: getattr(given, key) for key in rules})
    if effect.turns is None and effect.ends != "end":
        effect = replace(effect, turns=1)
    if effect.turns is not None and not 1 <= effect.turns <= MAX_TURNS:
        raise RuleError(f"An effect lasts from 1 to {MAX_TURNS} turns.")
    if effect.stun and effect.turns is None:
        raise RuleError("A stun has to end. Give it a number of turns.")
    return effect


def read_effect(
    typed: str, turns: int | None, known: Sequence[Effect], borne: Sequence[Effect] = ()
) -> Effect:
    """An effect from its name and then any rules: `shaken attack=-2 turns=3`."""
    name, *rest = _FIRST_RULE.split(typed, maxsplit=1)
    if "=" in name:
        raise RuleError(f"An effect starts with its name, as in {quoted(f'shaken {typed}')}.")
    rules = parse_stats("".join(rest))
    if count := rules.pop("turns", None):
        turns = int(count) if re.fullmatch("[0-9]{1,6}", count) else 0
    return make_effect(name, turns, rules, known, borne)


def effect_modifier(attacker: Combatant, target: Combatant) -> int:
    """What effects add to the `mod` of an attack. Effects are public, so this is too."""
    if not (attacker.effects or target.effects):
        return 0
    return sum(e.attack for e in attacker.effects) - sum(e.defense for e in target.effects)


def effect_warning(attacker: Combatant, target: Combatant) -> str:
    """The end of a button's label, if effects count against the attack."""
    modifier = effect_modifier(attacker, target)
    return f" · −{-modifier} effects" if modifier < 0 else ""


@lru_cache(maxsize=256)  # A view of a large fight has a thousand, most of them alike.
def describe_effect(effect: Effect) -> str:
    """For the tracker: `burning (2 damage, 1 turn)`"""
    details = ", ".join(filter(None, (*_rules(effect), _duration(effect))))
    return f"{effect.name} ({details})" if details else effect.name


def introduce_effect(effect: Effect, known: Sequence[Effect]) -> str:
    """For the card that gives it: `burning, 2 turns (2 damage a turn)`"""
    rules = _rules(effect, " a turn")
    if not (rules or _namesake(effect.name, known)):
        rules = ["only a reminder"]
    details = ", ".join(filter(None, (*rules, _ENDINGS[effect.ends])))
    return ", ".join(filter(None, (effect.name, _duration(effect)))) + f" ({details})" * bool(
        details
    )


def _rules(effect: Effect, often: str = "") -> list[str]:
    parts = (
        effect.damage and f"{effect.damage} damage{often}",
        effect.heal and f"heals {effect.heal}{often}",
        effect.stun and effect.name != STUNNED.name and "loses turns",
        effect.attack and f"attack {effect.attack:+}",
        effect.defense and f"defense {effect.defense:+}",
        effect.temp_hp and f"{effect.temp_hp} temporary HP",
    )
    return [str(part) for part in parts if part]


def _duration(effect: Effect) -> str:
    if effect.turns is None:
        return ""
    return counted(effect.turns, "turn") if effect.turns else "last turn"


def _namesake(typed: str, effects: Sequence[Effect]) -> Effect | None:
    by_name = {effect.name: effect for effect in effects}
    return by_name.get(whole_name(typed, by_name) or "")
