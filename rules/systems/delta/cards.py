"""D12 delta: its events, and how they read."""

from dataclasses import dataclass
from typing import Literal

from rules.model.events import Event, Strike, Who, secret
from rules.model.state import Shown
from rules.systems.delta.damage import past_shield
from rules.systems.delta.gear import DamageType, Range
from rules.systems.delta.traits import SCALING, TRAITS
from rules.text.sums import bonus_or_penalty, counted, numeral, signed, worded

Roll = Literal["attack", "evasion"]
ARMOR_SHOWN, SHIELD_SHOWN = "armor", "shield"
_LARGEST_USUAL_EVASION_DIE = 12


@dataclass(kw_only=True)
class Attacked(Strike, kind="delta.attack"):
    weapon: str
    melee: bool
    range: Range | None
    attack_roll: int
    """The attack die, with the bonus if it rides on this roll."""
    evasion_roll: int
    """The evasion die, less the bonus if it rides on this roll."""
    mod: int
    moving: int = 0
    effects: int
    cover: int = 0
    delta: int
    hits: int
    per_hit: int
    scaled: int
    """The part of `per_hit` that a scaling weapon owes to the delta."""
    damage_type: DamageType
    traits: tuple[str, ...] = ()
    """Those of the weapon's traits that change a number."""
    armor: int
    reduction: int
    absorbed: int
    attack_die: int
    bonus_on: Roll
    bonus: int | None = secret("attacker", "target")
    ratings: tuple[int, int] | None = secret("attacker", "target")
    shots: int | None = secret("attacker")
    evasion_die: int | None = secret("target")
    shield: tuple[int, int] | None = secret("target")
    """Before and after."""

    def lines(self) -> list[str]:
        headline = self.headline(self.weapon)
        if self.hit and self.weapon and not self.melee:
            result = f"{self.damage or 'no'} damage"
            headline = f"{self.attacker} fires {self.weapon} at {self.target}: {result}"
        return [
            headline,
            *([f"Range: {self.range}"] if self.range else []),
            *self._rolls(),
            *self._notes(),
            *(self._weapon_rules() + self._damage() if self.hit else []),
        ]

    def shows(self, known: Shown) -> Shown:
        if not self.hit:
            return {}
        held = self.absorbed == self.hits * self.per_hit
        figures = {} if held else {ARMOR_SHOWN: self.armor}
        # A shield that stopped it all is taken to be good for as much again.
        return (
            figures
            if self._having("skips_shield")
            else {**figures, SHIELD_SHOWN: self.absorbed * held}
        )

    def _having(self, rule: str) -> list[str]:
        """Name the weapon's traits that have this field of a `Trait`."""
        return [name for name in self.traits if getattr(TRAITS[name], rule)]

    def _rolls(self) -> list[str]:
        added = {"mod": self.mod, "moving": self.moving, "effects": self.effects}
        added["cover"] = self.cover
        attack, attack_sum = self._roll("attack", self.attack_roll, self.attack_die, **added)
        evasion, evasion_sum = self._roll("evasion", self.evasion_roll, self.evasion_die)
        delta = f"Δ{numeral(self.delta)}"
        lines = [f"🎲 Attack {attack} vs evasion {evasion} → {delta}", *attack_sum, *evasion_sum]
        if self.bonus and self.ratings:
            rating, evasion_rating = map(numeral, self.ratings)
            change = signed(self._on_roll(self.bonus)).replace(" ", "")
            lines.append(f"Rating {rating} vs {evasion_rating} gives {self.bonus_on} {change}")
        return lines

    def _on_roll(self, bonus: int) -> int:
        """The attacker's bonus as a change to the roll that carries it."""
        return bonus if self.bonus_on == "attack" else -bonus

    def _notes(self) -> list[str]:
        """Help with what would puzzle a reader. Only public numbers decide whether it shows."""
        value, most = self.attack_roll, self.attack_die
        if self.bonus_on == "evasion":
            value, most = self.evasion_roll, _LARGEST_USUAL_EVASION_DIE
        notes = []
        if self.bonus is None and not 1 <= value <= most:
            notes.append(f"{self.bonus_on.capitalize()} includes a secret modifier")
        if not self.hit:
            notes.append("Δ is the number of hits: Δ1 is needed")
        elif self.delta > self.hits:
            limit = "blows struck" if self.melee else "shots fired"
            notes.append(f"Δ counts hits, up to the {limit}")
        return notes

    def _roll(self, roll: Roll, value: int, die: int | None, **added: int) -> tuple[str, list[str]]:
        """A side's total as the first line has it, and the sum behind it if there is one."""
        if roll == self.bonus_on:
            if self.bonus is None:
                die = None  # The value is not a bare die, so it must not pass for one.
            else:
                change = self._on_roll(self.bonus)
                unseen = self._on_roll(self.secret_effects or 0)
                added = {bonus_or_penalty(change): change, **added, "secret effects": unseen}
                value -= change + unseen
        rolled = f"{value} (d{die})" if die else numeral(value)
        terms = " ".join(worded(added.items()))
        if not terms:
            return rolled, []
        total = numeral(value + sum(added.values()))
        return total, [f"{roll.capitalize()} {rolled} {terms} = {total}"]

    def _weapon_rules(self) -> list[str]:
        """Where the weapon's type or traits changed a number."""
        lines = []
        if self.scaled and self._having("extra_damage") != ["scaling"]:
            cause = ", ".join(self._having("extra_damage")).capitalize()
            lines.append(f"{cause}: {self.per_hit - self.scaled} damage becomes {self.per_hit}")
        elif self.scaled:
            base, steps = self.per_hit - self.scaled, self.scaled // SCALING
            counted = f"Δ{steps}" if steps == self.delta else f"Δ{steps} (max)"
            lines.append(f"Scaling: {base} + {SCALING} × {counted} = {self.per_hit} damage")
        lines += [
            f"{name.capitalize()}: no shield applies" for name in self._having("skips_shield")
        ]
        if self.absorbed and self.damage_type != "neutral":
            worth = "half" if self.damage_type == "energy" else "double"
            lines.append(f"{self.damage_type.capitalize()}: the shield counts {worth}")
        if self.reduction != self.armor and self.absorbed < self.hits * self.per_hit:
            typed = [] if self.damage_type == "neutral" else [self.damage_type]
            cause = ", ".join([*typed, *self._having("reduction")]).capitalize()
            lines.append(f"{cause}: {self.armor} armor counts as {self.reduction}")
        return lines

    def _damage(self) -> list[str]:
        noun = "blow" if self.melee else "shot"
        landed = f"{self.hits} of {counted(self.shots, noun)}" if self.shots else None
        landed = f"{landed or counted(self.hits, noun)} hit"
        if not self.absorbed:
            return [self._product(landed, self.hits, 0)[0]]
        points = f" ({self.shield[0]} → {self.shield[1]})" if self.shield else ""
        products = [
            self._product(counted(count, "hit"), count, stopped)
            for count, stopped in past_shield(self.hits, self.per_hit, self.absorbed)
        ]
        lines = [
            f"{landed}, {self.per_hit} damage each",
            f"🛡️ Shield stops {self._stopped()}{points}",
            *(line for line, _ in products),
        ]
        if len(parts := [str(dealt) for _, dealt in products if dealt]) > 1:
            lines.append(f"{' + '.join(parts)} = {self.damage}")
        return lines

    def _stopped(self) -> str:
        whole, part = divmod(self.absorbed, self.per_hit)
        if not whole:
            return f"{part} damage"
        return counted(whole, "hit") + (f" + {part} damage" if part else "")

    def _product(self, hits: str, count: int, stopped: int) -> tuple[str, int]:
        """A line for some like hits, and what they deal."""
        left = self.per_hit - stopped
        if left < self.reduction:
            return f"{hits}: {self.reduction} armor stops {left} damage", 0
        each = f"{self.per_hit} − {stopped} shield" if stopped else f"{self.per_hit} damage"
        if self.reduction:
            each += f" − {self.reduction} armor"
        if stopped or self.reduction:
            each = f"({each})"
        dealt = count * (left - self.reduction)
        return f"{hits} × {each} = {dealt}", dealt


@dataclass(kw_only=True)
class Recharged(Event, kind="delta.recharge"):
    target: Who
    gained: int | None = secret("target")
    shield: int | None = secret("target")
    max_shield: int | None = secret("target")

    def lines(self) -> list[str]:
        if self.gained is None:
            return []
        return [f"{self.target}'s shield recharges {self.gained}: {self.shield}/{self.max_shield}"]
