"""Writes rolls and their results as plain text, which needs no color or fixed-width font."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from rules.notation.evaluate import Evaluated
from rules.notation.pools import Die, RolledPool
from rules.notation.syntax import (
    Action,
    Brackets,
    Chain,
    Group,
    Labeled,
    Line,
    Modifier,
    Negative,
    Node,
    Number,
    Pool,
    Selector,
    Sized,
)

_SIGNS = {"-": "−", "*": "×", "/": "÷", ">=": "≥", "<=": "≤", "!=": "≠"}
_CHANGES = {
    Action.REROLL: "→",
    Action.MINIMUM: "↑",
    Action.MAXIMUM: "↓",
    Action.COMPOUND: "!→",
    Action.ADD: "↗",
    Action.SUBTRACT: "↘",
}
_MARKS = {Action.EXPLODE: "!", Action.SUCCESS: "✓", Action.DOUBLE: "✓", Action.FAILURE: "✗"}
# The test that goes without saying, because a bare number has no other meaning in either bot.
_IMPLIED = {
    Action.DROP: "=",
    Action.REROLL: "=",
    Action.REROLL_ONCE: "=",
    Action.EXPLODE_FIRST: "=",
    Action.MINIMUM: "<",
    Action.MAXIMUM: ">",
}


def reading(lines: Iterable[Line]) -> str:
    """Write a roll in its canonical spelling, which reads back as the same roll."""
    return "; ".join(
        (f"{line.repeats}x " if line.repeats > 1 else "") + _written(line.expression)
        for line in lines
    )


def working(evaluated: Evaluated) -> str:
    """Write the expression with its dice, and any rounding that the total needed."""
    text, exact = _worked(evaluated), Fraction(evaluated.value)
    if exact.denominator == 1:
        return text
    whole, hundredths = divmod(int(abs(exact) * 100), 100)
    decimals = (
        f"{hundredths:02}".rstrip("0") if 100 % exact.denominator == 0 else f"{hundredths:02}…"
    )
    if exact < 0:
        return f"{text} = −{whole}.{decimals}, rounded up"
    return f"{text} = {whole}.{decimals}, rounded down"


def rolled_pool(rolled: RolledPool) -> str:
    """Write a pool with its dice, as in `2d20kh1 (19; dropped 5)`."""
    return f"{_written(rolled.pool)} ({_dice(rolled)})"


def _written(node: Node) -> str:
    parts = () if isinstance(node, Number | Pool) else node.parts
    return _assembled(node, [_written(part) for part in parts])


def _worked(evaluated: Evaluated) -> str:
    parts = [_worked(part) + ("" if part.kept else " dropped") for part in evaluated.parts]
    text = _assembled(evaluated.node, parts)
    return f"{text} ({_dice(evaluated.rolled)})" if evaluated.rolled else text


def _assembled(node: Node, parts: Sequence[str]) -> str:
    match node:
        case Number(value):
            return f"{value:f}"
        case Pool():
            pool = node.spelled_out()
            return f"{pool.count}{_after_count(pool)}"
        case Sized(_, pool):
            return f"({parts[0]}){_after_count(pool)}"
        case Brackets():
            return f"({parts[0]})"
        case Group(_, modifiers):
            return f"({', '.join(parts)}{',' if len(parts) == 1 else ''}){_modifiers(modifiers)}"
        case Negative():
            return f"−{parts[0]}"
        case Labeled(_, label):
            return f"{parts[0]} [{label}]"
        case Chain(_, signs):
            rest = zip(signs, parts[1:], strict=True)
            return parts[0] + "".join(f" {_SIGNS.get(s, s)} {part}" for (s, _), part in rest)


def _after_count(pool: Pool) -> str:
    return f"d{'F' if pool.fate else pool.sides}{_modifiers(pool.modifiers)}"


def _modifiers(modifiers: Iterable[Modifier]) -> str:
    return "".join(_modifier(each.action, one) for each in modifiers for one in each.selectors)


def _modifier(action: Action, selector: Selector) -> str:
    test = "" if _IMPLIED.get(action) == selector.test else selector.test
    return f"{_SIGNS.get(action, action)}{_SIGNS.get(test, test)}{selector.number}"


def _dice(rolled: RolledPool) -> str:
    fate = rolled.pool.fate
    groups = {
        "": [_die(die, fate=fate) for die in rolled.dice if die.kept],
        "minus ": [_face(face, fate=fate) for face in rolled.imploded],
        "dropped ": [_die(die, fate=fate) for die in rolled.dice if not die.kept],
    }
    sections = [title + ", ".join(dice) for title, dice in groups.items() if dice]
    if any(modifier.action is Action.BOTCH for modifier in rolled.pool.modifiers):
        botches = sum(Action.BOTCH in die.marks for die in rolled.dice)
        sections.append(f"{botches} {'botch' if botches == 1 else 'botches'}")
    return "; ".join(sections) or "no dice"


def _die(die: Die, *, fate: bool) -> str:
    earlier = "".join(_face(value, fate=fate) + _CHANGES[cause] for value, cause in die.earlier)
    marks = "".join(mark for action, mark in _MARKS.items() if action in die.marks)
    return earlier + _face(die.value, fate=fate) + marks


def _face(value: int | Fraction, *, fate: bool) -> str:
    return f"{'+' if fate and value > 0 else ''}{value}".replace("-", "−")
