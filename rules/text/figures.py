"""Prints exact numbers. Halves round up, as readers expect."""

from fractions import Fraction


def fixed(value: Fraction | float, places: int = 1) -> str:
    """Format a number that is not negative to one or more decimal places."""
    whole, part = divmod(int(Fraction(value) * 10**places + Fraction(1, 2)), 10**places)
    return f"{whole}.{part:0{places}}"


def percent(chance: Fraction | float) -> str:
    """Format a chance as `62.5%`. Only the impossible reads 0%, and only the certain 100%."""
    text = fixed(chance * 100).removesuffix(".0")
    if 0 < chance < 1:
        text = {"0": "<0.1", "100": ">99.9"}.get(text, text)
    return f"{text}%"
