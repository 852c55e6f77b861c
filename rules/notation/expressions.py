"""Reads one expression, by recursive descent. Whatever is not understood is refused."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal

from rules.notation.advantage import first_d20, read_edges, with_edge
from rules.notation.faults import MAX_DEPTH, MAX_LENGTH, NotationError, Place
from rules.notation.modifiers import ModifierReader
from rules.notation.names import SavedRolls
from rules.notation.scanner import DIE, END_OF_WORD, OTHER_DIE, Scanner
from rules.notation.syntax import (
    Brackets,
    Chain,
    Group,
    Labeled,
    Line,
    Negative,
    Node,
    Number,
    Pool,
    Sized,
    joined,
    pools,
)
from rules.text.errors import quoted, unknown

# From the loosest binding to the tightest.
_SIGNS = (r"[<>=!]=|[<>]", r"[-+]", rf"//|[*/%]|x(?= *[\d(]| +{DIE})")
_POOL = r"(?:(?P<count>\d+)(?P<gap> *))?d *(?:(?P<sides>\d+)|(?P<percent>%)|f)"
_TENS_DIE_TWICE = {"+d%": "(2d10kl1 - 1) * 10 + 1d10", "-d%": "(2d10kh1 - 1) * 10 + 1d10"}


@dataclass
class Context:
    """Holds the state that is shared between reading a roll and reading the saved rolls in it."""

    saved: SavedRolls
    read_lines: Callable[[Scanner, "Context"], list[Line]]
    length: int
    depth: int = 0
    open_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def nested(self, place: Place) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            problem = f"Brackets, signs and saved rolls nest at most {MAX_DEPTH} deep. Use fewer."
            raise NotationError(place, problem)
        yield
        self.depth -= 1

    def lengthen(self, extra: int, place: Place) -> None:
        """Count what a short text expands to, so that it cannot stand for a vast one."""
        self.length += extra
        if self.length > MAX_LENGTH:
            problem = f"Written out, this roll has over {MAX_LENGTH:,} characters. Shorten it."
            raise NotationError(place, problem)


class ExpressionReader:
    def __init__(self, scanner: Scanner, context: Context) -> None:
        self._scanner = scanner
        self._context = context
        self._notes = context.notes
        self._start = scanner.next
        self._comments: list[str] = []
        self._series: tuple[Place, list[Line]] | None = None
        self.edges: set[int] = set()
        """These are the `adv` and `dis` that belong to the whole roll."""

    def read(self) -> list[Line]:
        """Read the expression as one line or, if it is only a saved roll, as that roll's lines."""
        node = self._chain()
        if not self._series:
            while isinstance(node, Brackets):
                node = node.parts[0]
            return [Line(node, 1, joined(self._comments))]
        place, lines = self._series
        if node is not lines[0].expression:
            raise NotationError(place, "This saved roll makes several rolls. Roll it by itself.")
        return lines

    def _chain(self, level: int = 0) -> Node:
        if level == len(_SIGNS):
            return self._signed()
        parts, signs = [self._chain(level + 1)], []
        while match := self._scanner.take(_SIGNS[level]):
            signs.append((match[0].replace("x", "*"), self._scanner.place(match.start())))
            parts.append(self._chain(level + 1))
            self._explain_sign(match, parts[-2])
        if level == 0 and signs and isinstance(parts[0], Pool) and parts[0].count > 1:
            self._notes.append(
                "The total was compared, as in Avrae: 1 is yes and 0 is no. "
                "To count the dice that succeed, write a target, as in 6d10t7."
            )
        return Chain(tuple(parts), tuple(signs)) if signs else parts[0]

    def _explain_sign(self, sign: re.Match[str], before: Node) -> None:
        scanner, doubled = self._scanner, sign[0] * 2
        if doubled in ("++", "--") and scanner.text.startswith(doubled, sign.start()):
            if pools(before):
                self._notes.append(
                    f"“{doubled}” added to the total, once. "
                    f"Rollem {'adds it to' if sign[0] == '+' else 'takes it from'} each die."
                )
        elif (dash := scanner.typed(*sign.span())) in ("—", "–"):
            if sum(pool.count for pool in pools(before)) > 1:
                self._notes.append(
                    f"“{dash}” subtracted from the total, once. "
                    "If it was typed as --, Rollem takes it from each die."
                )
        elif sign[0] == "//" and scanner.peek(r"[^\W\d]"):
            self._notes.append(
                "“//” divided and rounded down, as in Avrae. For a comment, put # in its place."
            )

    def _signed(self) -> Node:
        scanner = self._scanner
        if scanner.next == self._start and scanner.peek(r"[-+]d[\d%]"):
            return self._die_with_edge()
        if not (sign := scanner.take("[-+]")):
            return self._term()
        with self._context.nested(scanner.place(sign.start())):
            node = self._signed()
        return Negative((node,)) if sign[0] == "-" else node

    def _die_with_edge(self) -> Node:
        """Read Dice Maiden's `+d20` or `-d20`. Its `+d%` is for games that roll under."""
        scanner = self._scanner
        sign = scanner.text[scanner.next]
        self._notes.append(
            f"A {sign} before the first die is {'' if sign == '+' else 'dis'}advantage, as in "
            f"Dice Maiden. For Avrae's plain sign, write a count, as in {sign}1d20."
        )
        if percentile := scanner.take("[-+]d%"):
            (line,) = self._context.read_lines(
                Scanner(_TENS_DIE_TWICE[percentile[0]]), self._context
            )
            return Brackets((line.expression,))
        scanner.take("[-+]")
        return with_edge(self._term(), {1 if sign == "+" else -1}, [])

    def _term(self) -> Node:
        scanner = self._scanner
        node = self._saved_roll() or self._pool() or self._number() or self._brackets()
        labels = []
        if isinstance(node, Labeled) and not self._series:  # A saved roll's label comes first.
            labels, node = [node.label], node.parts[0]
        while label := scanner.take(r"\[([^\]]*)\]"):
            labels.append(scanner.typed(*label.span(1)))
        if scanner.peek(r"\["):
            raise scanner.fault("This label is never closed. Add a ] after it.")
        if any(labels):
            node = Labeled((node,), joined(labels))
        edges = read_edges(scanner)
        if edges and first_d20(node) and not self._series:
            return with_edge(node, edges, self._notes)
        self.edges |= edges
        return node

    def _saved_roll(self) -> Node | None:
        context, place = self._context, self._scanner.place()
        if not (found := context.saved.take(self._scanner)):
            return None
        name, text = found
        if name in context.open_names:
            problem = f"{quoted(name)} uses itself. Save it again with dice in place of its name."
            raise NotationError(place, problem)
        context.lengthen(len(text), place)
        context.open_names.append(name)
        with context.nested(place):
            lines = context.read_lines(Scanner(text, name), context)
        context.open_names.pop()
        node = lines[0].expression
        if len(lines) > 1 or lines[0].repeats > 1:
            self._series = place, lines
            return node
        self._comments.append(lines[0].comment)
        return Brackets((node,)) if isinstance(node, Chain) else node

    def _pool(self, unwritten_count: int = 1) -> Pool | None:
        scanner = self._scanner
        scanner.adopt_die_letter()
        if not (match := scanner.take(_POOL)):
            return None
        count = scanner.integer(match, "count") if match["count"] else unwritten_count
        sides = 100 if match["sides"] in (None, "00") else scanner.integer(match, "sides")
        if not sides:
            raise scanner.fault("A die needs at least one side, as in d6.", match.start("sides"))
        if match["percent"]:
            self._notes.append("“d%” is 1 to 100, as in Dice Maiden. Avrae's is 0 to 90, in tens.")
        if match["gap"] and count > 1:
            self._notes.append(
                f"{quoted(match[0])} was one roll of {count} dice. "
                f"For Dice Maiden's separate rolls, write {count}x before the die."
            )
        fate = not (match["sides"] or match["percent"])
        return self._modified(Pool(scanner.place(match.start()), count, 3 if fate else sides, fate))

    def _modified(self, pool: Pool) -> Pool:
        reader = ModifierReader(self._scanner, self._context.saved.at, self._notes, pool)
        return replace(pool, modifiers=reader.read(), edge=pool.edge + reader.edge)

    def _number(self) -> Number | None:
        if not (match := self._scanner.take(r"\d*\.\d+|\d+")):
            return None
        self._scanner.integer(match, 0)
        if self._scanner.peek(f"d{END_OF_WORD}"):
            raise self._scanner.fault("Dice are a whole number, d and their sides, as in 2d6.")
        return Number(Decimal(match[0]))

    def _brackets(self) -> Node:
        scanner = self._scanner
        if not (opening := scanner.take(r"\(")):
            raise self._no_term()
        with self._context.nested(scanner.place(opening.start())):
            parts, is_list = [self._chain()], False
            while scanner.take(","):
                is_list = True
                if not scanner.peek(r"\)"):
                    parts.append(self._chain())
        if not scanner.take(r"\)"):
            raise scanner.fault("A bracket is still open. Close it with ) or add a sign here.")
        if is_list:
            reader = ModifierReader(scanner, self._context.saved.at, self._notes)
            return Group(tuple(parts), reader.read())
        return self._after_brackets(parts[0])

    def _after_brackets(self, inside: Node) -> Node:
        """Read what follows brackets: `(4d6)d1` drops a die, but `(1d4)d6` rolls 1d4 dice."""
        scanner = self._scanner
        bare = inside if isinstance(inside, Pool) and not inside.modifiers else None
        if not scanner.after_space and scanner.peek(f"{DIE}|{OTHER_DIE}"):
            drop = scanner.peek(r"d *(\d+)")
            if bare and drop and int(drop[1]) < bare.count:
                self._notes.append(
                    f"{quoted(drop[0])} dropped the lowest {drop[1]}. To roll as many dice as "
                    "the brackets come to, put +0 inside them."
                )
            elif pool := self._pool(unwritten_count=0):
                if pool.edge:
                    raise NotationError(pool.place, "Extra dice need a fixed count. Use kh or kl.")
                return Sized((inside,), pool)
        return self._modified(bare) if bare else Brackets((inside,))

    def _no_term(self) -> NotationError:
        hint = "Write dice or a number here, as in 2d6 + 3."
        if words := self._scanner.peek(r"[^\W\d][\w' ]*"):
            name = self._scanner.typed(*words.span())
            hint += " For a comment, put # before it."
            hint = str(unknown("saved roll", name, self._context.saved.own, hint))
        return self._scanner.fault(hint)
