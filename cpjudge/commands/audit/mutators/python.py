"""Mistakes in Python. The syntax tree says where; the text is changed, so lines stay as written."""

from __future__ import annotations

import ast
import itertools
import re
import warnings
from collections.abc import Iterator, Sequence

from cpjudge.commands.audit.mutators.edits import (
    COMPARISONS,
    OPERATORS,
    Edit,
    Kind,
    Mistake,
    both_ways,
    near_misses,
)

_COMPARISONS = COMPARISONS | {"in": ("not in",), "not in": ("in",)}
_COMPARISONS |= {"is": ("is not",), "is not": ("is",)}
_OPERATORS = OPERATORS | {"//": "/", "%": "//", "/": "//", "**": "*", "<<": ">>", ">>": "<<"}
_CALLS = both_ways(min="max", any="all", floor="ceil", bisect_left="bisect_right")
_CALLS |= {"abs": "", "sorted": "list", "reversed": "iter", "bisect": "bisect_left"}
_CALLS |= {"popleft": "pop", "appendleft": "append"}
_NEEDS_NO_BRACKETS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Pow)
# Only an operator fills group 1. A comment is matched so that the signs in it are passed over.
_COMMENT_OR_OPERATOR = re.compile(r"#.*|(not\s+in|is\s+not|\w+|[-+*/%&|^<>=!@]+)")
# Python's integers never overflow, but a contestant's may. `int32(...)` is what the user sees.
_INT32 = "(lambda v: (v + 2**31) % 2**32 - 2**31 if v.__class__ is (0).__class__ else v)"


def compiled(source: str | bytes, flags: int = 0) -> object:
    """What `compile` gives; None if the source does not compile."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(source, "<mutant>", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _parse(text: str) -> ast.Module | None:
    """The syntax tree. Its columns count bytes, so each character is first made one byte long."""
    tree = compiled(re.sub(r"[^\x00-\x7f]", "_", text), ast.PyCF_ONLY_AST)
    return tree if isinstance(tree, ast.Module) else None


class _Source:
    """The text of each node."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]

    def start(self, node: ast.expr | ast.stmt) -> int:
        return self._line_starts[node.lineno - 1] + node.col_offset

    def end(self, node: ast.expr | ast.stmt) -> int:
        return self._line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    def of(self, node: ast.expr | ast.stmt) -> str:
        return self.text[self.start(node) : self.end(node)]

    def as_operand(self, node: ast.expr) -> str:
        return self.of(node) if isinstance(node, _NEEDS_NO_BRACKETS) else f"({self.of(node)})"

    def replace(self, kind: Kind, node: ast.expr | ast.stmt, new: str, change: str = "") -> Mistake:
        return Mistake(kind, Edit(self.start(node), self.end(node), new), change)

    def operator(self, left: ast.expr, right: ast.expr) -> tuple[int, int, str]:
        """The start, end and text of the operator between two operands."""
        matches = _COMMENT_OR_OPERATOR.finditer(self.text, self.end(left), self.start(right))
        found = next(match for match in matches if match[1])
        return found.start(), found.end(), " ".join(found[1].split())


def mistakes_in(text: str) -> Iterator[Mistake]:
    source, tree = _Source(text), _parse(text)
    assigned: set[str] = set()  # The names that earlier code gives a value.
    # Each node with its parent. They are taken in the order of the source, as `assigned` needs.
    todo: list[tuple[ast.AST, ast.AST]] = [(tree, tree)] if tree else []
    while todo:
        node, parent = todo.pop()
        if _is_left_alone(source, node):
            continue
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()):
                assigned.add(name)
            case ast.stmt():
                yield from _in_statement(source, node, assigned)
            case ast.expr():
                yield from _in_expression(source, node, parent)
        # Type hints do not change the answer, so they are not entered.
        hints = getattr(node, "annotation", None), getattr(node, "returns", None)
        children = [child for child in ast.iter_child_nodes(node) if child not in hints]
        todo += [(child, node) for child in reversed(children)]


