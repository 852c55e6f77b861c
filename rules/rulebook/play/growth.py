"""Applies a rulebook's own advancement and recovery."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rules.engine.dice import Dice, GivenDice
from rules.engine.growth import Gains, Growth
from rules.rulebook.book import Rulebook, Step
from rules.rulebook.formula.evaluate import Evaluator
from rules.rulebook.formula.syntax import Value
from rules.rulebook.play.cards import worked_out
from rules.text.stats import SKILL


@dataclass(frozen=True)
class RulebookGrowth(Growth):
    book: Rulebook = field(kw_only=True)

    @property
    def advancement(self) -> str:
        if not self.book.advancement:
            return "Its rulebook has no [advancement], so stats are the GM's to award."
        helps = dict.fromkeys(one.help for one in self.book.advancement.values() if one.help)
        return " ".join(helps) or "The prices are its rulebook's."

    @property
    def recovery(self) -> str:
        own = self.book.recovery
        return (own.help or "The healing is its rulebook's.") if own else super().recovery

    @property
    def has_skills(self) -> bool:
        return SKILL in self.book.advancement

    def stats(self, sheet: Any) -> list[str]:
        skills = (f"{SKILL}.{name}" for name, _ in sheet.skills if self.has_skills)
        return [*(key for key in self.book.advancement if key != SKILL), *skills]

    def price(self, sheet: Any, key: str) -> int:
        cost = self.book.advancement[key.partition(".")[0]].cost
        given = {"value": self.value(sheet, key)}
        return max(0, self._work_out(cost, sheet, given, GivenDice(()))[0])

    def gains(self, sheet: Any, key: str, dice: Dice) -> Gains:
        rule, given = (
            self.book.advancement[key.partition(".")[0]],
            {"value": self.value(sheet, key)},
        )
        added, workings = {}, []
        for stat, step in ((key, rule.gain), *rule.also):
            added[stat], working = self._work_out(step, sheet, given, dice)
            if step.formula.rolls:
                workings.append(f"🎲 {stat}: {working}")
        return Gains(added, " · ".join(workings))

    def healing(self, sheet: Any, days: int, dice: Dice, *, active: bool) -> int:
        if not (own := self.book.recovery):
            return super().healing(sheet, days, dice, active=active)
        return max(0, self._work_out(own.healing, sheet, {"days": days, "active": active}, dice)[0])

    def _work_out(
        self, step: Step, sheet: Any, given: Mapping[str, Value], dice: Dice
    ) -> tuple[int, str]:
        values = {
            name: given[name] if name in given else sheet.value(name.removeprefix("me."))
            for name in step.formula.reads
        }
        return worked_out(step, values, Evaluator(self.book.tables, dice))
