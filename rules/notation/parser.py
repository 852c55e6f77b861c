"""Text to syntax: the rolls between semicolons, each with its repeats, edge and comment."""

from collections.abc import Mapping

from rules.notation.advantage import read_edges, with_edge
from rules.notation.comments import read_comment, read_heading
from rules.notation.expressions import Context, ExpressionReader
from rules.notation.faults import MAX_DICE, MAX_REPEATS, MAX_TERMS, TOO_MANY_DICE, NotationError
from rules.notation.names import SavedRolls
from rules.notation.scanner import DIE, END_OF_WORD, Scanner
from rules.notation.syntax import Line, Pool, joined, pools, walk

# 6x 4d6, 6#4d6 or 6 4d6, but neither 6 d6 nor 6 x 4d6.
_REPEAT = (
    rf"(\d+)(?:x(?![^\W\d]{{2}})| *#(?= *(?:[\d(]|{DIE}))| +(?=[\w(])(?!{DIE}|x{END_OF_WORD}))"
)


def parse(text: str, saved: Mapping[str, str]) -> tuple[list[Line], list[str]]:
    """The rolls in `text`, and notes on any reading that its author might not expect."""
    context = Context(SavedRolls(saved), _read_lines, length=len(text))
    return _read_lines(Scanner(text), context), context.notes


def _read_lines(scanner: Scanner, context: Context) -> list[Line]:
    lines: list[Line] = []
    repeats = dice = terms = 0
    while not lines or (scanner.take(";") and not scanner.peek("$")):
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


def _read_roll(scanner: Scanner, context: Context) -> list[Line]:
    """One roll as typed, which is several lines if it names a saved roll with semicolons."""
    heading = read_heading(scanner, context.saved, context.notes)
    place = scanner.place()
    edges = read_edges(scanner)
    repeats = _read_repeats(scanner, context)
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
    before_name = rf"(\d+)(?:x| *#) *(?={context.saved.pattern})"
    if not (match := scanner.take(before_name) or scanner.take(_REPEAT)):
        return None
    repeats = scanner.integer(match, 1)
    if not 1 <= repeats <= MAX_REPEATS:
        raise scanner.fault(f"Repeat a roll 1 to {MAX_REPEATS} times.", match.start())
    if match[0].endswith("x") and not scanner.after_space:
        context.notes.append(f"“{repeats}x” repeated the roll. To multiply, write {repeats}*.")
    return repeats


def _fewest_dice(line: Line) -> int:
    return sum(node.spelled_out().count for node in walk(line.expression) if isinstance(node, Pool))
