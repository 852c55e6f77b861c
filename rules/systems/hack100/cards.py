"""Defines the events of Hack100's attacks and task rolls, and builds their cards."""

from dataclasses import dataclass

from rules.model.events import Event, Strike, Who, secret
from rules.model.state import Shown
from rules.systems.hack100.rolls import SURE_FAILURE, SURE_SUCCESS, Tier, merit, succeeded, tens_die
from rules.systems.hack100.sheet import Defense
from rules.text.sums import Term, made_up_of, total_of, worded
from rules.wording import phrase

ARMOR_SHOWN = "armor"


@dataclass(frozen=True)
class Task:
    """Holds the public part of a task roll."""

    ability: str
    roll: int
    tier: Tier
    mod: int
    effects: int = 0
    more: tuple[Term, ...] = ()
    """The rules add these terms to this kind of roll."""

    def lines(
        self, title: str, rating: int | None, hindrance: int | None = 0, unseen: int | None = 0
    ) -> list[str]:
        """Word the roll and the chance that it needed. The secret figures may be None."""
        lines = [phrase("hack100.rolled", title=title, roll=self.roll, tier=self.tier_name)]
        parts = (
            (phrase("hack100.term_armor"), -(hindrance or 0)),
            (phrase("term.mod"), self.mod),
            (phrase("term.effects"), self.effects + (unseen or 0)),
            *self.more,
        )
        terms = " ".join(worded(parts))
        if rating is not None:
            key = "hack100.needs_sum" if terms else "hack100.needs"
            chance = rating + total_of(parts)
            lines.append(
                phrase(key, chance=chance, rating=rating, ability=self.ability, terms=terms)
            )
        elif terms:
            lines.append(phrase("hack100.needs_secret", ability=self.ability, terms=terms))
        if self.roll in SURE_SUCCESS:
            lines.append(phrase("hack100.sure_success"))
        elif self.roll in SURE_FAILURE:
            lines.append(phrase("hack100.sure_failure"))
        return lines

    @property
    def tier_name(self) -> str:
        return phrase(f"hack100.tier_{self.tier}")


@dataclass(frozen=True)
class Wound:
    """Holds the terms that are added to the tens die to give a hit's damage."""

    weapon: int
    armor: int
    critical_bonus: int = 0
    ignores_armor: bool = False
    power: int = 0

    def sum_for(self, roll: int) -> int:
        return tens_die(roll) + self.weapon + self.power + self.critical_bonus - self.armor