def _is_left_alone(source: _Source, node: ast.AST) -> bool:
    """Whether the code says nothing about the answer, or its place in the text is unknown."""
    match node:
        case ast.Assert() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
        case ast.Compare(ast.Name("__name__")):
            return True
        case ast.Expr(ast.Call(keywords=keywords)):
            return any(_name_of(keyword.value) == "stderr" for keyword in keywords)
        case ast.Call(function):
            return _name_of(function) in ("setrecursionlimit", "stack_size")
        case ast.FormattedValue(value):  # Before Python 3.12, places in an f-string may be wrong.
            # The place is right if the text there parses to the same expression.
            again = _parse(f"({source.of(value)})")
            return again is None or ast.unparse(again) != ast.unparse(value)
    return False


def _in_statement(source: _Source, node: ast.stmt, assigned: set[str]) -> Iterator[Mistake]:
    match node:
        case ast.Break():
            yield source.replace("statement", node, "continue")
        case ast.Continue():
            yield source.replace("statement", node, "break")
        # A `while True` nearly always has a `break`, which would not compile in an `if`.
        case ast.While(test, orelse=[]) if not isinstance(test, ast.Constant):
            start = source.start(node)
            yield Mistake("statement", Edit(start, start + len("while"), "if"))
        case ast.AugAssign(target, _, value):
            start, end, old = source.operator(target, value)
            if new := _OPERATORS.get(old.removesuffix("=")):
                yield Mistake("operator", Edit(start, end, f"{new}="))
        case ast.Assign([ast.Name(name)], value) if name not in assigned:
            # A running best, such as `a[0]`, `-1` or `float("-inf")`, is often started from 0.
            if re.fullmatch(r"\w+\[0\]|-.+|[\w.]+\(.-inf.\)", source.of(value)):
                yield source.replace("constant", value, "0")
    if _can_be_forgotten(node, assigned):
        yield source.replace("statement", node, "pass", "drop the statement")
    if isinstance(node, ast.For | ast.While):
        yield from _out_of_order(source, node.body)


def _can_be_forgotten(node: ast.stmt, assigned: set[str]) -> bool:
    """Whether to try dropping the statement. Without `main()`, a program just does nothing."""
    match node:
        case ast.Assign(targets):  # Without a name's first assignment, a program only crashes.
            names = (n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))
            return all(name.id in assigned for name in names if isinstance(name.ctx, ast.Store))
        case ast.Expr(ast.Call(function)):
            return _name_of(function) != "main"
    return isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Delete | ast.Return)


def _out_of_order(source: _Source, body: list[ast.stmt]) -> Iterator[Mistake]:
    """In a loop, a variable changed before the statement that uses it, rather than after."""
    for first, second in itertools.pairwise(body):
        used = {part.id for part in ast.walk(first) if isinstance(part, ast.Name)}
        if _changed_by(second) in used and not isinstance(first, ast.For | ast.While):
            between = source.text[source.end(first) : source.start(second)]
            swapped = source.of(second) + between + source.of(first)
            edit = Edit(source.start(first), source.end(second), swapped)
            yield Mistake("statement", edit, "swap two statements")


def _changed_by(node: ast.stmt) -> str:
    """The variable that the statement assigns to, or calls a method of."""
    match node:
        case ast.Assign([target]) | ast.AugAssign(target):
            while isinstance(target, ast.Subscript):
                target = target.value
            return _name_of(target)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return name
    return ""


