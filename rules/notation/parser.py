"""Parses text into a series of rolls, each with its repeats, advantage and comment."""

from collections.abc import Mapping

from rules.notation.advantage import read_edges, with_edge
from rules.notation.comments import COMMA_BEFORE_ROLL, read_comment, read_heading
from rules.notation.expressions import Context, ExpressionReader
from rules.notation.faults import MAX_DICE, MAX_REPEATS, MAX_TERMS, TOO_MANY_DICE, NotationError
from rules.notation.names import SavedRolls
from rules.notation.scanner import DIE, END_OF_WORD, Scanner
from rules.notation.syntax import Line, Pool, joined, pools, walk

# 6x 4d6, 6#4d6 or 6 4d6, but neither 6 d6 nor 6 x 4d6.
_REPEAT = (
    rf"(\d+)(?:x(?![^\W\d]{{2}})| *#(?= *(?:[\d(]|{DIE}))| +(?=[\w(])(?!{DIE}|x{END_OF_WORD})"
    rf"| +(?=\[[^\]]*\] *(?:\d|{DIE})))"
)
_REPEAT_OF_NAME = r"(\d+)(?:x| *#) *"


def parse(text: str, saved: Mapping[str, str]) -> tuple[list[Line], list[str]]:
    """Return the rolls in `text`, and notes on any reading that its author might not expect."""
    context = Context(SavedRolls(saved), _read_lines, length=len(text))
    return _read_lines(Scanner(text), context), context.notes


def _read_lines(scanner: Scanner, context: Context) -> list[Line]:
    lines: list[Line] = []
    repeats = dice = terms = 0
    while not lines or _take_separator(scanner, lines[-1]):
        place = scanner.place()
        for line in _read_roll(scanner, context):
            lines.append(line)
            repeats += line.repeats
            dice += line.repeats * _fewest_dice(line)
            terms += line.repeats * sum(1 for _ in walk(line.expression))
        if repeats > MAX_REPEATS:
            raise NotationError(place, f"Roll at most {MAX_REPEATS} times at once.")
        if dice > MAX_DICE:
            raise NotationError(place, TOO_MANY_DICE)
        if terms > MAX_TERMS:
            raise NotationError(place, f"Its repeats come to over {MAX_TERMS:,} terms. Use fewer.")
    return lines


def _take_separator(scanner: Scanner, last: Line) -> bool:
    if comma := scanner.take(COMMA_BEFORE_ROLL):
        if not pools(last.expression):
            problem = "A comma goes between rolls. Write numbers without one, as in 1000 or 1.5."
            raise scanner.fault(problem, comma.start())
        return True
    return bool(scanner.take(";")) and not scanner.peek("$")


def _read_roll(scanner: Scanner, context: Context) -> list[Line]:
    """Read one roll. It gives several lines if it names a saved roll that has semicolons."""
    heading = read_heading(scanner, context.saved, context.notes)
    place = scanner.place()
    edges = read_edges(scanner)
    if repeats := _read_repeats(scanner, context):
        heading = joined((heading, read_heading(scanner, context.saved, context.notes)))
    edges |= read_edges(scanner)
    reader = ExpressionReader(scanner, context)
    bare_lines = reader.read()
    comment, late_edges = read_comment(scanner, context.saved, context.notes)
    edges |= reader.edges | late_edges

    lines = []
    for line in bare_lines:
        node = line.expression
        if (edges or repeats) and not pools(node):
            raise NotationError(place, "There are no dice to roll again. Add some, as in 1d20.")
        if edges:
            context.lengthen(sum(1 for _ in walk(node)), place)  # It may be rolled twice.
            node = with_edge(node, edges, context.notes)
        comments = joined((heading, line.comment, comment))
        lines.append(Line(node, line.repeats * (repeats or 1), comments))
    return lines


def _read_repeats(scanner: Scanner, context: Context) -> int | None:
    if edge := scanner.peek(r"([1-9]\d?) +([-+])(d(?:\d{1,9}|%))"):
        number, sign, die = edge.groups()
        context.notes.append(
            f"“{number} {sign}{die}” was {number} {'plus' if sign == '+' else 'minus'} one {die}. "
            f"For Dice Maiden's {number} rolls with {'' if sign == '+' else 'dis'}advantage, "
            f"write {number}x {sign}{die}."
        )
    count = scanner.peek(_REPEAT_OF_NAME)
    before_name = count and context.saved.at(scanner.text, count.end())
    if not (match := scanner.take(_REPEAT_OF_NAME if before_name else _REPEAT)):
        return None
    repeats = scanner.integer(match, 1)
    if not 1 <= repeats <= MAX_REPEATS:
        raise scanner.fault(f"Repeat a roll 1 to {MAX_REPEATS} times.", match.start())
    if match[0].endswith("x") and not scanner.after_space:
        context.notes.append(f"“{repeats}x” repeated the roll. To multiply, write {repeats}*.")
    return repeats


def _fewest_dice(line: Line) -> int:
    return sum(node.spelled_out().count for node in walk(line.expression) if isinstance(node, Pool))
