"""One action in progress: the fight being changed, its dice, and what has happened so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Generic

from rules.engine.amounts import roll_amount
from rules.engine.dice import Dice
from rules.engine.effects import introduce_effect
from rules.model.events import Aside, Event, Health, InitiativeRolled, Said, Strike, who
from rules.model.sheets import MAX_HP
from rules.model.state import BoardT, Combatant, Effect, Fight, OptionsT, OrdersT, SheetT, StatusT
from rules.text.errors import RuleError
from rules.text.names import fold

MAX_EFFECTS = 10
UNHARMED = "unharmed"


@dataclass
class Scene(Generic[SheetT, StatusT, OrdersT, OptionsT, BoardT]):
    """A rule changes `fight` freely: it is a copy, dropped if the rule then raises."""

    fight: Fight[SheetT, StatusT, OrdersT, OptionsT, BoardT]
    dice: Dice
    events: list[Event] = field(default_factory=list)
    effort: int = 0
    """Work that left no event, as a number of events."""
    unread: bool = False
    """Nobody will read the events, so one that is costly to word may be left out."""

    @property
    def work(self) -> int:
        return len(self.events) + self.effort

    def roll(self, count: int, sides: int) -> tuple[int, ...]:
        return tuple([self.dice.roll(sides) for _ in range(count)])

    def tell(self, event: Event) -> None:
        self.events.append(event)
        if isinstance(event, Strike):
            _remember(self.fight.combatants[event.target.id], event)

    def say(self, text: str, target: Combatant | None = None) -> None:
        self.events.append(Said(text=text, target=who(target) if target else None))

    def tell_gm(self, text: str, *, urgent: bool = False, author: int | None = None) -> None:
        self.events.append(Aside(text=text, urgent=urgent, author=author))

    @contextmanager
    def about(self, *ids: int) -> Iterator[list[Combatant[SheetT, StatusT, OrdersT]]]:
        """Combatants or reserves to change. What is told of reserves goes to the GM alone."""
        ones, start = [self.fight.anyone(id_) for id_ in ids], len(self.events)
        if len({one.in_reserve for one in ones}) != 1:
            raise RuleError("Name either reserves or those in the fight, and at least one.")
        yield ones
        if ones[0].in_reserve:
            told = self.events[start:]
            self.events[start:] = [Aside(text=line) for event in told for line in event.lines()]

    def roll_initiative(self, one: Combatant, sides: int, bonus: int) -> int:
        die = self.dice.roll(sides)
        self.tell(InitiativeRolled(roller=who(one), total=die + bonus, sides=sides, die=die))
        return die + bonus

    def allowed_hp(self, one: Combatant, hp: int) -> int:
        return min(max(hp, self.fight.system.lowest_hp(one)), one.sheet.max_hp)

    def set_hp(self, one: Combatant, hp: int) -> None:
        """Set HP within what the system allows, and say how the combatant is now."""
        one.hp = self.allowed_hp(one, hp)
        if one.down:
            one.effects = ()
        if self.unread:
            self.effort += 1
            return
        word = self.fight.system.condition(one)
        self.tell(Health(target=who(one), word=word, hp=one.hp, max_hp=one.sheet.max_hp))

    def hurt(self, one: Combatant, damage: int) -> None:
        if damage > 0 and (damage := self.absorb(one, damage)):
            self.set_hp(one, one.hp - damage)

    def absorb(self, one: Combatant, damage: int) -> int:
        """Take damage off temporary HP, and return the rest."""
        for effect in one.effects:
            if taken := min(damage, int(effect.temp_hp)):
                damage -= taken
                worn = replace(effect, temp_hp=int(effect.temp_hp) - taken)
                one.effects = tuple(worn if other is effect else other for other in one.effects)
                rest = f"{worn.temp_hp} left"
                self.say(f"{one.name}'s temporary HP take {taken}: {effect.name}, {rest}", one)
                if not worn.has_rules:
                    self.lift(one, worn)
        return damage

    def heal(self, one: Combatant, amount: int, cause: str = "") -> None:
        """It can bring round one who is down."""
        # How much a hidden one was missing is a secret.
        gain = f"up to {amount}" if one.hidden else min(amount, one.sheet.max_hp - one.hp)
        self.say(f"{one.name} regains {gain} HP{f': {cause}' if cause else ''}", one)
        self.set_hp(one, one.hp + amount)

    def afflict(self, one: Combatant, effect: Effect, by: Combatant | None = None) -> None:
        """Apply an effect. It replaces one of the same name, so effects never stack."""
        others = [other for other in one.effects if fold(other.name) != fold(effect.name)]
        if len(others) >= MAX_EFFECTS:
            self.say(f"{one.name} already bears {MAX_EFFECTS} effects, so not: {effect.name}")
            return
        if by:
            effect = replace(effect, caster=by.id if effect.ends.startswith("caster") else None)
        if isinstance(effect.temp_hp, str):
            total = roll_amount(self.dice, effect.temp_hp)
            self.say(f"🎲 Temporary HP: {total.working} = {total.value}")
            effect = replace(effect, temp_hp=min(max(0, total.value), MAX_HP))
        one.effects = (*others, effect)
        described = introduce_effect(effect, self.fight.system.effects)
        self.say(f"{one.name} gains an effect: {described}", one)

    def lift(self, one: Combatant, effect: Effect) -> None:
        one.effects = tuple(other for other in one.effects if other != effect)
        self.say(f"{one.name} loses an effect: {effect.name}", one)


def _remember(target: Combatant, strike: Strike) -> None:
    """Keep what a card shows: in every system, how many attacks in a row have done nothing."""
    known = target.shown
    shown = {**known, **strike.shows(known)} if target.hidden else dict(known)
    shown[UNHARMED] = 0 if strike.damage else known.get(UNHARMED, 0) + 1
    target.shown = shown
