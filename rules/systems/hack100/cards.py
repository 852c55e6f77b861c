"""Hack100: the record of an attack, and how it reads."""

from dataclasses import dataclass

from rules.model.events import Event, Strike, Who, secret
from rules.model.state import Shown
from rules.systems.hack100.rolls import SURE_FAILURE, SURE_SUCCESS, Tier, merit, succeeded, tens_die
from rules.systems.hack100.sheet import Defense
from rules.text.sums import Term, made_up_of, numeral, total_of, worded

ARMOR_SHOWN = "armor"
_BOTH: dict[Tier, str] = {
    "fumble": "Both fumble",
    "failure": "Both fail",
    "success": "Both succeed",
    "critical": "Both critical",
}


@dataclass(frozen=True)
class Task:
    """The public part of a task roll."""

    ability: str
    roll: int
    tier: Tier
    mod: int
    effects: int = 0
    more: tuple[Term, ...] = ()
    """What the rules add to this kind of roll."""

    def lines(
        self, title: str, rating: int | None, hindrance: int | None = 0, unseen: int | None = 0
    ) -> list[str]:
        lines = [f"{title} {self.roll} (d100): {self.tier}"]
        parts = (
            ("armor", -(hindrance or 0)),
            ("mod", self.mod),
            ("effects", self.effects + (unseen or 0)),
            *self.more,
        )
        terms = _added(*parts)
        if rating is not None:
            chance = numeral(rating + total_of(parts))
            working = f" = {rating} {self.ability}{terms}" if terms else f" ({self.ability})"
            lines.append(f"Needs ≤ {chance}{working}")
        elif terms:
            lines.append(f"Needs ≤ {self.ability}{terms}")
        if self.roll in SURE_SUCCESS:
            lines.append("1–5 always succeeds")
        elif self.roll in SURE_FAILURE:
            lines.append("96–100 always fails")
        return lines


@dataclass(frozen=True)
class Wound:
    """What is added to the tens die."""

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
    """None against a missile or a free attack."""
    defense_rating: int | None = secret("target")
    hindrance: int | None = secret("target", default=0)
    """What armor took off a dodge."""
    defense_asked: Defense | None
    defense_mod: int
    wound: Wound | None
    """None for a miss."""
    armor_parts: tuple[Term, ...] | None = secret("target")
    """Empty unless a shield or a Power is part of the wound's armor."""

    def lines(self) -> list[str]:
        return [
            self._result(),
            *self.attack.lines("🎲 Attack", self.attack_rating, unseen=self.secret_effects),
            *self.secrecy_note(),
            *(self._contest(self.defense) if self.defense else self._unopposed()),
            *self._doubles(),
            *made_up_of("Armor", self.armor_parts),
            *([self._damage(self.wound)] if self.wound else ()),
        ]

    def shows(self, known: Shown) -> Shown:
        wound = self.wound
        return {ARMOR_SHOWN: wound.armor} if wound and not wound.ignores_armor else {}

    def _result(self) -> str:
        if self.hit or not (self.defense and succeeded(self.attack.tier)):
            return self.headline(self.weapon)
        using = f" with {self.weapon}" if self.weapon else ""
        stopped = "parried" if self.defense.ability == "melee" else "dodged"
        return f"{self.attacker} attacks {self.target}{using}: {stopped}"

    def _unopposed(self) -> list[str]:
        unused = [self.defense_asked, self.defense_mod and f"defense_mod {self.defense_mod:+}"]
        return [f"No {given} against a missile" for given in unused if given]

    def _contest(self, defense: Task) -> list[str]:
        used = "parry" if defense.ability == "melee" else "dodge"
        lines = defense.lines(f"🛡️ {used.capitalize()}", self.defense_rating, self.hindrance)
        if self.defense_asked not in (None, used):
            lines.append("No weapon or shield to parry with")
        return [*lines, self._verdict(defense)]

    def _verdict(self, defense: Task) -> str:
        winner, loser = (self.attack, defense) if self.hit else (defense, self.attack)
        if merit(winner.roll, winner.tier) < merit(loser.roll, loser.tier):
            return "House rule: a failed attack misses"
        return verdict(self.attack, defense)

    def _doubles(self) -> list[str]:
        """Flag a critical that won, and any fumble."""
        winner = self.attack if self.hit else self.defense
        lines = []
        if self.wound and self.wound.ignores_armor:
            lines.append("💥 Critical: armor is ignored")
        elif self.wound and self.wound.critical_bonus:
            lines.append(f"💥 Critical: {self.wound.critical_bonus:+} damage")
        elif winner and winner.tier == "critical":
            lines.append("💥 Critical: the GM may add an effect")
        if any(task and task.tier == "fumble" for task in (self.attack, self.defense)):
            lines.append("⚠️ Fumble: the GM may add a mishap")
        return lines

    def _damage(self, wound: Wound) -> str:
        terms = _added(
            ("weapon", wound.weapon),
            ("Power", wound.power),
            ("critical", wound.critical_bonus),
            ("armor", -wound.armor),
        )
        total = wound.sum_for(self.attack.roll)
        result = f" = {numeral(total)}{' → 0' if total < 0 else ''}" if terms else " damage"
        return f"{tens_die(self.attack.roll)} (tens die){terms}{result}"


@dataclass(kw_only=True)
class TaskRolled(Event, kind="hack100.task"):
    """The working of a task roll, which follows the line that gives its result."""

    roller: Who
    task: Task
    rating: int | None = secret("roller")
    hindrance: int | None = secret("roller")
    secret_effects: int | None = secret(default=0)

    def lines(self) -> list[str]:
        return self.task.lines(
            f"🎲 {self.roller} rolls", self.rating, self.hindrance, self.secret_effects
        )


@dataclass(kw_only=True)
class Blasted(Strike, kind="hack100.blast"):
    def lines(self) -> list[str]:
        return [
            self.headline("a Power"),
            *(["A Power ignores armor"] if self.hit else []),
            *self.secrecy_note(),
        ]


@dataclass(kw_only=True)
class Opposed(Event, kind="hack100.opposed"):
    """Why one of two opposed rolls won, after the second of them if nobody in the fight made it."""

    task: Task
    defense: Task
    vs: int | None = None

    def lines(self) -> list[str]:
        rolled = [] if self.vs is None else self.defense.lines("🎲 Opposed by", self.vs)
        return [*rolled, verdict(self.task, self.defense)]


def verdict(task: Task, defense: Task) -> str:
    """Why one of two opposed rolls won."""
    loser, winner = sorted((task, defense), key=lambda one: merit(one.roll, one.tier))
    if winner.tier != loser.tier:
        return f"{winner.tier.capitalize()} beats {loser.tier}"
    if winner.roll == loser.roll:
        return "An equal roll goes to the defender"
    return f"{_BOTH[winner.tier]}: the higher roll wins"


def _added(*terms: tuple[str, int]) -> str:
    return "".join(f" {term}" for term in worded(terms))