@dataclass(kw_only=True)
class Attacked(Strike, kind="hack100.attack"):
    weapon: str
    attack: Task
    attack_rating: int | None = secret("attacker")
    defense: Task | None
    """This is None against a missile or a free attack."""
    defense_rating: int | None = secret("target")
    hindrance: int | None = secret("target", default=0)
    """Armor took this much off a dodge."""
    defense_asked: Defense | None
    defense_mod: int
    wound: Wound | None
    """This is None for a miss."""
    armor_parts: tuple[Term, ...] | None = secret("target")
    """This is empty unless a shield or a Power is part of the wound's armor."""

    def lines(self) -> list[str]:
        return [
            self._result(),
            *self.attack.lines(
                phrase("hack100.attack_roll"), self.attack_rating, unseen=self.secret_effects
            ),
            *self.secrecy_note(),
            *(self._contest(self.defense) if self.defense else self._unopposed()),
            *self._doubles(),
            *made_up_of(phrase("hack100.armor"), self.armor_parts),
            *([self._damage(self.wound)] if self.wound else ()),
        ]

    def shows(self, known: Shown) -> Shown:
        wound = self.wound
        return {ARMOR_SHOWN: wound.armor} if wound and not wound.ignores_armor else {}

    def _result(self) -> str:
        if self.hit or not (self.defense and succeeded(self.attack.tier)):
            return self.headline(self.weapon)
        parried = self.defense.ability == "melee"
        return phrase("hack100.parried" if parried else "hack100.dodged", **vars(self))

    def _unopposed(self) -> list[str]:
        """Say which of the options that were given for the defense went unused."""
        unused = [self.defense_asked, self.defense_mod and f"defense_mod {self.defense_mod:+}"]
        return [phrase("hack100.no_defense", defense=given) for given in unused if given]

    def _contest(self, defense: Task) -> list[str]:
        used = "parry" if defense.ability == "melee" else "dodge"
        lines = defense.lines(phrase(f"hack100.{used}_roll"), self.defense_rating, self.hindrance)
        if self.defense_asked not in (None, used):
            lines.append(phrase("hack100.cannot_parry"))
        return [*lines, self._verdict(defense)]

    def _verdict(self, defense: Task) -> str:
        winner, loser = (self.attack, defense) if self.hit else (defense, self.attack)
        if merit(winner.roll, winner.tier) < merit(loser.roll, loser.tier):
            return phrase("hack100.failure_misses")
        return verdict(self.attack, defense)

    def _doubles(self) -> list[str]:
        """Flag a critical that won, and any fumble."""
        winner = self.attack if self.hit else self.defense
        lines = []
        if self.wound and self.wound.ignores_armor:
            lines.append(phrase("hack100.critical_armor"))
        elif self.wound and self.wound.critical_bonus:
            lines.append(phrase("hack100.critical_damage", bonus=self.wound.critical_bonus))
        elif winner and winner.tier == "critical":
            lines.append(phrase("hack100.critical"))
        if any(task and task.tier == "fumble" for task in (self.attack, self.defense)):
            lines.append(phrase("hack100.fumble"))
        return lines

    def _damage(self, wound: Wound) -> str:
        added = {
            phrase("hack100.term_weapon"): wound.weapon,
            phrase("hack100.term_power"): wound.power,
            phrase("hack100.term_critical"): wound.critical_bonus,
            phrase("hack100.term_armor"): -wound.armor,
        }
        terms = " ".join(worded(added.items()))
        die, total = tens_die(self.attack.roll), wound.sum_for(self.attack.roll)
        key = "hack100.damage_sum" if terms else "hack100.damage"
        return phrase(key, die=die, terms=terms, total=total, negative=total < 0)


@dataclass(kw_only=True)
class TaskRolled(Event, kind="hack100.task"):
    """Records the working of a task roll, which follows the line that gives its result."""

    roller: Who
    task: Task
    rating: int | None = secret("roller")
    hindrance: int | None = secret("roller")
    secret_effects: int | None = secret(default=0)

    def lines(self) -> list[str]:
        title = phrase("hack100.own_roll", roller=self.roller)
        return self.task.lines(title, self.rating, self.hindrance, self.secret_effects)


@dataclass(kw_only=True)
class Blasted(Strike, kind="hack100.blast"):
    def lines(self) -> list[str]:
        return [
            self.headline(phrase("hack100.a_power")),
            *([phrase("hack100.power_ignores_armor")] if self.hit else []),
            *self.secrecy_note(),
        ]


@dataclass(kw_only=True)
class Opposed(Event, kind="hack100.opposed"):
    """Records the result of two opposed rolls.

    It also shows the second, if no combatant rolled that.
    """

    task: Task
    defense: Task
    vs: int | None = None

    def lines(self) -> list[str]:
        title = phrase("hack100.opposing_roll")
        rolled = [] if self.vs is None else self.defense.lines(title, self.vs)
        return [*rolled, verdict(self.task, self.defense)]


def verdict(task: Task, defense: Task) -> str:
    """Say why one of two opposed rolls won."""
    loser, winner = sorted((task, defense), key=lambda one: merit(one.roll, one.tier))
    if winner.tier != loser.tier:
        return phrase("hack100.better_tier", winner=winner.tier_name, loser=loser.tier_name)
    if winner.roll == loser.roll:
        return phrase("hack100.equal_rolls")
    return phrase(f"hack100.both_{winner.tier}")
