"""Arithmetic in bounds and requirements: parsed against a whitelist and worked out exactly."""

from __future__ import annotations

import ast
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cpjudge.errors import did_you_mean
from cpjudge.input_spec.primes import is_prime

if TYPE_CHECKING:
    from fractions import Fraction

Number: TypeAlias = "int | Fraction"
Expression: TypeAlias = "int | Fraction | str | Operation"  # A constant, a name or an operation.
# The value of each name so far. It is a number, but "[a]" names the Elements of the array a.
Names: TypeAlias = dict[str, Any]
Columns: TypeAlias = dict[str, list[int]]  # The values of some names in each of many rows.

MOST_BITS = 13_000  # Python refuses to print an integer much longer than this.
MOST_CHARACTERS = 400  # Keeps the nesting far from the recursion limit.


class Operation(NamedTuple):
    operator: str
    operands: tuple[Expression, ...]


class Total(NamedTuple):
    """A figure over an array or a repeat. Expressions use it by `name`, such as `sum(n)`."""

    name: str
    function: str
    of: Expression
    letter: bytes = b""  # What `count` counts.


class BadSyntax(Exception):
    """Text that is not part of the spec's language. The caller knows its file and line."""


class OutOfRange(ArithmeticError):
    """A subscript lies outside its array."""


def divide(top: Number, bottom: Number) -> Number:
    """The exact quotient: an int if it is whole, and otherwise a Fraction."""
    if top % bottom == 0:
        return top // bottom
    from fractions import Fraction

    return Fraction(top, bottom)


def _power(base: Number, exponent: Number) -> Number:
    """The exact power. Raises ArithmeticError for a fractional or huge exponent."""
    if exponent.denominator != 1:
        raise ArithmeticError("an exponent must be a whole number")
    bits = math.log2(max(abs(base.numerator), base.denominator))  # It is 0 for 0, 1 and -1.
    if bits and abs(exponent.numerator) > MOST_BITS / bits:
        raise ArithmeticError("the power is too large")
    result: Number = base ** abs(exponent.numerator)
    return result if exponent >= 0 else divide(1, result)


def _gcd(*numbers: Number) -> int:
    if any(number.denominator != 1 for number in numbers):
        raise ArithmeticError("gcd needs whole numbers")
    return math.gcd(*map(int, numbers))