def _in_expression(source: _Source, node: ast.expr, parent: ast.AST) -> Iterator[Mistake]:
    match node:
        case ast.Compare(left, _, others):
            for pair in itertools.pairwise([left, *others]):
                start, end, old = source.operator(*pair)
                for new in _COMPARISONS.get(old, ()):
                    yield Mistake("comparison", Edit(start, end, new))
        case ast.BoolOp(_, values):
            start, end, old = source.operator(values[0], values[1])
            other, neutral = ("or", "True") if old == "and" else ("and", "False")
            yield Mistake("logic", Edit(start, end, other))
            for value in values:
                yield source.replace("logic", value, neutral, "drop this part of the condition")
        case ast.UnaryOp() if sign := re.match(r"not\s*|-", source.of(node)):
            edit = Edit(source.start(node), source.start(node) + sign.end(), "")
            yield Mistake("operator" if sign[0] == "-" else "logic", edit)
        case ast.BinOp(ast.List() | ast.JoinedStr() | ast.Constant(str() | bytes())):
            pass  # Repeating a list or formatting a string has no near miss.
        case ast.BinOp(left, _, right):
            start, end, old = source.operator(left, right)
            if old in _OPERATORS:
                yield Mistake("operator", Edit(start, end, _OPERATORS[old]))
            if old == "%":
                yield Mistake("operator", Edit(start, source.end(node), ""), "drop the remainder")
                if isinstance(left, ast.BinOp):  # In C, `a * b % m` can overflow before the `%`.
                    yield _in_32_bits(source, left)
        case ast.Constant(bool() as truth):
            yield source.replace("constant", node, str(not truth))
        # A huge integer is left alone, since `str` refuses one with thousands of digits.
        case ast.Constant(int() as whole) if whole.bit_length() < 256:
            for number in near_misses(whole, isinstance(parent, ast.Compare)):
                yield source.replace("constant", node, str(number))
        case ast.Constant(float() as real) if real < float("inf"):
            yield source.replace("constant", node, repr(real / 10 if real else 1.0))
        case ast.Slice(lower, upper):
            yield from _off_by_one(source, [bound for bound in (lower, upper) if bound])
        case ast.Call():
            yield from _in_call(source, node)


def _in_call(source: _Source, node: ast.Call) -> Iterator[Mistake]:
    name, end = _name_of(node.func), source.end(node.func)
    if name in _CALLS:
        yield Mistake("call", Edit(end - len(name), end, _CALLS[name]))
    # `*a` and a generator each stand for many values, so they are left out.
    values = [part for part in node.args if not isinstance(part, ast.Starred | ast.GeneratorExp)]
    if name in ("min", "max") and len(values) == len(node.args) == 2 and not node.keywords:
        for kept in map(source.as_operand, values):
            yield source.replace("call", node, kept, f"forget one side of '{name}'")
    elif name == "range":
        yield from _off_by_one(source, values[:2])  # The start and the stop, but not the step.
    elif name == "print":
        words = ast.Constant | ast.JoinedStr | ast.IfExp  # Seldom a computed number.
        yield from (_in_32_bits(source, part) for part in values if not isinstance(part, words))


def _off_by_one(source: _Source, bounds: Sequence[ast.expr]) -> Iterator[Mistake]:
    """Each bound with `- 1` and with `+ 1`, unless it is like `5` or `n + 2`."""
    for bound in bounds:
        match bound:
            case ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
                continue  # Changing the constant does the same.
            case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant()):
                continue
        # Arithmetic binds at least as tightly as the `+ 1`, so it needs no brackets.
        is_arithmetic = isinstance(bound, ast.BinOp) and isinstance(bound.op, _ARITHMETIC)
        text = source.of(bound) if is_arithmetic else source.as_operand(bound)
        yield from (source.replace("bound", bound, f"{text} {sign} 1") for sign in "-+")


def _in_32_bits(source: _Source, node: ast.expr) -> Mistake:
    shown = Edit(source.start(node), source.end(node), f"int32({source.of(node)})")
    real = shown._replace(new=f"{_INT32}({source.of(node)})")
    return Mistake("narrowing", shown, "keep the value in 32 bits", (real,))


def _name_of(node: ast.expr) -> str:
    """The name of a variable or of an attribute; nothing for any other expression."""
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
