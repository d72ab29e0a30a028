"""Which names each expression can see, and where each total and requirement is decided."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.spec.expressions import Call, Expression, Total, call, names_in
from cpjudge.spec.nodes import Check, Field, Line, Node, Repeat, fields_in


def bind(
    path: Path, body: tuple[Node, ...], checks: list[Check], totals: dict[str, Total]
) -> tuple[Node, ...]:
    """The body with its totals, checks and hints in place. Raises ProblemError."""
    binder = _Binder(path, body, checks, totals)
    bound = binder.body(body, set())
    for check in checks:
        if check not in binder.placed:
            for name in names_in(check.holds):
                if name not in binder.ever_seen:
                    raise binder.unknown(name, check.line)
            raise ProblemError(
                f"require: {check.text!r} can never be decided: it is always false, or its names "
                "belong to different repeats. Use sum, min or max over a repeat.",
                path,
                check.line,
            )
    return bound


class _Binder:
    def __init__(
        self, path: Path, body: tuple[Node, ...], checks: list[Check], totals: dict[str, Total]
    ) -> None:
        self.path = path
        self.checks = checks
        self.totals = totals
        self.fields = {field.name: field for field in fields_in(body)}
        self.placed: set[Check] = set()
        self.ever_seen: set[str] = set()
        self.pending: list[Check] = []

    def body(self, nodes: Sequence[Node], seen: set[str]) -> tuple[Node, ...]:
        """Adds to `seen` the names that the nodes define."""
        outer = self.pending
        self.pending = list(_hints(nodes))
        bound: list[Node] = []
        for node in nodes:
            if isinstance(node, Line):
                bound.append(self.line(node, seen))
            elif isinstance(node, Repeat):
                bound.append(self.repeat(node, seen))
            else:
                options = tuple(self.line(option, set(seen)) for option in node.options)
                bound.append(node._replace(options=options))
        self.pending = outer
        return tuple(bound)

    def line(self, line: Line, seen: set[str]) -> Line:
        return Line(tuple(self.field(field, seen) for field in line.fields))

    def repeat(self, repeat: Repeat, seen: set[str]) -> Repeat:
        self.require_seen([repeat.times], seen, repeat.line)
        self.require_length(repeat.times, repeat.line)
        inside = set(seen)
        body = self.body(repeat.body, inside)
        totals = tuple(
            total
            for total in self.totals.values()
            if total.function in ("sum", "min", "max") and _completes(total.of, inside, seen)
        )
        before = set(seen)
        seen.update(total.name for total in totals)
        return repeat._replace(body=body, totals=totals, checks=self.decided(seen, before))

    def field(self, field: Field, seen: set[str]) -> Field:
        for part in filter(None, (field, field.weights)):
            self.require_seen([part.low, part.high, *part.shape], seen, field.line)
            if not names_in(part.low, part.high) and part.shape != (0,):
                low, high = part.bounds({})
                if low > high:
                    message = f"'{field.declared}' allows no value. Put the lower bound first."
                    raise ProblemError(message, self.path, field.line)
        for length in field.shape:
            self.require_length(length, field.line)
        # Arrays stand in `seen` too, with a mark that keeps expressions from using them.
        if field.name in seen or f"[{field.name}]" in seen:
            message = f"'{field.name}' is already the name of an earlier variable. Rename one."
            raise ProblemError(message, self.path, field.line)
        before = set(seen)
        seen.add(field.name if field.is_number else f"[{field.name}]")
        totals = tuple(t for t in self.totals.values() if t.name not in seen and _over(t, field))
        seen.update(total.name for total in totals)
        hints = tuple(hint for hint in self.pending if _completes(hint.holds, seen, before))
        return field._replace(totals=totals, checks=self.decided(seen, before), hints=hints)

    def decided(self, seen: set[str], before: set[str]) -> tuple[Check, ...]:
        self.ever_seen |= seen
        checks = tuple(check for check in self.checks if _completes(check.holds, seen, before))
        self.placed.update(checks)
        return checks

    def require_seen(self, expressions: list[Expression], seen: set[str], line: int) -> None:
        for name in names_in(*expressions):
            if name not in seen:
                raise self.unknown(name, line)

    def require_length(self, length: Expression, line: int) -> None:
        if not isinstance(length, str | Call) and (length < 0 or length.denominator != 1):
            message = f"a length comes to {length}. It must be a whole number, 0 or more."
            raise ProblemError(message, self.path, line)

    def unknown(self, name: str, line: int) -> ProblemError:
        field = self.fields.get(name)
        if name in self.totals:
            for inner in names_in(self.totals[name].of):
                if inner not in self.fields and inner not in self.totals:
                    return self.unknown(inner, line)
            message = (
                f"{name} cannot be worked out here. sum, min and max need an earlier array of "
                "numbers, or numbers from a repeat that has ended; len needs an array or a "
                "string; count needs a string or grid and one of its characters."
            )
        elif field is None:
            message = f"there is no variable '{name}'.{did_you_mean(name, list(self.fields))}"
        elif not field.is_number:
            message = f"'{name}' is not one number. Use len({name}), sum({name}), min or max."
        else:
            message = (
                f"'{name}' (line {field.line}) is not known here. An expression can use earlier "
                "names only, and not those of a repeat that has ended."
            )
        return ProblemError(message, self.path, line)


def _completes(expression: Expression, seen: set[str], before: set[str]) -> bool:
    names = names_in(expression)
    return seen.issuperset(names) and not before.issuperset(names)


def _over(total: Total, field: Field) -> bool:
    if total.of != field.name or not field.shape or field.kind == "graph":
        return False
    if total.function == "count":
        return total.letter in field.symbols
    return total.function == "len" or not field.symbols


def _hints(nodes: Sequence[Node]) -> Iterator[Check]:
    """Nested fields give none, since an input need not have them."""
    for node in nodes:
        if isinstance(node, Repeat):
            needs = _length_needs(node.times)
            yield from (Check(need, "a whole number of repeats", node.line) for need in needs)
        elif isinstance(node, Line):
            yield from (Check(need, f.declared, f.line) for f in node.fields for need in _needs(f))


def _length_needs(length: Expression) -> Iterator[Expression]:
    if isinstance(length, Call):
        yield call(">=", length, 0)
        yield call("==", call("%", length, 1), 0)


def _needs(field: Field) -> Iterator[Expression]:
    """What must be true of earlier variables for the field to have any value at all."""
    for length in field.shape:
        yield from _length_needs(length)
    if not field.shape:
        yield call("<=", field.low, field.high)
    elif field.kind == "graph":
        yield from _graph_needs(field)
        if field.weights:
            yield from _needs(field.weights)
    elif "distinct" in field.flags and not field.decimals:
        cells = field.shape[0] if len(field.shape) == 1 else call("*", *field.shape)
        yield call("<=", cells, call("+", call("-", field.high, field.low), 1))


def _graph_needs(field: Field) -> Iterator[Expression]:
    vertices, edges = field.shape
    flags, fewer = field.flags, call("-", vertices, 1)
    if "tree" in flags:
        return
    if "connected" in flags:
        yield call(">=", edges, fewer)
    if "acyclic" in flags and "directed" not in flags:
        yield call("<=", edges, call("max", fewer, 0))
    elif "simple" in flags:
        both_ways = "directed" in flags and "acyclic" not in flags
        yield call("<=", call("*", edges, 1 if both_ways else 2), call("*", vertices, fewer))
    else:
        yield call("or", call("<=", edges, 0), call(">=", vertices, 1 + ("acyclic" in flags)))
