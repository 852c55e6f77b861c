"""Words a formula as it was worked out, as in `19 die + 4 attack`, without untaken branches."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from rules.notation.render import rolled_pool
from rules.rulebook.formula.evaluate import Trace
from rules.rulebook.formula.operations import FUNCTIONS
from rules.rulebook.formula.syntax import (
    Arithmetic,
    Call,
    Comparison,
    Conditional,
    Constant,
    Dice,
    Has,
    Logic,
    Name,
    Node,
    Roll,
    Unary,
    Value,
    children,
)

MAX_WORKING = 300
"""Whoever shows a working cuts it at this many characters."""
_SIGNS = {"-": "−", "*": "×", "/": "÷", "//": "÷", "%": "mod", "==": "=", "!=": "≠"}
_SIGNS |= {">=": "≥", "<=": "≤"}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_ATOM, _PRODUCT, _SUM, _TEST, _PHRASE = range(5)
"""These rank how loosely a text binds, to decide where it needs brackets."""


def shown(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Fraction) and 100 % value.denominator == 0:
        return f"{float(value):.2f}".rstrip("0").removesuffix(".").replace("-", "−")
    return value if isinstance(value, str) else str(value).replace("-", "−")


def spoken(name: str) -> str:
    """Word a name for a card: `target.armor.die` is `armor die`, `weapon.crit` is `weapon crit`."""
    if counted := re.fullmatch(r"(\w+) counts (\w+) (\d+)", name):
        return f"{counted[2]} within {counted[3]}{'' if counted[1] == 'me' else ' of the target'}"
    name = name.removeprefix("ability.").removeprefix("cause.")
    return name.removeprefix("me.").removeprefix("target.").replace(".", " ").replace("_", " ")


class Working:
    """Words a formula from its trace. Comparisons read as they came out, so no line is false."""

    def __init__(self, values: Mapping[str, Any], trace: Trace) -> None:
        self._values = values
        self._trace = trace

    def of(self, node: Node) -> str:
        return self._text(node)[0]

    def reason(self, node: Node) -> str:
        """Say which condition chose a constant value. Return "" if the value was worked out."""
        reason = ""
        while isinstance(node, Conditional) and not self._rolled(node.condition):
            reason = self.of(node.condition)
            node = node.then if self._trace[node] else node.otherwise
        return reason if isinstance(node, Constant) else ""

    def only_repeats(self, node: Node) -> bool:
        """Tell whether a node did nothing but pass on one name's value."""
        while isinstance(node, Conditional):
            node = node.then if self._trace[node] else node.otherwise
        first = node.parts[0] if isinstance(node, Arithmetic) else node
        return isinstance(first, Name) and self.of(first) == self.of(node)

    def _within(self, node: Node, loosest: int) -> str:
        text, binding = self._text(node)
        return f"({text})" if binding > loosest else text

    def _text(self, node: Node) -> tuple[str, int]:  # noqa: C901 - one flat case a node
        match node:
            case Constant(value):
                return shown(value), _ATOM
            case Name(name):
                return self._name(name), _ATOM
            case Has(who, effect):
                verb = "is" if self._values[node.name] else "is not"
                return f"{'self' if who == 'me' else who} {verb} {effect}", _TEST
            case Arithmetic():
                return self._arithmetic(node)
            case Comparison():
                return self._comparison(node), _TEST
            case Logic():
                return self._logic(node)
            case Conditional(condition, then, otherwise):
                branch = then if self._trace[node] else otherwise
                if not self._rolled(condition):
                    return self._text(branch)
                return f"{self.of(branch)}, as {self.of(condition)}", _PHRASE
            case Dice():
                dice = rolled_pool(rolled) if (rolled := self._trace[node]) else "0 (no dice)"
                sizes = [self.of(part) for part in children(node) if self._rolled(part)]
                return (f"{dice}, from {' and '.join(sizes)}", _PHRASE) if sizes else (dice, _ATOM)
            case Roll(source):
                tree, trace = self._trace[node]
                text, binding = Working({}, trace)._text(tree)  # noqa: SLF001 - its own class
                if self._rolled(source):
                    return f"{text}, from {self.of(source)}", _PHRASE
                return text, binding
            case Call(name, arguments):
                call = f"{spoken(name)}({', '.join(self._within(a, _TEST) for a in arguments)})"
                return (call if name in FUNCTIONS else f"{shown(self._trace[node])} {call}"), _ATOM
            case Unary("not", operand):
                return self._text(operand)
            case Unary(sign, operand):
                return _SIGNS.get(sign, "") + self._within(operand, _ATOM), _ATOM

    def _name(self, name: str) -> str:
        value = self._values[name]
        if isinstance(value, bool):
            return spoken(name) if value else f"no {spoken(name)}"
        if isinstance(value, str):
            return f"{spoken(name)} {value}"
        return f"{shown(value)} {spoken(name)}"

    def _logic(self, node: Logic) -> tuple[str, int]:
        """Word the part that settled an `and` or `or`, or else all parts but absent effects."""
        read, value = self._trace[node]
        told = node.parts[:read]
        if bool(value) == (node.word == "or"):
            told = (*filter(self._rolled, told[:-1]), told[-1])
        told = tuple(part for part in told if not self._is_absence(part)) or told
        return self._text(told[0]) if len(told) == 1 else (", ".join(map(self.of, told)), _PHRASE)

    def _is_absence(self, node: Node) -> bool:
        if isinstance(node, Logic):
            return all(map(self._is_absence, node.parts[: self._trace[node][0]]))
        if isinstance(node, Unary):
            return self._is_absence(node.operand)
        return isinstance(node, Has) and not self._values[node.name]

    def _arithmetic(self, node: Arithmetic) -> tuple[str, int]:
        binding = _SUM if node.signs[0] in "+-" else _PRODUCT
        text = self._term(node.parts[0], binding)
        for sign, part in zip(node.signs, node.parts[1:], strict=True):
            if len(text) > MAX_WORKING:
                break
            if binding == _SUM and self._is_nothing(part):
                continue
            term = self._term(part, binding if sign == "+" else binding - 1)
            if (binding == _SUM and re.fullmatch(r"0( [\w ]+)?", term)) or (
                sign == "*" and self._is_one(part, term)
            ):
                continue
            if binding == _SUM and isinstance(part, (Name, Call)) and term.startswith("−"):
                text += f" {'−' if sign == '+' else '+'} {term[1:]}"
            else:
                text += f" {_SIGNS.get(sign, sign)} {term}"
            if sign == "//":
                text = f"floor({text})"
        return text, binding

    def _is_nothing(self, node: Node) -> bool:
        """Tell whether a node is a name that stands for 0, or a product of one that has no dice."""
        if isinstance(node, Arithmetic) and set(node.signs) == {"*"}:
            return any(map(self._is_nothing, node.parts)) and not self._rolled(node)
        return isinstance(node, (Name, Has)) and self._values[node.name] == 0

    def _is_one(self, node: Node, term: str) -> bool:
        """Tell whether a node is a plain or looked-up 1, which a product need not show."""
        return term == "1" or (
            isinstance(node, Call) and self._trace[node] == 1 and not self._rolled(node)
        )

    def _term(self, node: Node, loosest: int) -> str:
        """Word a part of a sum, where a yes or no stands as the number that it counts for."""
        if isinstance(node, Name) and isinstance(value := self._values[node.name], bool):
            return f"{int(value)} {spoken(node.name)}"
        if isinstance(node, Has):
            return f"{int(self._values[node.name])} {node.effect}"
        if isinstance(node, Comparison | Logic) and isinstance(value := self._trace[node][1], bool):
            return f"{int(value)} ({self.of(node)})"
        if isinstance(node, Unary) and node.sign == "not":
            return f"not({self._term(node.operand, _PHRASE)})"
        return self._within(node, loosest)

    def _comparison(self, node: Comparison) -> str:
        read, holds = self._trace[node]
        parts, signs = node.parts[:read], list(node.signs[: read - 1])
        if not holds:
            signs[-1] = _OPPOSITES[signs[-1]]
        if len(parts) == 2 and isinstance(parts[1], Constant) and isinstance(parts[1].value, str):
            return self.of(parts[0])  # `edge advantage` says all that there is to say.
        first, *rest = (self._term(part, _SUM) for part in parts)
        return first + "".join(f" {_SIGNS.get(s, s)} {t}" for s, t in zip(signs, rest, strict=True))

    def _rolled(self, node: Node) -> bool:
        if isinstance(node, (Name, Constant, Dice, Roll)):
            return node in self._trace
        return any(map(self._rolled, children(node)))
