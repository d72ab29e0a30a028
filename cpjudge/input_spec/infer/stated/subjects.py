"""Which columns a fact in words is about, as in "all the numbers are distinct"."""

from __future__ import annotations

import re
from collections.abc import Callable

from cpjudge.input_spec.infer.columns import Column
from cpjudge.input_spec.infer.stated.terms import Names, Unusable
from cpjudge.input_spec.statement.facts import SUBJECT, Fact


def subjects_of(
    fact: Fact, names: Names, is_hint: bool, lacks_it: Callable[[Column], bool]
) -> list[Column]:
    """Those that are named, or else the latest that suit. Raises Unusable if there are none.

    `lacks_it` tells whether no such fact is known of a column yet.
    """
    has_subject = SUBJECT in fact.left + fact.right
    named = [c for name in (fact.names if has_subject else [fact.left]) for c in names.called(name)]
    suited = [column for column in names.columns if _suits(fact, column, is_hint)]
    if found := [column for column in suited if column in named]:
        found = _declared_in(names, found) or found
    elif has_subject:
        found = _unnamed(fact, names, suited, lacks_it)
    if not found:
        raise Unusable
    return found


def _unnamed(
    fact: Fact, names: Names, suited: list[Column], lacks_it: Callable[[Column], bool]
) -> list[Column]:
    """The subjects of a fact that names none."""
    if fact.kind == "at least":
        return _declared_in(names, suited) or suited
    if fact.left == f"sum({SUBJECT})":  # As in "the total number of monsters in all test cases".
        return [column for column in suited if column.role and column.scope.parent]
    before = [c for c in suited if not c.variable or c.variable.sentence <= names.sentence]
    if fact.bounds_its_subject:
        suited = list(filter(lacks_it, suited))
        return _declared_in(names, suited) or [c for c in suited if c in before] or suited
    found = names.latest(suited)
    if fact.kind == "flag":  # It is of a list, and not of that list's count.
        found = [column for column in found if column.is_array] or found
    # Strings that are declared one after the other are often described together.
    if _is_of_strings(fact) and not _declared_in(names, found):
        return [c for c in suited if c in found or (lacks_it(c) and c in (before or suited))]
    return found


def _declared_in(names: Names, columns: list[Column]) -> list[Column]:
    """Those that the fact's own sentence declares."""
    return [c for c in columns if c.variable and c.variable.sentence == names.sentence]


def _is_of_strings(fact: Fact) -> bool:
    text = fact.left + fact.right
    return fact.kind == "letters" or bool(
        re.search(r"len\(|count\(|\?\[(?!.*\+ 1\])|same length|letters", text)
    )


def _suits(fact: Fact, column: Column, is_hint: bool) -> bool:
    """Whether a fact could be about this column."""
    if column.is_tag:
        return False
    if _is_of_strings(fact):
        return column.kind == "text"
    if fact.left.endswith("[i + 1]"):
        return column.is_array or column.kind == "text"
    if fact.kind != "flag":
        return fact.kind == "words" or column.kind != "text"
    is_named = fact.left != SUBJECT or fact.names
    may_be_single = fact.right == "prime" or (is_named and re.match("distinct|unequal", fact.right))
    return column.is_listed or bool(may_be_single and not is_hint)
