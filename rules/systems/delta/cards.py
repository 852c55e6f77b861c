"""Defines D12 delta's events, and builds their cards."""

from dataclasses import dataclass
from typing import Literal

from rules.model.events import Event, Strike, Who, secret
from rules.model.state import Shown
from rules.systems.delta.damage import past_shield
from rules.systems.delta.gear import DamageType, Range
from rules.systems.delta.traits import SCALING, TRAITS
from rules.text.sums import numeral, signed, worded
from rules.wording import bonus_or_penalty, phrase

Roll = Literal["attack", "evasion"]
ARMOR_SHOWN, SHIELD_SHOWN = "armor", "shield"
_LARGEST_USUAL_EVASION_DIE = 12


@dataclass(kw_only=True)
class Attacked(Strike, kind="delta.attack"):
    weapon: str
    melee: bool
    range: Range | None
    attack_roll: int
    """This is the attack die, with the bonus if it rides on this roll."""
    evasion_roll: int
    """This is the evasion die, less the bonus if it rides on this roll."""
    mod: int
    moving: int = 0
    effects: int
    cover: int = 0
    delta: int
    hits: int
    per_hit: int
    scaled: int
    """The weapon's traits added this much of `per_hit`."""
    damage_type: DamageType
    traits: tuple[str, ...] = ()
    """Only the traits that change a number are listed."""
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
    """These are the target's shield points before and after."""

    def lines(self) -> list[str]:
        fired = self.hit and self.weapon and not self.melee
        return [
            phrase("delta.fires", **vars(self)) if fired else self.headline(self.weapon),
            *([phrase("delta.range", band=self.range)] if self.range else []),
            *self._rolls(),
            *self._notes(),
            *(self._weapon_rules() + self._damage() if self.hit else []),
        ]

    def shows(self, known: Shown) -> Shown:
        if not self.hit:
            return {}
        held = self.absorbed == self.hits * self.per_hit
        figures = {} if held else {ARMOR_SHOWN: self.armor}
        if not self._having("skips_shield"):
            # A shield that stopped it all is taken to be good for as much again.
            figures[SHIELD_SHOWN] = self.absorbed if held else 0
        return figures

    def _having(self, rule: str) -> list[str]:
        """Name the weapon's traits that have this field of a `Trait`."""
        return [name for name in self.traits if getattr(TRAITS[name], rule)]

    def _rolls(self) -> list[str]:
        added = {
            phrase("term.mod"): self.mod,
            phrase("delta.term_moving"): self.moving,
            phrase("term.effects"): self.effects,
            phrase("term.cover"): self.cover,
        }
        attack, attack_sum = self._roll("attack", self.attack_roll, self.attack_die, added)
        evasion, evasion_sum = self._roll("evasion", self.evasion_roll, self.evasion_die, {})
        rolls = phrase("delta.rolls", attack=attack, evasion=evasion, delta=self.delta)
        return [rolls, *attack_sum, *evasion_sum, *self._ratings()]

    def _ratings(self) -> list[str]:
        if not (self.bonus and self.ratings):
            return []
        attack, evasion = self.ratings
        roll, change = _name(self.bonus_on), signed(self._on_roll(self.bonus)).replace(" ", "")
        return [phrase("delta.ratings", attack=attack, evasion=evasion, roll=roll, change=change)]

    def _on_roll(self, bonus: int) -> int:
        """Return the attacker's bonus as a change to the roll that carries it."""
        return bonus if self.bonus_on == "attack" else -bonus

    def _notes(self) -> list[str]:
        """Explain what would puzzle a reader. Only public numbers decide which notes show."""
        value, most = self.attack_roll, self.attack_die
        if self.bonus_on == "evasion":
            value, most = self.evasion_roll, _LARGEST_USUAL_EVASION_DIE
        notes = []
        if self.bonus is None and not 1 <= value <= most:
            notes.append(phrase("delta.secret_bonus", roll=_name(self.bonus_on)))
        if not self.hit:
            notes.append(phrase("delta.no_hits"))
        elif self.delta > self.hits:
            notes.append(phrase("delta.most_hits", melee=self.melee))
        return notes

    def _roll(
        self, roll: Roll, value: int, die: int | None, added: dict[str, int]
    ) -> tuple[str, list[str]]:
        """Return a side's total as the first line shows it, and any line that adds it up."""
        if roll == self.bonus_on:
            if self.bonus is None:
                die = None  # The value is not a bare die, so it must not pass for one.
            else:
                change = self._on_roll(self.bonus)
                unseen = self._on_roll(self.secret_effects or 0)
                added = {bonus_or_penalty(change): change, **added}
                added[phrase("term.secret_effects")] = unseen
                value -= change + unseen
        rolled = f"{value} (d{die})" if die else numeral(value)
        terms = " ".join(worded(added.items()))
        if not terms:
            return rolled, []
        total = numeral(value + sum(added.values()))
        return total, [
            phrase("delta.sum", roll=_name(roll), rolled=rolled, terms=terms, total=total)
        ]

    def _weapon_rules(self) -> list[str]:
        """Say where the weapon's type or traits changed a number."""
        lines = [self._extra_damage()] if self.scaled else []
        lines += [phrase("delta.skips_shield", trait=name) for name in self._having("skips_shield")]
        typed = [] if self.damage_type == "neutral" else [self.damage_type]
        if self.absorbed and typed:
            lines.append(phrase(f"delta.shield_{self.damage_type}"))
        if self.reduction != self.armor and self.absorbed < self.hits * self.per_hit:
            causes = ", ".join([*typed, *self._having("reduction")])
            lines.append(phrase("delta.reduction", causes=causes, **vars(self)))
        return lines

    def _extra_damage(self) -> str:
        traits, steps = self._having("extra_damage"), self.scaled // SCALING
        damage = {"base": self.per_hit - self.scaled, "per_hit": self.per_hit}
        if traits != ["scaling"]:
            return phrase("delta.extra_damage", traits=", ".join(traits), **damage)
        capped = steps != self.delta
        return phrase("delta.scaling", step=SCALING, steps=steps, capped=capped, **damage)

    def _damage(self) -> list[str]:
        key = "delta.blows_hit" if self.melee else "delta.shots_hit"
        landed = phrase(key, known=self.shots, hits=self.hits, count=self.shots or self.hits)
        if not self.absorbed:
            return [self._product(landed, self.hits, 0)[0]]
        points = self.shield and f"{self.shield[0]} → {self.shield[1]}"
        products = [
            self._product(phrase("delta.hits", count=count), count, stopped)
            for count, stopped in past_shield(self.hits, self.per_hit, self.absorbed)
        ]
        lines = [
            phrase("delta.damage_each", landed=landed, per_hit=self.per_hit),
            phrase("delta.shield_stops", stopped=self._stopped(), points=points),
            *(line for line, _ in products),
        ]
        if len(parts := [str(dealt) for _, dealt in products if dealt]) > 1:
            lines.append(f"{' + '.join(parts)} = {self.damage}")
        return lines

    def _stopped(self) -> str:
        """Word what the shield stopped, as whole hits and then part of one."""
        whole, part = divmod(self.absorbed, self.per_hit)
        pieces = [phrase("delta.hits", count=whole)] if whole else []
        if part:
            pieces.append(phrase("delta.damage", amount=part))
        return " + ".join(pieces)

    def _product(self, hits: str, count: int, stopped: int) -> tuple[str, int]:
        """Return the line for some identical hits, and the damage that they deal."""
        left = self.per_hit - stopped
        if left < self.reduction:
            return phrase("delta.armor_stops", hits=hits, armor=self.reduction, amount=left), 0
        if stopped:
            each = phrase("delta.less_shield", per_hit=self.per_hit, stopped=stopped)
        else:
            each = phrase("delta.damage", amount=self.per_hit)
        if self.reduction:
            each = phrase("delta.less_armor", each=each, armor=self.reduction)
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
        return [] if self.gained is None else [phrase("delta.recharges", **vars(self))]


def _name(roll: Roll) -> str:
    return phrase(f"delta.roll_{roll}")
