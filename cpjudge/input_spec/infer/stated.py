"""From a statement's facts to what a spec says of each column: bounds, flags and conditions."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cpjudge.input_spec.expressions import BadSyntax, parse_expression
from cpjudge.input_spec.infer import numbers, rules, strings
from cpjudge.input_spec.infer.columns import Column, Scope
from cpjudge.input_spec.statement.facts import SUBJECT, Fact
from cpjudge.input_spec.statement.formulas import NAME, split_list

End = Literal["low", "high"]
_WORDS = ("and", "or", "not")
_INDEX = re.compile(r"(?<![\w[])i\b(?![^[]*\])")


class Claim(NamedTuple):
    """A fact, with the number of its sentence."""

    fact: Fact
    sentence: int
    is_hint: bool

    def rank(self) -> tuple[bool, bool, bool, bool]:
        """Lengths go first, as they may define a name. What only fills a gap goes last."""
        kind, left, right, _ = self.fact
        is_about_all = "<" in kind and SUBJECT in (left, right)
        return self.is_hint, kind == "at least", is_about_all, kind != "=="


class Unusable(Exception):
    """A spec has no way to say a fact, or the fact is about nothing in the input."""


class Term(NamedTuple):
    """Arithmetic over columns, as a spec writes it."""

    text: str
    columns: tuple[Column, ...] = ()

    @property
    def column(self) -> Column | None:
        """The column whose every value, or every length, the term is."""
        [column] = self.columns if len(self.columns) == 1 else [None]
        return column if column and self.text == _value_of(column) else None

    def plus(self, offset: int) -> Term:
        """The term with a number added, which joins any number at its end."""
        match = re.fullmatch(r"(.*?)(?:^|(?<=.) ([-+]) )(\d+)", self.text) if offset else None
        text = match[1] if match else self.text
        offset += int((match[2] or "") + match[3]) if match else 0
        if not text or text == "-":
            return self._replace(text=str(offset))
        return self._replace(text=f"{text} {'-+'[offset > 0]} {abs(offset)}" if offset else text)


@dataclass
class Said:
    """What the statement says of a column. The bounds of a string are those of its length."""

    bounds: dict[End, list[Term]] = field(default_factory=lambda: defaultdict(list))
    later: dict[End, list[Term]] = field(default_factory=lambda: defaultdict(list))
    sometimes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    flags: set[str] = field(default_factory=set)
    letters: str = ""
    claims: list[Claim] = field(default_factory=list)  # Those that gave the letters.
    are_letters_read: bool = True
    words: str = ""
    decimals: int = 0


class Stated:
    """What the claims say of these columns, which are in their order. Raises Unusable."""

    def __init__(self, columns: Sequence[Column], claims: Iterable[Claim]) -> None:
        self.columns = columns
        self.of: dict[Column, Said] = defaultdict(Said)
        self.conditions: dict[str, tuple[Column, ...]] = {}  # With the columns that each names.
        self.graph: set[str] = set()
        self.indexed: set[Scope] = set()  # The repeats whose bounds use `i`.
        self.unused: list[Claim] = []
        self.lengths: dict[str, str] = {}  # Names that stand for the length of a string.
        claims = [claim for claim in claims if not self.names_a_length(claim)]
        for self.claim in sorted(claims, key=Claim.rank):
            with contextlib.suppress(*[Unusable] * self.claim.is_hint):
                self.add(self.claim.fact)
        for column in columns:
            # A bound that holds under every condition needs none.
            low, high, value = (
                self.bound(column, "low"),
                self.bound(column, "high"),
                _value_of(column),
            )
            endings = (f") or {low} <= {value}", f") or {value} <= {high}")
            self.conditions = {k: v for k, v in self.conditions.items() if not k.endswith(endings)}
        # An alphabet may take several sentences to tell, and so is checked only now.
        for column, said in self.of.items():
            # Marks are often named in words, such as "a period", so those seen are added.
            marks = (
                [letter for letter in strings.letters_of(column) if not letter.isalnum()]
                if said.letters
                else []
            )
            if said.letters and not strings.fits(column, said.letters):
                said.letters = strings.joined(said.letters, " ".join(marks))
                said.letters *= strings.fits(column, said.letters)
                said.are_letters_read = False
                self.unused += said.claims * (not said.letters)

    def names_a_length(self, claim: Claim) -> bool:
        """Whether the claim calls a length by a name that is not in the input. It is noted if so."""
        self.claim, (kind, *sides, _) = claim, claim.fact
        for length, name in (sides, sides[::-1]) if kind == "==" else ():
            is_unknown = (match := NAME.fullmatch(name)) and not self.called(match)
            is_unknown = is_unknown and name not in self.lengths
            if is_unknown and re.fullmatch(r"(?:len|abs)\(\S+\)", length):
                subject = self.subjects(claim.fact)[0].name if SUBJECT in length else ""
                self.lengths[name] = length.replace(SUBJECT, subject)
                return True
        return False

    def bound(self, column: Column, end: End) -> str | None:
        """One end of a column's range, over the columns before it."""
        terms = list(self.bounds(column, end, column, set()))
        numbers = sorted(
            (t for t in terms if _constant(t) is not None), key=lambda t: _constant(t) or 0
        )
        tightest = numbers[-1:] if end == "low" else numbers[:1]
        others = [term for term in terms if term.columns or _constant(term) is None]
        # A number adds nothing if it also bounds a variable that bounds the column.
        for other in (term.column for term in others if term.column and tightest):
            limits = [_constant(term) for term in self.bounds(other, end, other, set())]
            sign = 1 if end == "low" else -1
            if tightest and any(
                n is not None and sign * n >= sign * (_constant(tightest[0]) or 0) for n in limits
            ):
                tightest = []
        texts = list(dict.fromkeys(term.text for term in others + tightest))
        if len(texts) > 1:
            return f"{'max' if end == 'low' else 'min'}({', '.join(texts)})"
        if not texts and len(texts := list(dict.fromkeys(self.of[column].sometimes[end]))) > 1:
            return f"{'min' if end == 'low' else 'max'}({', '.join(texts)})"
        return texts[0] if texts else None

    def bounds(self, column: Column, end: End, target: Column, seen: set[Column]) -> Iterator[Term]:
        """The column's bounds that `target` can use. If it has none, those of its later bounds."""
        said = self.of[column]
        usable = [term for term in said.bounds[end] if self.can_use(target, term)]
        yield from usable
        if usable or column in seen:
            return
        for term in said.bounds[end] + said.later[end]:
            unknown = [other for other in term.columns if not self.is_before(other, target)]
            if not unknown:
                yield term
            elif len(unknown) == 1 and not re.search(rf"[-/] ?\(?{unknown[0].name}\b", term.text):
                value = _value_of(unknown[0])
                for limit in self.bounds(unknown[0], end, target, seen | {column}):
                    rest = term.text.removeprefix(value)
                    if re.fullmatch(r"( [-+] \d+)?", rest):
                        yield limit.plus(int(rest.replace(" ", "") or 0))
                    elif value in term.text:
                        text = re.sub(rf"\b{re.escape(value)}(?!\w)", f"({limit.text})", term.text)
                        yield Term(text, limit.columns)

    def take_graph(
        self, vertices: Column, tails: Column, heads: Column, weights: list[Column]
    ) -> set[str] | None:
        """The flags for all that is said of some edges, whose conditions are then no longer needed.

        None if a graph cannot say it all, so that the edges must stay plain rows.
        """
        u, v, n = tails.name, heads.name, vertices.name
        as_flags = {f"{u} != {v}": "no loops", f"{v} != {u}": "no loops"}
        as_flags |= {f"distinct({u}, {v})": "no repeats"}
        own = [
            text
            for text, columns in self.conditions.items()
            if {tails, heads, *weights} & {*columns}
        ]
        flags = self.graph | {as_flags.get(text, "") for text in own}
        if self.bound(heads, "low") == f"{u} + 1":
            flags.add("u < v")
        elif self.bound(heads, "low") not in (None, "0", "1") and "tree" not in flags:
            return None
        tops = {self.bound(tails, "high"), self.bound(heads, "high")}
        is_plain = not (self.of[tails].flags or self.of[heads].flags or tails.scope in self.indexed)
        if (
            "" in flags
            or not is_plain
            or not tops <= {None, n, f"{n} - 1", f"{n} - 2", u, f"{u} - 1"}
        ):
            return None
        for text in own:
            del self.conditions[text]
        return flags

    def is_before(self, other: Column, column: Column) -> bool:
        """Whether `other` has one value, which is known when the column is read."""
        is_earlier = self.columns.index(other) < self.columns.index(column)
        return is_earlier and not other.is_array and other.scope in _scopes(column)

    def can_use(self, column: Column, term: Term) -> bool:
        has_index = _INDEX.search(term.text) and not any(c.name == "i" for c in term.columns)
        if has_index and (column.is_array or not column.scope.length):
            return False
        earlier = self.columns[: self.columns.index(column)]
        totals = [
            other
            for other in earlier
            if f"sum({other.name})" in term.text and other.scope not in _scopes(column)
        ]
        return all(other in totals or self.is_before(other, column) for other in term.columns)

    def add(self, fact: Fact) -> None:
        if fact.kind == "graph":
            self.graph.add(fact.right)
        elif fact.kind == "decimals":
            for column in self.columns:
                self.of[column].decimals = int(_constant(Term(fact.right)) or 0)
        elif (
            fact.kind == "numeral"
        ):  # A number that a spec reads as one has no leading zero anyway.
            for column in self.columns:
                if column.kind == "text" and strings.are_numerals(column):
                    self.of[column].flags.add("numeral")
        elif SUBJECT in fact.left + fact.right and fact.kind not in ("flag", "letters", "words"):
            for column in self.subjects(fact):
                if fact.kind == "holds" and any("[" in name for name in fact.names):
                    self.of[column].flags.add("in each row")
                left, right = (side.replace(SUBJECT, column.name, 1) for side in fact[1:3])
                self.add(Fact(fact.kind, left, right))
        elif fact.kind == "holds":
            for [term] in self.terms(fact.left):
                self.conditions[term.text] = term.columns
        elif fact.kind == "sometimes":
            for left, right in self.terms(fact.left, fact.right):
                for side, end, limit in ((right, "low", left), (left, "high", right)):
                    if side.column and self.can_use(side.column, limit):
                        self.of[side.column].sometimes[end].append(limit.text)
        elif fact.kind == "at least":
            for [term] in self.terms(fact.left):
                if term.column and not self.bound(term.column, "low"):
                    self.compare(Term(fact.right), "<=", term)
        elif fact.kind in ("flag", "letters", "words"):
            self.describe(fact, self.subjects(fact))
        elif fact.kind:
            for left, right in self.terms(fact.left, fact.right):
                self.compare(left, fact.kind, right)

    def subjects(self, fact: Fact) -> list[Column]:
        """The columns that a fact in words is about: those named, or else the latest that suit."""
        names = fact.names if SUBJECT in fact.left + fact.right else [fact.left]
        named = [c for name in names if (m := NAME.fullmatch(name)) for c, _ in self.called(m)]
        suited = [column for column in self.columns if _suits(fact, column)]
        suited = [
            c for c in suited if c.is_listed or not (self.claim.is_hint and fact.kind == "flag")
        ]
        if found := [column for column in suited if column in named]:
            own = [c for c in found if c.variable and c.variable.sentence == self.claim.sentence]
            return own or found
        if SUBJECT not in fact.left + fact.right:
            raise Unusable
        if fact.kind == "at least":
            own = [c for c in suited if c.variable and c.variable.sentence == self.claim.sentence]
            return own or suited
        if fact.left == f"sum({SUBJECT})":
            suited = [column for column in suited if column.role and column.scope.parent]
            if not suited:
                raise Unusable
            return suited
        is_about_all = fact.kind in ("<", "<=") and not all(
            "len(" in t for t in fact[1:3] if SUBJECT in t
        )
        if is_about_all or self.claim.is_hint:
            end: End = "high" if SUBJECT in fact.left else "low"
            is_bound = fact.kind in ("<", "<=")
            suited = [c for c in suited if not (is_bound and self.of[c].bounds[end])]
            if suited and is_about_all:
                own = [
                    c for c in suited if c.variable and c.variable.sentence == self.claim.sentence
                ]
                return (
                    own
                    or [
                        c
                        for c in suited
                        if not c.variable or c.variable.sentence <= self.claim.sentence
                    ]
                    or suited
                )
        if not suited:
            raise Unusable
        found = self.latest(suited)
        # Strings that are declared one after the other are often described together.
        is_plural = fact.kind == "letters" or "len(" in fact.left + fact.right
        is_apart = all(c.variable and c.variable.sentence != self.claim.sentence for c in found)
        if is_plural and is_apart:
            is_open = lambda c: (
                not self.of[c].letters
                if fact.kind == "letters"
                else not self.of[c].bounds["high" if SUBJECT in fact.left else "low"]
            )
            return [c for c in suited if c in found or is_open(c)]
        return found

    def latest(self, columns: list[Column]) -> list[Column]:
        """Those that were declared last before the current sentence; or all, if none was."""
        places = {c: c.variable.sentence for c in columns if c.variable}
        last = max((at for at in places.values() if at <= self.claim.sentence), default=None)
        return [c for c in columns if last is None or places.get(c) == last or c.scope.is_form]

    def called(self, match: re.Match[str]) -> list[tuple[Column, list[str]]]:
        """The columns that a name such as `x[i,1]` means, each with the subscripts that are left."""
        family, subscripts = match[1], split_list(match[2] or "")
        spellings = [(family + "".join(subscripts), list[str]())]
        spellings += [
            (family + s, subscripts[:at] + subscripts[at + 1 :]) for at, s in enumerate(subscripts)
        ]
        for name, rest in [*spellings, (family, subscripts)]:
            found = [c for c in self.columns if c.variable and c.variable.name == name]
            if found:
                return [(column, rest) for column in self.latest(found)]
        found = [c for c in self.columns if c.variable and c.variable.family == family]
        found = found or [
            c for c in self.columns if c.variable and c.variable.name.lower() == family.lower()
        ]
        is_any = all(subscript.isalpha() for subscript in subscripts)
        return [(column, subscripts) for column in found if is_any]

    def terms(self, *texts: str) -> Iterator[list[Term]]:
        """The texts over the spec's names, once for each choice of columns that they may mean."""
        texts = tuple(
            NAME.sub(lambda m: self.lengths.get(m[0], m[0]), re.sub("[‹›]", '"', text))
            for text in texts
        )
        pattern = re.compile(rf'"."|\d+(?:\.\d+)?|{NAME.pattern}(?<!\d)\d*')
        matches = {
            m[0]: m
            for text in texts
            for m in pattern.finditer(text)
            if m[1] and m[0] not in _WORDS and text[m.end() :][:1] != "("
        }
        exact = {c.name: [(c, list[str]())] for c in self.columns if c.name}
        meanings = {
            key: self.called(m) if not key[-1].isdigit() else exact.get(key, [])
            for key, m in matches.items()
        }
        meanings = {
            key: found or exact.get(key, [])
            for key, found in meanings.items()
            if found or key != "i"
        }
        if not all(meanings.values()):
            raise Unusable
        for choice in itertools.islice(itertools.product(*meanings.values()), 100):
            chosen = dict(zip(meanings, choice, strict=True))
            forms = {column.scope for column, _ in choice if column.scope.is_form}
            if len(forms) < 2:
                yield [_term(text, pattern, chosen) for text in texts]

    def compare(self, left: Term, sign: str, right: Term) -> None:
        """Note a comparison: as a bound of the later side if it can be, and else as a condition."""
        if (size := re.fullmatch(r"abs\(([^()]*)\)", left.text)) and sign in ("<", "<="):
            if (inner := left._replace(text=size[1])).column:
                text = f"-({right.text})" if " " in right.text else f"-{right.text}"
                self.compare(right._replace(text=text), sign, inner)
                return self.compare(inner, sign, right)
        if (
            re.fullmatch(r"\w+\[.*\]", left.text)
            and any(c.kind == "text" for c in left.columns)
            and right.text.isdigit()
            and "=" in sign[1:]
            and sign != "<="
        ):
            right = Term(f'"{right.text}"')
        elif _is_digits(left) or _is_digits(right):
            return self.compare_digits(left, sign, right)
        step = int(sign == "<" and all(c.kind != "float" for c in left.columns + right.columns))
        sides: list[tuple[Term, End, Term]] = [
            (right, "low", left.plus(step)),
            (left, "high", right.plus(-step)),
        ]
        if sign == "==":
            sides += [(right, "high", left), (left, "low", right)]
        is_bound = False
        for side, end, limit in sides if sign != "!=" else ():
            column = side.column
            if column and self.claim.is_hint and self.bound(column, end):
                is_bound = True
            elif column and self.can_use(column, limit):
                self.of[column].bounds[end].append(limit)
                self.indexed.update([column.scope] if _INDEX.search(limit.text) else [])
                is_bound = True
            elif column and column.is_array and _INDEX.search(limit.text) and end == "high":
                is_bound = self.compare_with_index(column, limit)
            elif column or (
                end == "high" and not re.search(r"- ?[A-Za-z(]|[/%]|abs|min|gcd", side.text)
            ):
                # Each part of a sum or a product is below that sum's bound too.
                for part in side.columns:
                    self.of[part].later[end].append(limit)
        if self.claim.is_hint and not is_bound:
            raise Unusable
        if not is_bound or (sign == "<" and not step):
            self.conditions[f"{left.text} {sign} {right.text}"] = left.columns + right.columns

    def compare_with_index(self, column: Column, limit: Term) -> bool:
        """Note that each element is at most a term in `i`."""
        shift = column.variable.first - 1 if column.variable else 0
        if column.length.text == "{0} - 1" and limit.plus(shift).text == "i":
            self.of[column].flags.add("parents")
            return True
        text = _INDEX.sub(f"({Term('i').plus(shift).text})" if shift else "i", limit.text)
        self.conditions[f"{_value_of(column)} <= {text}"] = (column, *limit.columns)
        if not re.search(r"- ?i\b", limit.text):
            self.of[column].later["high"].append(
                Term(_INDEX.sub(f"({column.length})", text), limit.columns)
            )
        return True

    def compare_digits(self, left: Term, sign: str, right: Term) -> None:
        """Note a bound on a string of digits: on each digit, or on the number that they make."""
        is_high = _is_digits(left)
        column, limit = (left.columns[0], right) if is_high else (right.columns[0], left)
        said, value = self.of[column], _constant(limit)
        power = re.fullmatch(r"10\^\(?([\d^*]+)\)?(?: - 1)?", limit.text)
        if "[" in (left if is_high else right).text and value is not None and 0 <= value <= 9:
            first, last = said.letters.split("-") if "-" in said.letters else "09"
            said.letters = (
                f"{first}-{value - (sign == '<')}" if is_high else f"{value + (sign == '<')}-{last}"
            )
        elif is_high and power:
            digits = max(_constant(Term(power[1])) or 0, *map(len, column.values))
            said.bounds["high"].append(Term(numbers.shown(digits)))
            said.letters = "0-9"
            said.flags.add("numeral")
        elif not is_high and value is not None and str(value).rstrip("0") in ("", "1"):
            said.bounds["low"].append(Term(str(len(str(value)))))
            said.flags.add("positive" if value or sign == "<" else "numeral")
        else:
            raise Unusable

    def describe(self, fact: Fact, columns: list[Column]) -> None:
        """Note a flag, an alphabet or a list of values."""
        names = ", ".join(column.name for column in columns)
        is_about_several = fact.right.startswith(("distinct", "unequal")) and len(columns) > 1
        is_about_several = is_about_several and not any(column.is_array for column in columns)
        if fact.right == "same length":
            for first, second in itertools.pairwise(columns):
                self.compare(
                    *(Term(_value_of(first), (first,)), "==", Term(_value_of(second), (second,)))
                )
        elif fact.right == "unequal" or (is_about_several and not columns[0].is_listed):
            if not is_about_several:
                raise Unusable
            for pair in itertools.combinations(
                columns[: 2 if len(columns) == 3 and columns[0].is_listed else None], 2
            ):
                self.conditions[f"{pair[0].name} != {pair[1].name}"] = pair
        elif (
            any(column.scope.is_form for column in columns)
            and not fact.names
            and fact.kind == "flag"
        ):
            raise Unusable
        elif is_about_several and (
            fact.right == "distinct rows" or not any(map(rules.differ, columns))
        ):
            self.conditions[f"distinct({names})"] = tuple(columns)
        else:
            # It is not said which of the columns differ, so all do that were seen to.
            columns = list(filter(rules.differ, columns)) if is_about_several else columns
            fact = fact._replace(right="distinct") if fact.right == "distinct rows" else fact
            for column in columns:
                self.describe_one(fact, column)

    def describe_one(self, fact: Fact, column: Column) -> None:
        said, values = self.of[column], fact.right.split()
        if fact.kind == "flag":
            if fact.right != "prime" and not (column.is_listed or column.kind == "text"):
                raise Unusable
            said.flags.add(fact.right)
        elif column.kind == "text":
            if self.claim.is_hint:
                if not strings.fits(column, said.letters) and strings.fits(column, fact.right):
                    said.letters = strings.joined(fact.right)
            elif fact.right == "0-9" and strings.fits(column, "01") and not said.letters:
                pass  # The digits may well be only these.
            elif fact.kind == "letters" or all(len(value) == 1 for value in values):
                said.letters = strings.joined(said.letters, "".join(values))
                said.claims.append(self.claim)
            else:
                said.words = fact.right
        elif all(re.fullmatch(r"-?\d+", value) for value in values):
            choices, value = sorted(set(map(int, values))), _value_of(column)
            said.bounds["low"].append(Term(str(choices[0])))
            said.bounds["high"].append(Term(str(choices[-1])))
            if len(choices) <= choices[-1] - choices[0]:
                self.conditions[" or ".join(f"{value} == {n}" for n in choices)] = (column,)
        else:
            raise Unusable


