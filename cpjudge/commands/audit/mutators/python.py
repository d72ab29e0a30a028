"""Mistakes in Python. The syntax tree says where; the text is changed, so lines stay as written."""

from __future__ import annotations

import ast
import itertools
import re
import warnings
from collections.abc import Iterator

from cpjudge.commands.audit.mutators.edits import (
    COMPARISONS,
    OPERATORS,
    Edit,
    Kind,
    MutationSite,
    near_misses,
)

_COMPARISONS = COMPARISONS | {
    "in": ("not in",),
    "not in": ("in",),
    "is": ("is not",),
    "is not": ("is",),
}
_OPERATORS = OPERATORS | {"//": "/", "%": "//", "/": "//", "**": "*", "<<": ">>", ">>": "<<"}
_OPPOSITES = [("min", "max"), ("any", "all"), ("floor", "ceil"), ("bisect_left", "bisect_right")]
_CALLS = {one: other for pair in _OPPOSITES for one, other in (pair, pair[::-1])} | {
    "sorted": "list",
    "reversed": "iter",
    "popleft": "pop",
    "appendleft": "append",
    "bisect": "bisect_left",
}
_BINDS_TIGHTLY = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Pow)
_SYMBOL = re.compile(r"#.*|(not\s+in|is\s+not|\w+|[-+*/%&|^<>=!@]+)")
_NEWLINE = re.compile(r"\r\n|\r|\n")
# Python's integers never overflow, but a contestant's may. `int32(...)` is what the user sees.
_WRAP = "(lambda v: (v + 2**31) % 2**32 - 2**31 if v.__class__ is (0).__class__ else v)"


def parse(text: str) -> ast.Module | None:
    """The tree, if the text compiles."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "<mutant>", "exec", dont_inherit=True)
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def sites_in(text: str) -> Iterator[MutationSite]:
    tree = parse(text)
    source = _Source(text)
    todo: list[tuple[ast.AST, ast.AST]] = [(tree, tree)] if tree else []
    bound: set[str] = set()
    while todo:
        node, parent = todo.pop()
        if _is_beside_the_point(node) or not source.knows_place_of(node):
            continue
        if isinstance(node, ast.stmt):
            yield from _in_statement(source, node, bound)
            yield from _out_of_order(source, node)
        elif isinstance(node, ast.expr):
            yield from _in_expression(source, node, parent)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        todo += [(child, node) for child in reversed(_children(node))]


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(found.end() for found in _NEWLINE.finditer(text))]

    def span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def of(self, node: ast.expr | ast.stmt) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def replace(
        self, kind: Kind, node: ast.expr | ast.stmt, new: str, change: str = ""
    ) -> MutationSite:
        return MutationSite(kind, Edit(*self.span(node), new), change)

    def symbol(self, left: ast.expr, right: ast.expr) -> Edit:
        """The operator between two operands, past any brackets and comments."""
        found = _SYMBOL.finditer(self.text, self.span(left)[1], self.span(right)[0])
        symbols = (Edit(*match.span(), " ".join(match[1].split())) for match in found if match[1])
        return next(symbols, Edit(0, 0, ""))

    def knows_place_of(self, node: ast.AST) -> bool:
        """Before Python 3.12, positions inside an f-string may be wrong."""
        if not isinstance(node, ast.FormattedValue):
            return True
        again = parse(f"({self.of(node.value)})")
        return again is not None and ast.unparse(again) == ast.unparse(node.value)

    def _offset(self, line: int, column_bytes: int) -> int:
        start = self._starts[min(line, len(self._starts)) - 1]
        head = self.text[start : start + column_bytes].encode()[:column_bytes]
        return start + len(head.decode(errors="ignore"))


def _children(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call) and _name_of(node.func) in ("setrecursionlimit", "stack_size"):
        return []
    notes = (getattr(node, "annotation", None), getattr(node, "returns", None))
    return [child for child in ast.iter_child_nodes(node) if child not in notes]


def _is_beside_the_point(node: ast.AST) -> bool:
    """Code that says nothing about the answer."""
    match node:
        case ast.Assert() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
        case ast.Compare(ast.Name("__name__")):
            return True
        case ast.Expr(ast.Call(keywords=keywords)):
            return any(_name_of(keyword.value) == "stderr" for keyword in keywords)
    return False


def _in_statement(source: _Source, node: ast.stmt, bound: set[str]) -> Iterator[MutationSite]:
    match node:
        case ast.Break():
            yield source.replace("statement", node, "continue")
        case ast.Continue():
            yield source.replace("statement", node, "break")
        case ast.While(test, orelse=[]) if not isinstance(test, ast.Constant):
            start = source.span(node)[0]
            yield MutationSite("statement", Edit(start, start + len("while"), "if"))
        case ast.AugAssign(target, _, value):
            at = source.symbol(target, value)
            if new := _OPERATORS.get(at.text[:-1]):
                yield MutationSite("operator", at._replace(text=f"{new}="))
        case ast.Assign([ast.Name(name)], value) if name not in bound and _is_a_start(value):
            yield source.replace("constant", value, "0")
    if _can_be_forgotten(node, bound):
        yield source.replace("statement", node, "pass", "drop the statement")


def _is_a_start(value: ast.expr) -> bool:
    """What a running best starts from, where 0 is the usual mistake."""
    match value:
        case ast.Subscript(ast.Name(), ast.Constant(0)) | ast.Call(args=[ast.Constant("-inf")]):
            return True
    return ast.unparse(value).startswith("-")


def _out_of_order(source: _Source, loop: ast.stmt) -> Iterator[MutationSite]:
    """In a loop, a variable changed before the statement that uses it, rather than after."""
    body = loop.body if isinstance(loop, ast.For | ast.While) else []
    for first, second in itertools.pairwise(body):
        used = {part.id for part in ast.walk(first) if isinstance(part, ast.Name)}
        if _changed_by(second) in used and not isinstance(first, ast.For | ast.While):
            (start, middle), (later, end) = source.span(first), source.span(second)
            swapped = source.of(second) + source.text[middle:later] + source.of(first)
            yield MutationSite("statement", Edit(start, end, swapped), "swap two statements")


def _changed_by(node: ast.stmt) -> str:
    match node:
        case ast.Assign([target]) | ast.AugAssign(target):
            while isinstance(target, ast.Subscript):
                target = target.value
            return _name_of(target)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return name
    return ""


def _can_be_forgotten(node: ast.stmt, bound: set[str]) -> bool:
    """Without a name's first assignment, a program only crashes."""
    if isinstance(node, ast.Assign):
        names = (part for target in node.targets for part in ast.walk(target))
        stored = (n.id for n in names if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        return all(name in bound for name in stored)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return _name_of(node.value.func) != "main"
    return isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Delete | ast.Return)


