"""Words about a list, such as "distinct", and about a graph, such as "connected"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.input_spec.statement.facts import SUBJECT, Fact
from cpjudge.input_spec.statement.formulas import DOTS
from cpjudge.input_spec.statement.phrases.reader import Reader, names_listed

_ANY = r"«[^«»]*»"
_NOT = r"(?<!no[nt][- ])(?<!non)"
_SORTED_IN = "(?:sorted (?:in )?(?:the )?)?"
_FLAGS = {
    "permutation": r"permutations?(?: of (?:the )?(?:integers |numbers )?(?:from )?"
    rf"\(?{_ANY}\)?(?: (?:to|through) {_ANY})?)?"
    rf"|(?:integer|number) from «1» to {_ANY} (?:occurs|appears) exactly once",
    "increasing": rf"{_SORTED_IN}strictly (?:increasing|ascending)",
    "decreasing": rf"{_SORTED_IN}strictly (?:decreasing|descending)",
    "falling": rf"{_SORTED_IN}(?:no[nt]-? ?increasing|{_NOT}de(?:creas|scend)ing)",
    "sorted": rf"{_SORTED_IN}(?:no[nt]-? ?de(?:creas|scend)ing|{_NOT}increasing|ascending"
    r"|chronological)|(?<=is )sorted|(?<=are )sorted|sorted(?= (?:array|list|seq|int|num))",
    "distinct": r"(?<!number of )(?:distinct|different(?: from each other)?|unique)\b"
    r"|[Nn]o two (?:[\w-]+ ){1,5}?(?:coincide|(?:the )?same(?: \w+)?|equal)"
    r"|(?:appears?|occurs?|is (?:given|listed|mentioned|present)) (?:\w+ ){0,4}"
    r"(?:not? more than|at most|only) once",
    "prime": r"(?:(?<=is )|(?<=is a )|(?<=are ))prime|\bprime (?=(?:numbers?|integers?) «)",
}
_EVERY = "(?:any|every|each)"
_GRAPH_FLAGS = {
    "tree": r"\btree\b",
    "path all to all": "strongly[- ]connected",
    "connected": r"(?<!not )(?<!be )\bconnected\b(?! (?:by|with|to|comp))"
    rf"|(?:reach|get to|travel) .{{0,20}}\b{_EVERY} .{{0,30}}from {_EVERY}(?: \w+){{0,2}}"
    rf"|from {_EVERY} .{{0,40}}to {_EVERY} other(?: \w+)?",
    "simple": r"\bsimple\b(?! (?:path|cycle))",
    "no loops": r"\b(?:self-? ?)?loops?\b|(?:to|with|and) itself",
    "no repeats": r"\b(?:multi(?:ple|-)? ?|parallel |duplicate |repeated )(?:edges|roads)"
    rf"|(?:at most|more than) one (?:\w+ )?(?:edge|road)(?: between {_EVERY} (?:pair of|two) \w+)?",
    "acyclic": r"\bacyclic\b|(?:no|not (?:contain|have)(?: any)?) cycles|\bforest\b",
    "directed": r"(?<!un)(?<!bi)(?<!non-)(?:directed|one-way|oriented)\b",
}
_ROWS = r"\b(?:point|pair|position|cell|coordinate|location|edge|segment|tuple|triple)s?\b|«\(\w"
_NEIGHBOURS = r"(?i:adjacent|consecutive|neighbou?ring) \w+ (?:\w+ ){0,4}"
_SOME = r"\b(?:first|last) (?:two|three|«\w+») (?!lines)\w+ (?:\w+ ){0,3}"
_ALLOWED = r"(?:\b(?:can|may|might) (?:also )?(?:be|contain|have|exist)|possibly).*"


def flags(reader: Reader) -> Iterator[Fact]:
    for flag, pattern in _FLAGS.items():
        for match in reader.take(pattern):
            # A story uses most of these words of much else.
            is_counted = flag == "distinct" and reader.follows(match, "» (?:pairwise )?")
            is_telling = flag == "permutation" or is_counted or reader.is_of_input
            if flag == "distinct" and reader.follows(match, _NEIGHBOURS):
                reader.skip("(?i)adjacent|consecutive|neighbou?ring")
                yield reader.about("holds", f"{SUBJECT}[i] != {SUBJECT}[i + 1]")
            elif reader.follows(match, _SOME) and not reader.is_hint:
                yield Fact("holds", DOTS)
            elif is_telling and not reader.follows(match, _ALLOWED):
                word = _kind_of_difference(reader, match) if flag == "distinct" else flag
                yield Fact("flag", SUBJECT, word, _beside(reader, match))


def _kind_of_difference(reader: Reader, match: re.Match[str]) -> str:
    """Whether what differs is letters, the numbers of one row, whole rows, or a list's values."""
    if re.match(
        r"(?: \w+case| small| Latin| English)* (?:letters|characters)", reader.text[match.end() :]
    ):
        return "distinct letters"
    if reader.follows(match, r"(?<!no )\b(?:two|three) (?:\S+ )?"):
        return "unequal"
    return "distinct rows" if re.search(_ROWS, reader.text) else "distinct"


def _beside(reader: Reader, match: re.Match[str]) -> tuple[str, ...]:
    """The variables that a word stands next to, or else all those of its sentence."""
    names = rf"{_ANY}(?:(?:,| and|, and) {_ANY})*"
    before = re.search(rf"{names} (?:is|are|be|forms?)\b[\w -]*$", reader.text[: match.start()])
    between = r"(?:(?!between|from)[\w :-]){0,30}"
    near = before or re.match(between + names, reader.text[match.end() :])
    others = () if reader.follows(match, "» (?:pairwise )?") else reader.subjects()  # A count.
    return (names_listed(near[0]) if near else ()) or others


def graphs(reader: Reader) -> Iterator[Fact]:
    for flag, pattern in _GRAPH_FLAGS.items():
        for match in reader.take(pattern):
            if not (reader.follows(match, _ALLOWED) or "are allowed" in reader.text):
                yield Fact("graph", "", flag)
                reader.skip(r"\b(?:no|nor|not|does|do|doesn't|without|neither|connects?|between)\b")
    reader.skip(r"(?:can|may) (?:be|contain|have) (?:\w+ ){0,3}")
