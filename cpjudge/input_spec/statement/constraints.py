"""What a sentence says about the input, in formulas and in words, and whether that is all."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import Literal, NamedTuple

from cpjudge.input_spec.statement.facts import (
    SUBJECT,
    Fact,
    as_condition,
    either,
    facts_in,
    is_about_indices,
    names_of,
)
from cpjudge.input_spec.statement.formulas import (
    DOTS,
    FORMULA,
    LITERAL,
    NAME,
    arithmetic,
    is_name_list,
    split_list,
)
from cpjudge.input_spec.statement.variables import NUMBER_WORDS

Part = Literal["constraints", "input", "story"]

_PROMISE = re.compile(
    r"(?i)(?<!not )(?<!are )guaranteed|guarantees? that the|(?:may|can) assume|additional constraint"
)
# Words that make a constraint of a sentence that describes the input.
_RULE = re.compile(
    r"(?i)\b(?:must (?:be|not|have)|never|always|no two|none of|at (?:least|most)|exactly(?! \S+ (?:[\w-]+ )?(?:integer|number|line|char))|distinct|unique|exceeds?"
    r"|(?:is|are|be) (?:all |pairwise )?different|cannot|valid|correct|such that|clockwise|convex"
    r"|there (?:is|are|will be) no|do(?:es)? ?n[o']t (?:contain|have|intersect|coincide|overlap)|divisible)\b"
)
# Words that add nothing to a constraint.
_FILLERS = frozenset(
    ["a", "additional", "additionally", "all", "also", "always", "an", "and", "any", "are", "array", "as", "assume", "at", "be", "both", "can", "case", "cases", "cell", "character", "characters", "condition", "consist", "consisting", "consists", "constraint", "constraints", "contain", "containing", "contains", "data", "description", "each", "edge", "edges", "either", "element", "elements", "english", "every", "following", "follows", "for", "form", "forms", "further", "given", "graph", "guaranteed", "guarantee", "has", "have", "here", "hold", "holds", "if", "in", "inclusive", "inclusively", "input", "inputs", "integer", "integers", "is", "it", "its", "latin", "letter", "letters", "line", "list", "may", "moreover", "note", "number", "numbers", "of", "on", "one", "only", "or", "other", "over", "pair", "pairs", "pairwise", "point", "points", "problem", "queries", "query", "real", "respectively", "s", "satisfies", "satisfy", "sequence", "sequences", "set", "single", "string", "strings", "symbols", "test", "testcase", "testcases", "tests", "that", "the", "them", "then", "there", "these", "they", "this", "to", "type", "undirected", "value", "values", "vertices", "where", "whole", "will", "with", "you", "across", "among", "first", "second", "third", "fourth", "types", "kind", "format", "length", "lengths", "file", "pair", "coordinates", "rooted", "weighted", "th", "described", "above", "words", "alphabet", "decimal", "digits", "non-empty", "positive", "such", "satisfying", "similarly", "version", "digit", "provided", "except", "name", "names", "means", "exactly", "order"]
)
_IF = r"(?:if|when|whenever|for (?:each|all|every) «[ij]» such that)"
_COMPARED = r"«([^«»]*[<>=][^«»]*)»"
_VALUE = rf"(?:«[^«»<>=]*»|\b(?:{'|'.join(NUMBER_WORDS)})\b)"
_AT_MOST = (
    r"(?:(?:do(?:es)?|will|must|should|can|is|are) ?)?(?:n[o']t|never|won't) (?:exceed(?:s|ing)?"
    r"|(?:be )?(?:greater|more|larger|longer|bigger) than)|no (?:more|greater|larger|longer|bigger) than"
    r"|at most|up to|less than or equal to"
)
_RANGE = re.compile(
    rf"(?:between|from|in (?:the )?range(?: from| of)?) (?P<low>{_VALUE}) (?:and|to|through) (?P<high>{_VALUE})"
    r"|(?:interval|range|segment) «\[(?P<start>[^,«»]+),(?P<end>[^,«»]+)\]»"
    rf"|(?:{_AT_MOST}) (?P<most>{_VALUE})"
    rf"|(?:at least|not? less than|not? smaller than) (?P<least>{_VALUE})"
    rf"|(?:less|smaller|shorter) than (?P<below>{_VALUE})"
    rf"|(?:is |are )?(?:equals?(?: to)?|exactly) (?P<exactly>{_VALUE})"
)
_ALPHABETS = {
    r"(?:lower|small)[- ]?(?:case)?": "a-z",
    r"(?:upper|capital|big|large)[- ]?(?:case)?": "A-Z",
}
_FLAGS = {
    r"permutations?(?: of (?:the )?(?:integers |numbers )?(?:from )?\(?«[^«»]*»\)?(?: (?:to|through) «[^«»]*»)?)?": "permutation",
    r"strictly (?:increasing|ascending)(?: order)?": "increasing",
    r"strictly (?:decreasing|descending)(?: order)?": "decreasing",
    r"(?:sorted (?:in )?)?(?:no[nt]-? ?increasing|(?<!no[nt][- ])(?<!non)(?:decreasing|descending))(?: order)?": "falling",
    r"(?:sorted (?:in )?)?(?:no[nt]-? ?de(?:creas|scend)ing|(?<!no[nt][- ])(?<!non)increasing|ascending|chronological)(?: order)?|sorted": "sorted",
    r"(?<!necessarily )(?<!of )(?:distinct|different(?: from each other)?|unique)\b|[Nn]o two (?:[\w-]+ ){1,5}?"
    r"(?:coincide|(?:the )?same(?: \w+)?|equal)": "distinct",
    r"(?:is|are) (?:an? |all )?prime|prime (?=(?:numbers?|integers?) «)": "prime",
}
_GRAPH_FLAGS = {
    r"\btree\b": "tree",
    r"(?<!necessarily )(?<!not )(?<!be )\bconnected\b(?! (?:by|with|to|comp))|(?:reach|get to|travel) .{0,20}\b(?:any|every) "
    r".{0,30}from (?:any|every|each)(?: \w+){0,2}|from (?:any|every|each) .{0,40}to (?:any|every|each) other(?: \w+)?": "connected",
    r"\bsimple\b(?! (?:path|cycle))": "simple",
    r"\b(?:self-? ?)?loops?\b|(?:to|with|and) itself": "no loops",
    r"\b(?:multi(?:ple|-)? ?|parallel |duplicate |repeated )(?:edges|roads)|(?:at most|more than) one (?:\w+ )?"
    r"(?:edge|road)(?: between (?:any|each|every) (?:pair of|two) \w+)?": "no repeats",
    r"\bacyclic\b|(?:no|not (?:contain|have)(?: any)?) cycles|\bforest\b": "acyclic",
    r"(?<!un)(?<!bi)(?<!non-)(?:directed|one-way|oriented)\b": "directed",
}
_ROWS = r"\b(?:points|pairs|positions|cells|coordinates|locations?|edges|segments|tuples|triples)\b|«\(\w"
_ALLOWS = re.compile(
    r"\b(?:can|may|might) (?:also )?(?:be|contain|have|exist)|not (?:necessarily|guaranteed)|possibly|are allowed"
)


class Constraint(NamedTuple):
    """A sentence that says something about the input."""

    quote: str
    sentence: int
    facts: list[Fact]
    is_whole: bool  # Whether the facts are all that it says.
    is_rule: bool  # Whether it is a promise, or stands in a list of constraints.
    is_hint: bool  # It is of the story, and so may be about something other than the input.

    def insists_on(self, fact: Fact) -> bool:
        """Whether a spec that lacks this fact misses a constraint, and not only a description."""
        is_description = (
            fact.right == "permutation"
            or fact.kind in ("letters", "words", "at least", "graph", "")
            or (fact.kind, fact.left) == ("==", f"len({SUBJECT})")
        )
        return self.is_rule or not (self.is_hint or is_description)


def constraint_in(at: int, sentence: str, part: Part, names: Collection[str]) -> Constraint | None:
    """What a sentence says, if anything. `names` are those of the input's variables."""
    promise = _PROMISE.search(sentence)
    if part == "story" and promise and promise[0] != "guaranteed":
        promise = None
    if re.search(r"can be (?:shown|prove[dn])|irreducible", sentence):
        return None  # It follows from the constraints.
    is_hint = part == "story" and not promise
    reader = _Sentence(sentence, names, is_rule=part == "constraints" or bool(promise))
    facts = list(reader.facts(is_hint))
    if reader.is_rule:
        rest = reader.rest[promise.start() if promise and part != "constraints" else 0 :]
        words = re.findall(r"[a-z]+(?:-[a-z]+)*", re.sub(FORMULA, " ", rest).lower())
        is_whole = _FILLERS.issuperset(words) and not re.search(LITERAL, rest)
    else:
        is_whole = is_hint or not _RULE.search(reader.rest)
    is_whole = is_hint or (is_whole and not reader.has_failed)
    if not facts and (is_whole or is_hint):
        return None
    quote = " ".join(re.sub("[«»]", "", re.sub("[‹›]", "'", sentence)).split())
    return Constraint(quote, at, facts, is_whole, reader.is_rule, is_hint)