def _term(text: str, pattern: re.Pattern[str], chosen: dict[str, tuple[Column, list[str]]]) -> Term:
    """The text with the chosen column for each name."""
    columns = []

    def written(match: re.Match[str]) -> str:
        if match[0] not in chosen or text[match.end() :].startswith("("):
            return (
                numbers.shown(int(match[0]))
                if match[0].isdigit() and len(match[0]) < 40
                else match[0]
            )
        column, subscripts = chosen[match[0]]
        columns.append(column)
        is_whole = re.search(r"\b(?:sum|len|count|min|max)\($", text[: match.start()])
        is_whole = is_whole and re.match(r'\)|, "', text[match.end() :])
        if is_whole or (re.search(r"\babs\($", text[: match.start()]) and column.kind == "text"):
            return column.name
        if not (column.is_array or column.kind == "text"):
            if not all(map(str.isalpha, subscripts)) or (
                subscripts and column.is_listed and subscripts[-1] in "nmqNMQ"
            ):
                raise Unusable
            return column.name
        if (
            all(
                re.fullmatch("[a-z]", subscript) and subscript not in "nm"
                for subscript in subscripts
            )
            and len({tuple(ss) for c, ss in chosen.values() if c.is_array and ss}) < 2
        ):
            if column.kind == "text":
                return column.name + "[i]" * (len(subscripts) > column.is_listed)
            return _value_of(column)
        return column.name + "".join(f"[{subscript}]" for subscript in subscripts)

    result = pattern.sub(written, text)
    for column in columns:
        if column.kind == "text":
            result = result.replace(f"abs({column.name})", f"len({column.name})")
    return Term(result, tuple(dict.fromkeys(columns)))


