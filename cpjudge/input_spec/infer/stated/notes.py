"""Noting each claim of a statement in the form that a spec has for it."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cpjudge.input_spec.expressions import constant_of
from cpjudge.input_spec.infer import rules, strings
from cpjudge.input_spec.infer.columns import Column, Scope
from cpjudge.input_spec.infer.numbers import shown
from cpjudge.input_spec.infer.stated.bounds import Bounds, End
from cpjudge.input_spec.infer.stated.subjects import subjects_of
from cpjudge.input_spec.infer.stated.terms import INDEX, Names, Term, Unusable
from cpjudge.input_spec.statement.facts import SUBJECT, Fact


class Claim(NamedTuple):
    """A fact, with the number of its sentence."""

    fact: Fact
    sentence: int
    is_hint: bool

    def rank(self) -> tuple[bool, bool, bool, bool]:
        """Lengths go first, as they may define a name. What only fills a gap goes last."""
        kind = self.fact.kind
        return self.is_hint, kind == "at least", self.fact.bounds_its_subject, kind != "=="


@dataclass
class Said:
    """What is said of a column, apart from its bounds."""

    flags: set[str] = field(default_factory=set)
    letters: str = ""
    claims: list[Claim] = field(default_factory=list)  # Those that gave the letters.
    are_letters_read: bool = False  # All of them.
    words: str = ""
    decimals: int = 0


class Stated:
    """What the claims say of these columns, which are in their order. Raises Unusable."""

    def __init__(self, columns: Sequence[Column], claims: Iterable[Claim]) -> None:
        self.of: dict[Column, Said] = defaultdict(Said)
        self.bounds = Bounds(columns)
        self.conditions: dict[str, tuple[Column, ...]] = {}  # With the columns that each names.
        self.graph: set[str] = set()  # The flags of the input's edges.
        self.indexed: set[Scope] = set()  # The repeats whose bounds use `i`.
        self.unused: list[Claim] = []
        lengths: dict[str, str] = {}
        for claim in sorted(claims, key=Claim.rank):
            self.claim, self.names = claim, Names(columns, lengths, claim.sentence)
            with contextlib.suppress(*[Unusable] * claim.is_hint):
                self.add(claim.fact)
        for column in columns:
            self.finish(column)

    def range(self, column: Column) -> tuple[str | None, str | None]:
        return self.bounds.text(column, "low"), self.bounds.text(column, "high")

    def finish(self, column: Column) -> None:
        """Settle what only all the claims together can tell."""
        # A bound that holds under every condition needs none.
        (low, high), value = self.range(column), Term.of(column).text
        endings = (f") or {low} <= {value}", f") or {value} <= {high}")
        self.conditions = {k: v for k, v in self.conditions.items() if not k.endswith(endings)}
        if not (said := self.of[column]).letters:
            return
        said.are_letters_read = strings.fits(column, said.letters)
        # Marks are often named in words, such as "a period", so those that were seen are added.
        marks = itertools.filterfalse(str.isalnum, strings.letters_of(column))
        said.letters = strings.joined(said.letters, *marks)
        if not strings.fits(column, said.letters):
            said.letters, said.are_letters_read = "", False
            self.unused += said.claims

    def add(self, fact: Fact) -> None:
        kind, columns = fact.kind, self.names.columns
        if kind == "graph":
            self.graph.add(fact.right)
        elif kind == "decimals":
            for column in columns:
                self.of[column].decimals = constant_of(fact.right) or 0
        elif kind == "numeral":  # A number that a spec reads as one has no leading zero anyway.
            for column in columns:
                if column.kind == "text" and strings.are_numerals(column):
                    self.of[column].flags.add("numeral")
        elif kind == "flag":
            self.add_flag(fact, self.subjects(fact))
        elif kind in ("letters", "words"):
            for column in self.subjects(fact):
                self.add_values(fact, column)
        elif SUBJECT in fact.left + fact.right:
            for column in self.subjects(fact):
                if kind == "holds" and any("[" in name for name in fact.names):
                    self.of[column].flags.add("in each row")
                left, right = (side.replace(SUBJECT, column.name) for side in fact[1:3])
                self.add(Fact(kind, left, right))
        elif not self.names_a_length(fact):
            for terms in self.names.terms(fact.left, fact.right):
                self.add_terms(kind, *terms)

    def subjects(self, fact: Fact) -> list[Column]:
        def lacks_it(column: Column) -> bool:
            if fact.kind == "letters":
                return not self.of[column].letters
            return not self.bounds.direct[column, "high" if SUBJECT in fact.left else "low"]

        return subjects_of(fact, self.names, self.claim.is_hint, lacks_it)

    def names_a_length(self, fact: Fact) -> bool:
        """Whether the fact calls a length by a name that is not in the input. It is noted if so."""
        for length, name in (fact[1:3], fact[2:0:-1]) if fact.kind == "==" else ():
            is_free = name.isalpha() and not (self.names.called(name) or name in self.names.lengths)
            if is_free and re.fullmatch(r"(?:len|abs)\(\S+\)", length):
                self.names.lengths[name] = length
                return True
        return False

    def add_terms(self, kind: str, left: Term, right: Term) -> None:
        if kind == "holds" and not any(
            "[" in Term.of(c).text or c.kind == "text" for c in left.columns
        ):
            # Over the rows of a repeat, a sum of truths counts them.
            self.conditions[re.sub(r"^count\(", "sum(", left.text)] = left.columns
        elif kind == "holds":
            self.conditions[left.text] = left.columns
        elif kind == "at least":
            if left.column and not self.bounds.text(left.column, "low"):
                self.compare(right, "<=", left)
        elif kind == "sometimes":
            for side, end, limit in _ends(left, "<=", right, step=0):
                if (
                    side.column
                    and '"' not in limit.text
                    and self.bounds.can_use(side.column, limit)
                ):
                    self.bounds.sometimes[side.column, end].append(limit)
        elif _is_digits(left) and "[" in left.text and right.text.startswith('"'):
            self.conditions[f"{left.text} {kind} {right.text}"] = left.columns
        elif any(map(_is_digits, (left, right))) and kind in ("<", "<="):
            self.compare_digits(left, kind, right)
        elif _is_digits(left) and "[" in left.text and right.text.isdigit():
            self.conditions[f'{left.text} {kind} "{right.text}"'] = left.columns
        elif "<" in kind and (inner := left._replace(text=left.text[4:-1])).column:
            if left.text.startswith("abs("):  # It is bound on both sides of zero.
                negative = f"-({right.text})" if " " in right.text else f"-{right.text}"
                self.compare(right._replace(text=negative), kind, inner)
            self.compare(inner if left.text.startswith("abs(") else left, kind, right)
        else:
            self.compare(left, kind, right)

    def compare(self, left: Term, sign: str, right: Term) -> None:
        """Note a comparison: as a bound of the later side if it can be, and else as a condition."""
        columns = left.columns + right.columns
        step = int(sign == "<" and all(column.kind != "float" for column in columns))
        is_of_places = sign == "==" and INDEX.search(f"{left.text} {right.text}")
        ends = [] if is_of_places else _ends(left, sign, right, step)
        are_bounds = [self.bound(*each) for each in ends]
        if not (self.claim.is_hint or (any(are_bounds) and (step or sign != "<"))):
            self.conditions[f"{left.text} {sign} {right.text}"] = columns

    def bound(self, side: Term, end: End, limit: Term) -> bool:
        """Note a limit on one side of a comparison, and tell whether that says it all."""
        column = side.column
        if self.claim.is_hint and (not column or self.bounds.text(column, end)):
            return False
        if column and self.bounds.can_use(column, limit):
            self.bounds.direct[column, end].append(limit)
            if INDEX.search(limit.text) and (repeat := column.repeat):
                self.indexed.add(repeat)
            return True
        if column and column.is_array and INDEX.search(limit.text) and end == "high":
            self.bound_by_index(column, limit)
            return True
        # Each part of a sum or a product is below the bound on the whole.
        if column or (end == "high" and not re.search(r"- ?[A-Za-z(]|[/%]|abs|min|gcd", side.text)):
            for part in side.columns:
                self.bounds.indirect[part, end].append(limit)
        return False

    def bound_by_index(self, column: Column, limit: Term) -> None:
        """Note that each element is at most a term in `i`."""
        shift = column.variable.first - 1 if column.variable else 0
        if column.length.text == "{0} - 1" and limit.plus(shift).text == "i":
            self.of[column].flags.add("parents")
            return
        text = INDEX.sub(f"({Term('i').plus(shift).text})" if shift else "i", limit.text)
        self.conditions[f"{Term.of(column).text} <= {text}"] = (column, *limit.columns)
        if not re.search(r"- ?i\b", limit.text):
            at_the_end = limit._replace(text=INDEX.sub(f"({column.length})", text))
            self.bounds.indirect[column, "high"].append(at_the_end)

    def compare_digits(self, left: Term, sign: str, right: Term) -> None:
        """Note a bound on a string of digits: on each digit, or on the number that they make."""
        is_high, step = _is_digits(left), int(sign == "<")
        digits, limit = (left, right) if is_high else (right, left)
        column, value = digits.columns[0], limit.constant
        said, power = self.of[column], re.fullmatch(r"10\^\(?([\d^*]+)\)?(?: - 1)?", limit.text)
        if "[" in digits.text and value is not None and 0 <= value <= 9:
            first, last = (
                said.letters.split("-") if re.fullmatch(r"\d-\d", said.letters) else ["0", "9"]
            )
            said.letters = f"{first}-{value - step}" if is_high else f"{value + step}-{last}"
        elif is_high and power:
            most = max(constant_of(power[1]) or 0, *map(len, column.values))
            self.bounds.direct[column, "high"].append(Term(shown(most)))
            said.letters = "0-9"
            said.flags.add("numeral")
        elif not is_high and value is not None and str(value).rstrip("0") in ("", "1"):
            self.bounds.direct[column, "low"].append(Term(str(len(str(value)))))
            said.flags.add("positive" if value or step else "numeral")
        else:
            raise Unusable

    def add_flag(self, fact: Fact, columns: list[Column]) -> None:
        word = fact.right
        if word == "same length":
            for first, second in itertools.pairwise(map(Term.of, columns)):
                self.compare(first, "==", second)
            return
        if fact.left == SUBJECT and not fact.names and any(c.scope.is_form for c in columns):
            raise Unusable
        is_row = len(columns) > 1 and not any(column.is_array for column in columns)
        if is_row and word in ("distinct", "distinct rows", "unequal"):
            columns = self.differ(word, columns)
        elif word == "unequal":
            raise Unusable
        for column in columns:
            if column.kind == "text" and len(columns) == 1 and not column.is_listed:
                word = "distinct letters" if word == "distinct" else word
            if not (column.is_listed or word in ("prime", "distinct letters")):
                raise Unusable
            self.of[column].flags.add(word.removesuffix(" rows"))

    def differ(self, word: str, row: list[Column]) -> list[Column]:
        """Note that the numbers of a row differ, or whole rows. Returns any that differ alone."""
        if word == "unequal" or not row[0].is_listed:
            is_weighted = len(row) == 3 and row[0].is_listed  # As an edge is.
            for pair in itertools.combinations(row[:2] if is_weighted else row, 2):
                self.conditions[f"{pair[0].name} != {pair[1].name}"] = pair
            return []
        # It is not said which of the columns differ, so all do that were seen to.
        alone = list(filter(rules.differ, row)) if word == "distinct" else []
        if not alone:
            row = row[:2] if rules.differ(*row[:2]) else row  # The others may only go with a point.
            self.conditions[f"distinct({', '.join(column.name for column in row)})"] = tuple(row)
        return alone

    def add_values(self, fact: Fact, column: Column) -> None:
        """Note an alphabet, or a list of all the values."""
        said, values = self.of[column], fact.right.split()
        if column.kind != "text":
            if not values or not all(re.fullmatch(r"-?\d{1,30}", value) for value in values):
                raise Unusable
            numbers, term = sorted(set(map(int, values))), Term.of(column)
            self.bound(term, "low", Term(str(numbers[0])))
            self.bound(term, "high", Term(str(numbers[-1])))
            if len(numbers) <= numbers[-1] - numbers[0] and not self.claim.is_hint:
                self.conditions[" or ".join(f"{term.text} == {n}" for n in numbers)] = (column,)
        elif self.claim.is_hint:
            if not strings.fits(column, said.letters) and strings.fits(column, fact.right):
                said.letters = strings.joined(fact.right)
        elif fact.kind == "words" and any(len(value) > 1 for value in values):
            said.words = fact.right
        # If the samples have only 0 and 1, "digits" may well mean only those.
        elif fact.right != "0-9" or said.letters or not strings.fits(column, "01"):
            said.letters = strings.joined(said.letters, *values)
            said.claims.append(self.claim)

    def take_graph(self, vertices: Column, row: Sequence[Column]) -> set[str] | None:
        """The flags for all that is said of a row of edges, whose conditions then go.

        None if a graph cannot say it all, so that the edges must stay plain rows.
        """
        tails, heads, *_ = row
        u, v, n = tails.name, heads.name, vertices.name
        as_flags = {f"{u} != {v}": "no loops", f"{v} != {u}": "no loops"}
        for row_text in (f"{u}, {v}", f"min({u}, {v}), max({u}, {v})"):
            as_flags[f"distinct({row_text})"] = "no repeats"
        own = [text for text, columns in self.conditions.items() if set(row) & set(columns)]
        (_, top), (low, high) = self.range(tails), self.range(heads)
        is_plain = not (self.of[tails].flags or self.of[heads].flags or tails.scope in self.indexed)
        is_any_vertex = {top, high} <= {None, n, f"{n} - 1", f"{n} - 2", u, f"{u} - 1"}
        is_any_vertex &= low in (None, "0", "1", f"{u} + 1") or "tree" in self.graph
        if not (is_plain and is_any_vertex and as_flags.keys() >= set(own)):
            return None
        for text in own:
            del self.conditions[text]
        order = ["u < v"] if low == f"{u} + 1" else []
        return {*self.graph, *order, *(as_flags[text] for text in own)}


def _ends(left: Term, sign: str, right: Term, step: int) -> list[tuple[Term, End, Term]]:
    """Each side of a comparison, with the end at which the other limits it."""
    ends: list[tuple[Term, End, Term]] = []
    if sign != "!=":
        ends += [(right, "low", left.plus(step)), (left, "high", right.plus(-step))]
    if sign == "==":
        ends += [(right, "high", left), (left, "low", right)]
    return ends


def _is_digits(term: Term) -> bool:
    """Whether the term is a string itself, or a character of one."""
    names = (column.name for column in term.columns if column.kind == "text")
    return term.text.partition("[")[0] in names
