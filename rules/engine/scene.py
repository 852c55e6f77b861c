"""One action in progress: the fight being changed, its dice, and what has happened so far."""

from dataclasses import dataclass, field, replace
from typing import Generic

from rules.engine.dice import Dice
from rules.model.events import Event, Health, InitiativeRolled, Said, who
from rules.model.state import BoardT, Combatant, Effect, Fight, OptionsT, OrdersT, SheetT, StatusT
from rules.text.errors import RuleError
from rules.text.names import fold

MAX_EFFECTS = 10


@dataclass
class Scene(Generic[SheetT, StatusT, OrdersT, OptionsT, BoardT]):
    """A rule changes `fight` freely: it is a copy, dropped if the rule then raises."""

    fight: Fight[SheetT, StatusT, OrdersT, OptionsT, BoardT]
    dice: Dice
    events: list[Event] = field(default_factory=list)

    def roll(self, count: int, sides: int) -> tuple[int, ...]:
        return tuple(self.dice.roll(sides) for _ in range(count))

    def tell(self, event: Event) -> None:
        self.events.append(event)

    def say(self, text: str, target: Combatant | None = None) -> None:
        self.events.append(Said(text=text, target=who(target) if target else None))

    def roll_initiative(self, one: Combatant, sides: int, bonus: int) -> int:
        die = self.dice.roll(sides)
        self.tell(InitiativeRolled(roller=who(one), total=die + bonus, sides=sides, die=die))
        return die + bonus

    def allowed_hp(self, one: Combatant, hp: int) -> int:
        return min(max(hp, self.fight.system.lowest_hp(one)), one.sheet.max_hp)

    def set_hp(self, one: Combatant, hp: int) -> None:
        """Set HP within what the system allows, and say how the combatant is now."""
        system, max_hp = self.fight.system, one.sheet.max_hp
        one.hp = self.allowed_hp(one, hp)
        if not one.standing:
            one.effects = ()
        self.tell(Health(target=who(one), word=system.health(one), hp=one.hp, max_hp=max_hp))

    def hurt(self, one: Combatant, damage: int) -> None:
        if damage > 0:
            self.set_hp(one, one.hp - damage)

    def afflict(self, one: Combatant, effect: Effect) -> None:
        """Apply an effect. It replaces one of the same name, so effects never stack."""
        others = [other for other in one.effects if fold(other.name) != fold(effect.name)]
        if len(others) >= MAX_EFFECTS:
            self.say(f"{one.name} already bears {MAX_EFFECTS} effects, so not: {effect.name}")
            return
        one.effects = (*others, effect)
        self.say(f"{one.name} gains an effect: {effect.name}{duration(effect)}", one)

    def tick_effects(self, one: Combatant) -> None:
        """Do what a combatant's effects do as its turn starts."""
        one.effects = tuple(
            replace(effect, turns=effect.turns - 1) if effect.turns else effect
            for effect in one.effects
        )
        for effect in one.effects:
            if effect.damage and one.standing:
                self.say(f"{one.name} takes {effect.damage} damage: {effect.name}", one)
                self.hurt(one, effect.damage)
            if effect.heal and one.standing and (missing := one.sheet.max_hp - one.hp):
                # How much a hidden one was missing is a secret.
                gain = f"up to {effect.heal}" if one.hidden else min(effect.heal, missing)
                self.say(f"{one.name} regains {gain} HP: {effect.name}", one)
                self.set_hp(one, one.hp + effect.heal)

    def expire_effects(self, one: Combatant) -> None:
        for effect in one.effects:
            if effect.turns == 0:
                self.lift(one, effect)

    def lift(self, one: Combatant, effect: Effect) -> None:
        one.effects = tuple(other for other in one.effects if other != effect)
        self.say(f"{one.name} loses an effect: {effect.name}", one)

    def targets(
        self, actor: Combatant, ids: tuple[int, ...], most: int = 1
    ) -> list[Combatant[SheetT, StatusT, OrdersT]]:
        """The targets of an attack: standing, each named once, and not the attacker."""
        if not ids:
            raise RuleError("That needs a target. Name one.")
        if len(ids) > most:
            allowed = "one target" if most == 1 else f"at most {most} targets"
            raise RuleError(f"That takes {allowed}. Name fewer.")
        if len(set(ids)) < len(ids):
            raise RuleError("A target is named twice. Name each once.")
        targets = [self.fight.get(id_) for id_ in ids]
        for target in targets:
            if target is actor:
                raise RuleError(f"{actor.name} cannot be their own target. Choose another.")
            if not target.standing:
                raise RuleError(f"{target.name} is already down. Choose another target.")
        return targets


def duration(effect: Effect) -> str:
    if not effect.turns:
        return ""
    return f", {effect.turns} turn{'s' if effect.turns > 1 else ''}"