def _value_of(column: Column) -> str:
    """How a condition names any one of the column's values, or the length of a string."""
    if column.kind == "text":
        return f"len({column.name})"
    return column.name + ("[i][j]" if column.is_matrix else "[i]" if column.is_array else "")


def _is_digits(term: Term) -> bool:
    """Whether the term is a string itself, or a character of one."""
    return any(c.kind == "text" and term.text in (c.name, f"{c.name}[i]") for c in term.columns)


def _constant(term: Term) -> int | None:
    try:
        value = parse_expression(term.text, {})
    except BadSyntax:
        return None
    return value if isinstance(value, int) else None


def _scopes(column: Column) -> Iterator[Scope]:
    scope: Scope | None = column.scope
    while scope:
        yield scope
        scope = scope.parent


def _suits(fact: Fact, column: Column) -> bool:
    """Whether a fact in words could be about this column."""
    if fact.kind == "letters" or re.search(r"len\(|count\(|same length", fact.left + fact.right):
        return column.kind == "text" and not column.is_tag
    if fact.kind == "flag":
        is_named = SUBJECT not in fact.left or fact.names
        return not column.is_tag and bool(
            column.is_listed
            or fact.right == "prime"
            or (is_named and fact.right.startswith(("distinct", "unequal")))
        )
    return fact.kind == "words" or column.kind != "text"