def _names_listed(text: str) -> tuple[str, ...]:
    """The variables that some text names, but not as counts."""
    counted = r"-th| +(?:(?!are|is|and)[a-z-]+ ){0,2}(?:lines|integers|numbers|characters)\b"
    lists = re.findall(rf"{FORMULA}(?!{counted})", text)
    terms = (
        match[1] if DOTS in formula else match[0]
        for formula in filter(is_name_list, lists)
        for match in NAME.finditer(formula)
    )
    return tuple(dict.fromkeys(terms))


class _Sentence:
    """Reads a sentence. What has been understood is blanked out of `rest`."""

    def __init__(self, text: str, names: Collection[str], is_rule: bool) -> None:
        self.text = self.rest = text
        self.names = names
        self.is_rule = is_rule
        self.has_failed = False

    def take(self, pattern: str | re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Each match in what is left."""
        for match in list(re.finditer(pattern, self.rest)):
            self.blank(*match.span())
            yield match

    def blank(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + " " * (end - start) + self.rest[end:]

    def subjects(self, end: int | None = None) -> tuple[str, ...]:
        """The variables that are named before this place, but not as counts."""
        return _names_listed(self.rest[:end])

    def about(self, kind: str, left: str, right: str = "") -> Fact:
        return Fact(kind, left, right, self.subjects())

    def beside(self, match: re.Match[str]) -> tuple[str, ...]:
        """The variables that a word such as "distinct" stands next to, or else all."""
        before = re.search(
            rf"(?:«[^«»]*»(?:,| and|, and) )*{FORMULA} (?:is|are|be|forms?)\b[\w -]*$",
            self.text[: match.start()],
        )
        after = re.match(
            rf"[\w :-]{{0,30}}{FORMULA}(?:(?:,| and|, and) «[^«»]*»)*", self.text[match.end() :]
        )
        near = before or after
        return (_names_listed(near[0]) if near else ()) or self.subjects()

    def facts(self, is_hint: bool) -> Iterator[Fact]:
        self.is_hint = is_hint
        list(self.take(r"(?i)not (?:necessarily|guaranteed)[^.;)]*"))
        readers: list[Callable[[], Iterator[Fact]]] = [self.formulas, self.graphs, self.flags]
        if not is_hint:
            readers[1:1] = [
                self.lengths,
                self.counts,
                self.choices,
                self.alphabets,
                self.ranges,
                self.divisors,
            ]
        for reader in readers + [self.alphabets] * is_hint:
            yield from reader()

    def formulas(self) -> Iterator[Fact]:
        """Comparisons. One that follows "if" is a condition on those after it."""
        condition = ""
        # Several values that one variable may equal are all its values.
        for match in self.take(r"«([^«»<>!,]+?) ?== ?(-?\d+(?:(?:»,? or «|», «|, ?)-?\d+)+)»"):
            yield Fact("words", match[1], " ".join(re.findall(r"-?\d+", match[2])))
        equal = re.findall(r"«([^«»<>!]+?) ?== ?(-?\d+|‹.›)»", self.rest)
        if (
            len({value for _, value in equal}) > 1
            and len(dict(equal)) == 1
            and not (self.is_rule and " or " not in self.text)
        ):
            list(self.take(r"«[^«»<>!]+? ?== ?(-?\d+|‹.›)»"))
            yield Fact("words", equal[0][0], " ".join(value.strip("‹›") for _, value in equal))
        for match in self.take(rf"{_COMPARED},? or {_COMPARED}"):
            if self.is_rule or ("(" in self.text[: match.start()] and not self.is_hint):
                yield from either(match[1], match[2], self.names)
        for match in self.take(r"«([^«»]*(?:[<>=]| in |picture\?)[^«»]*)»"):
            formula, before = match[1], self.text[: match.start()]
            if is_about_indices(formula, self.names):
                continue
            facts = list(facts_in(formula, self.names))
            is_aside = before.count("(") > before.count(")")
            is_equality = not (re.search("[<>!]| in |picture", formula) or self.is_rule or is_aside)
            later = re.match(rf",? {_IF} {_COMPARED}", self.text[match.end() :])
            if later and not is_about_indices(later[1], self.names):
                condition = as_condition(facts_in(later[1], self.names))
            if re.search(
                rf"(?i)\b(?:{_IF}|if «[^«»]*»(?:,| and))(?: and only if)?,? $", before
            ) and not (condition and "," in before[-2:]):
                condition = as_condition(facts)
            elif re.match(
                r"(?: holds)? for (?:some|at least one)", self.text[match.end() :]
            ) or re.search(r"(?i)there (?:is|exists) [\w ]*«[ij]» (?:\(.*\) )?such that $", before):
                list(self.take(r"\b(?:for some|at least one|exists)\b"))
                for fact in facts:
                    yield Fact("holds", f"count({fact.left} {fact.kind} {fact.right}) >= 1")
            elif (
                re.search(r"\b(?:or|no|not|never|exists?|some|at least one)\b[^,.(]*$", before)
                and self.is_rule
            ):
                self.has_failed = True
            elif condition and not is_aside:
                for fact in facts if not (is_equality or self.is_hint) else ():
                    yield Fact("holds", f"not ({condition}) or {as_condition([fact])}")
                    if fact.kind == "<=":
                        yield fact._replace(kind="sometimes")
            elif not is_equality:
                self.has_failed |= not facts and "picture?" in formula
                yield from facts

    def value(self, text: str) -> str:
        if text in NUMBER_WORDS:
            return str(NUMBER_WORDS.index(text))
        return arithmetic(text.strip("«»"), self.names)

    def lengths(self) -> Iterator[Fact]:
        """A string's exact length."""
        for match in self.take(
            rf"lengths? of (?:\w+ ){{0,2}}{FORMULA}(?: and «[^«»]*»)? (?:is|are|equals) (?:equal to |exactly )?({_VALUE})"
        ):
            yield Fact(
                "==",
                f"len({SUBJECT})",
                self.value(match[2]),
                _names_listed(match[0])[:-1] or (match[1],),
            )
        patterns = (
            rf"(?:length|size)(?: of| is| exactly| equal to)* (?P<n>{_VALUE})(?! (?:and|to|is|are|over|does)\b)",
            rf"(?:exactly )?(?<!\bto )(?<!and )(?<!than )(?<!most )(?<!least )(?<!exceed )(?P<n>{_VALUE})"
            r"(?=[ -](?:(?!lines|integers|and|of)[A-Za-z]+ ){0,3}(?:characters?|letters|symbols|digits?)\b)",
        )
        for pattern in patterns:
            for match in list(re.finditer(pattern, self.rest)):
                is_total = re.search(r"\b(?:sum|total)\b", self.rest[: match.start()])
                is_subject = match[0].startswith("length of") and re.search(
                    r"\b[Tt]he $", self.rest[: match.start()]
                )
                if not (is_total or is_subject or "," in match["n"]):
                    self.blank(*match.span())
                    yield (
                        self.about("==", f"len({SUBJECT})", self.value(match["n"]))
                        if re.search(r"string|char|letter|symbol|digit|word|\bline", self.text)
                        else Fact("", "")
                    )
        for match in re.finditer(r"«(\w+)»(?: \([^)]*\))? (?:be|is|—|-) ?the length of", self.text):
            yield (
                self.about("==", f"len({SUBJECT})", match[1]) if not self.is_rule else Fact("", "")
            )
        for match in self.take(
            rf"(?:exactly|at most|more than|up to) (?P<n>{_VALUE}) (?:digits after|decimal places)[\w ]*"
        ):
            yield Fact("decimals", SUBJECT, self.value(match["n"]))
        for _ in self.take(
            r"(?:no|without|n[o']t (?:contain|have))(?: any| extra)* leading zero(?:e?s)?"
        ):
            yield self.about("numeral", SUBJECT)
        for _ in self.take(
            r"(?:same|equal) lengths?|(?<=lengths of «.» and «.» are )(?:equal|the same)"
        ):
            yield self.about("flag", SUBJECT, "same length")
        for _ in self.take(
            r"\bnon-? ?empty(?= (?:\w+ )?(?:string|word|line|sequence))|(?<=string is )not empty"
        ):
            yield self.about("<=", "1", f"len({SUBJECT})")

        for match in self.take(r"\b(even|odd)(?=[- ]length\b(?! «))|(?<=length is )(even|odd)"):
            yield self.about("holds", f"len({SUBJECT}) % 2 == {int('odd' in match[0])}")

    def counts(self) -> Iterator[Fact]:
        """How often a character comes."""
        pattern = rf"(exactly|at least|at most) ({_VALUE}) (?:\w+ ){{0,3}}?{LITERAL}|{LITERAL} (?:\w+ ){{1,3}}?(exactly|at least|at most) (once)"
        for match in self.take(pattern):
            sign = {"exactly": "==", "at least": ">=", "at most": "<="}[match[1] or match[5]]
            times, letter = self.value(match[2] or "one"), match[3] or match[4]
            yield self.about("holds", f'count({SUBJECT}, "{letter}") {sign} {times}')

    def ranges(self) -> Iterator[Fact]:
        """Bounds in words, on values, lengths and totals."""
        start, terms = 0, list[str]()
        for match in list(_RANGE.finditer(self.rest)):
            before, after = self.rest[start : match.start()], self.rest[match.end() :]
            named = self.subjects(match.start())
            if re.search(
                r"(?:numbered|indexed|enumerated|numerated|labell?ed) (?:\w+ ){0,4}$|\b(?:all|each|every) «[ij]» \(?$",
                before,
            ):
                self.blank(*match.span())
                continue
            if re.search(r"\w\w\w\w|«", before) or not terms:
                terms = self.bounded(before, after)
            ends = match.groupdict()
            if not terms or (ends["exactly"] and not terms[0].startswith("sum")):
                continue
            low = ends["low"] or ends["least"] or ends["start"]
            high = ends["high"] or ends["most"] or ends["below"] or ends["end"]
            if low and not self.is_rule and names_of(self.value(low)):
                continue
            for term in terms:
                if low:
                    yield Fact("<=", self.value(low), term, named)
                if high or ends["exactly"]:
                    sign = "<" if ends["below"] else "<=" if high else "=="
                    yield Fact(sign, term, self.value(high or ends["exactly"]), named)
            list(self.take(r"\babsolute\b"))
            self.blank(*(match.span() if "sum" not in terms[0] else (start, match.end())))
            self.blank(*match.span())
            start = match.end()
        for match in self.take(
            r"\b(?<!non-)(positive|non-? ?negative|natural)(?= (?:\w+ )?(?:integer|number)| and (?:do|not))"
        ):
            yield Fact("at least", SUBJECT, "0" if "neg" in match[1] else "1")

    def bounded(self, before: str, after: str) -> list[str]:
        """The terms that a bound in words is about, given the text on each side of it."""
        clause = (
            re.split(r"\bthat\b|[;—]", before)[-1] if re.search("sum|total", before) else before
        )
        formulas = [
            f
            for f in re.findall(FORMULA, clause)
            if names_of(f) and not is_about_indices(f, self.names)
        ]
        terms = [arithmetic(term, self.names) for f in formulas for term in split_list(f)]
        if any(DOTS in formula for formula in formulas):
            terms = [re.sub(r"\[.*", "[i]", terms[-1])]
        is_length = re.search(
            r"\blengths?\b|number of (?:digits|characters|letters|symbols)", clause
        ) or re.match(r"(?: \w+){0,3} (?:characters|letters|symbols|digits)\b", after)
        if re.search(r"\b(?:sums?|total)\b", clause):
            terms = [term for term in terms if term not in ("t", "T")]
            if is_length:
                return [f"sum(len({term}))" for term in terms or [SUBJECT]]
            return [
                term if term.startswith("sum") else f"sum({term})" for term in terms or [SUBJECT]
            ]
        if is_length:
            return [f"len({SUBJECT})"]
        if (
            re.search(
                r"(?:«[^«»]*»|\)),? +(?:(?:is|are|will be|an?|all|each|both|integers?|numbers?|real|and|\(|,) *)*$",
                clause,
            )
            and terms
        ):
            terms = (
                terms
                if self.is_rule or len(terms) == 1
                else [self.value(t) for t in split_list(formulas[-1])]
            )
        elif not re.search(r"answer|result|number of|[Tt]here|contains? *$", clause):
            terms = [SUBJECT]
        else:
            return []
        return [f"abs({term})" for term in terms] if "absolute" in before + after[:30] else terms

    def choices(self) -> Iterator[Fact]:
        """A short list of all the values, as in "is 0 or 1"."""
        value = rf"(?:«[-\d, ]+»|{LITERAL})"
        pattern = rf"\b(?:is|are|equals?(?: to)?|be|numbers|integers) (?:either |one of (?:the following:? )?)?({value}(?:,? (?:or |and )?{value})+)"
        for match in list(re.finditer(pattern, self.rest)):
            words = re.findall(r"‹([^‹›]*)›|(-?\d+)(?![^‹›]*›)", match[1])
            values = [literal or number for literal, number in words]
            is_of_characters = re.search(r"character|letter|symbol|digit", self.text)
            if not (is_of_characters and all(len(value) == 1 for value in values)):
                self.blank(*match.span())
                yield Fact("words", SUBJECT, " ".join(values), self.subjects(match.start()))

    def divisors(self) -> Iterator[Fact]:
        """Even and odd numbers, and multiples."""
        named = r"«(?P<name>[^«»]*)»"
        patterns = (
            rf"{named} (?:is|are) (?:\w+ ){{0,2}}?(?P<word>even|odd)\b",
            rf"\b(?P<word>even|odd) (?:positive )?(?:integer|number|length) {named}",
            rf"{named} (?:is|are) (?P<no>not )?(?:\w+ )?(?:divisible by|multiples? of) (?P<word>{_VALUE})",
        )
        for match in (match for pattern in patterns for match in self.take(pattern)):
            word = match["word"]
            divisor = "2" if word in ("even", "odd") else self.value(word)
            sign = "!=" if word == "odd" or match.groupdict().get("no") else "=="
            for name in split_list(match["name"]):
                term, divisor = (
                    t if re.fullmatch(r"[\w[\]]+", t) else f"({t})"
                    for t in (self.value(name), divisor)
                )
                yield Fact("holds", f"{term} % {divisor} {sign} 0")

    def alphabets(self) -> Iterator[Fact]:
        """The characters of a string."""
        if not re.search(
            r"(?i)char|letter|symbol|digit|string|consist|grid|\bword|\b(?:is|are) (?:either )?‹",
            self.text,
        ):
            return
        letters = ""
        if re.search(r"letter|alphabet|Latin|English|case char", self.rest):
            for pattern, members in _ALPHABETS.items():
                letters += members if list(self.take(rf"(?i)\b{pattern}\b")) else ""
        listed = self.listed_letters()
        # In "lowercase letters from a to f", the list narrows the class.
        is_narrowed = listed.isalpha() or re.fullmatch(r"\w-\w", listed)
        letters = (
            listed
            if is_narrowed and letters in ("a-z", "A-Z") and listed.islower() == letters.islower()
            else letters + listed
        )
        if list(
            self.take(
                r"\bbinary(?= (?:string|matri|sequence|char|grid|digit|notation|code))|\bzero(?:e?s)? (?:and|or) ones?\b"
            )
        ):
            letters += "01"
        elif not re.search(r"\d", letters) and re.search(r"\bdigits\b|digit s", self.rest):
            letters += "0-9"
        if not letters and re.search(r"(?:Latin|English) letters", self.rest):
            letters = "a-zA-Z"
        if letters:
            yield self.about("letters", SUBJECT, letters)

    def listed_letters(self) -> str:
        """The characters that stand in quotes, with ranges such as `a` to `f`."""
        one = r"[‹«](\w)[›»]"
        spans = rf"{one}(?: ?(?:to|through|-|«-») ?|,? (?:[‹«]\w[›»], )*«\.\.\.»,? (?:or |and )?){one}|[‹«(](\w)-(\w)[›»)]"
        letters = ""
        for match in list(re.finditer(spans, self.rest)):
            first, last = filter(None, match.groups())
            is_of_letters = "‹" in match[0] or re.search(
                r"(?:letters?|digits?|characters?) (?:\w+ ){0,3}\(?$", self.text[: match.start()]
            )
            if (
                first < last
                and first.isdigit() == last.isdigit()
                and is_of_letters
                and last not in self.names
            ):
                self.blank(*match.span())
                letters += f"{first}-{last}"
        digits = r"(?:(?<=of )|(?<=characters )|(?<=digits )|(?<=only )|(?<=either )|(?<=is )|(?<=either a ))«(\d)» (?:and|or) (?:a )?«(\d)»"
        for match in self.take(rf"‹(\S)›|{digits}"):
            letters += "".join(filter(None, match.groups()))
        return letters

    def flags(self) -> Iterator[Fact]:
        """Words about a list, such as "distinct"."""
        for pattern, flag in _FLAGS.items():
            for match in self.take(pattern):
                before = self.text[: match.start()]
                word = flag
                if flag == "distinct" and re.search(r"(?<!no )\b(?:two|three) (?:\S+ )?$", before):
                    word = "unequal"
                elif flag == "distinct" and re.search(_ROWS, self.text):
                    word = "distinct rows"
                # A story uses these words of much else, unless they follow the list's count.
                is_telling = flag == "permutation" or (
                    flag == "distinct" and re.search(r"» (?:pairwise )?$", before)
                )
                if (is_telling or not self.is_hint) and not _ALLOWS.search(before):
                    yield Fact("flag", SUBJECT, word, self.beside(match))

    def graphs(self) -> Iterator[Fact]:
        """Words about a graph, such as "connected"."""
        for pattern, flag in _GRAPH_FLAGS.items():
            for match in self.take(pattern):
                if not _ALLOWS.search(self.text[: match.end()]):
                    yield Fact("graph", "", flag)
                    list(
                        self.take(
                            r"\b(?:no|nor|not|does|do|doesn't|without|neither|connects?|between)\b"
                        )
                    )
        list(self.take(r"(?:can|may) (?:be|contain|have) (?:\w+ ){0,3}"))