RULES = ("distinct", "sorted", "increasing", "disjoint")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_OPERATORS: dict[type[ast.AST], tuple[str, Callable[..., Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", divide),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.Pow: ("^", _power),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.And: ("and", lambda *truths: all(truths)),
    ast.Or: ("or", lambda *truths: any(truths)),
    ast.Not: ("not", operator.not_),
}
_SYMBOLS = {node: symbol for node, (symbol, _) in _OPERATORS.items()}
OPERATIONS = dict(_OPERATORS.values())
OPERATIONS.update(abs=abs, min=min, max=max, gcd=_gcd, prime=is_prime)
OPERATIONS["[]"] = lambda array, *subscripts: array.at(*subscripts)
_FUNCTIONS = {
    "abs": "abs(x)",
    "min": "min(a) or min(x, y)",
    "max": "max(a) or max(x, y)",
    "gcd": "gcd(x, y)",
    "prime": "prime(x)",
    "sum": "sum(a)",
    "len": "len(s)",
    "count": 'count(s, "x"), or as a whole condition such as count(a[i] < 0) >= 1',
}


def evaluate(expression: Expression, names: Mapping[str, Number]) -> Number:
    """The expression's exact value. May raise ArithmeticError."""
    if isinstance(expression, str):
        return names[expression]
    if not isinstance(expression, Operation):
        return expression
    symbol, operands = expression
    if symbol == "and":  # These two stop early, so that `k == 0 or n % k == 0` is safe.
        return all(evaluate(operand, names) for operand in operands)
    if symbol == "or":
        return any(evaluate(operand, names) for operand in operands)
    if len(operands) == 2:  # Nearly all operations are such, and this saves building a list.
        left, right = operands
        result: Number = OPERATIONS[symbol](evaluate(left, names), evaluate(right, names))
    else:
        result = OPERATIONS[symbol](*[evaluate(operand, names) for operand in operands])
    return result


def column_of(
    expression: Expression, columns: Columns, names: Names, rows: int
) -> Iterable[Number]:
    """The expression's value in each row. Taking them may raise ArithmeticError."""
    if not any(name in columns for name in names_in(expression)):
        return itertools.repeat(evaluate(expression, names), rows)
    if isinstance(expression, Operation):
        operands = [column_of(operand, columns, names, rows) for operand in expression.operands]
        return map(OPERATIONS[expression.operator], *operands)
    return columns[str(expression)]


def call(symbol: str, *operands: Expression) -> Expression:
    """The operation, or its result when every operand is a constant."""
    operation = Operation(symbol, operands)
    if names_in(operation):
        return operation
    result = evaluate(operation, {})
    return int(result) if isinstance(result, bool) else result


def parts_of(expression: Expression) -> Iterator[Expression]:
    """The expression, and every expression inside it."""
    yield expression
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from parts_of(operand)


def names_in(*expressions: Expression) -> list[str]:
    """Each name that the expressions use, once and in order."""
    names: list[str] = []
    for expression in expressions:
        if isinstance(expression, Operation):
            names += [name for name in names_in(*expression.operands) if name not in names]
        elif isinstance(expression, str) and expression not in names:
            names.append(expression)
    return names


def subscripts_in(*expressions: Expression) -> Iterator[tuple[Expression, ...]]:
    """For each `a[i][j]` in the expressions: the name of a's elements, i and j."""
    parts = (part for expression in expressions for part in parts_of(expression))
    return (p.operands for p in parts if isinstance(p, Operation) and p.operator == "[]")


def shown_expression(expression: Expression, inner: bool = False) -> str:
    """The expression as a user would write it. An `inner` one gets parentheses."""
    if not isinstance(expression, Operation):
        return str(expression)
    symbol, operands = expression
    if symbol == "[]":
        # The first operand is the array's name in brackets, such as "[a]".
        return str(operands[0])[1:-1] + "".join(f"[{shown_expression(s)}]" for s in operands[1:])
    if symbol.isalpha():
        return f"{symbol}({', '.join(map(shown_expression, operands))})"
    if symbol == "-" and operands[0] == 0:  # `-x` is stored as `0 - x`.
        return "-" + shown_expression(operands[1], inner=True)
    text = f" {symbol} ".join(shown_expression(operand, inner=True) for operand in operands)
    return f"({text})" if inner else text


def parse_expression(text: str, totals: dict[str, Total]) -> Expression:
    """The text as an expression. Each total in it is added to `totals`. Raises BadSyntax."""
    if len(text) > MOST_CHARACTERS:
        raise BadSyntax(f"an expression may have at most {MOST_CHARACTERS} characters.")
    if text.isascii() and text.isdigit():
        return int(text)
    source = " ".join(text.split()).replace("^", "**")
    source = source.replace("'**'", "'^'").replace('"**"', '"^"')  # In quotes it is a character.
    try:
        return _convert(ast.parse(source, mode="eval").body, source, totals)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadSyntax(
            f"cannot read {text.strip()!r}. Write arithmetic such as 2*10^5, n - 1 or n % 2 == 0."
        ) from None
    except ZeroDivisionError:
        raise BadSyntax(f"{text.strip()!r} divides by zero.") from None
    except ArithmeticError as error:
        raise BadSyntax(f"cannot work out {text.strip()!r}: {error}.") from None


def constant_of(text: str) -> int | None:
    """The whole number that some arithmetic comes to, if it has no names."""
    try:
        value = parse_expression(text, {})
    except BadSyntax:
        return None
    return value if isinstance(value, int) else None


def _convert(node: ast.expr, source: str, totals: dict[str, Total]) -> Expression:
    """Python's syntax tree as an expression, if all of it is allowed. Raises BadSyntax."""

    def each(*nodes: ast.expr) -> list[Expression]:
        return [_convert(child, source, totals) for child in nodes]

    def compared(side: ast.expr) -> Expression:
        """One side of a comparison. A character in quotes stands for its code."""
        if isinstance(side, ast.Constant) and isinstance(side.value, str) and len(side.value) == 1:
            return ord(side.value)
        return _convert(side, source, totals)

    match node:
        case ast.Name(id=name):
            return name
        case ast.Constant(value=value) if type(value) is int:  # True and False are not allowed.
            return value
        case ast.Constant(value=float()):
            return _decimal(ast.get_source_segment(source, node) or "")
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return call("-", 0, *each(operand))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return call("not", *each(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _SYMBOLS:
            return call(_SYMBOLS[type(op)], *each(left, right))
        case ast.BoolOp(op=joint, values=values):
            return call(_SYMBOLS[type(joint)], *each(*values))
        case ast.Compare(ops=ops) if all(type(op) in _SYMBOLS for op in ops):
            sides = list(map(compared, (node.left, *node.comparators)))
            # A chain such as `a < b < c` becomes `a < b and b < c`.
            links = [call(_SYMBOLS[type(op)], *sides[i : i + 2]) for i, op in enumerate(ops)]
            return links[0] if len(links) == 1 else call("and", *links)
        case ast.Subscript(value=ast.Name(id=name), slice=at):
            subscripts = at.elts if isinstance(at, ast.Tuple) else [at]
            return Operation("[]", (f"[{name}]", *each(*subscripts)))
        case ast.Subscript(value=ast.Subscript(value=ast.Name(id=name), slice=row), slice=at):
            return Operation("[]", (f"[{name}]", *each(row, at)))
        case ast.Call(func=ast.Name(id=function), args=arguments, keywords=[]):
            match function, arguments:
                case ("abs" | "prime", [_]) | ("min" | "max" | "gcd", [_, _, *_]):
                    return call(function, *each(*arguments))
                case ("sum" | "min" | "max", [of]) | ("len", [ast.Name() as of]):
                    total = Total(_shown(node), function, each(of)[0])
                case "count", [ast.Name(id=name), ast.Constant(str(letter))] if len(letter) == 1:
                    total = Total(ast.unparse(node), function, name, letter.encode())
                case _ if function in _FUNCTIONS:
                    raise BadSyntax(f"write {function} as {_FUNCTIONS[function]}.")
                case _ if function in RULES:
                    raise BadSyntax(f"{function}(...) must be a whole item of 'require'.")
                case _:
                    raise BadSyntax(
                        f"there is no function '{function}'; there are {', '.join(_FUNCTIONS)}."
                        + did_you_mean(function, [*_FUNCTIONS, *RULES])
                    )
            # Only a total gets here. The expression refers to it by name, such as "sum(a)".
            return totals.setdefault(total.name, total).name
    raise BadSyntax(
        f"{_shown(node)!r} is not allowed here. Use numbers, earlier names, + - * / // % ^, "
        f"comparisons, and, or, not, and {', '.join(_FUNCTIONS)}."
    )


def _shown(node: ast.expr) -> str:
    return ast.unparse(node).replace(" ** ", "^")


def _decimal(text: str) -> Number:
    """The literal's exact value: as floats, 1e18 + 1 and 0.1 would be off."""
    digits, _, exponent = text.lower().replace("_", "").partition("e")
    whole, _, fraction = digits.partition(".")
    value = int(whole + fraction) * _power(10, int(exponent or 0) - len(fraction))
    return divide(value, 1)  # This turns a whole Fraction into an int.