def _in_expression(source: _Source, node: ast.expr, parent: ast.AST) -> Iterator[MutationSite]:
    match node:
        case ast.Compare(left, _, others):
            for pair in itertools.pairwise([left, *others]):
                at = source.symbol(*pair)
                for new in _COMPARISONS.get(at.text, ()):
                    yield MutationSite("comparison", at._replace(text=new))
        case ast.BoolOp(operator, values):
            at = source.symbol(values[0], values[1])
            yield MutationSite(
                "logic", at._replace(text="or" if isinstance(operator, ast.And) else "and")
            )
            for value in values:
                neutral = str(isinstance(operator, ast.And))
                yield source.replace("logic", value, neutral, "drop this part of the condition")
        case ast.UnaryOp(ast.Not() | ast.USub()):
            start = source.span(node)[0]
            sign = re.match(r"not\s*|-", source.of(node))
            if sign:
                kind: Kind = "operator" if sign[0] == "-" else "logic"
                yield MutationSite(kind, Edit(start, start + sign.end(), ""))
        case ast.BinOp():
            yield from _in_arithmetic(source, node)
        case ast.Constant(bool() as value):
            yield source.replace("constant", node, str(not value))
        case ast.Constant(int() as value) if value.bit_length() < 256:
            for other in near_misses(value, isinstance(parent, ast.Compare)):
                yield source.replace("constant", node, str(other))
        case ast.Constant(float() as value) if value < float("inf"):
            yield source.replace("constant", node, repr(value / 10 if value else 1.0))
        case ast.Slice(lower, upper):
            yield from _off_by_one(source, [end for end in (lower, upper) if end])
        case ast.Call():
            yield from _in_call(source, node)


def _in_arithmetic(source: _Source, node: ast.BinOp) -> Iterator[MutationSite]:
    at = source.symbol(node.left, node.right)
    if isinstance(node.left, ast.List | ast.JoinedStr) or _is_text(node.left):
        return  # Repeating a list or formatting a string has no near neighbour.
    if new := _OPERATORS.get(at.text):
        yield MutationSite("operator", at._replace(text=new))
    if at.text == "%":
        yield MutationSite(
            "operator", Edit(at.start, source.span(node)[1], ""), "drop the remainder"
        )
        if isinstance(node.left, ast.BinOp):
            yield _in_32_bits(source, node.left)


def _in_call(source: _Source, node: ast.Call) -> Iterator[MutationSite]:
    name = _name_of(node.func)
    end = source.span(node.func)[1]
    if name in _CALLS or name == "abs":
        yield MutationSite("call", Edit(end - len(name), end, _CALLS.get(name, "")))
    values = [part for part in node.args if not isinstance(part, ast.Starred | ast.GeneratorExp)]
    if name in ("min", "max") and len(values) == len(node.args) == 2 and not node.keywords:
        for kept in values:
            text = source.of(kept) if isinstance(kept, _BINDS_TIGHTLY) else f"({source.of(kept)})"
            yield source.replace("call", node, text, f"forget one side of '{name}'")
    elif name == "range":
        yield from _off_by_one(source, values[:2])
    elif name == "print":
        words = ast.Constant | ast.JoinedStr | ast.IfExp
        yield from (_in_32_bits(source, part) for part in values if not isinstance(part, words))


def _off_by_one(source: _Source, ends: list[ast.expr]) -> Iterator[MutationSite]:
    for end in ends:
        last = end.right if isinstance(end, ast.BinOp) else getattr(end, "operand", end)
        is_scaled = isinstance(end, ast.BinOp) and not isinstance(end.op, ast.Add | ast.Sub)
        if isinstance(last, ast.Constant) and not is_scaled:
            continue  # Changing the constant does the same.
        text = source.of(end)
        is_sum = isinstance(end, ast.BinOp) and isinstance(end.op, _ARITHMETIC)
        whole = text if is_sum or isinstance(end, _BINDS_TIGHTLY) else f"({text})"
        yield from (source.replace("bound", end, f"{whole} {sign} 1") for sign in "-+")


def _in_32_bits(source: _Source, node: ast.expr) -> MutationSite:
    start, end = source.span(node)
    shown = Edit(start, end, f"int32({source.of(node)})")
    real = shown._replace(text=f"{_WRAP}({source.of(node)})")
    return MutationSite("narrowing", shown, "keep the value in 32 bits", (real,))


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)


def _name_of(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")
