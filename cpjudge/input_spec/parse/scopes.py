"""Which names each expression can see, and where each total and requirement is decided.

A field also gets a lookahead: what later fields need of it, such as room for m edges.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.input_spec.expressions import (
    Expression,
    Operation,
    Total,
    call,
    names_in,
    subscripts_in,
)
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    Node,
    Repeat,
    Rule,
    fields_in,
    repeats_in,
)


def bind(
    path: Path,
    body: tuple[Node, ...],
    checks: list[Condition],
    rules: list[Rule],
    totals: dict[str, Total],
) -> tuple[Node, ...]:
    """The body with totals, conditions and rules attached to its nodes. Raises ProblemError."""
    binder = _Binder(path, body, checks, rules, totals)
    bound = binder.body(body, set())
    # Whatever no node has taken is an error. `require_seen` has the message for an unknown name.
    for check in binder.checks:
        if check not in binder.placed:
            binder.require_seen([*check.names], binder.ever_seen, check.line)
            raise ProblemError(
                f"require: {check.text!r} can never be decided: it is always false, or its names "
                "belong to different repeats. Use sum, min or max over a repeat.",
                path,
                check.line,
            )
    for rule in rules:
        if rule not in binder.placed:
            binder.require_seen(_resolved(rule, binder.ever_seen), binder.ever_seen, rule.line)
            raise ProblemError(
                f"require: {rule.text!r} compares the passes of a repeat, so it needs names from "
                "one repeat. For an array, write distinct, sorted or increasing after its type.",
                path,
                rule.line,
            )
    return bound


def flag_rules(field: InputField) -> tuple[Rule, ...]:
    """What `distinct` and `sorted` say of a variable that comes once in each pass."""
    flags = field.flags & {"distinct", "sorted"}
    name = field.elements_name  # Other forms of a OneOf may have a number of the same name.
    # Distinct and sorted together are one rule.
    kinds = ["increasing"] if len(flags) == 2 else flags
    return tuple(Rule(kind, (name,), field.declared, field.line) for kind in kinds)


def _resolved(rule: Rule, seen: set[str]) -> list[Expression]:
    """Its expressions, where the bare name of an array or a word stands for its elements."""
    whole = rule.kind != "disjoint"  # That rule takes the two ends of an interval, not arrays.
    return [
        f"[{of}]" if whole and isinstance(of, str) and f"[{of}]" in seen else of for of in rule.of
    ]


class _Binder:
    """Goes through the spec once. `seen` is always the set of names known at that point."""

    def __init__(
        self,
        path: Path,
        body: tuple[Node, ...],
        checks: list[Condition],
        rules: list[Rule],
        totals: dict[str, Total],
    ) -> None:
        self.path = path
        self.rules = rules
        self.totals = totals
        self.fields = {field.name: field for field in fields_in(body)}
        self.placed: set[Condition | Rule] = set()  # Those that some node has taken.
        self.ever_seen: set[str] = set()
        self.pending: list[Condition] = []  # The lookahead of the current body.
        self.form_names: list[set[str]] = []  # What each form of a OneOf in this repeat can see.
        # The rules that flags give this repeat. It is None outside all repeats.
        self.flagged: list[Rule] | None = None
        known = {*self.fields, *totals, *(repeat.index_name for repeat in repeats_in(body))}
        self.checks = [c._replace(indices=_indices(c.holds, known)) for c in checks]
        for check in self.checks:
            if check.is_count and not check.indices:
                message = "count needs a subscript that is no variable, as in count(a[i] < 0)."
                raise ProblemError(f"require: {message}", path, check.line)
        self.subscripts = _subscripts_used(body, checks, rules, totals)

    def body(self, nodes: Sequence[Node], seen: set[str]) -> tuple[Node, ...]:
        """The nodes, bound. The names that they define are added to `seen`."""
        outer = self.pending
        self.pending = list(_lookahead_of(nodes))
        bound: list[Node] = []
        for node in nodes:
            if isinstance(node, InputLine):
                bound.append(self.line(node, seen))
            elif isinstance(node, Repeat):
                bound.append(self.repeat(node, seen))
            else:
                scopes = [set(seen) for _ in node.options]
                options = tuple(map(self.line, node.options, scopes))
                self.form_names += scopes
                bound.append(node._replace(options=options))
        self.pending = outer
        return tuple(bound)

    def line(self, line: InputLine, seen: set[str]) -> InputLine:
        return line._replace(fields=tuple(self.field(field, seen) for field in line.fields))

    def repeat(self, repeat: Repeat, seen: set[str]) -> Repeat:
        """The repeat, bound, with the rules, totals and conditions that it completes."""
        if not repeat.counter:  # The name of a counter is never in `seen`.
            self.require_seen([repeat.times], seen, repeat.line)
        self.require_length(repeat.times, repeat.line)
        inside = set(seen)
        if repeat.index_name:
            self.require_new(repeat.index_name, seen, repeat.line)
            inside.add(repeat.index_name)
        outer = self.form_names, self.flagged
        self.form_names, self.flagged = [], []
        body = self.body(repeat.body, inside)
        rules = [*repeat.rules, *self.flagged, *self.rules_within(inside, seen)]
        self.form_names, self.flagged = outer
        # Every pass has these names, whichever form of a OneOf it takes. `[a]` is a's elements.
        always = inside | {f"[{name}]" for name in inside}
        for place, rule in enumerate(rules):
            optional = tuple(name for name in names_in(*rule.of) if name not in always)
            rules[place] = rule._replace(optional=optional)
        repeat = repeat._replace(rules=tuple(dict.fromkeys(rules)))
        totals = tuple(
            total
            for total in self.totals.values()
            if total.function in ("sum", "min", "max") and _completes(total.of, inside, seen)
        )
        before = set(seen)
        seen.update(total.name for total in totals)
        return repeat._replace(body=body, totals=totals, checks=self.decided(seen, before))

    def rules_within(self, inside: set[str], outside: set[str]) -> Iterator[Rule]:
        """The rules whose names a pass of this repeat completes, in all its forms or in one."""
        for rule in self.rules:
            for scope in (inside, *(inside | form for form in self.form_names)):
                of = tuple(_resolved(rule, scope))
                # The "and" is never evaluated. It only gathers the names of all the expressions.
                if _completes(Operation("and", of), scope, outside):
                    self.placed.add(rule)
                    yield rule._replace(of=of)
                    break

    def field(self, field: InputField, seen: set[str]) -> InputField:
        """The field with the totals and conditions that it completes. Adds its names to `seen`."""
        self.require_seen(_expressions(field), seen, field.line)
        for part in filter(None, (field, field.weights)):
            # Constant bounds can be checked now. An array that is always empty needs no value.
            if not names_in(part.low, part.high) and part.shape != (0,):
                low, high = part.bounds({})
                if low > high:
                    message = f"'{field.declared}' allows no value. Put the lower bound first."
                    raise ProblemError(message, self.path, field.line)
        for length in field.shape:
            self.require_length(length, field.line)
        if "passes" in field.flags:
            return field  # A reader learns this count last, so no expression may use it.
        self.require_new(field.name, seen, field.line)
        before = set(seen)
        seen.add(field.name if field.is_number else field.elements_name)
        totals = tuple(t for t in self.totals.values() if t.name not in seen and _is_over(t, field))
        seen.update(total.name for total in totals)
        lookahead = tuple(need for need in self.pending if _completes(need.holds, seen, before))
        checks = self.decided(seen, before)
        if "prime" in field.flags and not field.shape:
            checks += (Condition(call("prime", field.name), field.declared, field.line),)
        field = field._replace(totals=totals, checks=checks, lookahead=lookahead)
        return self.with_elements(field)

    def with_elements(self, field: InputField) -> InputField:
        """The field, marked if subscripts or rules need its elements."""
        needed = any(field.name in rule.of for rule in self.rules)
        if needed and field.kind == "graph":
            raise ProblemError(f"'require' cannot compare {field.name}.", self.path, field.line)
        for line, (name, *subscripts) in self.subscripts:
            if name == field.elements_name and not field.is_number:
                needed = True
                if field.kind in ("graph", "word"):
                    message = f"'{field.name}' takes no subscripts. Numbers and characters do."
                    raise ProblemError(message, self.path, line)
                if len(subscripts) != len(field.shape):
                    form = field.name + ("[i][j]" if field.is_block else "[i]")
                    message = f"write an element of {field.name} as {form}."
                    raise ProblemError(message, self.path, line)
        # On a single value, `distinct` and `sorted` become rules of the repeat around it.
        if not field.shape and (rules := flag_rules(field)):
            if self.flagged is None:
                flag = rules[0].kind
                message = f"'{flag}' is for arrays, such as int[n], and for repeated lines."
                raise ProblemError(f"{field.name}: {message}", self.path, field.line)
            self.flagged += rules
            return field._replace(flags=field.flags - {"distinct", "sorted"}, keeps_elements=True)
        return field._replace(keeps_elements=True) if needed and not field.is_number else field

    def require_new(self, name: str, seen: set[str], line: int) -> None:
        if name in seen or f"[{name}]" in seen:
            message = f"'{name}' is already the name of an earlier variable. Rename one."
            raise ProblemError(message, self.path, line)

    def decided(self, seen: set[str], before: set[str]) -> tuple[Condition, ...]:
        """The conditions that can be decided now, and could not with the names `before`."""
        self.ever_seen |= seen
        checks = tuple(c for c in self.checks if seen.issuperset(c.names) and set(c.names) - before)
        self.placed.update(checks)
        return checks

    def require_seen(self, expressions: list[Expression], seen: set[str], line: int) -> None:
        """Refuse the first name in the expressions that is not known yet."""
        for name in names_in(*expressions):
            if name not in seen:
                raise self.unknown(name, line)

    def require_length(self, length: Expression, line: int) -> None:
        """Refuse a constant length that is negative or not whole."""
        if not isinstance(length, str | Operation) and (length < 0 or length.denominator != 1):
            message = f"a length comes to {length}. It must be a whole number, 0 or more."
            raise ProblemError(message, self.path, line)

    def unknown(self, name: str, line: int) -> ProblemError:
        """The error for a name that is not known where it is used."""
        subscripted = name.startswith("[")
        if subscripted:
            name = name[1:-1]
        field = self.fields.get(name)
        if name in self.totals:
            # If the total is over a name that does not exist, report that name.
            for inner in names_in(self.totals[name].of):
                if inner.strip("[]") not in self.fields and inner not in self.totals:
                    return self.unknown(inner, line)
            message = (
                f"{name} cannot be worked out here. sum, min and max need an earlier array of "
                "numbers, or numbers from a repeat that has ended; len needs an array or a "
                "string; count needs a string or grid and one of its characters."
            )
        elif field is None and name in ("i", "j"):
            message = (
                f"there is no variable '{name}'. In a repeat, 'index: {name}' numbers the passes. "
                f"For an array, write a condition in 'require', such as a[{name}] <= {name}."
            )
        elif field is None:
            message = f"there is no variable '{name}'.{did_you_mean(name, list(self.fields))}"
        elif subscripted and field.is_number:
            message = f"'{name}' is one number, so it takes no subscripts."
        elif not field.is_number and not subscripted:
            message = f"'{name}' is not one number. Use {name}[i], len({name}), sum, min or max."
        else:
            message = (
                f"'{name}' (line {field.line}) is not known here. An expression can use earlier "
                "names only, and not those of a repeat that has ended."
            )
        return ProblemError(message, self.path, line)


def _subscripts_used(
    body: Sequence[Node], checks: list[Condition], rules: list[Rule], totals: dict[str, Total]
) -> list[tuple[int, tuple[Expression, ...]]]:
    """Each `a[i]` anywhere in the spec, with its line."""
    used = [(c.line, c.holds) for c in checks] + [(r.line, of) for r in rules for of in r.of]
    used += [(repeat.line, repeat.times) for repeat in repeats_in(body)]
    used += [(field.line, part) for field in fields_in(body) for part in _expressions(field)]
    # An expression holds only the name of a total, so add what each total is over.
    used += [(line, totals[n].of) for line, part in used for n in names_in(part) if n in totals]
    return [(line, operands) for line, part in used for operands in subscripts_in(part)]


def _expressions(field: InputField) -> list[Expression]:
    """Every expression in the field's declaration."""
    own = [field.low, field.high, *field.shape, *(end for end in field.path if end is not None)]
    return own + (_expressions(field.weights) if field.weights else [])


