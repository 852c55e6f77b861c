"""Works out the three tables of D12 delta's author by the rules, rounded as they were printed."""

from collections.abc import Callable
from fractions import Fraction

from rules.analysis.tables import staged_odds
from rules.engine.system import System
from rules.systems.delta.traits import MAX_SHOTS
from rules.text.figures import fixed
from rules.text.tables import Table

_SHOTS = range(1, MAX_SHOTS + 1)


def _chance_by_bonus(system: System) -> Table:
    rows = {str(bonus): _delta_chances(system, bonus, 12) for bonus in range(-10, 11)}
    return _chance_table("Chance of each delta against a d12, %", "bonus", rows)


def _chance_by_evasion_die(system: System) -> Table:
    rows = {str(die): _delta_chances(system, 0, die) for die in (12, 10, 8, 6, 4)}
    return _chance_table("Chance of each delta at equal ratings, %", "evasion_die", rows)


def _mean_damage(system: System) -> Table:
    rows = {
        str(damage): [
            staged_odds(system, {"weapon": f"{shots}x{damage}"}, {"armor": "d8/2"}, {}).mean
            for shots in _SHOTS
        ]
        for damage in range(1, 16)
    }
    columns = [f"shots_{shots}" for shots in _SHOTS]
    title = "Mean damage against d8/2 at equal ratings"
    return Table(title, "damage", columns, rows, lambda mean: fixed(mean) if mean else "0")


def _delta_chances(system: System, bonus: int, die: int) -> list[Fraction]:
    # Shots of 1 damage on no reduction deal exactly the delta.
    weapon, armor = {"weapon": f"{MAX_SHOTS}x1"}, {"armor": f"d{die}/0"}
    deltas = staged_odds(system, weapon, armor, {"mod": str(bonus)}).damage
    return [
        100 * sum((chance for delta, chance in deltas.items() if delta >= least), Fraction())
        for least in _SHOTS
    ]


def _chance_table(title: str, corner: str, rows: dict[str, list[Fraction]]) -> Table:
    return Table(title, corner, [f"delta_{least}_plus" for least in _SHOTS], rows, _three_digits)


def _three_digits(value: Fraction) -> str:
    return fixed(value, 1 if value >= 10 else 2).rstrip("0").removesuffix(".")


TABLES: dict[str, Callable[[System], Table]] = {
    "chance-by-bonus": _chance_by_bonus,
    "chance-by-evasion-die": _chance_by_evasion_die,
    "mean-damage": _mean_damage,
}
