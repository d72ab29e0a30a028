"""Formulas that compare, with the words that join them: "or", "if" and "for some"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.input_spec.statement.facts import (
    Fact,
    as_condition,
    either,
    facts_in,
    is_about_indices,
)
from cpjudge.input_spec.statement.formulas import DOTS, PICTURE
from cpjudge.input_spec.statement.phrases.reader import Reader

_COMPARED = r"«([^«»]*(?:[<>=]| in )[^«»]*)»"
_IF = r"(?:[Ii]f(?: and only if)?|[Ww]hen(?:ever)?|for (?:each|all|every) «[ij]» such that)"
# After these words, a comparison need not hold of every value.
_NOT_OF_ALL = r"\b(?:no|not|never|exists?|some)\b[^,.(]*|\b[Tt]here (?:is|are)\b.*such that.*"
_EQUALS = r"«(\w+(?:\[[^«»<>=]*\])?) ?== ?"


def alternatives(reader: Reader) -> Iterator[Fact]:
    """Several values that one variable may equal, and two formulas with "or" between them."""
    for match in reader.take(rf"{_EQUALS}(-?\d+(?:(?:»,? or «|», «|, ?)-?\d+)+)»"):
        yield Fact("words", match[1], " ".join(re.findall(r"-?\d+", match[2])))
    for match in reader.take(rf"{_EQUALS}(‹.›»(?:(?:, | or |, or )‹.›)+)"):
        yield Fact("words", match[1], " ".join(re.findall("‹(.)›", match[2])))
    equalities = reader.find(rf"{_EQUALS}(-?\d+|‹.›)»")
    names, values = ({match[group]: None for match in equalities} for group in (1, 2))
    if len(names) == 1 < len(values) and (" or " in reader.text or not reader.is_rule):
        for match in equalities:
            reader.blank(*match.span())
        yield Fact("words", equalities[0][1], " ".join(value.strip("‹›") for value in values))
    for match in reader.take(rf"{_COMPARED},? or {_COMPARED}"):
        if not reader.follows(match, f"{_IF} "):
            yield from either(match[1], match[2], reader.names)


def comparisons(reader: Reader) -> Iterator[Fact]:
    """Formulas that compare. One that follows "if" is a condition on the others."""
    if reader.skip(rf"«[^«»]*{re.escape(PICTURE)}[^«»<>=]*»"):
        yield Fact("holds", DOTS)
    condition = ""
    for match in reader.take(_COMPARED):
        formula, before, after = match[1], reader.text[: match.start()], reader.text[match.end() :]
        facts = list(facts_in(formula, reader.names))
        later = re.match(rf",? {_IF} {_COMPARED}", after)
        if later and not is_about_indices(later[1], reader.names):
            condition = as_condition(facts_in(later[1], reader.names))
        is_aside = before.count("(") > before.count(")")
        is_some = re.match(r"(?: holds)? for (?:some|at least one)", after) or reader.follows(
            match, r"[Tt]here (?:is|exists) [\w ]*«(?:[ij]|\(i, ?j\))» (?:\(.*\),? )?such that "
        )
        if reader.follows(match, rf"\b{_IF},? |[Ii]f «[^«»]*» and "):
            condition = as_condition(facts)
        elif is_some:
            reader.skip(r"\b(?:for some|at least one|exists)\b")
            yield from (Fact("holds", f"count({as_condition([fact])}) >= 1") for fact in facts)
        elif reader.is_rule and reader.follows(match, _NOT_OF_ALL):
            yield from [Fact("holds", DOTS)][: len(facts)]
        elif not (re.search("[<>!]| in ", formula) or reader.is_rule or is_aside):
            pass  # An equality in a description defines something.
        elif condition and not is_aside:
            yield from _conditional(condition, facts)
        else:
            yield from facts


def _conditional(condition: str, facts: list[Fact]) -> Iterator[Fact]:
    for fact in facts:
        yield Fact("holds", f"not ({condition}) or {as_condition([fact])}")
        if fact.kind in ("<=", "=="):
            yield fact._replace(kind="sometimes")
        if fact.kind == "==":
            yield Fact("sometimes", fact.right, fact.left)