def _indices(holds: Expression, known: set[str | None]) -> tuple[str, ...]:
    """The names in subscripts that are no variables, in the order of the subscripts."""
    names = names_in(*(part for _, *parts in subscripts_in(holds) for part in parts))
    return tuple(name for name in names if name not in known and name.isidentifier())


def _completes(expression: Expression, seen: set[str], before: set[str]) -> bool:
    """Whether all its names are known now, and were not before."""
    names = names_in(expression)
    return seen.issuperset(names) and not before.issuperset(names)


def _is_over(total: Total, field: InputField) -> bool:
    """Whether the total is worked out from this field's cells."""
    if total.of != field.name or not field.shape or field.kind == "graph":
        return False
    if total.function == "count":
        # The symbols of a pattern are no tuple, and cannot be counted.
        return isinstance(field.symbols, tuple) and total.letter in field.symbols
    return total.function == "len" or not field.symbols  # The other totals need numbers.


def _lookahead_of(nodes: Sequence[Node]) -> Iterator[Condition]:
    """What these nodes need of earlier variables. A repeat's body is left out: it may never run."""
    for node in nodes:
        if isinstance(node, Repeat):
            needs = _length_needs(node.times)
            yield from (Condition(need, "a whole number of repeats", node.line) for need in needs)
        elif isinstance(node, InputLine):
            for field in node.fields:
                yield from (Condition(need, field.declared, field.line) for need in _needs(field))


def _length_needs(length: Expression) -> Iterator[Expression]:
    """That a length which is worked out is whole and not negative."""
    if isinstance(length, Operation):
        yield call(">=", length, 0)
        yield call("==", call("%", length, 1), 0)


def _needs(field: InputField) -> Iterator[Expression]:
    """What must hold for the field to have any value."""
    for length in field.shape:
        yield from _length_needs(length)
    if not field.shape:
        yield call("<=", field.low, field.high)
    elif field.kind == "graph":
        yield from _graph_needs(field)
        if field.weights:
            yield from _needs(field.weights)
    elif "distinct" in field.flags and not field.decimals:  # The range must hold enough values.
        cells = field.shape[0] if len(field.shape) == 1 else call("*", *field.shape)
        yield call("<=", cells, call("+", call("-", field.high, field.low), 1))


def _graph_needs(field: InputField) -> Iterator[Expression]:
    """What the numbers of vertices and edges must meet for the graph's flags and path."""
    vertices, edges = field.shape
    flags, fewer = field.flags, call("-", vertices, 1)
    if "tree" in flags:  # Its number of edges follows from that of its vertices.
        return
    if "connected" in flags:
        yield call(">=", edges, fewer)
    if "forest" in flags:
        yield call("<=", edges, call("max", fewer, 0))
    elif "no repeats" in flags:
        # Each vertex has at most `others` edges. An edge that cannot come both ways uses up two.
        both_ways = "directed" in flags and "acyclic" not in flags
        with_loops = call("+", vertices, 0 if both_ways else 1)
        others = fewer if "no loops" in flags else with_loops
        yield call("<=", call("*", edges, 1 if both_ways else 2), call("*", vertices, others))
    else:
        least_vertices = 2 if "no loops" in flags else 1
        yield call("or", call("<=", edges, 0), call(">=", vertices, least_vertices))
    match field.path:
        case None, None:  # A path from all to all needs an edge out of every vertex.
            yield call("or", call("<=", vertices, 1), call(">=", edges, vertices))
        case source, target if source is not None and target is not None:
            yield call("or", call(">=", edges, 1), call("==", source, target))
            if flags >= {"directed", "u < v"}:
                yield call("<=", source, target)
